//! Machine code as input: listings and code objects that other compilers made.

use std::io::Write;
use std::process::{Command, Stdio};

use wavescope_core::{File, Options, Report, Request, ShaderReport, compile};

fn read(target: &str, bytes: impl Into<Vec<u8>>) -> Report {
    let options = Options { target: Some(target.into()), ..Options::default() };
    compile(&Request { files: vec![File::new("pasted.frag", bytes)], options }).report(0)
}

fn shaders(target: &str, bytes: impl Into<Vec<u8>>) -> Vec<ShaderReport> {
    let report = read(target, bytes);
    assert_eq!(report.diagnostics, []);
    report.shaders
}

fn words(shader: &ShaderReport) -> Vec<(&str, u32)> {
    shader.registers.iter().map(|register| (register.name.as_str(), register.value)).collect()
}

const LOOP: &str = "
    s_load_dwordx4 s[4:7], s[0:1], 0x0
    s_load_dwordx4 s[8:11], s[2:3], 0x0
    s_waitcnt lgkmcnt(0)
again:
    buffer_load_dword v1, v0, s[4:7], 0 offen
    buffer_load_dword v2, v0, s[8:11], 0 offen
    buffer_load_dword v29, v0, s[4:7], 0 offen offset:4
    s_waitcnt vmcnt(0)
    v_cmp_lt_f32_e32 vcc, v1, v2
    s_and_b64 exec, exec, vcc
    s_cbranch_execnz again
    s_endpgm
";

#[test]
fn a_listing_gets_the_statistics_that_code_can_give() {
    let shader = &shaders("gfx900", LOOP)[0];
    let counted = &shader.statistics;
    assert_eq!([counted.instructions, counted.valu, counted.salu, counted.vmem, counted.smem], [11, 1, 1, 3, 2]);
    assert_eq!([counted.branches, counted.vmem_clauses, counted.smem_clauses], [1, 2, 1]);
    assert_eq!([counted.sgprs, counted.vgprs, counted.vgprs_allocated, counted.code_bytes], [12, 30, 32, 64]);
    assert_eq!((counted.cycles, counted.waves_per_simd), (4 * (4 + 4 * 7), Some(8)));
    assert_eq!([counted.copies, counted.presched_vgprs, counted.spilled_vgprs, counted.lds_bytes], [None; 4]);
    assert_eq!(words(shader), [("COMPUTE_PGM_RSRC1", 0x002C_0047)]);
    assert_eq!(shader.code.last().unwrap().line, Some(13));
}

#[test]
fn our_listing_reads_back() {
    let first = &shaders("gfx1030", LOOP)[0];
    let text: Vec<_> = first.code.iter().map(|line| line.text.as_str()).collect();
    assert_eq!(shaders("gfx1030", text.join("\n"))[0].statistics, first.statistics);
}

#[test]
fn stage_and_wave_size_are_told_from_the_code() {
    let shader = &shaders("gfx1030", "v_cmp_lt_f32_e32 vcc_lo, v0, v1\nexp mrt0 v0, v0, v0, v0 done vm\ns_endpgm")[0];
    assert_eq!((shader.hardware_stage.as_str(), shader.wave_size), ("ps", 32));
    assert_eq!(shaders("gfx1030", LOOP)[0].wave_size, 64);
}

#[test]
fn occupancy_is_unknown_if_the_lds_size_is() {
    assert_eq!(shaders("gfx900", "ds_read_b32 v0, v0\ns_endpgm")[0].occupancy, None);
}

#[test]
fn stated_register_words_are_shown_as_they_are() {
    let shader = &shaders("gfx900", "s_endpgm\n; SPI_SHADER_PGM_RSRC1_VS = 0x000f004f\n")[0];
    assert_eq!((shader.hardware_stage.as_str(), shader.statistics.vgprs_allocated), ("vs", 64));
    assert_eq!(words(shader), [("SPI_SHADER_PGM_RSRC1_VS", 0x000F_004F)]);
}

#[test]
fn a_wrong_instruction_is_an_error_at_its_line() {
    let report = read("gfx900", ".type f,@function\nf:\ns_nop 0\nv_unheard_of v0\ns_endpgm");
    assert_eq!((report.shaders.len(), report.diagnostics[0].line), (0, Some(4)));
}

#[test]
fn words_of_another_generation_are_not_misread() {
    let listing = "v_mul_f32_e32 v12, s9, v10 ; 10181409\ns_endpgm ; bf810000";
    assert_eq!(shaders("gfx1030", listing)[0].code[0].text, "v_mul_f32_e32 v12, s9, v10");
    assert!(read("gfx900", listing).diagnostics[0].message.contains("not gfx900 code"));
}

#[test]
fn a_line_that_is_left_out_gets_a_warning() {
    let report = read("gfx900", "shader main\ns_nop 0\nlabel: ; fine\nmov v0, v1\n.p2align 2\n.long 7\ns_endpgm\nend");
    assert_eq!(report.diagnostics.iter().map(|warning| warning.line).collect::<Vec<_>>(), [Some(4), Some(6)]);
    assert_eq!(report.shaders[0].statistics.instructions, 2);
}

const KERNEL: &str = r#"
@lds = addrspace(3) global [8192 x i32] poison
define amdgpu_kernel void @copy(i32 %index, ptr addrspace(1) %out) "amdgpu-flat-work-group-size"="256,256" {
  %place = getelementptr i32, ptr addrspace(3) @lds, i32 %index
  %value = load volatile i32, ptr addrspace(3) %place
  store i32 %value, ptr addrspace(1) %out
  ret void
}"#;

const PIPELINE: &str = "
define amdgpu_ps void @pixel(i32 inreg %mask, <2 x float> %ij) {
  %i = extractelement <2 x float> %ij, i32 0
  call void @llvm.amdgcn.exp.f32(i32 0, i32 15, float %i, float %i, float %i, float %i, i1 true, i1 true)
  ret void
}
define amdgpu_cs void @compute(ptr addrspace(1) %out) {
  store i32 1, ptr addrspace(1) %out
  ret void
}";

fn llc(abi: &str, target: &str, file_type: &str, module: &str) -> Vec<u8> {
    let mut command = Command::new("llc");
    command.args([format!("-mtriple=amdgcn-{abi}"), format!("-mcpu={target}"), format!("-filetype={file_type}")]);
    output_of(&mut command, module)
}

fn output_of(command: &mut Command, input: &str) -> Vec<u8> {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().expect("the tool is on PATH");
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    child.wait_with_output().unwrap().stdout
}

#[test]
#[ignore = "needs llc"]
fn a_kernel_is_the_same_as_text_and_as_a_code_object() {
    for (target, waves) in [("gfx704", 2), ("gfx900", 2), ("gfx90a", 2), ("gfx1030", 8), ("gfx1100", 8), ("gfx1201", 8)]
    {
        let [text, object] =
            ["asm", "obj"].map(|form| shaders("gfx802", llc("amd-amdhsa", target, form, KERNEL)).remove(0));
        assert_eq!(
            (&text.name, text.wave_size, words(&text)),
            (&object.name, object.wave_size, words(&object)),
            "{target}"
        );
        assert_eq!(text.statistics.hash, object.statistics.hash);
        assert_eq!((text.statistics.lds_bytes, object.statistics.lds_bytes), (Some(32768), Some(32768)));
        assert_eq!((object.statistics.waves_per_simd, object.statistics.spilled_vgprs), (Some(waves), Some(0)));
    }
}

#[test]
#[ignore = "needs llc and llvm-mc"]
fn a_kernels_metadata_is_found_in_every_form_that_the_abi_allows() {
    let text = String::from_utf8(llc("amd-amdhsa", "gfx1030", "asm", KERNEL)).unwrap();
    let changes = [
        (".name:           copy", ".name: in_the_source"),
        (".sgpr_count:", ".reqd_workgroup_size: [0, 0, 0]\n    .sgpr_count:"),
        ("\t.text", ".section .note.first,\"\",@note\n.p2align 2\n.long 4, 0, 32\n.asciz \"GNU\"\n.text"),
    ];
    for (old, new) in changes {
        assert!(text.contains(old), "{old}");
        let options = ["-triple=amdgcn-amd-amdhsa", "-mcpu=gfx1030", "-filetype=obj"];
        let object = output_of(Command::new("llvm-mc").args(options), &text.replacen(old, new, 1));
        assert_eq!(shaders("gfx802", object)[0].statistics.waves_per_simd, Some(8), "{new}");
    }
}

#[test]
#[ignore = "needs llc"]
fn a_stripped_code_object_is_read_by_its_dynamic_symbols() {
    const SECTION_TABLE_AT: usize = 40;
    const SECTION_BYTES: usize = 64;
    const SHT_SYMTAB: [u8; 4] = [2, 0, 0, 0];
    const SHT_DYNSYM: u8 = 11;
    let whole = llc("amd-amdhsa", "gfx1030", "obj", KERNEL);
    let mut stripped = whole.clone();
    let table = u64::from_le_bytes(*whole[SECTION_TABLE_AT..].first_chunk().unwrap());
    let mut sections = stripped[table as usize..].chunks_mut(SECTION_BYTES);
    sections.find(|section| section[4..8] == SHT_SYMTAB).unwrap()[4] = SHT_DYNSYM;
    assert_eq!(shaders("gfx802", stripped), shaders("gfx802", whole));
}

#[test]
#[ignore = "needs llc"]
fn a_kernel_of_mesas_abi_starts_with_its_header() {
    let module = KERNEL.replace(
        "  ret void",
        "  %own = alloca i32, addrspace(5)\n  store volatile i32 1, ptr addrspace(5) %own\n  ret void",
    );
    for target in ["gfx900", "gfx1030"] {
        let [mesa, hsa] =
            ["amd-mesa3d", "amd-amdhsa"].map(|abi| shaders(target, llc(abi, target, "obj", &module)).remove(0));
        let facts = |it: &ShaderReport| {
            (it.wave_size, it.statistics.lds_bytes, it.statistics.scratch_bytes, it.statistics.vmem)
        };
        assert_eq!(facts(&mesa), facts(&hsa), "{target}");
        assert!(mesa.statistics.scratch_bytes > Some(0));
    }
}

#[test]
#[ignore = "needs llc"]
fn each_stage_of_a_pal_pipeline_gets_its_own_registers() {
    for form in ["asm", "obj"] {
        let shaders = shaders("gfx802", llc("amd-amdpal", "gfx1030", form, PIPELINE));
        let seen: Vec<_> =
            shaders.iter().map(|shader| (&*shader.hardware_stage, shader.wave_size, words(shader)[0])).collect();
        let expected =
            [("ps", 32, ("SPI_SHADER_PGM_RSRC1_PS", 0x022F_0000)), ("cs", 32, ("COMPUTE_PGM_RSRC1", 0xE02F_0000))];
        assert_eq!(seen, expected, "{form}");
    }
}

#[test]
#[ignore = "needs llc"]
fn a_damaged_code_object_gives_a_report_or_an_error() {
    let object = llc("amd-amdhsa", "gfx1100", "obj", KERNEL);
    for index in 4..object.len() {
        assert!(read("gfx1100", &object[..index]).has_errors());
        let mut changed = object.clone();
        changed[index] ^= 0xFF;
        let report = read("gfx1100", changed);
        assert_eq!(report.has_errors(), report.shaders.is_empty());
    }
}
