//! Extensions that work on numbers, lanes and memory.

use std::cmp::Ordering;

use crate::{bits, buffer, check, compute_shader, configurations, dispatch, report, run, run_on};

/// What a shader gets from `(i + r[1023]) * 0x9e3779b9u`, which the compiler cannot know.
fn hash(index: u32) -> u32 {
    index.wrapping_mul(0x9e37_79b9)
}

const HASH: &str = "uint hash(uint i) { return (i + r[1023]) * 0x9e3779b9u; }";

#[test]
fn bit_functions_of_narrow_integers() {
    for (ty, width, signed) in
        [("int8_t", 8, true), ("uint8_t", 8, false), ("int16_t", 16, true), ("uint16_t", 16, false)]
    {
        let extend = |word: u32, width: u32| match word << (32 - width) {
            top if signed => (top as i32 >> (32 - width)) as u32,
            top => top >> (32 - width),
        };
        let results = |a: u32, b: u32| {
            let (value, own_bits) = (extend(a, width), a << (32 - width) >> (32 - width));
            let magnitude = if (value as i32) < 0 { !value } else { value };
            [
                own_bits.count_ones(),
                if value == 0 { u32::MAX } else { value.trailing_zeros() },
                31_u32.wrapping_sub(magnitude.leading_zeros()),
                extend(own_bits.reverse_bits() >> (32 - width), width),
                extend(a >> 2, 5),
                extend(a & !0x7c | b << 2 & 0x7c, width),
            ]
        };
        let calls = [
            "bitCount(a)",
            "findLSB(a)",
            "findMSB(a)",
            "bitfieldReverse(a)",
            "bitfieldExtract(a, 2, 5)",
            "bitfieldInsert(a, b, 2, 5)",
        ];
        let stores: String =
            (0..).zip(calls).map(|(at, call)| format!("r[6 * i + {at}] = uint(int({call}));")).collect();
        let at_run_time = compute_shader(32, HASH, &format!("{ty} a = {ty}(hash(i)), b = {ty}(hash(i + 1)); {stores}"));
        check(&at_run_time, &dispatch([]), &(0..32).flat_map(|i| results(hash(i), hash(i + 1))).collect::<Vec<_>>());
        let folded = compute_shader(1, "", &format!("const {ty} a = {ty}(0xa5d8), b = {ty}(0x1b); {stores}"));
        check(&folded, &dispatch([]), &results(0xa5d8, 0x1b));
    }
}

#[test]
fn least_middle_and_greatest_of_three() {
    let check_type = |conversion: &str, order: fn(&u32, &u32) -> Ordering| {
        let body = format!(
            "#define V(k) {conversion}(hash(3 * i + k) & 0xbfffffff | 1 << 24)
             uvec3 v = bits(min3(V(0), V(1), V(2)), mid3(V(0), V(1), V(2)), max3(V(0), V(1), V(2)));
             r[3 * i] = v.x, r[3 * i + 1] = v.y, r[3 * i + 2] = v.z;"
        );
        let bits = "uvec3 bits(float a, float b, float c) { return floatBitsToUint(vec3(a, b, c)); }
                    uvec3 bits(uint a, uint b, uint c) { return uvec3(a, b, c); }";
        let mut expected: Vec<_> = (0..96).map(|i| hash(i) & 0xbfff_ffff | 1 << 24).collect();
        expected.chunks_mut(3).for_each(|three| three.sort_by(order));
        check(&compute_shader(32, &format!("{HASH}{bits}"), &format!("\n{body}")), &dispatch([]), &expected);
    };
    check_type("uint", u32::cmp);
    check_type("int", |&a, &b| (a as i32).cmp(&(b as i32)));
    check_type("uintBitsToFloat", |&a, &b| f32::from_bits(a).total_cmp(&f32::from_bits(b)));
}

#[test]
fn amd_s_ballot_functions() {
    let body = "uint x = hash(i);
        r[i] = swizzleInvocationsAMD(x, uvec4(3, 0, 0, 2));
        r[32 + i] = swizzleInvocationsMaskedAMD(x, uvec3(0x1d, 4, 1));
        r[64 + i] = writeInvocationAMD(x, 7u, 5);
        r[96 + i] = mbcntAMD(0xf0f0f0f0ul);
        r[128 + i] = addInvocationsExclusiveScanAMD(x);
        r[160 + i] = maxInvocationsInclusiveScanNonUniformAMD(x);
        r[192 + i] = minInvocationsAMD(~x);";
    let functions: [fn(u32) -> u32; 7] = [
        |i| hash(i & !3 | [3, 0, 0, 2][i as usize % 4]),
        |i| hash((i & 0x1d | 4) ^ 1),
        |i| if i == 5 { 7 } else { hash(i) },
        |i| (0xf0f0_f0f0_u32 & ((1 << i) - 1)).count_ones(),
        |i| (0..i).map(hash).fold(0, u32::wrapping_add),
        |i| (0..=i).map(hash).max().unwrap(),
        |_| !(0..32).map(hash).max().unwrap(),
    ];
    let expected: Vec<_> = functions.into_iter().flat_map(|function| (0..32).map(function)).collect();
    check(&compute_shader(32, HASH, body), &dispatch([]), &expected);
}

#[test]
fn faces_of_a_cube() {
    let body = "vec3 v = directions[i].xyz, face = vec3(cubeFaceIndexAMD(v), cubeFaceCoordAMD(v));
                for (int k = 0; k < 3; k++) r[3 * i + k] = floatBitsToUint(face[k]);";
    let shader = compute_shader(3, "layout(binding = 1) buffer D { vec4 directions[]; };", body);
    let directions = buffer(&bits(&[4., 1., 2., 0., 1., -4., 2., 0., 1., 2., -4., 0.]));
    check(&shader, &dispatch([(1, directions)]), &bits(&[0., 0.25, 0.375, 3., 0.625, 0.25, 5., 0.375, 0.25]));
}

/// The emulator's clocks count instructions.
#[test]
fn clocks_advance_with_the_work_between_them() {
    let reads = [
        "timeAMD()",
        "clockARB()",
        "packUint2x32(clock2x32ARB())",
        "clockRealtimeEXT()",
        "packUint2x32(clockRealtime2x32EXT())",
    ];
    for read in reads {
        let body = format!(
            "uint64_t start = {read}; for (uint k = r[1]; k < 100; k++) r[2 + k] = k; r[0] = uint({read} - start);"
        );
        let shader = compute_shader(1, "", &body);
        for configuration in configurations() {
            if read.contains("Realtime") && configuration.target.name == "gfx704" {
                let error = &report(shader.clone(), "gfx704").diagnostics[0].message;
                assert_eq!(error, "the real-time clock is not supported on gfx704");
                continue;
            }
            let elapsed = run_on(configuration, &shader, &dispatch([]))[0].unwrap();
            assert!((100..5000).contains(&elapsed), "{read} on {configuration}: {elapsed}");
        }
    }
}

#[test]
fn float_atomics_in_every_kind_of_memory() {
    const ADDRESS: u64 = 1 << 40;
    for ty in ["float", "double"] {
        let declarations = format!(
            "layout(binding = 1) buffer B {{ {ty} in_buffer[3]; }}; shared {ty} in_lds[3];
             layout(buffer_reference) buffer Far {{ {ty} values[3]; }};"
        );
        for place in ["in_buffer", "in_lds", &format!("Far({ADDRESS}ul).values")] {
            let body = format!(
                "if (i < 3) {place}[i] = 0; memoryBarrier(); barrier();
                 // Every count from 0 up is some invocation's old value.
                 r[3 + uint(atomicAdd({place}[0], 0.5) * 2)] = 1;
                 atomicMin({place}[1], i - 40.0); atomicMax({place}[2], i - 40.0); memoryBarrier(); barrier();
                 if (i < 3) r[i] = int(atomicAdd({place}[i], 0.0));"
            );
            let mut job = dispatch([(1, buffer(&[0; 6]))]);
            job.resources.addressed.insert(ADDRESS, vec![0; 24]);
            let expected = [&[48, -40_i32 as u32, 55][..], &[1; 96], &[0]].concat();
            check(&compute_shader(96, &declarations, &body), &job, &expected);
        }
    }
}

#[test]
fn atomics_that_no_driver_offers_are_named() {
    let error =
        |declaration, call| report(compute_shader(1, declaration, call), "gfx1030").diagnostics.remove(0).message;
    let of_halves = error("shared float16_t h;", "atomicAdd(h, 1.0hf);");
    assert!(of_halves.starts_with("no AMD driver offers atomics on 16-bit floats"), "{of_halves}");
    let of_image = error("layout(r32f) uniform image2D heat;", "imageAtomicAdd(heat, ivec2(0), 1.0);");
    assert_eq!(of_image, "the 32-bit atomic FAdd on an image is not supported on gfx1030");
}

#[test]
fn buffer_references_lead_through_a_list() {
    const ADDRESS: u64 = 5 << 40;
    let declaration = "layout(buffer_reference, buffer_reference_align = 16) buffer Node { Node next; uint value; };";
    let body = format!(
        "for (Node node = Node({ADDRESS}ul) + i; uvec2(node) != uvec2(0); node = node.next) r[i] = 10 * r[i] + node.value;"
    );
    let (high, mut job) = ((ADDRESS >> 32) as u32, dispatch([]));
    let nodes = [[32, high, 1, 0], [0, 0, 2, 0], [16, high, 3, 0]];
    job.resources.addressed.insert(ADDRESS, wavescope_difftest::job::to_bytes(nodes.as_flattened()));
    check(&compute_shader(3, declaration, &body), &job, &[132, 2, 32]);
}

#[test]
fn arrays_of_arrays_of_buffers() {
    let declaration = "layout(binding = 1) buffer Cell { uint value; } cells[2][3];";
    let shader = compute_shader(6, declaration, "r[i] = cells[nonuniformEXT(i % 2)][nonuniformEXT(i / 2)].value;");
    check(&shader, &dispatch((10..16).map(|value| (1, buffer(&[value])))), &[10, 13, 11, 14, 12, 15]);
}

#[test]
fn a_workgroup_is_split_into_subgroups() {
    let shader = compute_shader(128, "", "r[i] = gl_NumSubgroups << 16 | gl_SubgroupID << 8 | gl_SubgroupSize;");
    for (configuration, words) in run(&shader, &dispatch([])) {
        let size = configuration.wave_size;
        let expected: Vec<_> = (0..128).map(|i| Some((128 / size) << 16 | (i / size) << 8 | size)).collect();
        assert_eq!(words[..128], expected, "{configuration}");
    }
}

#[test]
fn partitions_of_a_subgroup() {
    let body = "uvec4 equals = subgroupPartitionNV(vec2(i % 3, i == 4 ? uintBitsToFloat(~r[1023]) : 0.0));
        r[i] = equals.x;
        r[32 + i] = subgroupPartitionedAddNV(hash(i), equals);
        r[64 + i] = subgroupPartitionedInclusiveMaxNV(hash(i), equals);
        r[96 + i] = uint(subgroupPartitionedExclusiveXorNV(uint64_t(hash(i)) << 8, equals) >> 8);";
    // Lane 4 has a NaN, and so is alone.
    fn equals(i: u32) -> impl Iterator<Item = u32> {
        (0..32).filter(move |&other| other == i || other % 3 == i % 3 && other != 4 && i != 4)
    }
    let functions: [fn(u32) -> u32; 4] = [
        |i| equals(i).map(|other| 1 << other).sum(),
        |i| equals(i).map(hash).fold(0, u32::wrapping_add),
        |i| equals(i).filter(|&other| other <= i).map(hash).max().unwrap(),
        |i| equals(i).filter(|&other| other < i).fold(0, |all, other| all ^ hash(other)),
    ];
    let expected: Vec<_> = functions.into_iter().flat_map(|function| (0..32).map(function)).collect();
    check(&compute_shader(32, HASH, body), &dispatch([]), &expected);
}

#[test]
fn a_local_array_takes_its_size_from_its_indices() {
    let body = "uint rows[][2]; rows[0] = uint[](1, 2); rows[2] = uint[](3, 4); r[i] = 10 * rows[0][i] + rows[2][i];";
    check(&compute_shader(2, "", body), &dispatch([]), &[13, 24]);
}

#[test]
fn a_half_is_scaled_by_any_exponent() {
    let body = "float16_t x = float16_t(i + 3);
                r[i] = packFloat2x16(f16vec2(ldexp(x, -1), ldexp(x, int(i) * 65536)));";
    check(&compute_shader(2, "", body), &dispatch([]), &[0x4200_3e00, 0x7c00_4000]);
}

#[test]
fn a_quads_vote_counts_only_its_active_lanes() {
    let declarations =
        "#extension GL_EXT_shader_quad_control : enable\n#extension GL_KHR_shader_subgroup_vote : enable";
    let body = "if (i % 4 % 3 == 0) r[i] = uint(subgroupQuadAll(i < 7)) + 2 * uint(subgroupQuadAny(i == 7));";
    check(&compute_shader(8, declarations, body), &dispatch([]), &[1, 0, 0, 1, 2, 0, 0, 2]);
}

#[test]
fn an_atomic_load_or_store_of_64_bits_is_one_instruction() {
    let declarations = "#extension GL_KHR_memory_scope_semantics : enable
        #extension GL_EXT_shader_atomic_int64 : enable
        #extension GL_ARB_gpu_shader_int64 : enable
        layout(binding = 1) buffer W { uint64_t wide[]; }; shared uint64_t local[8];
        #define RELAXED gl_ScopeDevice, 0, 0";
    let body = "atomicStore(local[i], atomicLoad(wide[i], RELAXED), RELAXED);
        atomicStore(wide[i + 8], atomicLoad(local[i], RELAXED), RELAXED);";
    for target in ["gfx900", "gfx1030"] {
        let report = report(compute_shader(8, declarations, body), target);
        let mnemonics = report.shaders[0].code.iter().filter_map(|line| line.text.split(' ').next());
        let accesses: Vec<_> = mnemonics.filter(|it| it.starts_with("buffer_") || it.starts_with("ds_")).collect();
        assert_eq!(accesses, ["buffer_load_dwordx2", "ds_write_b64", "ds_read_b64", "buffer_store_dwordx2"]);
    }
}
