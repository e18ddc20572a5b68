//! Extensions that give a vertex or a fragment more of its pipeline's state.

use wavescope_core::{File, Options, Request};
use wavescope_difftest::job::{self, Job, Launch, by_location};
use wavescope_emulator::{Draw, Numeric, shade_vertices};

use crate::{bits, bound, buffer, check, one_pixel, report};

fn fragment_shader(declarations: &str, colour: &str) -> File {
    File::new("a.frag", format!("#version 460\n{declarations} out vec4 colour; void main() {{ colour = {colour}; }}"))
}

/// The corners have the values 1, 3 and 8 at location 0, and W is 1/2, 1 and 1/3.
fn weighted_pixel() -> Job {
    one_pixel(bound([]), |triangle| {
        for (corner, (value, w)) in triangle.corners.iter_mut().zip([(1_f32, 0.5), (3., 1.), (8., 1. / 3.)]) {
            (corner.parameters, corner.position[3]) = (by_location([[value.to_bits(); 4]]), w);
        }
        triangle.view_index = 3;
    })
}

#[test]
fn barycentric_coordinates() {
    // The weights over W are 20/16, 3/16 and 9/16, whose sum is 2.
    for (colour, expected) in [
        ("vec4(gl_BaryCoordNoPerspEXT, 0)", [20., 6., 6., 0.]),
        ("vec4(gl_BaryCoordEXT, 0)", [20., 3., 9., 0.]),
        ("vec4(gl_BaryCoordSmoothAMD, gl_BaryCoordNoPerspAMD)", [3., 9., 6., 6.]),
        ("vec4(gl_BaryCoordSmoothCentroidAMD, gl_BaryCoordNoPerspSampleAMD)", [3., 9., 6., 6.]),
        ("vec4(gl_BaryCoordPullModelAMD, gl_BaryCoordNoPerspAMD.x)", [6., 18., 64., 6.]),
    ] {
        check(&fragment_shader("", &format!("round(32.0 * {colour})")), &weighted_pixel(), &bits(&expected));
    }
}

#[test]
fn the_values_of_single_vertices() {
    let khronos = fragment_shader("pervertexEXT in float v[3];", "vec4(v[0], v[1], v[2], gl_ViewIndex)");
    check(&khronos, &weighted_pixel(), &bits(&[1., 3., 8., 3.]));
    let at = |vertex| format!("interpolateAtVertexAMD(v, {vertex})");
    let amd = fragment_shader("__explicitInterpAMD in float v;", &format!("vec4({}, {}, {}, 0)", at(0), at(1), at(2)));
    check(&amd, &weighted_pixel(), &bits(&[1., 3., 8., 0.]));
}

/// The emulator shades every pixel by itself.
#[test]
fn a_fragment_knows_its_shading_rate_beside_its_layer() {
    let job = one_pixel(bound([]), |triangle| triangle.layer = 0x7ff);
    check(&fragment_shader("", "vec4(gl_ShadingRateEXT, gl_Layer, 0, 0)"), &job, &bits(&[0., 2047.]));
}

#[test]
fn a_vertex_sets_its_primitive_s_shading_rate() {
    let file = File::new("a.vert", "void main() { gl_PrimitiveShadingRateEXT = int[](0, 1, 4, 10)[gl_VertexIndex]; }");
    for (target, expected) in [("gfx1030", [0, 16, 4, 20]), ("gfx1201", [0, 4, 16, 20])] {
        let options = Options { target: Some(target.into()), ..Options::default() };
        let compilation = wavescope_core::compile(&Request { files: vec![file.clone()], options });
        let (program, draw) = (compilation.programs().next().unwrap(), Draw { vertices: 4, ..Draw::default() });
        let vertices = shade_vertices(program, &mut bound([]), &draw, &Default::default()).unwrap();
        assert_eq!(vertices.iter().map(|vertex| vertex.positions[1][1]).collect::<Vec<_>>(), expected.map(Some));
    }
    assert_eq!(report(file, "gfx900").diagnostics[0].message, "gfx900 has no variable shading rate");
}

#[test]
fn a_vertex_knows_its_draw_and_view() {
    let file = File::new("a.vert", "void main() { gl_Position = vec4(gl_DrawID, gl_ViewIndex, gl_BaseInstance, 1); }");
    let draw = Draw { vertices: 1, draw_index: 5, view_index: 2, first_instance: 9, ..Draw::default() };
    let job = Job { resources: bound([]), written: vec![], launch: Launch::Vertices { draw, locations: vec![] } };
    check(&file, &job, &bits(&[5., 2., 9., 1.]));
}

/// Shades a whole triangle, and gives the one word of the buffer at binding 0.
fn counting_pixels() -> Job {
    let mut triangle = job::triangle();
    triangle.corners.iter_mut().for_each(|corner| corner.parameters = by_location([[0; 4]]));
    let launch = Launch::Pixels { triangle, targets: vec![(0, Numeric::Float)], depth: false };
    Job { resources: bound([(0, buffer(&[0]))]), written: vec![(0, 0)], launch }
}

fn covered_pixels() -> usize {
    (0..256).filter(|pixel| job::is_covered(pixel % 16, pixel / 16)).count()
}

#[test]
fn helper_lanes_stay_out_of_a_float_atomic() {
    let shader = fragment_shader("buffer B { float sum; };", "vec4(atomicAdd(sum, dFdx(gl_FragCoord.x)))");
    check(&shader, &counting_pixels(), &bits(&[covered_pixels() as f32]));
}

/// Every other row of quads would step by 0. The derivative keeps helpers running until after the loop.
#[test]
fn a_discard_keeps_its_lanes_out_of_a_later_loop() {
    let source = "#version 460
        #extension GL_EXT_terminate_invocation : enable
        buffer B { uint rounds; }; out float slope;
        void main() {
            uint stride = uint(gl_FragCoord.y) & 2u, count = 0;
            if (stride == 0) discard;
            for (uint at = 0; at < 6; at += stride) count++;
            slope = dFdx(gl_FragCoord.x * count);
            atomicMax(rounds, uint(slope));
        }";
    for kill in ["discard", "terminateInvocation"] {
        check(&File::new("a.frag", source.replace("discard", kill)), &counting_pixels(), &[3]);
    }
}

#[test]
fn an_input_read_after_a_swap_loop_brings_no_helpers_into_it() {
    let source = "#version 460
        coherent buffer B { uint sum; }; in float v; out float shade;
        void main() {
            uint guess = 0, found;
            while ((found = atomicCompSwap(sum, guess, guess + 1)) != guess) guess = found;
            if (found < 1000) shade = v;
        }";
    check(&File::new("a.frag", source), &counting_pixels(), &[covered_pixels() as u32]);
}
