//! Extensions that work on images, and samplers where Vulkan has none.

use wavescope_core::File;
use wavescope_difftest::job::Job;
use wavescope_emulator::{Channels, Compare, Format, Image, Numeric, Resource, Sampler};
use wavescope_isa::Dim;
use wavescope_isa::Opcode;

use crate::{bits, bound, check, compute_shader, dispatch, image, one_pixel, report};

const PUT: &str = "uint at = 0; void put(vec4 v) { for (int k = 0; k < 4; k++) r[at++] = floatBitsToUint(v[k]); }";

/// 4 × 4 with three levels, whose components count up from 0.
fn counting() -> Image {
    image(4, 3, &(0..84_u8).map(f32::from).collect::<Vec<_>>())
}

fn sampled(image: Image) -> Resource {
    Resource::Combined(image, Sampler { compare: Compare::Less, ..Sampler::default() })
}

fn of_one_colour(value: u8) -> Resource {
    sampled(image(1, 1, &[value.into(); 4]))
}

/// `body` hands its results to `put`.
#[track_caller]
fn check_vectors(declarations: &str, body: &str, job: &Job, expected: &[[f32; 4]]) {
    check(&compute_shader(1, &format!("{declarations}{PUT}"), body), job, &bits(expected.as_flattened()));
}

#[test]
fn loads_and_stores_at_a_level() {
    let body = "put(imageLoadLodAMD(levels, ivec2(1, 0), 1));
                imageStoreLodAMD(levels, ivec2(0), 2, vec4(7)); memoryBarrierImage();
                put(imageLoadLodAMD(levels, ivec2(0), 2)); put(imageLoad(levels, ivec2(0)));";
    let (declaration, job) =
        ("layout(binding = 1, rgba32f) uniform image2D levels;", dispatch([(1, Resource::Image(counting()))]));
    check_vectors(declaration, body, &job, &[[68., 69., 70., 71.], [7.; 4], [0., 1., 2., 3.]]);
}

#[test]
fn gathers_at_a_level() {
    let gather = |call| {
        let head = "layout(binding = 1) uniform sampler2D map; out vec4 texels;";
        File::new("a.frag", format!("{head} void main() {{ vec2 uv = gl_FragCoord.xy / 4.0; texels = {call}; }}"))
    };
    // A pixel is a texel of level 0, so a bias of 1 reaches level 1.
    for call in ["textureGatherLodAMD(map, uv, 1.0, 1)", "textureGather(map, uv, 1, 1.0)"] {
        check(&gather(call), &one_pixel(bound([(1, sampled(counting()))]), |_| {}), &bits(&[73., 77., 69., 65.]));
    }
    for call in
        ["textureGatherLodOffsetAMD(map, uv, 1.0, ivec2(1, 0))", "textureGatherOffset(map, uv, ivec2(-1, 0), 0, 1.0)"]
    {
        check(&gather(call), &one_pixel(bound([(1, sampled(counting()))]), |_| {}), &bits(&[76., 72., 64., 68.]));
    }
}

#[test]
fn a_gather_of_integers_starts_half_a_texel_back() {
    let bytes = wavescope_difftest::job::to_bytes(&(0..16).collect::<Vec<_>>());
    let counts = Image { format: Format::new(Channels::R32, Numeric::Uint), levels: 1, bytes, ..counting() };
    for (unnormalized, place) in [(false, "0.55"), (true, "2.2")] {
        let map = Resource::Combined(counts.clone(), Sampler { unnormalized, ..Sampler::default() });
        let body = format!("put(vec4(textureGather(map, vec2({place}))));");
        check_vectors(
            "layout(binding = 1) uniform usampler2D map;",
            &body,
            &dispatch([(1, map)]),
            &[[9., 10., 6., 5.]],
        );
    }
}

#[test]
fn each_sample_is_its_own_fragment() {
    let samples = Image { dim: Dim::D2Msaa, samples: 2, ..image(1, 1, &[1., 2., 3., 4., 5., 6., 7., 8.]) };
    let body = "put(fragmentFetchAMD(map, ivec2(0), fragmentMaskFetchAMD(map, ivec2(0)) >> 4 & 15));";
    check_vectors(
        "layout(binding = 1) uniform sampler2DMS map;",
        body,
        &dispatch([(1, sampled(samples))]),
        &[[5., 6., 7., 8.]],
    );
}

#[test]
fn images_of_halves() {
    let declarations =
        "layout(binding = 1) uniform f16sampler2D map; layout(binding = 2) uniform f16sampler2DShadow depths;
                        layout(binding = 3, rgba32f) uniform f16image2D canvas;";
    let body = "f16vec4 texel = textureLod(map, f16vec2(0.5), 0.0hf); put(texel);
                put(vec4(textureLod(depths, f16vec2(0.5), 0.25, 0.0hf), textureLod(depths, vec3(0.5, 0.5, 0.75), 0.0), 0, 0));
                imageStore(canvas, ivec2(0), texel.wzyx); memoryBarrierImage(); put(imageLoad(canvas, ivec2(0)));";
    let texel = || image(1, 1, &[0.5, 2049., -3., 1.]);
    let job = dispatch([(1, sampled(texel())), (2, sampled(texel())), (3, Resource::Image(texel()))]);
    check_vectors(declarations, body, &job, &[[0.5, 2048., -3., 1.], [1., 0., 0., 0.], [1., -3., 2048., 0.5]]);
}

/// The emulator has no holes, so every texel is resident.
#[test]
fn sparse_reads_give_texels_and_residency() {
    let declarations =
        "layout(binding = 1) uniform sampler2D map; layout(binding = 2, rgba32f) uniform image2D picture;
                        #define PUT(code) put(sparseTexelsResidentARB(code) ? texel : vec4(-1))\n";
    let body = "vec4 texel;
        PUT(sparseTextureLodARB(map, vec2(0.5), 2.0, texel)); PUT(sparseTexelFetchARB(map, ivec2(1, 0), 0, texel));
        PUT(sparseTextureGatherARB(map, vec2(0.25), texel, 2)); PUT(sparseImageLoadARB(picture, ivec2(0, 1), texel));
        PUT(sparseTextureGradClampARB(map, vec2(0.1), vec2(0), vec2(0), 1.0, texel));";
    let expected =
        [[80., 81., 82., 83.], [4., 5., 6., 7.], [18., 22., 6., 2.], [16., 17., 18., 19.], [64., 65., 66., 67.]];
    check_vectors(
        declarations,
        body,
        &dispatch([(1, sampled(counting())), (2, Resource::Image(counting()))]),
        &expected,
    );
}

#[test]
fn atomics_on_images_of_64_bits() {
    let format = Format::new(Channels::Rg32, Numeric::Uint);
    let total = Image { format, bytes: vec![0; 8], ..image(1, 1, &[]) };
    let body = "imageAtomicAdd(total, ivec2(0), 0xc0000000ul); memoryBarrierImage();
                uvec2 sum = unpack32(imageAtomicMax(total, ivec2(0), 1ul)); r[0] = sum.x, r[1] = sum.y;";
    let shader = compute_shader(3, "layout(binding = 1, r64ui) uniform u64image2D total;", body);
    check(&shader, &dispatch([(1, Resource::Image(total))]), &[0x4000_0000, 2]);
}

#[test]
fn arrays_of_arrays_of_samplers() {
    let declarations = "layout(binding = 1) uniform sampler2D maps[2][3];
                        vec4 last(sampler2D row[3]) { return texture(row[2], vec2(0)); }";
    let body = "put(texture(maps[r[9] + 1][r[9] + 1], vec2(0))); put(last(maps[0]));";
    check_vectors(declarations, body, &dispatch((0..6).map(|value| (1, of_one_colour(value)))), &[[4.; 4], [2.; 4]]);
}

#[test]
fn samplers_in_struct_parameters() {
    let declarations = "struct Layer { sampler2D map; float gain; bool is_on; }; struct Material { Layer layers[2]; };
        uniform Material material;
        vec4 shade(Layer layer) { return layer.is_on ? texture(layer.map, vec2(0)) * layer.gain : vec4(0); }
        vec4 blend(const Material material, uint top) { return shade(material.layers[0]) + shade(material.layers[top]); }";
    let layers = crate::buffer(&[0, 2_f32.to_bits(), 1, 0, 0, 10_f32.to_bits(), 1, 0]);
    let job = dispatch([(1, layers), (2, of_one_colour(3)), (2, of_one_colour(5))]);
    check_vectors(
        declarations,
        "put(blend(material, r[9] + 1)); put(shade(material.layers[1]));",
        &job,
        &[[56.; 4], [50.; 4]],
    );
}

#[test]
fn each_lane_picks_its_own_sampler() {
    let body = "r[i] = uint(textureLod(maps[nonuniformEXT(i * i % 5)], vec2(0), 0.0).x);";
    let shader = compute_shader(64, "layout(binding = 1) uniform sampler2D maps[5];", body);
    let expected: Vec<_> = (0..64).map(|i| 10 + i * i % 5).collect();
    check(&shader, &dispatch((10..15).map(|value| (1, of_one_colour(value)))), &expected);
}

#[test]
fn float_atomics_on_images_where_the_chip_has_them() {
    for (function, opcode, expected) in [
        ("imageAtomicAdd", Opcode::image_atomic_add_flt, 2.5),
        ("imageAtomicMin", Opcode::image_atomic_fmin, -1.0),
        ("imageAtomicMax", Opcode::image_atomic_fmax, 2.0),
    ] {
        let heat = Image { format: Format::new(Channels::R32, Numeric::Float), ..image(1, 1, &[0.5]) };
        let body = format!(
            "{function}(heat, ivec2(0), float(i) - 1.0); memoryBarrierImage(); barrier();
             r[0] = floatBitsToUint(imageLoad(heat, ivec2(0)).x);"
        );
        let shader = compute_shader(4, "layout(binding = 1, r32f) coherent uniform image2D heat;", &body);
        let job = dispatch([(1, Resource::Image(heat))]);
        let able: Vec<_> = crate::configurations().filter(|it| opcode.exists_on(it.target)).collect();
        assert!(!able.is_empty());
        for configuration in able {
            assert_eq!(crate::run_on(configuration, &shader, &job)[0], Some(f32::to_bits(expected)), "{configuration}");
        }
    }
}

#[test]
fn storage_images_work_without_image_instructions() {
    let texels: Vec<f32> = (0..32).map(|count| count as f32).collect();
    let layers = Image { dim: Dim::D2Array, layers: 2, ..image(2, 1, &texels) };
    let body = "put(imageLoad(layers, ivec3(1, 0, 1))); put(vec4(imageSize(layers), 0));
                imageStore(layers, ivec3(2, 0, 0), vec4(9)); imageStore(layers, ivec3(1, 1, 0), vec4(7));
                memoryBarrierImage(); put(imageLoad(layers, ivec3(0, 1, 0))); put(imageLoad(layers, ivec3(1, 1, 0)));";
    let shader = compute_shader(1, &format!("layout(binding = 1, rgba32f) uniform image2DArray layers; {PUT}"), body);
    let expected = bits([[20., 21., 22., 23.], [2., 2., 2., 0.], [8., 9., 10., 11.], [7.; 4]].as_flattened());
    let job = dispatch([(1, Resource::Image(layers))]);
    for configuration in crate::configurations() {
        let words: Vec<u32> = crate::run_on(configuration, &shader, &job).into_iter().flatten().take(16).collect();
        assert_eq!(words, expected, "{configuration}");
    }
}

#[test]
fn a_sparse_read_is_refused_where_the_chip_has_no_residency_code() {
    let declarations = "#extension GL_ARB_sparse_texture2 : enable\nlayout(binding = 1) uniform sampler2D s;";
    let shader = compute_shader(1, declarations, "vec4 texel; r[0] = sparseTexelFetchARB(s, ivec2(0), 0, texel);");
    assert!(report(shader, "gfx90a").diagnostics[0].message.contains("a sparse read is not supported"));
}
