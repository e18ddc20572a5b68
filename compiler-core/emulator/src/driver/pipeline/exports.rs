//! Reads the vertices that a group has exported.

use wavescope_isa::export_target;
use wavescope_isa::launch::Varying;

use super::Vertex;
use super::rings::{ATTRIBUTE_OFFSET_BYTES, attribute_ring};
use crate::driver::launch::{Launch, exported};
use crate::error::{Fault, Outcome};
use crate::export::Export;
use crate::memory::Region;
use crate::wave::{Wave, lanes_of, low_bits};

/// The vertices of the group's first `count` threads.
pub fn vertices(launch: &Launch, waves: &[Wave], count: usize) -> Outcome<Vec<Vertex>> {
    let mut vertices = vec![Vertex::default(); count];
    let formats = launch.program.register("SPI_SHADER_POS_FORMAT").unwrap_or(0);
    let last = export_target::POS0 + (formats.max(1).ilog2() / 4) as u8;
    for (wave, vertices) in waves.iter().zip(vertices.chunks_mut(launch.program.wave_size as usize)) {
        let lanes = low_bits(vertices.len() as u32);
        let is_last = |export: &Export| export.target == last && export.done && export.lanes & lanes == lanes;
        if !wave.exports.iter().any(is_last) {
            return Fault::Protocol.stop("a vertex wave does not export the last of its positions, marked as the last");
        }
        read_wave(launch, wave, vertices)?;
    }
    Ok(vertices)
}

fn read_wave(launch: &Launch, wave: &Wave, vertices: &mut [Vertex]) -> Outcome {
    for export in wave.exports.iter().filter(|export| export.target != export_target::PRIMITIVE) {
        let blame = |error| launch.runner.code.blame(export.offset, error);
        let slot = |first: u8| export.target.checked_sub(first).map(usize::from);
        let parameter = slot(export_target::PARAM0).and_then(|slot| launch.program.layout.parameters.get(slot));
        for lane in lanes_of(export.lanes & low_bits(vertices.len() as u32)) {
            let (vertex, values) = (&mut vertices[lane], exported(export, lane, 0b1111));
            // Only a provoking vertex is given a primitive id.
            let is_optional = parameter.is_some_and(|parameter| parameter.varying == Varying::PrimitiveId);
            let values = if is_optional { values.unwrap_or_default() } else { values.map_err(blame)? };
            match (parameter, slot(export_target::POS0)) {
                (Some(parameter), _) => _ = vertex.parameters.insert(parameter.varying, values),
                (None, Some(position @ 0..4)) => vertex.positions[position] = values,
                _ => return Err(blame(Fault::Allocation.error("the stage has no such export target"))),
            }
        }
    }
    Ok(())
}

/// Adds the parameters that the group has stored in its piece of the attribute ring.
pub fn add_attributes(launch: &Launch, piece: &Region, vertices: &mut [Vertex]) {
    let ring = attribute_ring(launch.program);
    for (index, vertex) in (0..).zip(vertices) {
        for (slot, parameter) in (0..).zip(&launch.program.layout.parameters) {
            let address = |channel: u32| ring.locate(index, 16 * slot + 4 * channel, ATTRIBUTE_OFFSET_BYTES, 4);
            let components = [0, 1, 2, 3].map(|channel| piece.read(address(channel)?, 4)?.value());
            vertex.parameters.insert(parameter.varying, components);
        }
    }
}
