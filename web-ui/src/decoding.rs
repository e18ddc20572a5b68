//! The state of the register decoder: pasted text, and the changes made to its words through their fields.
//!
//! Changing a field never rewrites the text, which may be a log that the user still wants.

use std::collections::BTreeMap;
use std::rc::Rc;

use wavescope_core::registers::{self, Register};
use wavescope_core::{Diagnostic, Target};

const EXAMPLE: &str = "COMPUTE_PGM_RSRC1=0x60ac0005\nCOMPUTE_PGM_RSRC2=0x00020990\n";

#[derive(Clone, Debug, PartialEq)]
pub struct Decoding {
    pub text: Rc<str>,
    /// By position among the words. A change lapses when the text gives another word at that position.
    changes: BTreeMap<usize, Word>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Word {
    pub register: &'static Register,
    /// As the text has it.
    pub pasted: u32,
    pub value: u32,
}

impl Default for Decoding {
    fn default() -> Self {
        Decoding { text: EXAMPLE.into(), changes: BTreeMap::new() }
    }
}

impl Decoding {
    /// The words of the text with the changes applied, and the lines that could not be read.
    pub fn words(&self, target: &Target) -> (Vec<Word>, Vec<Diagnostic>) {
        let (pasted, errors) = registers::parse(&self.text, target);
        let words = pasted.into_iter().enumerate().map(|(position, (register, pasted))| {
            let change = self.changes.get(&position).filter(|word| word.register == register && word.pasted == pasted);
            change.copied().unwrap_or(Word { register, pasted, value: pasted })
        });
        (words.collect(), errors)
    }

    /// What gives the same words without any changes.
    pub fn text_with_changes(&self, target: &Target) -> String {
        let words = if self.changes.is_empty() { Vec::new() } else { self.words(target).0 };
        if words.iter().all(|word| word.value == word.pasted) {
            return self.text.to_string();
        }
        words.iter().map(|word| format!("{}={:#010x}\n", word.register.name, word.value)).collect()
    }

    pub fn change(&mut self, position: usize, word: Word) {
        self.changes.insert(position, word);
    }

    /// Adds a line for a register, with every field zero.
    pub fn append(&mut self, register: &Register) {
        let separator = if self.text.is_empty() || self.text.ends_with('\n') { "" } else { "\n" };
        self.text = format!("{}{separator}{}=0x00000000\n", self.text, register.name).into();
    }
}

#[cfg(test)]
mod tests {
    use wasm_bindgen_test::wasm_bindgen_test;

    use super::*;

    #[wasm_bindgen_test]
    fn a_change_lasts_until_its_own_line_changes() {
        let target = Target::find("gfx1030").unwrap();
        let values = |decoding: &Decoding| decoding.words(target).0.iter().map(|word| word.value).collect::<Vec<_>>();
        let mut decoding = Decoding { text: "COMPUTE_PGM_RSRC1=1".into(), ..Decoding::default() };
        decoding.change(0, Word { value: 7, ..decoding.words(target).0[0] });
        decoding.append(Register::find("COMPUTE_PGM_RSRC2").unwrap());
        assert_eq!(values(&decoding), [7, 0]);

        decoding.text = "COMPUTE_PGM_RSRC1=2".into();
        assert_eq!(values(&decoding), [2]);
    }
}
