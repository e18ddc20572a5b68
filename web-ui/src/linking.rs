//! Looks up source lines by row, and rows by source line, in the compiler's map.

use wavescope_core::explain::{LineCost, Place, SourceMap};

use crate::state::Lines;

/// How many colours the styles have for source lines. `web-ui/editor/annotations.ts` picks among them in the same way.
const LINE_COLOURS: u32 = 6;

pub fn colour(line: u32) -> &'static str {
    ["hue-0", "hue-1", "hue-2", "hue-3", "hue-4", "hue-5"][(line % LINE_COLOURS) as usize]
}

pub fn file_of<'a>(map: &'a SourceMap, place: &Place) -> &'a str {
    &map.files[place.file as usize]
}

/// The row's own line if that is in `file`, or else the call or `#include` there that led to it.
pub fn line_in(map: &SourceMap, row: u32, file: &str) -> Option<u32> {
    map.chain(row as usize).find(|place| file_of(map, place) == file).map(|place| place.line)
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
        assert_eq!([line_in(&map, 1, "header"), line_in(&map, 1, "main")], [Some(2), Some(9)]);
        assert_eq!(line_in(&map, 2, "header"), None);
        assert_eq!(first_row(&map, &Lines::one("main", 9)), Some(1));
        assert_eq!(first_row(&map, &Lines::one("main", 2)), None);
    }
}
