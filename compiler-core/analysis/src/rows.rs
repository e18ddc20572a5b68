//! The rows of a printed listing, in which a label has a row of its own before its instruction.

use wavescope_isa::Listing;

/// The row of each instruction.
pub struct Rows(Vec<u32>);

impl Rows {
    pub fn new(listing: &Listing) -> Self {
        let rows = listing.lines.iter().scan(0, |next, line| {
            *next += 1 + u32::from(line.label.is_some());
            Some(*next - 1)
        });
        Rows(rows.collect())
    }

    pub fn of(&self, instruction: usize) -> u32 {
        self.0[instruction]
    }

    /// The instruction in a row. A label's row has none.
    pub fn instruction(&self, row: u32) -> Option<usize> {
        self.0.binary_search(&row).ok()
    }

    /// Turns a value for each instruction into one for each row. A label's is made from its instruction's.
    pub fn spread<T: Copy>(&self, values: impl IntoIterator<Item = T>, for_label: impl Fn(T) -> T) -> Vec<T> {
        let mut spread = Vec::with_capacity(self.0.len());
        for (&row, value) in self.0.iter().zip(values) {
            spread.resize(row as usize, for_label(value));
            spread.push(value);
        }
        spread
    }
}
