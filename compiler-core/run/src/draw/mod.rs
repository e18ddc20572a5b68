//! The fixed-function parts of a pipeline that the emulator leaves to its caller.
//!
//! Primitives are drawn in order, with no culling, depth test or blending. One that reaches behind the eye is left out.

pub mod mesh;
mod tessellator;

use std::cell::Cell;

use wavescope_emulator::{
    Corner, Draw, Error, Fault, FixedFunction, Levels, Options, Primitive, Resources, Triangle, Vertex,
    shade_primitives,
};
use wavescope_source::{self as source, Topology};

use crate::Shader;

/// Of all the primitives that the tessellator makes in one draw.
const MOST_CORNERS: usize = 1 << 20;
/// Half the width of a point or a line, in pixels.
const REACH: f32 = 0.75;

/// The state's, or else the one that the stages take, with the corners of each primitive.
pub fn topology(shader: &Shader) -> (Topology, u32) {
    let pipeline = shader.programs[0].layout.pipeline;
    if let Some(patches) = pipeline.patches {
        return (Topology::PatchList, patches.input_points);
    }
    let input = pipeline.rings.map(|rings| rings.geometry.input);
    let topology = shader.state.topology.unwrap_or(match input {
        Some(source::Primitive::Points) => Topology::PointList,
        Some(source::Primitive::Lines) => Topology::LineList,
        Some(source::Primitive::LinesAdjacency) => Topology::LineListWithAdjacency,
        Some(source::Primitive::TrianglesAdjacency) => Topology::TriangleListWithAdjacency,
        Some(source::Primitive::Triangles) | None => Topology::TriangleList,
    });
    (topology, input.map(source::Primitive::vertices).or(topology.vertices()).unwrap_or(3))
}

/// Runs the stages before the rasteriser.
pub fn primitives(
    shader: &Shader,
    resources: &mut Resources,
    draw: &Draw,
    options: &Options,
) -> Result<Vec<Primitive>, Error> {
    let made = Cell::new(0);
    let tessellator = |mode, patches: &[Levels]| {
        let divide = |levels| {
            let corners = if made.get() <= MOST_CORNERS { tessellator::tessellate(mode, levels) } else { Vec::new() };
            made.set(made.get() + corners.len());
            corners
        };
        patches.iter().map(divide).collect()
    };
    let (topology, control_points) = topology(shader);
    let mut fixed = FixedFunction { control_points, tessellator: Some(&tessellator), ..FixedFunction::new(topology) };
    let primitives = shade_primitives(&shader.programs, resources, draw, &mut fixed, options)?;
    if made.get() > MOST_CORNERS {
        let message =
            format!("the tessellator makes more than the limit of {MOST_CORNERS} vertices; draw fewer patches");
        return Err(Error { fault: Fault::Launch, message, instruction: None });
    }
    Ok(primitives)
}

/// In the window's coordinates. A point or a line becomes two triangles.
pub fn triangles(primitives: &[Primitive], size: [u32; 2]) -> Vec<Triangle> {
    let triangle = |corners: [Corner; 3]| {
        let [a, b, c] = corners.each_ref().map(|corner| corner.position);
        let front_facing = (b[0] - a[0]) * (c[1] - a[1]) < (b[1] - a[1]) * (c[0] - a[0]);
        Triangle { corners, size, front_facing, ..Triangle::default() }
    };
    let in_view =
        |primitive: &Primitive| primitive.iter().map(|vertex| corner(vertex, size)).collect::<Option<Vec<_>>>();
    let pieces = primitives.iter().filter_map(in_view).flat_map(|corners| match <[Corner; 3]>::try_from(corners) {
        Ok(corners) => vec![corners],
        Err(ends) => {
            ends.first().zip(ends.last()).map(|(start, end)| widen(start, end)).into_iter().flatten().collect()
        }
    });
    pieces.map(triangle).collect()
}

fn corner(vertex: &Vertex, size: [u32; 2]) -> Option<Corner> {
    let [x, y, z, w] = vertex.positions[0].map(|bits| bits.map_or(f32::NAN, f32::from_bits));
    let position = [(x / w + 1.0) * 0.5 * size[0] as f32, (y / w + 1.0) * 0.5 * size[1] as f32, z / w, w];
    let parameters = vertex.parameters.iter().map(|(&varying, values)| (varying, values.map(|it| it.unwrap_or(0))));
    (w > 0.0 && position.iter().all(|it| it.is_finite())).then(|| Corner { position, parameters: parameters.collect() })
}

/// The rectangle around a line.
fn widen(start: &Corner, end: &Corner) -> [[Corner; 3]; 2] {
    let [x, y] = [0, 1].map(|axis| end.position[axis] - start.position[axis]);
    let [x, y] = if x == 0.0 && y == 0.0 { [REACH, 0.0] } else { [x, y].map(|it| REACH * it / x.hypot(y)) };
    let moved = |corner: &Corner, along: f32, across: f32| {
        let [at_x, at_y, z, w] = corner.position;
        Corner { position: [at_x + along * x - across * y, at_y + along * y + across * x, z, w], ..corner.clone() }
    };
    let (first, opposite) = (moved(start, -1.0, -1.0), moved(end, 1.0, 1.0));
    [[first.clone(), moved(start, -1.0, 1.0), opposite.clone()], [first, opposite, moved(end, 1.0, -1.0)]]
}
