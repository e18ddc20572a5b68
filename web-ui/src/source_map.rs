//! Looks up source lines by row, and rows by source line, in the compiler's map.

use wavescope_core::explain::{LineCost, Place, SourceMap};

use crate::state::Lines;

/// The styles' classes for colours that tell neighbours apart.
pub const HUES: [&str; 6] = ["hue-0", "hue-1", "hue-2", "hue-3", "hue-4", "hue-5"];

/// An index into [`HUES`]. Lines with code take them in turn, so a blank line or a comment changes no colour.
pub fn hue(map: &SourceMap, file: u32, line: u32) -> usize {
    map.lines.partition_point(|cost| (cost.file, cost.line) < (file, line)) % HUES.len()
}

pub fn file_of<'a>(map: &'a SourceMap, place: &Place) -> &'a str {
    &map.files[place.file as usize]
}

/// The row's own line if that is in `file`, or else the call or `#include` there that led to it.
pub fn place_in<'a>(map: &'a SourceMap, row: u32, file: &str) -> Option<&'a Place> {
    map.chain(row as usize).find(|place| file_of(map, place) == file)
}

/// Whether one of the lines made the row, by itself or through what it calls or includes.
pub fn comes_from(map: &SourceMap, row: u32, lines: &Lines) -> bool {
    map.chain(row as usize).any(|place| lines.contains(file_of(map, place), place.line))
}

pub fn first_row(map: &SourceMap, lines: &Lines) -> Option<u32> {
    (0..map.rows.len() as u32).find(|&row| comes_from(map, row, lines))
}

pub fn costs_in<'a>(map: &'a SourceMap, file: &'a str) -> impl Iterator<Item = &'a LineCost> {
    map.lines.iter().filter(move |cost| map.files[cost.file as usize] == file)
}

#[cfg(test)]
mod tests {
    use wasm_bindgen_test::wasm_bindgen_test;

    use super::*;

    #[wasm_bindgen_test]
    fn an_inlined_row_belongs_to_its_own_line_and_to_the_call() {
        let map = SourceMap {
            files: vec!["main".into(), "header".into()],
            places: vec![Place { file: 0, line: 9, parent: None }, Place { file: 1, line: 2, parent: Some(0) }],
            rows: vec![None, Some(1), Some(0)],
            lines: Vec::new(),
        };
        assert_eq!(["header", "main"].map(|file| place_in(&map, 1, file).unwrap().line), [2, 9]);
        assert_eq!(place_in(&map, 2, "header"), None);
        assert_eq!(first_row(&map, &Lines::one("main", 9)), Some(1));
        assert_eq!(first_row(&map, &Lines::one("main", 2)), None);
    }
}
