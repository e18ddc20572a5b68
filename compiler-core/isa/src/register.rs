//! The registers that launch a shader: their layouts, the words for a program, and what a word means.

mod launch_words;
mod layouts;
mod meaning;
mod pipeline_words;
mod pixel_words;

pub(crate) use launch_words::{SGPR_UNIT, launch_words};

use crate::Target;

/// A register, on every generation that has it.
#[derive(Debug, PartialEq, Eq)]
pub struct Register {
    pub name: &'static str,
    /// Dword offsets, each with the columns of the table on which it holds.
    offsets: &'static [(u16, u16)],
    field_groups: &'static [&'static [Field]],
}

/// Bits `high` to `low` of a register, inclusive.
#[derive(Debug, PartialEq, Eq)]
pub struct Field {
    pub name: &'static str,
    pub high: u8,
    pub low: u8,
    columns: u16,
}

impl Register {
    pub fn all() -> &'static [Register] {
        layouts::REGISTERS
    }

    pub fn find(name: &str) -> Option<&'static Register> {
        Self::all().iter().find(|register| register.name == name)
    }

    /// The dword offset by which PAL's metadata names the register, if the target has it.
    pub fn offset(&self, target: &Target) -> Option<u32> {
        let column = layouts::column(target);
        self.offsets.iter().find(|(_, columns)| columns & column != 0).map(|&(offset, _)| offset.into())
    }

    /// The fields on this target, lowest first.
    pub fn fields(&self, target: &Target) -> impl Iterator<Item = &'static Field> + use<> {
        let column = layouts::column(target);
        self.field_groups.iter().copied().flatten().filter(move |field| field.columns & column != 0)
    }

    pub fn field(&self, target: &Target, name: &str) -> Option<&'static Field> {
        self.fields(target).find(|field| field.name == name)
    }

    /// The bits that have no use on this target.
    pub fn reserved_mask(&self, target: &Target) -> u32 {
        !self.fields(target).filter(|field| field.name != "RESERVED").fold(0, |mask, field| mask | field.mask())
    }
}

impl Field {
    /// The largest value that fits.
    pub fn max(&self) -> u32 {
        u32::MAX >> (31 - (self.high - self.low))
    }

    pub fn mask(&self) -> u32 {
        self.max() << self.low
    }

    pub fn read(&self, word: u32) -> u32 {
        word >> self.low & self.max()
    }

    /// The word with this field replaced, or nothing if the value does not fit.
    pub fn write(&self, word: u32, value: u32) -> Option<u32> {
        (value <= self.max()).then(|| word & !self.mask() | value << self.low)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fields_ascend_without_overlap() {
        for target in Target::all() {
            for register in Register::all().iter().filter(|register| register.offset(target).is_some()) {
                let fields: Vec<_> = register.fields(target).collect();
                assert!(fields.is_sorted_by(|a, b| a.high < b.low), "{} on {}", register.name, target.name);
            }
        }
    }

    #[test]
    fn an_offset_names_different_registers_on_different_generations() {
        let at = |target| {
            let target = Target::find(target).unwrap();
            Register::all().iter().find(|register| register.offset(target) == Some(0x2C07)).unwrap().name
        };
        assert_eq!(at("gfx1100"), "SPI_SHADER_PGM_RSRC3_PS");
        assert_eq!(at("gfx1201"), "SPI_SHADER_PGM_RSRC4_PS");
    }
}
