//! Compiled vertex and fragment shaders, with results that can be worked out by hand.

use wavescope_emulator::*;
use wavescope_isa::Dim;
use wavescope_isa::launch::Varying;

use crate::support::{assert_stops, compile, to_bytes};

const TARGETS: [&str; 7] = ["gfx704", "gfx900", "gfx1010", "gfx1030", "gfx1100", "gfx1150", "gfx1201"];

fn floats(values: [f32; 4]) -> Components {
    values.map(|value| Some(value.to_bits()))
}

#[test]
fn vertices_export_positions_and_parameters() {
    let source =
        "layout(location = 1) in vec4 corner; layout(location = 0) out vec4 twice; layout(location = 3) out ivec4 ids;
        void main() { gl_Position = corner; twice = 2 * corner; ids = ivec4(gl_VertexIndex, gl_InstanceIndex, 0, 0); }";
    let corner = |index: u32| [index as f32, 1.0, 2.0, 3.0];
    let attributes = [(1, (0..210).map(|index| corner(index).map(f32::to_bits)).collect())].into();
    let draw = Draw { attributes, vertices: 200, first_vertex: 10, instance: 2, first_instance: 5, ..Draw::default() };
    for target in TARGETS {
        let program = compile("test.vert", target, source);
        let vertices = shade_vertices(&program, &mut Resources::default(), &draw, &Options::default()).unwrap();
        assert_eq!(vertices.len(), 200);
        for (index, vertex) in (10..).zip(vertices) {
            assert_eq!(vertex.positions[0], floats(corner(index)), "{target}");
            assert_eq!(vertex.parameters[&Varying::Location(0)], floats(corner(index).map(|value| 2.0 * value)));
            assert_eq!(vertex.parameters[&Varying::Location(3)], [index, 7, 0, 0].map(Some));
        }
    }
}

/// Covers the pixels with x + y < 7 of an 8 by 8 target. Location 0 runs from 0 to 1 along both axes.
fn shade(target: &str, body: &str, resources: &mut Resources) -> Result<Vec<Pixel>, Error> {
    let corner = |x: f32, y: f32| Corner {
        position: [8.0 * x, 8.0 * y, 0.25, 1.0],
        parameters: [(Varying::Location(0), [x, y, 0.0, 0.0].map(f32::to_bits))].into(),
    };
    let corners = [corner(0.0, 0.0), corner(1.0, 0.0), corner(0.0, 1.0)];
    let source = format!(
        "layout(location = 0) in vec2 uv; layout(location = 0) out vec4 colour; layout(binding = 0) uniform sampler2D image;
        void main() {{ {body} }}"
    );
    let triangle = Triangle { corners, size: [8, 8], ..Triangle::default() };
    shade_pixels(&compile("test.frag", target, &source), resources, &triangle, &Options::default())
}

#[test]
fn pixels_are_covered_interpolated_and_killed() {
    let body = "colour = vec4(uv, dFdx(uv.x), gl_FragCoord.z); gl_FragDepth = 0.5; if (gl_FragCoord.x == 2.5) discard;";
    for target in TARGETS {
        for (index, pixel) in shade(target, body, &mut Resources::default()).unwrap().iter().enumerate() {
            let (x, y) = (index % 8, index / 8);
            assert_eq!((pixel.covered, pixel.killed), (x + y < 7, x + y < 7 && x == 2), "{target} at {x}, {y}");
            if pixel.covered && !pixel.killed {
                assert_eq!(pixel.colours[0], floats([(x as f32 + 0.5) / 8.0, (y as f32 + 0.5) / 8.0, 0.125, 0.25]));
                assert_eq!(pixel.depth, Some(0.5f32.to_bits()));
            }
        }
    }
}

/// An 8 by 8 image with three levels, whose texels are 100 * level + x.
fn ramp(filter: Filter) -> Resources {
    let texels = (0..3).flat_map(|level| (0..64 >> (2 * level)).map(move |index| 100 * level + index % (8 >> level)));
    let bytes = to_bytes(&texels.map(|texel| (texel as f32).to_bits()).collect::<Vec<_>>());
    let format = Format::new(Channels::R32, Numeric::Float);
    let image = Image { dim: Dim::D2, format, extent: [8, 8, 1], layers: 1, levels: 3, samples: 1, bytes };
    let mut resources = Resources::default();
    let sampler = Sampler { mag_filter: filter, min_filter: filter, mip_filter: filter, ..Sampler::default() };
    resources.bind(0, 0, Resource::Combined(image, sampler));
    resources
}

#[test]
fn sampling_picks_levels_and_filters() {
    // The pixel at (3, 3) is in a quad with none but covered pixels; that at (6, 0) has three helpers.
    for (filter, expression, [inside, at_edge]) in [
        (Filter::Nearest, "texture(image, uv).r", [3.0, 6.0]),
        (Filter::Nearest, "texture(image, 2 * uv).r", [103.0, 102.0]),
        (Filter::Nearest, "textureOffset(image, uv, ivec2(3, 0)).r", [6.0, 1.0]),
        (Filter::Nearest, "textureGather(image, uv + 0.03).g", [4.0, 7.0]),
        (Filter::Nearest, "textureSize(image, 1).x + texelFetch(image, ivec2(1), 2).r", [205.0, 205.0]),
        (Filter::Linear, "textureLod(image, uv, 0.5).r", [(3.0 + 101.25) / 2.0, (6.0 + 102.75) / 2.0]),
    ] {
        for target in TARGETS {
            let pixels = shade(target, &format!("colour = vec4({expression});"), &mut ramp(filter)).unwrap();
            let found = [27, 6].map(|index| f32::from_bits(pixels[index].colours[0][0].unwrap()));
            assert_eq!(found, [inside, at_edge], "{expression} on {target}");
        }
    }
}

#[test]
fn resources_must_fit_the_layout() {
    let (body, mut resources) = ("colour = texture(image, uv);", Resources::default());
    assert_stops(shade("gfx1030", body, &mut resources), Fault::Launch, "nothing is bound to set 0, binding 0");
    resources.bind(0, 0, Resource::Buffer(vec![1; 4]));
    assert_stops(shade("gfx1030", body, &mut resources), Fault::Launch, "needs a resource of kind");
    assert_eq!(resources.bytes(0, 0), Some(&[1; 4][..]));
}
