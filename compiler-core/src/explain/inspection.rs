//! Everything about one instruction: what its opcode does, how it is encoded and what is live at it.

use serde::{Deserialize, Serialize};

use super::LiveValue;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Inspection {
    pub row: u32,
    pub opcode: String,
    pub description: String,
    /// The encoding's name, such as `VOP3`.
    pub format: String,
    /// From the lowest bit up. Together they cover every bit of the instruction.
    pub fields: Vec<EncodingField>,
    pub live: Vec<LiveValue>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct EncodingField {
    /// Empty for bits that the format does not use.
    pub name: String,
    /// Counted from bit 0 of the first word, so the second word starts at 32.
    pub low_bit: u32,
    pub bits: u32,
    pub value: u32,
}
