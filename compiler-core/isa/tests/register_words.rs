//! Our COMPUTE_PGM_RSRC words against LLVM's, on every target.
//!
//! The HSA ABI, whose kernel descriptors llvm-mc fills in, differs from PAL's in these ways:
//!
//! - LDS_SIZE stays 0, since the command processor takes the size from the dispatch packet. `llc` checks it instead.
//! - IEEE_MODE and FWD_PROGRESS are on by default. Vulkan drivers leave both off, so the blocks turn them off.
//! - INST_PREF_SIZE is not derived from the code, so the blocks state it, and `llc` checks the derivation.

use std::fmt::Write as _;
use std::io::Write as _;
use std::process::{Command, Stdio};

use object::{Object, ObjectSection};
use wavescope_isa::launch::{HardwareStage, Layout, Usage};
use wavescope_isa::program::Program;
use wavescope_isa::{Features, Generation, Target};

const REGISTERS: [(&str, usize); 3] = [("COMPUTE_PGM_RSRC1", 12), ("COMPUTE_PGM_RSRC2", 13), ("COMPUTE_PGM_RSRC3", 11)];
const DESCRIPTOR_WORDS: usize = 16;

fn program(target: &'static Target, wave_size: u32, code_words: usize, usage: &Usage) -> Program {
    let (stage, words) = (HardwareStage::Cs, vec![0; code_words]);
    Program { target, stage, wave_size, words, code_words, registers: Vec::new(), layout: Layout::default() }
        .with_registers(usage)
}

fn run(command: &mut Command, input: String) -> Vec<u8> {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().expect("the tool is on PATH");
    let mut pipe = child.stdin.take().unwrap();
    std::thread::spawn(move || pipe.write_all(input.as_bytes()));
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "{command:?}");
    output.stdout
}

fn section_words(object: &[u8], name: &str) -> Vec<u32> {
    let bytes = object::File::parse(object).unwrap().section_by_name(name).unwrap().data().unwrap();
    bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
}

/// Every VGPR count and every SGPR count, with the modes drawn at random.
fn sweep(target: &Target, xnack: bool) -> Vec<Usage> {
    let mut random = fastrand::Rng::with_seed(1);
    let usage = |index: u32| {
        let mut usage = Usage {
            vgprs: index + 1,
            agprs: if target.has(Features::AGPRS) && random.bool() { random.u32(1..=256) } else { 0 },
            uses_vcc: random.bool(),
            uses_flat_scratch: random.u8(..4) == 0,
            xnack,
            scratch_bytes: 16 * random.u32(..2),
            user_sgprs: random.u32(..=16),
            float_mode: random.u8(..),
            wgp_mode: target.has(Features::WGP) && random.bool(),
            workgroup_ids: [random.bool(), random.bool(), random.bool()],
            workgroup_info: random.bool(),
            input_vgpr_components: random.u32(..3),
            ..Usage::default()
        };
        usage.sgprs = index % (target.max_sgprs(1, usage.extra_sgprs(target)) + 1);
        usage
    };
    (0..256).map(usage).collect()
}

fn directives(target: &Target, wave_size: u32, usage: &Usage) -> Vec<(&'static str, u32)> {
    let unified = target.has(Features::UNIFIED_VGPR_FILE);
    let architected = target.has(Features::ARCHITECTED_SCRATCH);
    let (rdna, generation) = (target.has(Features::WGP), target.generation);
    let vgprs = match usage.agprs {
        0 => usage.vgprs,
        agprs if unified => usage.vgprs.div_ceil(4) * 4 + agprs,
        agprs => usage.vgprs.max(agprs),
    };
    let mode = |shift: u8| u32::from(usage.float_mode >> shift & 3);
    let all = [
        (true, "next_free_vgpr", vgprs),
        (true, "next_free_sgpr", usage.sgprs),
        (unified, "accum_offset", usage.vgprs.div_ceil(4) * 4),
        (true, "reserve_vcc", usage.uses_vcc.into()),
        (!architected, "reserve_flat_scratch", usage.uses_flat_scratch.into()),
        (architected, "enable_private_segment", usage.scratch_bytes.min(1)),
        (!architected, "system_sgpr_private_segment_wavefront_offset", usage.scratch_bytes.min(1)),
        (true, "user_sgpr_count", usage.user_sgprs),
        (true, "system_sgpr_workgroup_id_x", usage.workgroup_ids[0].into()),
        (true, "system_sgpr_workgroup_id_y", usage.workgroup_ids[1].into()),
        (true, "system_sgpr_workgroup_id_z", usage.workgroup_ids[2].into()),
        (true, "system_sgpr_workgroup_info", usage.workgroup_info.into()),
        (true, "system_vgpr_workitem_id", usage.input_vgpr_components),
        (true, "float_round_mode_32", mode(0)),
        (true, "float_round_mode_16_64", mode(2)),
        (true, "float_denorm_mode_32", mode(4)),
        (true, "float_denorm_mode_16_64", mode(6)),
        (generation < Generation::Gfx12, "ieee_mode", 0),
        (rdna, "wavefront_size32", (wave_size == 32).into()),
        (rdna, "workgroup_processor_mode", usage.wgp_mode.into()),
        (rdna, "forward_progress", 0),
        (generation >= Generation::Gfx11, "inst_pref_size", 1),
    ];
    all.into_iter().filter(|&(applies, ..)| applies).map(|(_, name, value)| (name, value)).collect()
}

fn check_sweep(target: &'static Target, wave_size: u32, xnack: bool) {
    let usages = sweep(target, xnack);
    let mut source = String::from(".rodata\n");
    for (index, usage) in usages.iter().enumerate() {
        writeln!(source, ".amdhsa_kernel k{index}").unwrap();
        for (name, value) in directives(target, wave_size, usage) {
            writeln!(source, ".amdhsa_{name} {value}").unwrap();
        }
        source += ".end_amdhsa_kernel\n";
    }
    let replay = if !target.has(Features::XNACK) {
        ""
    } else if xnack {
        ",+xnack"
    } else {
        ",-xnack"
    };
    let mut assembler = Command::new("llvm-mc");
    assembler.args(["-triple=amdgcn-amd-amdhsa", "-filetype=obj", &format!("-mcpu={}", target.name)]);
    assembler.arg(format!("-mattr=+wavefrontsize{wave_size}{replay}"));
    let words = section_words(&run(&mut assembler, source), ".rodata");
    assert_eq!(words.len(), usages.len() * DESCRIPTOR_WORDS);
    for (usage, descriptor) in usages.iter().zip(words.chunks(DESCRIPTOR_WORDS)) {
        let program = program(target, wave_size, 1, usage);
        for (name, index) in REGISTERS {
            let (ours, theirs) = (program.register(name).unwrap_or(0), descriptor[index]);
            assert!(
                ours == theirs,
                "{name} on {} wave{wave_size}: {ours:#x}, not {theirs:#x}, for {usage:?}",
                target.name
            );
        }
    }
}

#[test]
#[ignore = "needs llvm-mc"]
fn words_equal_those_of_a_kernel_descriptor() {
    for target in Target::all() {
        for &wave_size in target.wave_sizes() {
            check_sweep(target, wave_size, false);
            if target.has(Features::XNACK) {
                check_sweep(target, wave_size, true);
            }
        }
    }
}

/// Compiles a compute shader that uses so much LDS, and returns LLVM's assembly text.
fn llc(target: &Target, triple: &str, convention: &str, lds_bytes: u32) -> String {
    let module = format!(
        "@lds = addrspace(3) global [{lds_bytes} x i8] poison
         define {convention} void @main(i32 %index) {{
           %byte = getelementptr i8, ptr addrspace(3) @lds, i32 %index
           store volatile i8 1, ptr addrspace(3) %byte
           ret void
         }}"
    );
    let mut compiler = Command::new("llc");
    compiler.args([format!("-mtriple={triple}"), format!("-mcpu={}", target.name)]);
    String::from_utf8(run(&mut compiler, module)).unwrap()
}

fn number_after(text: &str, marker: &str) -> u32 {
    let word = text.split_once(marker).expect(marker).1.split_whitespace().next().unwrap();
    word.strip_prefix("0x").map_or_else(|| word.parse(), |digits| u32::from_str_radix(digits, 16)).unwrap()
}

#[test]
#[ignore = "needs llc"]
fn lds_size_equals_that_of_a_pal_pipeline() {
    for target in Target::all() {
        for lds_bytes in [4, 512, 1025, 65536] {
            let text = llc(target, "amdgcn-amd-amdpal", "amdgpu_cs", lds_bytes);
            let theirs = number_after(&text, "(COMPUTE_PGM_RSRC2)':") >> 15 & 0x1FF;
            let program = program(target, 64, 1, &Usage { lds_bytes, ..Usage::default() });
            assert_eq!(program.field("COMPUTE_PGM_RSRC2", "LDS_SIZE"), Some(theirs), "{} {lds_bytes}", target.name);
        }
    }
}

#[test]
#[ignore = "needs llc"]
fn prefetch_size_follows_the_code_as_in_llvm() {
    for target in Target::all().iter().filter(|target| target.generation >= Generation::Gfx11) {
        let text = llc(target, "amdgcn-amd-amdhsa", "amdgpu_kernel", 4);
        let program = program(target, 32, number_after(&text, "codeLenInByte =") as usize / 4, &Usage::default());
        let theirs = number_after(&text, ".amdhsa_inst_pref_size");
        assert_eq!(program.field("COMPUTE_PGM_RSRC3", "INST_PREF_SIZE"), Some(theirs), "{}", target.name);
    }
}
