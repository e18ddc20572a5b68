//! SPI_PS_INPUT_CNTL: which parameter of the last vertex stage each input of the pixel stage reads, and how.

use wavescope_isa::Generation;
use wavescope_isa::launch::{HardwareStage, Parameter, Reading, Varying};

use super::Launch;

/// In OFFSET: no parameter is read, or with FLAT_SHADE those of all three vertices are.
const SPECIAL_OFFSET: u32 = 1 << 5;
const FLAT_SHADE: u32 = 1 << 10;
const PT_SPRITE_TEX: u32 = 1 << 17;

/// Each register's dword offset and word. With no vertex stage, the parameters are taken to come in order.
pub(super) fn controls(programs: &[Launch]) -> Vec<(u32, u32)> {
    let mut from_last = programs.iter().rev().map(|launch| launch.program);
    let Some(pixel) = from_last.next().filter(|last| last.stage == HardwareStage::Ps) else { return Vec::new() };
    let outputs = &from_last.next().unwrap_or(pixel).layout.parameters;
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
    let first = if pixel.target.generation >= Generation::Gfx12 { 0xA199 } else { 0xA191 };
    (first..).zip(pixel.layout.parameters.iter().map(control)).collect()
}
