//! Whole pipelines on every route through the hardware's stages, with results that can be worked out by hand.

use std::cell::RefCell;

use wavescope_core::{File, Request};
use wavescope_emulator::*;
use wavescope_isa::launch::{HardwareStage, Varying};
use wavescope_isa::program::Program;
use wavescope_isa::register::Register;
use wavescope_isa::{Inst, Machine, Opcode};
use wavescope_source::{Domain, PipelineState, Spacing, Topology};

use crate::support::{assert_stops, to_bytes};

/// Each target, with whether to take NGG where there is a choice, and whether to keep rings off the chip.
const ROUTES: [(&str, bool, bool); 10] = [
    ("gfx704", false, true),
    ("gfx803", false, false),
    ("gfx803", false, true),
    ("gfx900", false, false),
    ("gfx900", false, true),
    ("gfx1010", true, false),
    ("gfx1030", true, false),
    ("gfx1030", false, true),
    ("gfx1100", true, false),
    ("gfx1201", true, false),
];

const HEAD: &str = "#version 450\n#extension GL_EXT_shader_explicit_arithmetic_types : require\n";

/// Shaders, each after its extension.
type Shaders = &'static [(&'static str, &'static str)];

fn compile((target, ngg, is_off_chip): (&str, bool, bool), shaders: Shaders, state: &PipelineState) -> Vec<Program> {
    let options = wavescope_core::Options {
        target: Some(target.into()),
        state: PipelineState { ngg: Some(ngg), ..state.clone() },
        disable_gs_on_chip: is_off_chip,
        tess_off_chip: is_off_chip,
        ..Default::default()
    };
    let files = shaders.iter().map(|(extension, source)| File::new(format!("a.{extension}"), [HEAD, source].concat()));
    let compilation = wavescope_core::compile(&Request { files: files.collect(), options });
    assert!(compilation.programs().next().is_some(), "{:?}", compilation.report(0).diagnostics);
    compilation.programs().cloned().collect()
}

fn state(topology: Topology) -> PipelineState {
    PipelineState { topology: Some(topology), ..PipelineState::default() }
}

fn draw(programs: &[Program], vertices: u32, fixed: &mut FixedFunction) -> Result<Vec<Primitive>, Error> {
    let draw = Draw { vertices, ..Draw::default() };
    shade_primitives(programs, &mut Resources::default(), &draw, fixed, &Options::default())
}

fn positions(primitives: &[Primitive]) -> Vec<[f32; 4]> {
    primitives.iter().flatten().map(|vertex| vertex.positions[0].map(|word| f32::from_bits(word.unwrap()))).collect()
}

/// Patches of five points become patches of two, with 16-bit values on the way.
const ISOLINES: Shaders = &[
    ("vert", "layout(location = 0) out i16vec2 pair; void main() { pair = i16vec2(gl_VertexIndex, -gl_VertexIndex); }"),
    (
        "tesc",
        "layout(vertices = 2) out; layout(location = 0) in i16vec2 pair[];
        layout(location = 0) out float16_t end[]; layout(location = 1) patch out int sum;
        void main() {
            end[gl_InvocationID] = float16_t(pair[4 * gl_InvocationID].x);
            barrier();
            if (gl_InvocationID == 1) sum = int(end[0]) + 2 * pair[2].y;
            gl_TessLevelOuter[gl_InvocationID] = gl_PrimitiveID + 0.5 * gl_InvocationID;
        }",
    ),
    (
        "tese",
        "layout(isolines, fractional_odd_spacing) in;
        layout(location = 0) in float16_t end[]; layout(location = 1) patch in int sum;
        void main() { gl_Position = vec4(mix(float(end[0]), float(end[1]), gl_TessCoord.x), gl_TessCoord.y, sum, gl_PrimitiveID); }",
    ),
];

fn isoline_programs(route: (&str, bool, bool)) -> Vec<Program> {
    compile(route, ISOLINES, &PipelineState { patch_control_points: Some(5), ..state(Topology::PatchList) })
}

/// The ends of the lines, and what the tessellator was asked for.
type Isolines = (Vec<[f32; 4]>, Tessellation, Vec<Levels>);

/// Makes one line of each of 130 patches.
fn draw_isolines(programs: &[Program]) -> Result<Isolines, Error> {
    let asked = RefCell::new(None);
    let tessellator = |mode, levels: &[Levels]| {
        asked.replace(Some((mode, levels.to_vec())));
        vec![vec![[0.25, 0.5], [1.0, 0.75]]; levels.len()]
    };
    let fixed = FixedFunction::new(Topology::PatchList);
    let lines =
        draw(programs, 650, &mut FixedFunction { control_points: 5, tessellator: Some(&tessellator), ..fixed })?;
    let (mode, levels) = asked.take().unwrap();
    Ok((positions(&lines), mode, levels))
}

#[test]
fn patches_reach_the_tessellator_and_the_evaluation_shader() {
    let patches = || (0..130u8).map(f32::from);
    let levels: Vec<_> = patches().map(|id| Levels { outer: [id, id + 0.5, 0.0, 0.0], inner: [0.0; 2] }).collect();
    let ends = |id: f32| [(1.0, 0.5), (4.0, 0.75)].map(|(along, v)| [5.0 * id + along, v, -5.0 * id - 4.0, id]);
    let mode = Tessellation {
        domain: Domain::Isolines,
        spacing: Spacing::FractionalOdd,
        corners: 2,
        counter_clockwise: false,
    };
    let expected = (patches().flat_map(ends).collect(), mode, levels);
    for route in ROUTES {
        assert_eq!(draw_isolines(&isoline_programs(route)).unwrap(), expected, "{route:?}");
    }
}

/// Triangle `n` of a strip becomes a strip of `n % 5` vertices.
const STRIPS: Shaders = &[
    ("vert", "layout(location = 0) out uint16_t index; void main() { index = uint16_t(gl_VertexIndex); }"),
    (
        "geom",
        "layout(triangles) in; layout(triangle_strip, max_vertices = 4) out; layout(location = 0) in uint16_t index[];
        void main() {
            for (int i = 0; i < gl_PrimitiveIDIn % 5; i++) { gl_Position = vec4(index[0], index[1], index[2], i); EmitVertex(); }
        }",
    ),
];

fn draw_strips(programs: &[Program]) -> Result<Vec<[f32; 4]>, Error> {
    draw(programs, 202, &mut FixedFunction::new(Topology::TriangleStrip)).map(|triangles| positions(&triangles))
}

#[test]
fn emitted_strips_become_triangles_that_keep_their_winding() {
    let triangles = |n: u8| {
        let corners = [&[][..], &[], &[], &[0.0, 1.0, 2.0], &[0.0, 1.0, 2.0, 1.0, 3.0, 2.0]][usize::from(n % 5)];
        let [a, b, c] = [n, n + 1 + n % 2, n + 2 - n % 2].map(f32::from);
        corners.iter().map(move |&i| [a, b, c, i])
    };
    let expected: Vec<_> = (0..200).flat_map(triangles).collect();
    for route in ROUTES {
        assert_eq!(
            draw_strips(&compile(route, STRIPS, &state(Topology::TriangleStrip))).unwrap(),
            expected,
            "{route:?}"
        );
    }
}

#[test]
fn any_stream_can_be_rasterised_and_a_shader_may_emit_nothing() {
    const VERTEX: (&str, &str) = ("vert", "void main() {}");
    const TWO_STREAMS: &str = "layout(points) in; layout(points, max_vertices = 2) out;
        layout(location = 0, stream = 0) out int first; layout(location = 1, stream = 2) out int third;
        void main() { first = -1; EmitStreamVertex(0); third = gl_PrimitiveIDIn; EmitStreamVertex(2); }";
    const SILENT: &str = "layout(points) in; layout(points, max_vertices = 0) out; void main() {}";
    let state = PipelineState { raster_stream: 2, ..state(Topology::PointList) };
    for route in ROUTES {
        let points = |shaders| {
            draw(&compile(route, shaders, &state), 100, &mut FixedFunction::new(Topology::PointList)).unwrap()
        };
        let ids = points(&[VERTEX, ("geom", TWO_STREAMS)]).concat();
        let ids = ids.iter().map(|vertex| vertex.parameters[&Varying::Location(1)][0].unwrap());
        assert_eq!(Vec::from_iter(ids), Vec::from_iter(0..100), "{route:?}");
        assert_eq!(points(&[VERTEX, ("geom", SILENT)]).len(), 0, "{route:?}");
    }
}

#[test]
fn feedback_resumes_at_the_counter_and_stops_at_the_last_whole_primitive() {
    const CAPTURING: Shaders = &[(
        "vert",
        "layout(location = 0, xfb_buffer = 1, xfb_offset = 4, xfb_stride = 8) out int index;
        void main() { index = gl_VertexIndex; }",
    )];
    // After the first vertex, there is room for 150 lines and a half.
    let lines = (0..150).flat_map(|first| [7, first, 7, first + 1]);
    let words: Vec<u32> = [7, 7].into_iter().chain(lines).chain([7, 7]).collect();
    for route in ROUTES {
        let mut fixed = FixedFunction::new(Topology::LineStrip);
        fixed.feedback[1] = FeedbackBuffer { bytes: to_bytes(&[7; 604]), filled: 8 };
        assert_eq!(draw(&compile(route, CAPTURING, &state(Topology::LineStrip)), 400, &mut fixed).unwrap().len(), 399);
        assert_eq!(fixed.feedback[1], FeedbackBuffer { bytes: to_bytes(&words), filled: 8 * 301 }, "{route:?}");
    }
}

#[test]
fn linked_stages_agree_on_packed_16_bit_varyings() {
    const LINKED: Shaders = &[
        (
            "vert",
            "layout(location = 1) out vec4 unread; layout(location = 3) out f16vec2 uv;
            layout(location = 5) flat out int16_t id; layout(location = 7) out float constant;
            void main() {
                uv = f16vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1); id = int16_t(gl_VertexIndex - 9); constant = 3.0;
                gl_Position = vec4(8.0 * vec2(uv), 0.0, 1.0); unread = gl_Position;
            }",
        ),
        (
            "frag",
            "layout(location = 3) in f16vec2 uv; layout(location = 5) flat in int16_t id;
            layout(location = 7) in float constant; layout(location = 0) out vec4 colour;
            void main() { colour = vec4(uv, id, constant); }",
        ),
    ];
    for route in ROUTES {
        let programs = compile(route, LINKED, &state(Topology::TriangleList));
        let triangles = draw(&programs, 3, &mut FixedFunction::new(Topology::TriangleList)).unwrap();
        let corners = [0, 1, 2].map(|index| {
            let parameters = triangles[0][index].parameters.iter();
            let parameters = parameters.map(|(&varying, values)| (varying, values.map(Option::unwrap_or_default)));
            Corner { position: positions(&triangles)[index], parameters: parameters.collect() }
        });
        let triangle = Triangle { corners, origin: [1, 2], size: [1, 1], ..Triangle::default() };
        let pixels = shade_pixels(&programs[1], &mut Resources::default(), &triangle, &Options::default()).unwrap();
        assert_eq!(
            pixels[0].colours[0],
            [0.1875, 0.3125, -9.0, 3.0].map(|value: f32| Some(value.to_bits())),
            "{route:?}"
        );
    }
}

/// The programs with `s_nop` in place of the first instruction of a stage that `wanted` picks.
fn without(mut programs: Vec<Program>, stage: HardwareStage, wanted: impl Fn(&Inst) -> bool) -> Vec<Program> {
    let program = programs.iter_mut().find(|program| program.stage == stage).unwrap();
    let (machine, mut nothing) = (Machine::new(program.target, program.wave_size), Vec::new());
    machine.encode(&Inst::control(Opcode::s_nop, 0), &mut nothing).unwrap();
    let listing = machine.disassemble(program.code()).unwrap();
    program.words[listing.lines.iter().find(|line| wanted(&line.inst)).unwrap().words()].fill(nothing[0]);
    programs
}

/// The programs with a field changed wherever it is set.
fn with_field(mut programs: Vec<Program>, register: &str, field: &str, change: fn(u32) -> u32) -> Vec<Program> {
    let field = Register::find(register).unwrap().field(programs[0].target, field).unwrap();
    for word in programs.iter_mut().flat_map(|program| &mut program.registers).filter(|word| word.name == register) {
        word.value = field.write(word.value, change(field.read(word.value))).unwrap();
    }
    programs
}

#[test]
fn damaged_tessellation_is_caught() {
    let programs = isoline_programs(("gfx900", false, true));
    let no_barrier = without(programs.clone(), HardwareStage::Hs, |inst| inst.opcode == Opcode::s_barrier);
    assert_stops(draw_isolines(&no_barrier).map(drop), Fault::Undefined, "never written");
    let no_levels = without(programs.clone(), HardwareStage::Hs, |inst| inst.opcode == Opcode::buffer_store_dwordx2);
    assert_stops(draw_isolines(&no_levels).map(drop), Fault::Undefined, "a tessellation level");
    let little_lds = with_field(programs.clone(), "SPI_SHADER_PGM_RSRC2_HS", "LDS_SIZE", |size| size - 1);
    assert_stops(draw_isolines(&little_lds).map(drop), Fault::Allocation, "LDS offset");
    let no_patch_id = with_field(programs, "SPI_SHADER_PGM_RSRC1_VS", "VGPR_COMP_CNT", |_| 2);
    assert_stops(draw_isolines(&no_patch_id).map(drop), Fault::Undefined, "the exported value");
}

#[test]
fn damaged_geometry_is_caught() {
    let [legacy, ngg] = [("gfx803", false, true), ("gfx1030", true, false)]
        .map(|route| compile(route, STRIPS, &state(Topology::TriangleStrip)));
    let sends = |message: u32| move |inst: &Inst| inst.opcode == Opcode::s_sendmsg && inst.mods.imm == message;
    assert_stops(
        draw_strips(&without(legacy.clone(), HardwareStage::Gs, sends(3))),
        Fault::Protocol,
        "that it is done",
    );
    let no_input = without(legacy.clone(), HardwareStage::Es, |inst| inst.opcode == Opcode::buffer_store_dword);
    assert_stops(draw_strips(&no_input), Fault::Undefined, "the exported value");
    let small_ring = with_field(legacy, "VGT_GSVS_RING_ITEMSIZE", "ITEMSIZE", |size| size / 2);
    assert_stops(draw_strips(&small_ring), Fault::Memory, "nothing is mapped");
    assert_stops(
        draw_strips(&without(ngg.clone(), HardwareStage::Gs, sends(9))),
        Fault::Protocol,
        "must request space",
    );
    let large_groups = with_field(ngg, "VGT_GS_ONCHIP_CNTL", "GS_PRIMS_PER_SUBGRP", |count| count + 1);
    assert_stops(draw_strips(&large_groups), Fault::Launch, "more than it is allowed");
}

#[test]
fn the_last_vertex_may_provoke() {
    const STRIP: Shaders = &[
        ("vert", "void main() {}"),
        (
            "geom",
            "layout(points) in; layout(triangle_strip, max_vertices = 4) out;
            void main() { for (int i = 0; i < 4; i++) { gl_Position = vec4(i); EmitVertex(); } }",
        ),
    ];
    const IDS: Shaders = &[("vert", "void main() {}"), ("frag", "out int id; void main() { id = gl_PrimitiveID; }")];
    for route in ROUTES.into_iter().filter(|&(_, is_ngg, _)| is_ngg) {
        let run = |shaders, topology, vertices| {
            let mut programs =
                compile(route, shaders, &PipelineState { provoking_vertex_last: true, ..state(topology) });
            programs.retain(|program| program.stage != HardwareStage::Ps);
            draw(&programs, vertices, &mut FixedFunction::new(topology)).unwrap()
        };
        let corners: Vec<f32> = positions(&run(STRIP, Topology::PointList, 1)).iter().map(|it| it[0]).collect();
        assert_eq!(corners, [0.0, 1.0, 2.0, 2.0, 1.0, 3.0], "{route:?}");
        for (topology, corners) in [(Topology::LineList, 2), (Topology::TriangleList, 3)] {
            let primitives = run(IDS, topology, 3 * corners);
            let ids = primitives.iter().map(|it| it[corners as usize - 1].parameters[&Varying::PrimitiveId][0]);
            assert_eq!(ids.collect::<Vec<_>>(), [0, 1, 2].map(Some), "{route:?}");
        }
    }
}
