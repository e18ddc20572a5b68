//! Notices a listing that was made for another target.
//!
//! A line's hexadecimal words win over its text, and one generation's words often decode on another, as other
//! instructions. The names that the listing gives them show which generation is right.

use wavescope_isa::{Dialect, Machine, Target};
use wavescope_source::Diagnostic;

use super::Function;

/// Tools spell a few instructions in their own ways, so one name in this many may differ.
const TOLERANCE: usize = 8;
/// Searching a longer line once for each of its words would be slow.
const LONGEST_LINE: usize = 512;

/// `lines` are those of the whole file.
pub(super) fn check(function: &Function, lines: &[&str], target: &'static Target) -> Result<(), Diagnostic> {
    let misnamed = |target| misnamed(function, lines, target);
    if misnamed(target).is_some_and(|(wrong, all)| wrong * TOLERANCE <= all) {
        return Ok(());
    }
    let mut dialects: Vec<_> = Target::all().iter().collect();
    dialects.dedup_by_key(|target| Dialect::of(target));
    let mut fits: Vec<_> = dialects.into_iter().filter_map(|other| Some((other, misnamed(other)?))).collect();
    let fewest = fits.iter().map(|&(_, (wrong, _))| wrong).min();
    fits.retain(|&(_, (wrong, all))| Some(wrong) == fewest && wrong * TOLERANCE <= all);
    fits.dedup_by_key(|(other, _)| other.generation);
    if fits.is_empty() {
        return Ok(());
    }
    let names: Vec<_> = fits.iter().map(|(other, _)| other.name).collect();
    Err(Diagnostic::error(format!(
        "the listing's words are not {} code; choose the target that it was made for, such as {}",
        target.name,
        names.join(" or ")
    )))
}

/// Of the instructions that came with their words, how many the target names otherwise, and how many there are.
/// Absent if the words do not decode.
fn misnamed(function: &Function, lines: &[&str], target: &'static Target) -> Option<(usize, usize)> {
    let wave_size = function.wave.size.max(target.wave_sizes()[0]);
    let listing = Machine::new(target, wave_size).disassemble(&function.words).ok()?;
    let (mut wrong, mut all) = (0, 0);
    for line in &listing.lines {
        let first = line.words().start;
        let text = lines[function.lines[first] as usize - 1];
        if text.len() <= LONGEST_LINE && text.to_ascii_lowercase().contains(&format!("{:08x}", function.words[first])) {
            // Without its `v`, a name also matches its half of a VOPD pair.
            let name = line.inst.opcode.name_in(Dialect::of(target)).trim_start_matches('v');
            wrong += usize::from(!text.contains(name));
            all += 1;
        }
    }
    Some((wrong, all))
}
