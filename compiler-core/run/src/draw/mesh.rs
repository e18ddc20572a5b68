//! The vertices of a draw: where each lies in the picture, and how its attributes are laid out in vertex buffers.

use std::collections::BTreeMap;

use wavescope_emulator::{self as emulator, Draw, VertexBuffer};
use wavescope_source::{Format, Numeric, PipelineState};

/// Vulkan's devices allow no more.
const MOST_STRIDE: usize = 4096;

/// Lays primitives of this many corners out over a square of cells, two triangles or one of any other to a cell.
pub fn places(vertices: u32, corners: u32) -> impl Fn(usize) -> [f64; 2] {
    const SQUARE: [[f64; 2]; 4] = [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]];
    let per_cell = vertices_per_cell(corners) as usize;
    let (side, grid) = ((vertices as usize).div_ceil(per_cell).saturating_sub(1).isqrt() + 1, per_cell.isqrt());
    move |vertex| {
        let (cell, corner) = (vertex / per_cell, vertex % per_cell);
        let within = match corners {
            1 => [0.5; 2],
            2 => SQUARE[2 * corner],
            3 => SQUARE[[0, 3, 1, 1, 3, 2][corner]],
            4 => SQUARE[corner],
            _ if grid * grid == per_cell => [corner % grid, corner / grid].map(|step| step as f64 / (grid - 1) as f64),
            _ => {
                let (sine, cosine) = (std::f64::consts::TAU * corner as f64 / per_cell as f64).sin_cos();
                [0.5 + 0.5 * cosine, 0.5 + 0.5 * sine]
            }
        };
        [(cell % side) as f64 + within[0], (cell / side) as f64 + within[1]].map(|at| at / side as f64)
    }
}

pub fn vertices_per_cell(corners: u32) -> u32 {
    if corners == 3 { 6 } else { corners.max(1) }
}

/// `values` are by vertex and location.
pub fn draw(values: &[Vec<[u32; 4]>], state: &PipelineState) -> Result<Draw, String> {
    let mut draw = Draw { vertices: values.len() as u32, ..Draw::default() };
    if state.vertex_attributes.is_empty() {
        for (location, &value) in values.iter().flat_map(|vertex| (0..).zip(vertex)) {
            draw.attributes.entry(location).or_default().push(value);
        }
    } else {
        draw.buffers = buffers(values, state)?;
    }
    Ok(draw)
}

fn buffers(values: &[Vec<[u32; 4]>], state: &PipelineState) -> Result<BTreeMap<u32, VertexBuffer>, String> {
    let mut buffers = BTreeMap::new();
    for attribute in &state.vertex_attributes {
        let stride = state.vertex_binding(attribute.binding).map_or(0, |binding| binding.stride);
        if stride.max(attribute.offset) as usize > MOST_STRIDE {
            return Err(format!("a run takes vertex strides and offsets of at most {MOST_STRIDE} bytes"));
        }
        let bytes = &mut buffers.entry(attribute.binding).or_insert(VertexBuffer { stride, bytes: Vec::new() }).bytes;
        for (index, vertex) in values.iter().enumerate() {
            let words = vertex.get(attribute.location as usize..).unwrap_or_default().as_flattened();
            let (start, element) =
                (index * stride as usize + attribute.offset as usize, encode(attribute.format, words));
            bytes.resize(bytes.len().max((start + element.len()).next_multiple_of(stride.max(1) as usize)), 0);
            bytes[start..][..element.len()].copy_from_slice(&element);
        }
    }
    Ok(buffers)
}

/// `words` are the values as the shader is to see them.
fn encode(format: Format, words: &[u32]) -> Vec<u8> {
    let length = format.bytes() as usize;
    if format.max_bits() >= 32 {
        return words.iter().flat_map(|word| word.to_le_bytes()).chain(std::iter::repeat(0)).take(length).collect();
    }
    let numeric = match format.numeric() {
        Numeric::Unorm | Numeric::Srgb => emulator::Numeric::Unorm,
        Numeric::Snorm => emulator::Numeric::Snorm,
        Numeric::Uscaled => emulator::Numeric::Uscaled,
        Numeric::Sscaled => emulator::Numeric::Sscaled,
        Numeric::Uint => emulator::Numeric::Uint,
        Numeric::Sint => emulator::Numeric::Sint,
        Numeric::Ufloat | Numeric::Sfloat => emulator::Numeric::Float,
    };
    let channels = format.channels().into_iter().zip(words).filter_map(|(channel, &word)| Some((channel?, word)));
    let bits = channels.fold(0u64, |bits, (channel, word)| {
        bits | (u64::from(numeric.compress(word, channel.bits)) & ((1 << channel.bits) - 1)) << channel.first_bit
    });
    bits.to_le_bytes()[..length].into()
}
