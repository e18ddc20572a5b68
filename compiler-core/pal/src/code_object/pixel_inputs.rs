//! SPI_PS_INPUT_CNTL: which parameter of the last vertex stage each input of the pixel stage reads, and how.

use wavescope_isa::launch::{HardwareStage, Parameter, Reading, Varying};
use wavescope_isa::register::Register;

use super::Pipeline;

/// In OFFSET: no parameter is read, or with FLAT_SHADE those of all three vertices are.
const SPECIAL_OFFSET: u32 = 1 << 5;
const FLAT_SHADE: u32 = 1 << 10;
const PT_SPRITE_TEX: u32 = 1 << 17;

/// Each register's dword offset and word. With no vertex stage, the parameters are taken to come in order.
pub(super) fn controls(pipeline: &Pipeline) -> Vec<(u32, u32)> {
    let Some(pixel) = pipeline.launch(HardwareStage::Ps) else { return Vec::new() };
    let (outputs, pixel) = (&pipeline.last_vertex_stage().unwrap_or(pixel).program.layout.parameters, pixel.program);
    let control = |input: &Parameter| {
        let slot = outputs.iter().position(|output| output.varying == input.varying);
        match (slot.map(|slot| slot as u32), input.reading) {
            _ if input.varying == Varying::PointCoord => SPECIAL_OFFSET | PT_SPRITE_TEX,
            (None, _) => SPECIAL_OFFSET,
            (Some(slot), Reading::Interpolated) => slot,
            (Some(slot), Reading::Flat) => slot | FLAT_SHADE,
            (Some(slot), Reading::PerVertex) => slot | FLAT_SHADE | SPECIAL_OFFSET,
        }
    };
    let first = Register::find("SPI_PS_INPUT_CNTL_0").and_then(|register| register.offset(pixel.target));
    (first.expect("every generation has the register")..).zip(pixel.layout.parameters.iter().map(control)).collect()
}
