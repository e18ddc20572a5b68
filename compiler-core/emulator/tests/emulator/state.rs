//! Shaders that are compiled for a pipeline's state: vertex formats, colour formats and resource mappings.

use wavescope_core::{File, Request};
use wavescope_emulator::*;
use wavescope_isa::Dim;
use wavescope_isa::launch::{UserData, Varying};
use wavescope_isa::program::Program;
use wavescope_source::Numeric::*;
use wavescope_source::{
    Channel, ColourTarget, DescriptorRange, Format, ImmutableSampler, InputRate, PipelineState, RangeKind,
    ResourceMapping, RootContent, RootNode, Stage, VertexAttribute, VertexBinding,
};

use crate::support::to_bytes;

const TARGETS: [&str; 6] = ["gfx704", "gfx803", "gfx900", "gfx1030", "gfx1100", "gfx1201"];

fn try_compile(target: &str, state: &PipelineState, files: &[(&str, &str)]) -> Result<Vec<Program>, String> {
    let options = wavescope_core::Options { target: Some(target.into()), state: state.clone(), ..Default::default() };
    let files = files.iter().map(|(name, source)| File::new(*name, format!("#version 460\n{source}"))).collect();
    let compilation = wavescope_core::compile(&Request { files, options });
    let programs: Vec<Program> = compilation.programs().cloned().collect();
    if programs.is_empty() { Err(compilation.report(0).diagnostics.remove(0).message) } else { Ok(programs) }
}

#[track_caller]
fn compile(target: &str, state: &PipelineState, name: &str, source: &str) -> Program {
    try_compile(target, state, &[(name, source)]).unwrap().remove(0)
}

fn format(name: &str) -> Format {
    name.parse().unwrap()
}

fn vector_type(format: Format) -> &'static str {
    match format.numeric() {
        Uint => "uvec4",
        Sint => "ivec4",
        _ => "vec4",
    }
}

/// What Vulkan says that a shader reads of a channel.
fn decode(element: &[u8], Channel { first_bit, bits }: Channel, format: Format) -> u32 {
    let raw = (u128::from_le_bytes(element[..16].try_into().unwrap()) >> first_bit) as u64 & ((1 << bits) - 1);
    let signed = (raw as i64) << (64 - bits) >> (64 - bits);
    f32::to_bits(match format.numeric() {
        Uint => return raw as u32,
        Sint => return signed as u32,
        Sfloat if bits == 32 => return raw as u32,
        Sfloat => half::f16::from_bits(raw as u16).to_f32(),
        Ufloat => half::f16::from_bits((raw as u16) << (15 - bits)).to_f32(),
        Unorm | Srgb => raw as f32 / ((1 << bits) - 1) as f32,
        Snorm => (signed as f32 / ((1 << (bits - 1)) - 1) as f32).max(-1.0),
        Uscaled => raw as f32,
        Sscaled => signed as f32,
    })
}

#[test]
fn every_vertex_format_reads_as_vulkan_says() {
    let mut random = fastrand::Rng::with_seed(6);
    let is_offered = |it: &Format| {
        it.numeric() != Srgb && it.max_bits() < 64 && (!it.is_packed() || it.bytes() == 4) && it.max_bits() != 9
    };
    let formats: Vec<Format> = Format::all().filter(is_offered).collect();
    assert_eq!(formats.len(), 96);
    for (target, formats) in TARGETS.into_iter().flat_map(|target| formats.chunks(12).map(move |it| (target, it))) {
        let (mut state, mut draw, mut source) = (PipelineState::default(), Draw::default(), String::new());
        (draw.vertices, draw.first_vertex) = (5, 2);
        let mut statements = String::new();
        for (location, &format) in (0..).zip(formats) {
            let unit = if format.is_packed() { 4 } else { format.max_bits() / 8 };
            let (binding, offset) = (20 - location, unit * random.u32(0..5));
            let stride = offset + format.bytes() + unit * random.u32(0..3);
            state.vertex_bindings.push(VertexBinding { binding, stride, rate: InputRate::Vertex });
            state.vertex_attributes.push(VertexAttribute { location, binding, format, offset });
            let bytes = std::iter::repeat_with(|| random.u8(..)).take(7 * stride as usize + 32).collect();
            draw.buffers.insert(binding, VertexBuffer { stride, bytes });
            let ty = vector_type(format);
            source += &format!(
                "layout(location = {location}) in {ty} i{location}; layout(location = {location}) out {ty} o{location};"
            );
            statements += &format!("o{location} = i{location};");
        }
        let program = compile(target, &state, "a.vert", &format!("{source} void main() {{ {statements} }}"));
        let vertices = shade_vertices(&program, &mut Resources::default(), &draw, &Options::default()).unwrap();
        for (index, vertex) in (2..).zip(vertices) {
            for &VertexAttribute { location, binding, format, offset } in &state.vertex_attributes {
                let buffer = &draw.buffers[&binding];
                let element = &buffer.bytes[(index * buffer.stride + offset) as usize..];
                let defaults = [0, 0, 0, if format.numeric().is_integer() { 1 } else { 1f32.to_bits() }];
                let expected: Components = std::array::from_fn(|at| {
                    Some(format.channels()[at].map_or(defaults[at], |channel| decode(element, channel, format)))
                });
                // A conversion need not keep the bits of a NaN.
                let is_nan = |bits: u32| !format.numeric().is_integer() && f32::from_bits(bits).is_nan();
                let plain =
                    |values: Components| values.map(|bits| bits.map(|bits| if is_nan(bits) { u32::MAX } else { bits }));
                let found = vertex.parameters[&Varying::Location(location)];
                assert_eq!(plain(found), plain(expected), "{format} on {target}");
            }
        }
    }
}

#[test]
fn buffers_step_by_their_rate_and_wide_attributes_take_two_locations() {
    let rates = [
        InputRate::Vertex,
        InputRate::Instance { divisor: 1 },
        InputRate::Instance { divisor: 7 },
        InputRate::Instance { divisor: 0 },
    ];
    let mut state = PipelineState::default();
    let mut draw = Draw { vertices: 1, first_vertex: 3, instance: 20, first_instance: 10, ..Draw::default() };
    for (binding, rate) in (0..).zip(rates) {
        state.vertex_bindings.push(VertexBinding { binding, stride: 8, rate });
        state.vertex_attributes.push(VertexAttribute {
            location: binding,
            binding,
            format: format("R32_UINT"),
            offset: 12,
        });
        draw.buffers.insert(binding, VertexBuffer { stride: 8, bytes: to_bytes(&Vec::from_iter(0..100)) });
    }
    state.vertex_attributes.push(VertexAttribute {
        location: 4,
        binding: 9,
        format: format("R64G64B64_SFLOAT"),
        offset: 8,
    });
    draw.buffers.insert(9, VertexBuffer { stride: 32, bytes: to_bytes(&Vec::from_iter(0..32)) });
    let source = "layout(location = 0) in uint steps[4]; layout(location = 4) in dvec3 wide; layout(location = 7) in uint missing;
        layout(location = 0) out uvec4 stepped; layout(location = 1) out uvec3 rest;
        void main() { stepped = uvec4(steps[0], steps[1], steps[2], steps[3]); rest = uvec3(unpackDouble2x32(wide.z), missing); }";
    for target in TARGETS {
        let program = compile(target, &state, "a.vert", source);
        let vertices = shade_vertices(&program, &mut Resources::default(), &draw, &Options::default()).unwrap();
        assert_eq!(
            vertices[0].parameters[&Varying::Location(0)],
            [3, 30, 12, 10].map(|index| Some(2 * index + 3)),
            "{target}"
        );
        assert_eq!(vertices[0].parameters[&Varying::Location(1)][..3], [30, 31, 0].map(Some), "{target}");
    }
    state.vertex_attributes[0].format = format("R5G6B5_UNORM");
    assert!(try_compile("gfx900", &state, &[("a.vert", source)]).unwrap_err().contains("format R5G6B5_UNORM_PACK16"));
}

#[test]
fn with_multiview_the_view_picks_the_layer() {
    let source = "#extension GL_EXT_multiview : require\nvoid main() { gl_Position = vec4(gl_ViewIndex); }";
    let draw = Draw { vertices: 1, view_index: 3, ..Draw::default() };
    for (multiview, x, layer) in [(true, 3f32, Some(3)), (false, 0.0, None)] {
        let state = PipelineState { multiview: Some(multiview), ..PipelineState::default() };
        let program = compile("gfx1030", &state, "a.vert", source);
        let vertex = shade_vertices(&program, &mut Resources::default(), &draw, &Options::default()).unwrap().remove(0);
        assert_eq!((vertex.positions[0][0], vertex.positions[1][2]), (Some(x.to_bits()), layer));
        assert_eq!(program.layout.user_data.contains(&UserData::ViewIndex), multiview);
    }
}

/// The pixels with x + y < 3 of a 4 by 4 target.
fn shade(program: &Program, resources: &mut Resources) -> Vec<Pixel> {
    let corners =
        [[0.0, 0.0], [4.0, 0.0], [0.0, 4.0]].map(|[x, y]| Corner { position: [x, y, 0.25, 1.0], ..Corner::default() });
    shade_pixels(program, resources, &Triangle { corners, size: [4, 4], ..Triangle::default() }, &Options::default())
        .unwrap()
}

fn floats<const N: usize>(values: [f32; N]) -> [Option<u32>; N] {
    values.map(|value| Some(value.to_bits()))
}

#[test]
fn colours_are_exported_in_the_narrowest_format_that_their_target_takes() {
    let target = |name| ColourTarget::new(1, format(name));
    let [r, g, b, a] = floats([0.5, 1.0, -1.0, 3.0]);
    let (zero, signed) = (Some(0), |values: [i32; 4]| values.map(|value| Some(value as u32)));
    let cases: [(ColourTarget, u32, Components); 12] = [
        (target("B8G8R8A8_SRGB"), 4, [r, g, b, a]),
        (ColourTarget { write_mask: 0b0100, ..target("R16G16B16A16_SFLOAT") }, 4, [None, None, b, zero]),
        (target("R16G16B16A16_UNORM"), 5, floats([32768.0 / 65535.0, 1.0, 0.0, 1.0])),
        (target("R16G16B16A16_SNORM"), 6, floats([16384.0 / 32767.0, 1.0, -1.0, 1.0])),
        (ColourTarget { blend: true, ..target("R16G16_UNORM") }, 2, [r, g, None, None]),
        (target("R32_SFLOAT"), 1, [r, None, None, None]),
        (ColourTarget { blend: true, blend_reads_alpha: true, ..target("R32_SFLOAT") }, 3, [r, None, None, a]),
        (target("R32G32B32A32_SFLOAT"), 9, [r, g, b, a]),
        (target("A2B10G10R10_UINT"), 7, [5, 1023, 1023, 3].map(Some)),
        (target("R16G16B16A16_UINT"), 7, [5, 65535, 65535, 200].map(Some)),
        (target("R8G8B8A8_SINT"), 8, signed([5, 127, -128, 127])),
        (target("R16G16B16A16_SINT"), 8, signed([5, 32767, -300, 200])),
    ];
    for (colour_target, export_format, expected) in cases {
        let ty = vector_type(colour_target.format);
        let values = if ty == "vec4" { "gl_FragCoord.x, 1, -1, 3" } else { "10 * gl_FragCoord.x, 70000, -300, 200" };
        let source = format!(
            "layout(location = 1) out {ty} kept; layout(location = 2) out vec4 dropped;
            void main() {{ kept = {ty}({values}); dropped = vec4(1); }}"
        );
        let state = PipelineState { colour_targets: vec![colour_target], ..PipelineState::default() };
        for target in TARGETS {
            let program = compile(target, &state, "a.frag", &source);
            assert_eq!(program.register("SPI_SHADER_COL_FORMAT"), Some(export_format), "{colour_target:?}");
            let colours = shade(&program, &mut Resources::default())[0].colours;
            assert_eq!(colours[..3], [[None; 4], expected, [None; 4]], "{colour_target:?} on {target}");
        }
    }
}

#[test]
fn alpha_makes_coverage_even_where_no_target_takes_it() {
    let colour_targets = vec![ColourTarget::new(3, format("R8_UNORM"))];
    let state = PipelineState { colour_targets, alpha_to_coverage: true, ..PipelineState::default() };
    let source = "layout(location = 0) out vec4 colour; void main() { colour = gl_FragCoord.zzzx; gl_FragDepth = 1; }";
    for (target, depth_format) in [("gfx900", 1), ("gfx1030", 1), ("gfx1100", 9)] {
        let program = compile(target, &state, "a.frag", source);
        assert_eq!(
            shade(&program, &mut Resources::default())[0].colours[0],
            [None, None, None, Some(0.5f32.to_bits())]
        );
        assert_eq!(program.register("SPI_SHADER_Z_FORMAT"), Some(depth_format), "{target}");
    }
}

#[test]
fn both_sources_of_a_blend_arrive_whatever_becomes_of_the_neighbours() {
    let source = "layout(location = 0) out vec4 first; layout(location = 0, index = 1) out vec4 second;
        void main() { if (gl_FragCoord.xy == vec2(0.5)) discard; first = gl_FragCoord.xyzw; second = -gl_FragCoord.yxwz; }";
    for (name, target) in
        ["R8G8B8A8_UNORM", "R32G32B32A32_SFLOAT"].into_iter().flat_map(|name| TARGETS.map(|it| (name, it)))
    {
        let colour_targets = vec![ColourTarget { blend: true, ..ColourTarget::new(0, format(name)) }];
        let state = PipelineState { colour_targets, dual_source_blend: true, ..PipelineState::default() };
        let pixels = shade(&compile(target, &state, "a.frag", source), &mut Resources::default());
        for index in [1, 2, 4, 5, 8] {
            let (x, y) = ((index % 4) as f32 + 0.5, (index / 4) as f32 + 0.5);
            assert_eq!(
                pixels[index].colours[..2],
                [floats([x, y, 0.25, 1.0]), floats([-y, -x, -1.0, -0.25])],
                "{target}"
            );
        }
        assert!(pixels[0].killed);
    }
}

#[test]
fn the_number_of_samples_and_their_shading_decide_where_inputs_are_read() {
    let source = "in float plain; centroid in float inside; out vec3 colour;
        void main() { colour = vec3(plain, inside, interpolateAtOffset(plain, vec2(0))); }";
    let (sample, centre, centroid) = (1, 2, 4);
    for (samples, per_sample_shading, inputs) in
        [(4, false, centre | centroid), (4, true, sample | centre), (1, true, centre)]
    {
        let state = PipelineState { samples: Some(samples), per_sample_shading, ..PipelineState::default() };
        assert_eq!(compile("gfx1030", &state, "a.frag", source).register("SPI_PS_INPUT_ENA"), Some(inputs));
    }
}

fn range(kind: RangeKind, binding: u32, offset: u32, size: u32) -> DescriptorRange {
    DescriptorRange { kind, set: 0, binding, offset, size, stride: 0 }
}

fn node(offset: u32, size: u32, content: RootContent) -> RootNode {
    RootNode { stages: Stage::ALL.into(), offset, size, content }
}

fn in_root(kind: RangeKind, binding: u32, offset: u32, size: u32) -> RootNode {
    node(offset, size, RootContent::Descriptors(range(kind, binding, offset, size)))
}

const READER: &str = "
    layout(binding = 0) buffer Results { uint results[]; };
    layout(binding = 1) uniform A { uint pad, word; } spaced[3];
    layout(binding = 2) uniform B { uint pad, word; } compact[2];
    layout(binding = 3) uniform C { uint pad, word; } inlined;
    layout(binding = 4) uniform D { uint pad, word; } rooted[2];
    layout(binding = 5) uniform E { uint pad, word; } rooted_compact;
    layout(binding = 6) uniform F { uint pad, word; } rooted_inline;
    layout(push_constant) uniform P { uint one, others[20]; };
    void main() {
        uint found[] = {
            spaced[2].word, spaced[one].word, compact[0].word, compact[one].word, inlined.word, rooted[0].word,
            rooted[one].word, rooted_compact.word, rooted_inline.word, others[one], others[19] + gl_DeviceIndex,
        };
        for (int i = 0; i < found.length(); i++) results[i] = found[i];
    }";

/// The later the table's pointer comes, the likelier it is to get no user SGPR.
fn reader_state(pointer_offset: u32) -> PipelineState {
    use RangeKind::*;
    let spaced = DescriptorRange { stride: 6, ..range(Buffer, 1, 1, 18) };
    let table = vec![spaced, range(CompactBuffer, 2, 19, 4), range(InlineBuffer, 3, 23, 2)];
    let nodes = vec![
        node(pointer_offset, 1, RootContent::Table(table)),
        in_root(Buffer, 0, 1, 4),
        in_root(Buffer, 4, 5, 8),
        in_root(CompactBuffer, 5, 13, 2),
        in_root(InlineBuffer, 6, 15, 2),
        node(17, 21, RootContent::PushConstants),
    ];
    PipelineState { resources: ResourceMapping { nodes, ..Default::default() }, device_index: 2, ..Default::default() }
}

#[test]
fn buffers_are_found_wherever_the_mapping_puts_them() {
    let many: String = (2..19).map(|index| format!(" + one / others[{index}]")).collect();
    for (pointer_offset, source) in
        [(0, READER.to_owned()), (40, READER.replace("+ gl_Device", &format!("{many} + gl_Device")))]
    {
        for target in TARGETS {
            let program = compile(target, &reader_state(pointer_offset), "a.comp", &source);
            assert_eq!(program.layout.user_data.contains(&UserData::Root(pointer_offset)), pointer_offset == 0);
            let mut resources = Resources { push_constants: to_bytes(&Vec::from_iter(1..=21)), ..Resources::default() };
            resources.bind(0, 0, Resource::Buffer(vec![0; 44]));
            for (binding, count) in (1..).zip([3, 2, 1, 2, 1, 1]) {
                (0..count).for_each(|index| {
                    resources.bind(0, binding, Resource::Buffer(to_bytes(&[0, 10 * binding + index])))
                });
            }
            dispatch(&program, &mut resources, [1; 3], &Options::default()).unwrap();
            assert_eq!(
                resources.bytes(0, 0).unwrap(),
                to_bytes(&[12, 11, 20, 21, 30, 40, 41, 50, 60, 3, 23]),
                "{target}"
            );
        }
    }
}

#[test]
fn push_constants_may_lie_in_a_table() {
    let constants = DescriptorRange { set: u32::MAX, ..range(RangeKind::InlineBuffer, 0, 2, 3) };
    let nodes = vec![in_root(RangeKind::Buffer, 0, 0, 4), node(4, 1, RootContent::Table(vec![constants]))];
    let state = PipelineState { resources: ResourceMapping { nodes, ..Default::default() }, ..Default::default() };
    let source =
        "layout(binding = 0) buffer B { uint result; }; layout(push_constant) uniform P { uint index, words[2]; };
        void main() { result = words[index]; }";
    let mut resources = Resources { push_constants: to_bytes(&[1, 20, 30]), ..Resources::default() };
    resources.bind(0, 0, Resource::Buffer(vec![0; 4]));
    dispatch(&compile("gfx1030", &state, "a.comp", source), &mut resources, [1; 3], &Options::default()).unwrap();
    assert_eq!(resources.bytes(0, 0).unwrap(), to_bytes(&[30]));
}

#[test]
fn the_numbers_of_workgroups_come_through_an_address() {
    let source = "layout(binding = 0) buffer B { uvec3 counts; }; void main() { counts = gl_NumWorkGroups; }";
    for target in TARGETS {
        let program = compile(target, &PipelineState::default(), "a.comp", source);
        assert_eq!(program.layout.user_data[2..4], [UserData::WorkgroupCountsLow, UserData::WorkgroupCountsHigh]);
        let mut resources = Resources::default();
        resources.bind(0, 0, Resource::Buffer(vec![0; 12]));
        dispatch(&program, &mut resources, [2, 3, 4], &Options::default()).unwrap();
        assert_eq!(resources.bytes(0, 0).unwrap(), to_bytes(&[2, 3, 4]), "{target}");
    }
}

#[test]
fn what_the_mapping_lacks_is_an_error() {
    let error = |change: fn(&mut Vec<RootNode>)| {
        let mut state = reader_state(0);
        change(&mut state.resources.nodes);
        try_compile("gfx900", &state, &[("a.comp", READER)]).unwrap_err()
    };
    assert_eq!(
        error(|nodes| nodes[2].stages = vec![Stage::Vertex]),
        "the resource mapping has no set 0, binding 4 for the compute shader"
    );
    assert_eq!(error(|nodes| drop(nodes.pop())), "the resource mapping has no push constants for the compute shader");
    assert_eq!(
        error(|nodes| nodes[2] = in_root(RangeKind::Image, 4, 5, 8)),
        "set 0, binding 4 needs a descriptor of kind UniformBuffer, but the resource mapping has Image"
    );
}

#[test]
fn samplers_lie_beside_their_images_or_apart_or_in_the_code() {
    use RangeKind::*;
    let source = "layout(binding = 0) uniform sampler2D combined; layout(binding = 1) uniform sampler2D split;
        layout(binding = 2) uniform sampler2D fixed_ones[2]; layout(push_constant) uniform P { uint one; }; out vec4 colour;
        #define AT(image) texture(image, vec2(1.25, 0)).r
        void main() { colour = vec4(AT(combined), AT(split), AT(fixed_ones[0]), AT(fixed_ones[one])); }";
    let table = vec![
        range(CombinedImageSampler, 0, 0, 12),
        range(Sampler, 1, 12, 4),
        range(Image, 1, 16, 8),
        range(Image, 2, 24, 16),
    ];
    let nodes = vec![node(0, 1, RootContent::Table(table)), node(1, 1, RootContent::PushConstants)];
    // The lowest bits of a sampler say what lies beyond the right edge: 0 repeats the image, and 2 its last texel.
    let immutable_samplers = vec![ImmutableSampler {
        set: 0,
        binding: 2,
        words: [0, 2].into_iter().flat_map(|wrap| [wrap, 0, 1 << 26, 0]).collect(),
    }];
    let state = PipelineState { resources: ResourceMapping { nodes, immutable_samplers }, ..PipelineState::default() };
    let mut resources = Resources { push_constants: to_bytes(&[1]), ..Resources::default() };
    for (first, binding, wrap) in [
        (10.0, 0, Wrap::ClampToEdge),
        (20.0, 1, Wrap::ClampToEdge),
        (30.0, 2, Wrap::ClampToEdge),
        (40.0, 2, Wrap::Repeat),
    ] {
        let format = wavescope_emulator::Format::new(Channels::R32, Numeric::Float);
        let bytes = to_bytes(&[first, first + 1.0].map(f32::to_bits));
        let image = wavescope_emulator::Image {
            dim: Dim::D2,
            format,
            extent: [2, 1, 1],
            layers: 1,
            levels: 1,
            samples: 1,
            bytes,
        };
        resources.bind(
            0,
            binding,
            Resource::Combined(image, wavescope_emulator::Sampler { wrap: [wrap; 3], ..Default::default() }),
        );
    }
    for target in TARGETS {
        let pixels = shade(&compile(target, &state, "a.frag", source), &mut resources);
        assert_eq!(pixels[0].colours[0], floats([11.0, 21.0, 30.0, 41.0]), "{target}");
    }
}

#[test]
fn without_a_mapping_the_stages_share_one_table_for_each_set() {
    let vertex = "layout(binding = 5) uniform V { vec4 corner; }; void main() { gl_Position = corner; }";
    let fragment = "layout(binding = 1) uniform sampler2D image; out vec4 colour; void main() { colour = texture(image, vec2(0)); }";
    let programs =
        try_compile("gfx900", &PipelineState::default(), &[("a.vert", vertex), ("a.frag", fragment)]).unwrap();
    let offsets: Vec<u32> = programs.iter().map(|program| program.layout.bindings[0].byte_offset).collect();
    assert_eq!(offsets, [48, 0]);
}

/// The emulator makes no FMASK, so an image of words is bound where the code looks for one.
#[test]
fn fmask_says_which_fragment_has_a_sample() {
    let source = "layout(binding = 0) uniform usampler2DMS picture; layout(binding = 1) uniform usampler2D mask;
        out uvec4 colour;
        #define AT(index) texelFetch(picture, ivec2(0), index).r
        void main() { colour = uvec4(AT(0), AT(1), AT(3), textureSize(mask, 0).x); }";
    let mapping = |fmask: Option<DescriptorRange>| {
        let images = [range(RangeKind::Image, 0, 0, 8), range(RangeKind::Image, 1, 8, 8)];
        let table = RootContent::Table(images.into_iter().chain(fmask).collect());
        let resources = ResourceMapping { nodes: vec![node(0, 1, table)], ..Default::default() };
        PipelineState { resources, ..PipelineState::default() }
    };
    let mut resources = Resources::default();
    for (binding, dim, words) in [(0, Dim::D2Msaa, &[10, 11, 12, 13][..]), (1, Dim::D2, &[0x1002])] {
        let (format, samples) = (wavescope_emulator::Format::new(Channels::R32, Numeric::Uint), words.len() as u32);
        let image = Image { dim, format, extent: [1; 3], layers: 1, levels: 1, samples, bytes: to_bytes(words) };
        resources.bind(0, binding, Resource::Combined(image, Sampler::default()));
    }
    for target in TARGETS {
        let mut colour =
            |fmask| shade(&compile(target, &mapping(fmask), "a.frag", source), &mut resources)[0].colours[0];
        let expected = if ["gfx1100", "gfx1201"].contains(&target) { [10, 11, 13, 1] } else { [12, 10, 11, 1] };
        assert_eq!(colour(Some(range(RangeKind::Fmask, 0, 8, 8))), expected.map(Some), "{target}");
        assert_eq!(colour(None), [10, 11, 13, 1].map(Some), "{target}");
    }
}

#[test]
fn colours_go_in_turn_to_the_targets_that_are_written() {
    let source = "layout(location = 1) out float one; layout(location = 5) out vec2 five;
        void main() { one = 1; five = gl_SamplePosition + 2; }";
    for target in TARGETS {
        let program = compile(target, &PipelineState::default(), "a.frag", source);
        let words = ["SPI_SHADER_COL_FORMAT", "CB_SHADER_MASK"].map(|name| program.register(name));
        assert_eq!(words, [Some(0x21), Some(0x30_0010)]);
        let colours = shade(&program, &mut Resources::default())[0].colours;
        assert_eq!([colours[1][0], colours[5][1]], floats([1.0, 2.5]), "{target}");
    }
}
