//! Shows what a shader has written, typed by its own declarations.

mod canvas;
mod table;

pub use canvas::{Canvas, WaveMap};
pub use table::Table;
use table::vector_field;
use wavescope_emulator::{Resource, Resources, Vertex};
use wavescope_isa::launch::Varying;

use crate::reflect::{Block, Descriptor, Kind, Scalar};
use crate::{Picture, Shader};

/// Of one descriptor array.
const MOST_ELEMENTS_SHOWN: usize = 16;

/// Each element of each descriptor that the shader may write, with its name.
fn written<'a>(
    shader: &'a Shader,
    resources: &'a Resources,
) -> impl Iterator<Item = (String, &'a Descriptor, &'a Resource)> {
    shader.interface.descriptors.iter().filter(|descriptor| descriptor.is_writable).flat_map(|descriptor| {
        let elements = resources.bindings.get(&(descriptor.set, descriptor.binding)).into_iter().flatten();
        elements.take(MOST_ELEMENTS_SHOWN).enumerate().map(move |(index, resource)| {
            let suffix = if descriptor.count == Some(1) { String::new() } else { format!("[{index}]") };
            (format!("{}{suffix}", descriptor.name), descriptor, resource)
        })
    })
}

pub fn buffers(shader: &Shader, resources: &Resources) -> Vec<Table> {
    let tables = written(shader, resources).map(|(name, descriptor, resource)| match (&descriptor.kind, resource) {
        (Kind::StorageBuffer(block) | Kind::UniformBuffer(block), Resource::Buffer(bytes)) => {
            Table::of_buffer(&name, block, bytes)
        }
        (Kind::Image(image), Resource::TexelBuffer(format, bytes)) => {
            let scalar = Some(image.texel).filter(|texel| texel.bytes() == 4).unwrap_or(Scalar::Uint(32));
            let block = Block { fields: vec![vector_field("texel".into(), scalar, 0)] };
            let texels = bytes.chunks_exact(format.bytes()).map(|texel| format.decode(texel));
            vec![Table::of_vectors(name, &block, texels.len() as u32, texels)]
        }
        _ => Vec::new(),
    });
    tables.flatten().collect()
}

pub fn images(shader: &Shader, resources: &Resources) -> Vec<(String, Picture)> {
    let pictures = written(shader, resources).filter_map(|(name, _, resource)| match resource {
        Resource::Image(image) => Some((name, Picture::of_image(image))),
        _ => None,
    });
    pictures.collect()
}

/// Linking packs the outputs anew, so those of a pipeline are shown as the hardware's parameters.
pub fn vertices(shader: &Shader, vertices: &[Vertex]) -> Table {
    if !shader.is_pipeline() {
        return Table::of_vertices(&shader.interface.outputs, vertices);
    }
    let parameters = vertices.first().into_iter().flat_map(|vertex| vertex.parameters.keys());
    let fields = parameters.filter_map(|varying| match *varying {
        Varying::Location(slot) => Some(vector_field(format!("param{slot}"), Scalar::Float(32), 16 * slot)),
        _ => None,
    });
    Table::of_vertices(&Block { fields: fields.collect() }, vertices)
}
