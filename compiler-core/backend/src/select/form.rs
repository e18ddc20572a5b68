//! One ALU instruction whose sources are still IR values.

use arrayvec::ArrayVec;
use wavescope_ir::Value;
use wavescope_isa::Opcode::{self, *};
use wavescope_isa::{Modifiers, Omod, Sdwa, Select, Unused};

use crate::config::Config;

/// Sixteen bits of the register that holds a value.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Half {
    pub whole: Value,
    pub is_high: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Source {
    Value(Value),
    Constant(u32),
    /// A register into which these are packed.
    Halves([Half; 2]),
}

#[derive(Clone)]
pub struct Form {
    pub opcode: Opcode,
    pub sources: ArrayVec<Source, 3>,
    /// These are the few of `Modifiers` that arithmetic has.
    pub neg: u8,
    pub abs: u8,
    pub neg_hi: u8,
    pub opsel: u8,
    pub opsel_hi: u8,
    pub clamp: bool,
    pub omod: Omod,
    pub sdwa: Option<Sdwa>,
    /// The first source comes from another lane of the quad.
    pub quad_pattern: Option<u8>,
}

impl Form {
    pub fn new(opcode: Opcode) -> Self {
        let (sources, omod, sdwa, quad_pattern) = (ArrayVec::new(), Omod::None, None, None);
        Form {
            opcode,
            sources,
            neg: 0,
            abs: 0,
            neg_hi: 0,
            opsel: 0,
            opsel_hi: 0,
            clamp: false,
            omod,
            sdwa,
            quad_pattern,
        }
    }

    pub fn modifiers(&self) -> Modifiers {
        let Form { neg, abs, neg_hi, opsel, opsel_hi, clamp, omod, sdwa, .. } = *self;
        Modifiers { neg, abs, neg_hi, opsel, opsel_hi, clamp, omod, sdwa, ..Modifiers::default() }
    }

    /// A conversion to a half float that writes the high half of its result and keeps the low one.
    pub fn on_high_half(&self, config: &Config) -> Option<Form> {
        match self.opcode {
            v_fma_mixlo_f16 => Some(Form { opcode: v_fma_mixhi_f16, ..self.clone() }),
            v_cvt_f16_f32 if let Some(mixed) = self.as_mixed(config) => Some(Form { opcode: v_fma_mixhi_f16, ..mixed }),
            v_cvt_f16_f32 if config.abilities.flexible_sdwa && self.sdwa.is_none() && self.quad_pattern.is_none() => {
                let sdwa = Sdwa { dst: Select::Word1, unused: Unused::Preserve, ..Sdwa::default() };
                Some(Form { sdwa: Some(sdwa), ..self.clone() })
            }
            _ => None,
        }
    }
}
