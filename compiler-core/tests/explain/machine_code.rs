//! The analyses that need nothing but machine code, on listings small enough to work out by hand.

use wavescope_core::explain::{Exit, Graph};

use crate::{Explained, explain, on};

fn pasted(target: &str, code: &str) -> Explained {
    explain(&[("a.s", code)], on(target))
}

fn live_vgprs(explained: &Explained, text: &str) -> Vec<String> {
    let live = explained.compilation.inspect(0, explained.rows(text)[0] as u32).unwrap().live;
    let mut registers: Vec<_> = live.into_iter().filter(|it| it.is_vector).map(|it| it.registers).collect();
    registers.sort();
    registers
}

#[test]
fn a_masked_write_leaves_the_other_lanes_live() {
    let code = "v_mov_b32 v1, 7
                v_cmp_lt_u32 vcc, 3, v0
                s_and_saveexec_b64 s[0:1], vcc
                s_nop 1
                v_mov_b32 v1, 9
                s_mov_b64 exec, s[0:1]
                exp mrt0 v1, off, off, off done
                s_endpgm";
    let explained = pasted("gfx900", code);
    assert_eq!(live_vgprs(&explained, "s_nop"), ["v1"]);
    let blocks = explained.parts.graph.unwrap().blocks;
    assert_eq!(
        Vec::from_iter(blocks.iter().map(|it| (it.instructions, it.is_masked))),
        [(3, false), (2, true), (3, false)]
    );
}

#[test]
fn a_value_that_both_arms_write_is_not_live_before_them() {
    let code = "v_cmp_lt_u32 vcc, 3, v0
                s_nop 1
                s_and_saveexec_b64 s[0:1], vcc
                s_cbranch_execz .Lelse
                v_mov_b32 v1, 9
                .Lelse:
                s_andn2_b64 exec, s[0:1], exec
                s_nop 2
                v_mov_b32 v1, 7
                s_mov_b64 exec, s[0:1]
                exp mrt0 v1, off, off, off done
                s_endpgm";
    let explained = pasted("gfx900", code);
    assert_eq!(live_vgprs(&explained, "s_nop 1"), [""; 0]);
    assert_eq!(live_vgprs(&explained, "s_nop 2"), ["v1"]);
}

#[test]
fn lanes_that_only_pass_values_on_keep_nothing_alive() {
    let code = "s_nop 1
                v_cmpx_lt_u32 vcc, 3, v0
                v_mov_b32 v1, 9
                s_or_saveexec_b64 s[0:1], -1
                v_mov_b32 v2, v1
                s_mov_b64 exec, s[0:1]
                s_mov_b64 exec, -1
                v_not_b32 v0, v0
                s_endpgm";
    assert_eq!(live_vgprs(&pasted("gfx900", code), "s_nop"), ["v0"]);
}

#[test]
fn lanes_beyond_the_workgroup_keep_the_identity_of_a_scan() {
    let code = "s_not_b64 exec, exec
                v_mov_b32 v1, 0
                s_not_b64 exec, exec
                s_nop 1
                v_mov_b32 v1, v0
                s_or_saveexec_b64 s[0:1], -1
                v_add_f32_dpp v1, v1, v1 row_mirror row_mask:0xf bank_mask:0xf
                s_endpgm";
    assert_eq!(live_vgprs(&pasted("gfx900", code), "s_nop"), ["v0", "v1"]);
}

#[test]
fn halves_of_a_register_live_apart() {
    let code = |reader| format!("v_mov_b32 v1, 0\ns_nop 1\nv_add_f16 v1, v0, v0\n{reader} v2, v1\ns_endpgm");
    assert_eq!(live_vgprs(&pasted("gfx1030", &code("v_cvt_f32_f16")), "s_nop"), ["v0"]);
    assert_eq!(live_vgprs(&pasted("gfx1030", &code("v_not_b32")), "s_nop"), ["v0", "v1"]);
    assert_eq!(live_vgprs(&pasted("gfx803", &code("v_not_b32")), "s_nop"), ["v0"]);
}

#[test]
fn an_old_chip_s_image_address_is_taken_at_its_widest() {
    let code = "s_nop 1\nimage_sample v0, v4, s[0:7], s[8:11] dmask:0x1\ns_endpgm";
    assert_eq!(live_vgprs(&pasted("gfx900", code), "s_nop"), ["v[4:6]"]);
}

const LOOP: &str = "buffer_load_dword v1, off, s[0:3], 0
                    buffer_load_dword v2, off, s[0:3], 0 offset:4
                    s_waitcnt vmcnt(1)
                    .Lhead:
                    s_waitcnt vmcnt(0)
                    v_add_f32 v1, v1, v2
                    buffer_load_dword v2, off, s[0:3], 0 offset:8
                    v_cmpx_lt_f32 vcc, 0, v1
                    s_cbranch_execnz .Lhead
                    s_cmp_eq_u32 s4, 0
                    s_cbranch_scc1 .Lelse
                    v_sqrt_f32 v1, v1
                    s_branch .Lend
                    .Lelse:
                    v_mov_b32 v1, 0
                    .Lend:
                    s_endpgm";

#[test]
fn waits_know_their_loads_round_a_loop_and_registers_their_uses() {
    let parts = pasted("gfx900", LOOP).parts;
    let waits: Vec<_> = parts.waits.unwrap().into_iter().map(|wait| (wait.row, wait.waits_for)).collect();
    assert_eq!(waits, [(2, vec![0]), (4, vec![1, 6])]);
    let v2 = parts.uses.unwrap().into_iter().find(|uses| uses.name == "v2").unwrap();
    assert_eq!((v2.writes, v2.reads), (vec![1, 6], vec![5]));
}

#[test]
fn the_graph_tells_branches_apart_and_weights_blocks() {
    let explained = pasted("gfx900", LOOP);
    assert_eq!(explained.shader.code[8].target, Some(3));
    let graph = explained.parts.graph.unwrap();
    let blocks: Vec<_> = graph.blocks.iter().map(|it| (it.exit, it.is_masked, it.loop_depth)).collect();
    let plain = |exit| (exit, false, 0);
    let always = plain(Exit::Always);
    assert_eq!(blocks, [always, (Exit::Divergent, true, 1), plain(Exit::Uniform), always, always, plain(Exit::End)]);
    let [_, body, _, first_arm, second_arm, _] = &graph.blocks[..] else { panic!() };
    assert_eq!((body.weighted_latency, first_arm.latency, first_arm.weighted_latency), (8 * body.latency, 20, 10));
    assert_eq!(first_arm.y, second_arm.y);

    for segment in graph.edges.iter().flat_map(|edge| edge.points.windows(2)) {
        let [[x0, y0], [x1, y1]] = [segment[0], segment[1]];
        assert!(x0.max(x1) < graph.width && y0.max(y1) < graph.height);
        let crosses = |from: u32, to: u32, start: u32, size: u32| from.max(to) > start && from.min(to) < start + size;
        let mut boxes = graph.blocks.iter();
        assert!(
            !boxes.any(|it| crosses(x0, x1, it.x, Graph::BLOCK_WIDTH) && crosses(y0, y1, it.y, Graph::BLOCK_HEIGHT))
        );
    }
}

#[test]
fn gcn_runs_one_instruction_at_a_time_and_rdna_stalls_for_operands() {
    let code = "v_sqrt_f32 v0, v0\nv_add_f32 v0, v0, v0\nexp mrt0 v0, off, off, off done\ns_endpgm";
    assert_eq!(pasted("gfx900", code).parts.cycles.unwrap(), [16, 4, 16, 20]);
    // Each vector instruction issues twice; a root takes 10 cycles, a sum 5 and an export 16.
    let explained = pasted("gfx1030", code);
    assert_eq!(explained.parts.cycles.unwrap(), [5, 11, 6, 17]);
    let statistics = explained.shader.statistics;
    assert_eq!((statistics.latency, statistics.inverse_throughput), (Some(39), Some(8)));
}

#[test]
fn an_inspection_names_the_fields_of_the_manual() {
    let explained = pasted("gfx1030", "v_fma_f32 v1, -v2, s3, 0x40490fdb\ns_endpgm");
    let inspection = explained.compilation.inspect(0, 0).unwrap();
    assert_eq!((&*inspection.opcode, &*inspection.format), ("v_fma_f32", "VOP3"));
    assert!(inspection.description.contains("a × b + c"));
    let field = |name| inspection.fields.iter().find(|it| it.name == name).map(|it| (it.low_bit, it.bits, it.value));
    let fields = ["VDST", "OP", "ENCODING", "SRC0", "SRC1", "SRC2", "LITERAL"].map(|name| field(name).unwrap());
    let expected =
        [(0, 8, 1), (16, 10, 0x14b), (26, 6, 0b11_0101), (32, 9, 258), (41, 9, 3), (50, 9, 255), (64, 32, 0x4049_0fdb)];
    assert_eq!((fields, field("NEG")), (expected, Some((61, 3, 1))));
    assert_eq!(explained.compilation.inspect(0, 2), None);
}

/// Pasted code need not be structured, or even end.
#[test]
fn any_tangle_of_branches_and_masks_is_explained() {
    let mut random = fastrand::Rng::with_seed(8);
    for _ in 0..100 {
        let line = |label| {
            let (to, [a, b]) = (random.u32(..20), [(); 2].map(|()| random.u32(..4) * 2));
            let choices = [
                format!("s_branch .L{to}"),
                format!("s_cbranch_execz .L{to}"),
                format!("s_cbranch_scc1 .L{to}"),
                format!("s_and_saveexec_b64 s[{a}:{}], s[{b}:{}]", a + 1, b + 1),
                format!("s_xor_b64 exec, exec, s[{b}:{}]", b + 1),
                format!("v_mov_b32 v{a}, v{b}"),
                format!("ds_read_b32 v{a}, v{b}"),
                format!("s_waitcnt lgkmcnt({a})"),
                "s_barrier".into(),
                "s_endpgm".into(),
            ];
            format!(".L{label}:\n{}\n", choices[random.usize(..choices.len())])
        };
        let explained = pasted("gfx1030", &("v_nop\n".to_owned() + &(0..20).map(line).collect::<String>()));
        let graph = explained.parts.graph.unwrap();
        assert_eq!(graph.blocks.iter().map(|block| block.instructions).sum::<u32>(), 21);
    }
}
