//! The VGPRs that a pixel wave asks for.

use wavescope_ir::{BuiltIn, SamplePoint};
use wavescope_isa::launch::ps_input;

use super::Launched;

const PERSPECTIVE: u32 = 0b1111 << ps_input::PERSP_SAMPLE;
const LINEAR: u32 = 0b111 << ps_input::LINEAR_SAMPLE;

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
        let wanted = if *inputs >> ps_input::POS_W & 1 != 0 { PERSPECTIVE } else { PERSPECTIVE | LINEAR };
        *inputs |= if *inputs & wanted == 0 { 1 << ps_input::PERSP_CENTER } else { 0 };
        let masks_coverage = self.usage.pixel.runs_per_sample && *inputs >> ps_input::SAMPLE_COVERAGE & 1 != 0;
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
