//! Lends lavapipe's tessellator to the emulator.
//!
//! Vulkan leaves the order of a tessellator's primitives open, and some of their corners. So the levels that our code
//! writes to the ring go through a pipeline that does nothing but hand them to lavapipe. If they are the right ones, the
//! rest of our pipeline gets the very points that the reference got.

use anyhow::{Result, anyhow};
use wavescope_core::Stage;
use wavescope_emulator::{Draw, Levels, Resources, Tessellation};
use wavescope_source::{Domain, Spacing, Topology};

use super::{Assembly, PipelineDraw};
use crate::cache::cached;
use crate::job::{Job, Launch, Sink};
use crate::reference::{Recipe, References};

const VERTEX: &str = "#version 450
    layout(location = 0) in vec4 given[2];
    layout(location = 0) out vec4 levels[2];
    void main() { levels = given; }";

const CONTROL: &str = "#version 450
    layout(vertices = 1) out;
    layout(location = 0) in vec4 levels[][2];
    layout(location = 0) patch out float number;
    void main() {
        gl_TessLevelOuter = float[](levels[0][0].x, levels[0][0].y, levels[0][0].z, levels[0][0].w);
        gl_TessLevelInner = float[](levels[0][1].x, levels[0][1].y);
        number = levels[0][1].z;
    }";

fn evaluation(Tessellation { domain, spacing, corners, counter_clockwise }: Tessellation) -> String {
    let domain = match domain {
        Domain::Triangles => "triangles",
        Domain::Quads => "quads",
        Domain::Isolines => "isolines",
    };
    let spacing = match spacing {
        Spacing::Equal => "equal",
        Spacing::FractionalEven => "fractional_even",
        Spacing::FractionalOdd => "fractional_odd",
    };
    let (order, points) =
        (if counter_clockwise { "ccw" } else { "cw" }, if corners == 1 { ", point_mode" } else { "" });
    format!(
        "#version 450
        layout({domain}, {spacing}_spacing, {order}{points}) in;
        layout(location = 0) patch in float number;
        void main() {{ gl_Position = vec4(gl_TessCoord.xy, number, 1.0); }}"
    )
}

/// For each patch, the u and v of every corner of every primitive.
pub fn divide(references: &mut References, mode: Tessellation, patches: &[Levels]) -> Result<Vec<Vec<[f32; 2]>>> {
    let words = |(number, Levels { outer, inner }): (usize, &Levels)| {
        [*outer, [inner[0], inner[1], number as f32, 0.0]].map(|floats| floats.map(f32::to_bits))
    };
    let (evaluation, levels) = (evaluation(mode), Vec::from_iter(patches.iter().enumerate().map(words)));
    let output = cached(&("tessellator", &evaluation, &levels), || {
        let mut modules = Vec::new();
        for (stage, source) in Stage::ALL.into_iter().zip([VERTEX, CONTROL, &evaluation]) {
            modules.push(references.compile(stage.into(), source)?.map_err(|error| anyhow!(error))?);
        }
        references.run(modules, Recipe::Levels(levels.clone()))?.map_err(|error| anyhow!(error))
    })?;
    let mut divided = vec![Vec::new(); patches.len()];
    for position in output[0].as_chunks::<4>().0 {
        let [u, v, number, _] = position.map(|word| f32::from_bits(word.unwrap_or(0)));
        divided[number as usize].push([u, v]);
    }
    Ok(divided)
}

/// The draw of that pipeline: a vertex a patch.
pub fn job(levels: &[[[u32; 4]; 2]]) -> Job {
    let attribute = |location: u32| (location, levels.iter().map(|patch| patch[location as usize]).collect());
    let draw = PipelineDraw {
        draw: Draw { attributes: [0, 1].map(attribute).into(), vertices: levels.len() as u32, ..Draw::default() },
        assembly: Assembly { topology: Topology::PatchList, control_points: 1 },
        vertex_sinks: vec![Sink::Position],
        feedback: Default::default(),
        targets: Vec::new(),
        depth: false,
    };
    Job { resources: Resources::default(), written: Vec::new(), launch: Launch::Pipeline(Box::new(draw)) }
}
