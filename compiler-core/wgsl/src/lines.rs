//! From byte offsets in WGSL to lines and columns, in logarithmic time. naga's own way counts from the top each time.

/// Where each line starts. A line ends in LF, CR or both.
pub struct Lines(Vec<usize>);

impl Lines {
    pub fn of(text: &str) -> Self {
        let breaks = text.match_indices(['\n', '\r']).filter(|&(at, _)| !text[at..].starts_with("\r\n"));
        Lines(std::iter::once(0).chain(breaks.map(|(at, _)| at + 1)).collect())
    }

    /// The number of the line that holds `offset`, and the offset at which that line starts.
    pub fn find(&self, offset: usize) -> (u32, usize) {
        let line = self.0.partition_point(|&start| start <= offset);
        (line as u32, self.0[line - 1])
    }
}
