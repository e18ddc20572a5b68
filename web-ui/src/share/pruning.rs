//! Deletes old pieces of work that hold no text of their own. Every visit that changes a setting leaves one.

use std::collections::BTreeSet;

use wavescope_link::{Link, SavedWork};

use super::storage::{self, Piece};
use crate::examples::EXAMPLES;

/// The newest pieces stay whatever they hold.
const KEPT: usize = 20;

pub fn prune() {
    redundant(&storage::pieces()).into_iter().for_each(storage::delete);
}

/// The ids of the pieces whose texts are all in examples or in newer pieces that stay. The newest must come first.
fn redundant(pieces: &[Piece]) -> Vec<&str> {
    let examples = EXAMPLES.iter().flat_map(|example| example.files);
    let mut known: BTreeSet<&[u8]> = examples.map(|(_, text)| text.as_bytes()).chain([&[][..]]).collect();
    let mut ids = Vec::new();
    for (age, Piece { id, work }) in pieces.iter().enumerate() {
        // What is damaged, or has a later release's keys, may hold more than can be seen.
        let Some(work) = work.as_ref().filter(|work| work.unknown_keys.is_empty()) else { continue };
        let count = known.len();
        known.extend(texts(&work.content));
        if age >= KEPT && known.len() == count {
            ids.push(id.as_str());
        }
    }
    ids
}

/// All that was typed or opened.
fn texts(SavedWork { link, closed, .. }: &SavedWork) -> impl Iterator<Item = &[u8]> {
    let pinned = link.comparison.as_ref().and_then(|comparison| comparison.pinned.as_deref());
    closed.iter().map(|file| file.bytes()).chain(std::iter::once(link).chain(pinned).flat_map(texts_of_link))
}

fn texts_of_link(Link { files, options, sweep, run, register_words, .. }: &Link) -> impl Iterator<Item = &[u8]> {
    let defines = options.defines.iter().map(|define| &define.0);
    let values = files.iter().flat_map(|file| file.constants.values()).chain(run.values.values());
    let axes = sweep.iter().map(|axis| &axis.values);
    let typed = defines.chain(values).chain(axes).chain(&run.counters).chain([register_words]);
    files.iter().map(|file| file.bytes()).chain(typed.map(String::as_bytes))
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};
    use wasm_bindgen_test::wasm_bindgen_test;

    use super::*;

    fn piece(id: &str, text: &str, mut link: Value) -> Piece {
        link["files"] = json!([{"name": "a", "text": text}]);
        Piece { id: id.into(), work: SavedWork::from_json(&json!({"link": link}).to_string()).ok() }
    }

    #[wasm_bindgen_test]
    fn only_old_pieces_without_text_of_their_own_go() {
        let mut pieces: Vec<_> = (0..KEPT).map(|_| piece("recent", "common", json!({}))).collect();
        pieces.extend([
            piece("other target", "common", json!({"target": "gfx900"})),
            piece("own text", "rare", json!({})),
            piece("older copy", "rare", json!({})),
            piece("example", EXAMPLES[0].files[0].1, json!({})),
            piece("defines", "common", json!({"options": {"defines": ["N=2"]}})),
            piece("counters", "common", json!({"run": {"counters": "name=A"}})),
            piece("pinned", "common", json!({"comparison": {"pinned": {"files": [{"name": "a", "text": "old"}]}}})),
            piece("later release", "common", json!({"notes": "?"})),
            piece("damaged", "common", json!({"target": 1})),
        ]);
        assert_eq!(redundant(&pieces), ["other target", "older copy", "example"]);
    }
}
