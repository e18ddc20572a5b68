//! Register words taken apart into fields, for a compiled shader or for words from a log.

mod parse;

pub use parse::parse;
pub(crate) use parse::{number, parse_line};
use serde::{Deserialize, Serialize};
use wavescope_isa::Target;
pub use wavescope_isa::register::Register;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DecodedRegister {
    pub name: String,
    pub value: u32,
    /// Lowest first.
    pub fields: Vec<DecodedField>,
    /// The bits of `value` that are set although they have no use on this target.
    pub reserved_bits: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DecodedField {
    pub name: String,
    pub value: u32,
    pub high: u8,
    pub low: u8,
    /// What this value means, such as "24 registers".
    pub meaning: String,
    /// What the field is for, where that is known.
    pub description: Option<String>,
}

/// The registers that a target has.
pub fn list(target: &Target) -> impl Iterator<Item = &'static Register> {
    Register::all().iter().filter(|register| register.offset(target).is_some())
}

/// Without a wave size, meanings that depend on it cover each that the target has.
pub fn decode(register: &Register, word: u32, target: &Target, wave_size: Option<u32>) -> DecodedRegister {
    let fields = register.fields(target).map(|field| {
        let value = field.read(word);
        DecodedField {
            name: field.name.into(),
            value,
            high: field.high,
            low: field.low,
            meaning: field.meaning(value, target, wave_size),
            description: field.description().map(String::from),
        }
    });
    DecodedRegister {
        name: register.name.into(),
        value: word,
        fields: fields.collect(),
        reserved_bits: word & register.reserved_mask(target),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn set_reserved_bits_are_flagged() {
        let reserved = |target| {
            let register = Register::find("COMPUTE_PGM_RSRC1").unwrap();
            decode(register, 0x6000_0041, Target::find(target).unwrap(), None).reserved_bits
        };
        assert_eq!(reserved("gfx900"), 0x6000_0000);
        assert_eq!(reserved("gfx1030"), 0);
    }
}
