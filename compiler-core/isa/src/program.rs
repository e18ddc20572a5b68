//! Machine code with its launch state: all that analysis and the emulator get.

use crate::launch::{HardwareStage, Layout};
use crate::target::Target;

/// The value of one hardware register, named as in AMD's headers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RegisterWord {
    pub name: &'static str,
    pub value: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Program {
    pub target: &'static Target,
    pub stage: HardwareStage,
    pub wave_size: u32,
    pub words: Vec<u32>,
    /// How many of the words are the code proper. `s_code_end` padding and constant data follow it.
    pub code_words: usize,
    pub registers: Vec<RegisterWord>,
    pub layout: Layout,
}

impl Program {
    pub fn code(&self) -> &[u32] {
        &self.words[..self.code_words]
    }

    pub fn register(&self, name: &str) -> Option<u32> {
        self.registers.iter().find(|register| register.name == name).map(|register| register.value)
    }
}
