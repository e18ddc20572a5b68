//! Everything about one instruction: what its opcode does, how it is encoded and what is live at it.

use serde::{Deserialize, Serialize};
use wavescope_isa::Opcode;

use super::{LiveValue, Study};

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

impl Study<'_> {
    pub fn inspect(&self, row: u32) -> Option<Inspection> {
        let (instruction, listing) = (self.rows.instruction(row)?, &self.shader.listing);
        let line = &listing.lines[instruction];
        let anatomy = listing.machine.anatomy(&self.shader.program.words[line.words()]).ok()?;
        let text = listing.text(line).to_string();
        let mnemonics: Vec<_> = text.split(" :: ").filter_map(|half| half.split(' ').next()).collect();
        let description = match line.inst.mods.dual.map(Opcode::description) {
            Some(second) => {
                format!("Two operations in one cycle. First: {} Second: {second}", line.inst.opcode.description())
            }
            None => line.inst.opcode.description(),
        };
        let fields = anatomy.fields.into_iter().map(|field| EncodingField {
            name: field.name.into(),
            low_bit: field.low_bit,
            bits: field.bits,
            value: field.value,
        });
        Some(Inspection {
            row,
            opcode: mnemonics.join(" :: "),
            description,
            format: anatomy.format,
            fields: fields.collect(),
            live: self.values_at(instruction),
        })
    }
}
