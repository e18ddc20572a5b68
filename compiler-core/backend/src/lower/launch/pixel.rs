//! The VGPRs that a pixel wave asks for.

use wavescope_ir::{BuiltIn, SamplePoint};

use super::Launched;

/// The bits of SPI_PS_INPUT_ENA.
pub mod ps_input {
    pub const PERSP_SAMPLE: u32 = 0;
    pub const PERSP_CENTER: u32 = 1;
    pub const PERSP_PULL_MODEL: u32 = 3;
    pub const LINEAR_SAMPLE: u32 = 4;
    pub const POS_X: u32 = 8;
    pub const POS_W: u32 = 11;
    pub const FRONT_FACE: u32 = 12;
    pub const ANCILLARY: u32 = 13;
    pub const SAMPLE_COVERAGE: u32 = 14;
    /// How many VGPRs each brings.
    pub const VGPRS: [u8; 16] = [2, 2, 2, 3, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1];
}

impl Launched {
    /// The first VGPR of a bit of SPI_PS_INPUT_ENA.
    pub(in crate::lower) fn ps_input_vgpr(&self, bit: u32) -> u8 {
        (0..bit)
            .filter(|lower| self.usage.ps_inputs >> lower & 1 != 0)
            .map(|lower| ps_input::VGPRS[lower as usize])
            .sum()
    }

    /// Adds the inputs that others need.
    pub(super) fn complete_ps_inputs(&mut self) {
        let inputs = &mut self.usage.ps_inputs;
        // The hardware hangs without barycentrics, and needs perspective ones for W.
        let wanted = if *inputs >> ps_input::POS_W & 1 != 0 { 0x0f } else { 0x7f };
        *inputs |= if *inputs & wanted == 0 { 1 << ps_input::PERSP_CENTER } else { 0 };
        let masks_coverage = self.runs_per_sample && *inputs >> ps_input::SAMPLE_COVERAGE & 1 != 0;
        *inputs |= u32::from(masks_coverage) << ps_input::ANCILLARY;
    }
}

pub fn ps_input_bit(built_in: BuiltIn) -> Option<u32> {
    Some(match built_in {
        BuiltIn::Barycentric { perspective, at, .. } => {
            let first = if perspective { ps_input::PERSP_SAMPLE } else { ps_input::LINEAR_SAMPLE };
            match at {
                SamplePoint::Sample => first,
                SamplePoint::Centre => first + 1,
                SamplePoint::Centroid => first + 2,
            }
        }
        BuiltIn::PullModel(_) => ps_input::PERSP_PULL_MODEL,
        BuiltIn::FragCoord(axis) => ps_input::POS_X + u32::from(axis),
        BuiltIn::FrontFacing => ps_input::FRONT_FACE,
        BuiltIn::SampleId | BuiltIn::Layer | BuiltIn::ShadingRate => ps_input::ANCILLARY,
        BuiltIn::SampleMask => ps_input::SAMPLE_COVERAGE,
        _ => return None,
    })
}
