//! Each option of amdllpc, spelt as its users spell it, and what it does.

use std::fs;
use std::io::Read;

use serde_json::{Value, json};

use crate::pipelines::{TRIANGLE, all_stages};
use crate::{BROKEN, COMPUTE, FRAGMENT, Folder};

const TWO_ENTRY_POINTS: &str = r#"
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint Vertex %first "first"
OpEntryPoint Fragment %main "main"
OpExecutionMode %main OriginUpperLeft
%void = OpTypeVoid
%function = OpTypeFunction %void
%float = OpTypeFloat 32
%first = OpFunction %void None %function
%1 = OpLabel
OpReturn
OpFunctionEnd
%main = OpFunction %void None %function
%2 = OpLabel
OpReturn
OpFunctionEnd
"#;

fn compute(body: &str) -> String {
    format!("#version 450\nlayout(binding = 0) buffer B {{ uint n; float v[]; }};\nvoid main() {{ {body} }}")
}

fn statistic(report: &Value, name: &str) -> u64 {
    report["shaders"][0]["statistics"][name].as_u64().unwrap()
}

/// A field of a register that any of the stages sets.
fn field(report: &Value, register: &str, field: &str) -> u64 {
    let mut registers = report["shaders"].as_array().unwrap().iter().flat_map(|it| it["registers"].as_array().unwrap());
    let fields = registers.find(|it| it["name"] == register).unwrap()["fields"].as_array().unwrap();
    fields.iter().find(|it| it["name"] == field).unwrap()["value"].as_u64().unwrap()
}

#[test]
fn both_examples_of_amdllpc_s_manual_work() {
    let folder = all_stages("examples");
    assert!(folder.run("-auto-layout-desc -gfxip=9.0.0 a.frag").output.contains("as PS on gfx900"));
    assert_eq!(folder.run("-gfxip=8.0.3 -o=c.elf b.pipe").status, 0);
    assert_eq!(folder.code("c.elf"), folder.code("-gfxip=8.0.3 b.pipe"));
    assert!(folder.run("-help").output.contains("--shader-cache-mode"));
}

#[test]
fn options_take_every_usual_spelling() {
    let folder = Folder::new("spellings", &[("a.frag", FRAGMENT)]);
    for spelling in ["-gfxip 10.3", "--gfxip=10.3.0", "-gfxip=9 -gfxip=10.3", "-target gfx1030"] {
        assert_eq!(folder.report(&format!("{spelling} a.frag"))["target"], "gfx1030");
    }
    for (spelling, is_on) in
        [("-v", true), ("--v", true), ("-v=0", false), ("--enable-outs=true", true), ("-v -enable-outs=false", false)]
    {
        assert_eq!(folder.run(&format!("{spelling} a.frag")).output.contains("OpEntryPoint"), is_on, "{spelling}");
    }
    assert_eq!(folder.run("-val=perhaps a.frag").status, 2);
}

#[test]
fn empty_values_are_defaults_and_unknown_options_are_named() {
    let folder = Folder::new("odd-spellings", &[("a.frag", FRAGMENT)]);
    let empty =
        "-entry-target= -waves-per-eu= -shader-replace-pipeline-hashes= -shader-replace-dir= -pipeline-dump-dir=";
    for options in [empty, "-waves-per-eu=0,0", "-vgpr-limit=0x20 -sgpr-limit=0X20", "-pragma-unroll-threshold 4096"] {
        assert_eq!(folder.hash(&format!("{options} a.frag")), folder.hash("a.frag"), "{options}");
    }
    for unknown in ["-optimize", "-emit-llvm"] {
        let run = folder.run(&format!("{unknown} a.frag"));
        assert!(run.status == 2 && run.errors.contains(unknown), "{}", run.errors);
    }
    assert_eq!(folder.list("."), ["a.frag"]);
}

#[test]
fn no_input_is_overwritten() {
    let folder = Folder::new("overwriting", &[("a.frag", FRAGMENT), ("a.pipe", "[FsGlslFile]\nfileName = a.frag")]);
    for (arguments, status) in [
        ("-o=a.frag a.frag", 1),
        ("-o=./a.frag a.pipe", 1),
        ("--emit-spirv=a.frag a.frag", 1),
        ("-log-file-outs=a.frag a.frag", 2),
        ("-log-file-dbgs=./a.frag a.frag,main", 2),
    ] {
        let run = folder.run(arguments);
        assert!(run.status == status && run.errors.contains("input"), "{arguments}: {}", run.errors);
        assert_eq!(folder.read("a.frag"), FRAGMENT);
    }
}

#[test]
fn no_output_replaces_an_included_file_or_the_standard_input() {
    const HEADER: &str = "int unused;\n";
    let includer = "#version 450\n#include \"a.h\"\nvoid main() {}\n";
    let folder = Folder::new("overwriting-headers", &[("a.frag", FRAGMENT), ("b.comp", includer), ("a.h", HEADER)]);
    fs::hard_link(folder.0.join("a.h"), folder.0.join("linked.h")).unwrap();
    for arguments in [
        "-log-file-outs=a.h b.comp",
        "-log-file-dbgs=linked.h b.comp",
        "-log-file-dbgs=a.h --each a.frag b.comp",
        "-o=linked.h b.comp",
        "--emit-spirv=./a.h b.comp",
    ] {
        let run = folder.run(arguments);
        assert!(run.status == 1 && run.errors.contains("it is one of the inputs"), "{arguments}: {}", run.errors);
        assert_eq!(folder.read("a.h"), HEADER);
    }
    let input = fs::File::open(folder.0.join("a.frag")).unwrap();
    assert_eq!(folder.command("- -o=a.frag").stdin(input).output().unwrap().status.code(), Some(1));
    assert_eq!(folder.read("a.frag"), FRAGMENT);
}

#[test]
fn a_dump_does_not_replace_an_edited_dump_that_is_compiled() {
    let folder = Folder::new("overwriting-dumps", &[("a.frag", FRAGMENT)]);
    folder.report("-enable-pipeline-dump a.frag");
    let pipe = folder.list(".").into_iter().find(|name| name.ends_with(".pipe")).unwrap();
    let arguments = format!("-enable-pipeline-dump --each a.frag {pipe}");
    assert_eq!(folder.run(&arguments).status, 0, "the same bytes are no loss");
    let edited = folder.read(&pipe) + "; A note.\n";
    fs::write(folder.0.join(&pipe), &edited).unwrap();
    let run = folder.run(&arguments);
    assert!(run.status == 1 && run.errors.contains("it is one of the inputs"), "{}", run.errors);
    assert_eq!(folder.read(&pipe), edited);
}

#[test]
fn both_logs_may_name_one_file() {
    let folder = Folder::new("one-log", &[("a.frag", BROKEN), ("logs/old.txt", "from before")]);
    for name in ["logs/old.txt", "logs/new.txt"] {
        assert_eq!(folder.run(&format!("-log-file-outs={name} -log-file-dbgs=logs/../{name} a.frag")).status, 1);
        let log = folder.read(name);
        assert!(log.starts_with("a.frag: failed") && log.contains("missing = 1"), "{log}");
    }
}

#[test]
fn a_new_log_outlasts_a_run_that_is_killed() {
    let folder = Folder::new("killed", &[("a.frag", FRAGMENT)]);
    // The second pipeline waits for the standard input.
    let mut child = folder.command("-log-file-dbgs=log.txt --each a.frag -").spawn().unwrap();
    child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(folder.read("log.txt").starts_with("a.frag: compiled"));
}

#[test]
fn a_log_that_cannot_be_made_is_refused_before_any_compile() {
    let run = Folder::new("no-log", &[("a.frag", FRAGMENT)]).run("-log-file-outs=nowhere/log.txt a.frag");
    assert_eq!((run.status, run.output.as_str()), (1, ""));
    assert!(run.errors.contains("cannot write nowhere/log.txt"), "{}", run.errors);
}

#[test]
fn a_pipeline_can_split_fma_and_resize_its_workgroups() {
    let source = compute("v[gl_GlobalInvocationID.x] = fma(v[gl_LocalInvocationIndex], v[1], v[2]);");
    let folder = Folder::new("overrides", &[]);
    let compile = |keys: &str| {
        folder.write("a.pipe", format!("[CsGlsl]\n{source}\n{keys}"));
        let report = folder.report("-gfxip=10.3 -enable-pipeline-dump a.pipe");
        let dump = format!("-gfxip=10.3 PipelineCs_{}.pipe", report["hashes"]["pipeline"].as_str().unwrap());
        assert_eq!((folder.hash(&dump), &report["ignored_keys"]), (folder.hash("-gfxip=10.3 a.pipe"), &json!([])));
        let size = ["X", "Y", "Z"].map(|axis| field(&report, &format!("COMPUTE_NUM_THREAD_{axis}"), "NUM_THREAD_FULL"));
        (size, folder.code(&dump).contains("v_fma"))
    };
    let of_pipeline =
        "[ComputePipelineState]\noptions.overrideThreadGroupSizeX = 8\noptions.overrideThreadGroupSizeY = 4";
    assert_eq!(compile(of_pipeline), ([8, 4, 1], true));
    assert_eq!(
        compile("[CsInfo]\noptions.disableFMA = 1\noptions.overrideShaderThreadGroupSizeX = 64"),
        ([64, 1, 1], false)
    );
}

#[test]
fn the_feedback_section_of_an_older_dump_is_listed() {
    let folder =
        Folder::new("older-dump", &[("a.pipe", &format!("{TRIANGLE}[ApiXfbOutInfo]\nforceEnablePrimStats = 0"))]);
    let report = folder.report("a.pipe");
    assert_eq!(report["ignored_keys"].as_array().unwrap().last().unwrap(), "ApiXfbOutInfo.forceEnablePrimStats");
}

#[test]
fn the_depth_and_colour_blocks_are_told_what_a_fragment_shader_does() {
    let folder = Folder::new("pixel-registers", &[]);
    let words = |declarations: &str, body: &str| {
        let head = "#version 450\nlayout(binding = 0) buffer B { float v; };\nlayout(location = 1) out vec2 colour;";
        folder.write("a.frag", format!("{head}\n{declarations}\nvoid main() {{ {body} }}"));
        assert_eq!(folder.run("-gfxip=12.0.1 -o=a.elf a.frag").status, 0);
        let report = folder.report("a.elf");
        let registers = report["shaders"][0]["registers"].as_array().unwrap();
        ["DB_SHADER_CONTROL", "CB_SHADER_MASK", "SPI_BARYC_CNTL"]
            .map(|name| registers.iter().find(|it| it["name"] == name).unwrap()["value"].as_u64().unwrap())
    };
    assert_eq!(words("", "colour = vec2(v);"), [0x810, 0x30, 0]);
    assert_eq!(words("", "if (v > 0) discard;"), [0x850, 0, 0]);
    assert_eq!(words("", "v = gl_SampleID;"), [0xa00, 0, 0x2_0000]);
    assert_eq!(words("layout(early_fragment_tests) in;", "v = 1;"), [0x1c10, 0, 0]);
    let greater = "layout(depth_greater) out float gl_FragDepth;";
    assert_eq!(words(greater, "gl_FragDepth = v; gl_SampleMask[0] = 1;"), [0x4911, 0, 0]);
}

#[test]
fn entry_target_picks_an_entry_point() {
    let folder = Folder::new("entry-target", &[("a.spvas", TWO_ENTRY_POINTS)]);
    let stages = |arguments| {
        let report = folder.report(arguments);
        report["shaders"].as_array().unwrap().iter().map(|shader| shader["stages"][0].clone()).collect::<Value>()
    };
    assert_eq!(stages("a.spvas"), json!(["fragment"]));
    assert_eq!(stages("-entry-target=first a.spvas"), json!(["vertex"]));
    assert_eq!(stages("a.spvas,main a.spvas,first"), json!(["vertex", "fragment"]));
    folder.write("a.pipe", "[VsSpvasmFile]\nfileName = a.spvas\n[FsSpvasmFile]\nfileName = a.spvas\n");
    assert_eq!(stages("a.pipe"), json!(["vertex", "fragment"]));
}

#[test]
fn val_looks_at_what_is_not_compiled() {
    let broken = TWO_ENTRY_POINTS.replace("%1 = OpLabel", "%1 = OpLabel\n%sum = OpFAdd %float %nothing %nothing");
    let folder = Folder::new("val", &[("a.spvas", &broken), ("b.spvas", TWO_ENTRY_POINTS), ("a.comp", COMPUTE)]);
    assert_eq!(["a.spvas", "-val b.spvas", "-val a.comp"].map(|arguments| folder.run(arguments).status), [0; 3]);
    let run = folder.run("-val a.spvas");
    assert!(run.errors.contains("%nothing is never defined") && run.errors.contains("a.spvas:12:"), "{}", run.errors);
}

#[test]
fn verify_ir_says_that_it_ran_and_leaves_the_code_alone() {
    let folder = Folder::new("verify-ir", &[("a.comp", COMPUTE)]);
    let says_so = |arguments| folder.run(arguments).output.contains("The IR was valid after each pass.");
    assert_eq!(["a.comp", "-verify-ir a.comp"].map(says_so), [false, true]);
    assert_eq!(folder.hash("a.comp"), folder.hash("-verify-ir a.comp"));
}

#[test]
fn messages_go_where_they_are_sent() {
    let folder = Folder::new("logs", &[("a.frag", FRAGMENT), ("b.frag", BROKEN)]);
    let silent = folder.run("-enable-errs=false b.frag");
    assert_eq!((silent.status, silent.errors.as_str()), (1, ""));
    assert!(folder.run("-enable-errs b.frag").errors.contains("missing"));

    let verbose = folder.run("-v a.frag");
    assert!(verbose.output.contains("===== PS after selection") && verbose.errors.contains("a.frag: compiled"));
    assert_eq!(folder.report("-v a.frag")["target"], "gfx802");

    let logged = folder.run("-enable-outs -log-file-outs=outs.txt -log-file-dbgs=dbgs.txt --each a.frag b.frag");
    assert_eq!((logged.output.contains("====="), logged.errors.as_str()), (false, ""));
    assert!(["OpEntryPoint", "b.frag:3:5"].iter().all(|part| folder.read("outs.txt").contains(part)));
    assert!(folder.read("dbgs.txt").contains("b.frag: failed"));
}

#[test]
fn the_time_profiler_lists_the_phases() {
    let run = Folder::new("profiler", &[("a.frag", FRAGMENT)]).run("-enable-time-profiler -val a.frag");
    for phase in ["Input to SPIR-V", "SPIR-V validation", "code generation", "Total"] {
        assert!(run.errors.lines().any(|line| line.contains(phase) && line.ends_with('%')), "{}", run.errors);
    }
}

#[test]
fn a_dump_compiles_again_to_the_same_hashes() {
    let folder = all_stages("dump");
    let options = "-waves-per-eu=2,3 -disable-lower-opt -enable-tess-offchip -disable-gs-onchip --denormals=keep";
    let stages = format!("{options} -vgpr-limit=40 a.vert a.tesc a.tese a.geom a.frag");
    for (kind, arguments) in [("GsTess", stages.as_str()), ("VsFs", "--constant=gain=0.3 b.pipe")] {
        let first = folder.report(&format!("-gfxip=8.0.3 -enable-pipeline-dump -pipeline-dump-dir=dumps {arguments}"));
        let name = format!("dumps/Pipeline{kind}_{}", first["hashes"]["pipeline"].as_str().unwrap());
        let again = folder.report(&format!("-gfxip=8.0.3 {name}.pipe"));
        assert_eq!((&again["hashes"], &again["ignored_keys"]), (&first["hashes"], &json!([])));
        for (index, shader) in first["shaders"].as_array().unwrap().iter().enumerate() {
            assert_eq!(
                ["statistics", "registers"].map(|key| &again["shaders"][index][key]),
                [&shader["statistics"], &shader["registers"]]
            );
        }
        assert_eq!(folder.code(&format!("{name}.elf")), folder.code(&format!("-gfxip=8.0.3 {arguments}")));
    }
}

#[test]
fn rings_move_on_and_off_the_chip() {
    let folder = all_stages("rings");
    let on_chip = |flag| field(&folder.report(&format!("-gfxip=9 {flag} a.vert a.geom")), "VGT_GS_MODE", "ONCHIP");
    assert_eq!(["", "-disable-gs-onchip"].map(on_chip), [3, 1]);
    let off_chip = |flag| {
        let report = folder.report(&format!("-gfxip=8.0.3 {flag} a.vert a.tesc a.tese"));
        field(&report, "VGT_SHADER_STAGES_EN", "DYNAMIC_HS")
    };
    assert_eq!(["", "-enable-tess-offchip"].map(off_chip), [0, 1]);
    assert_eq!(folder.report("-gfxip=10.3 -enable-ngg=false a.vert")["shaders"][0]["hardware_stage"], "vs");
}

#[test]
fn denormals_are_flushed_even_if_the_pipeline_keeps_them() {
    let pipe = format!("[CsGlsl]\n{}\n[CsInfo]\noptions.fp32DenormalMode = Preserve\n", compute("v[0] *= 3;"));
    let folder = Folder::new("denormals", &[("a.pipe", &pipe), ("a.comp", COMPUTE)]);
    let mode = |arguments| field(&folder.report(arguments), "COMPUTE_PGM_RSRC1", "FLOAT_MODE");
    let arguments = ["a.pipe", "-disable-fp32-denormals a.pipe", "-disable-fp32-denormals=false a.comp"];
    assert_eq!(arguments.map(mode), [0xf0, 0xc0, 0xf0]);
}

#[test]
fn options_for_llvm_get_a_line_each() {
    let folder = Folder::new("llvm", &[("a.frag", FRAGMENT)]);
    let run = folder.run("-enable-si-scheduler -disable-llvm-patch -pragma-unroll-threshold=4096 -filetype=obj a.frag");
    assert_eq!((run.status, &run.output), (0, &folder.run("a.frag").output));
    assert_eq!(run.errors.lines().count(), 3);
    assert!(run.errors.starts_with("note: -enable-si-scheduler only steers LLVM"), "{}", run.errors);
}

#[test]
fn without_optimisation_a_loop_stays() {
    let source = compute("for (int i = 0; i < 4; i++) v[i] += 1;");
    let pipe = format!("[CsGlsl]\n{source}\n[CsInfo]\noptions.disableLoopUnroll = 1\n");
    let folder = Folder::new("lower-opt", &[("a.comp", &source), ("a.pipe", &pipe)]);
    let loops = |arguments| statistic(&folder.report(arguments), "branches") > 0;
    assert_eq!(["a.comp", "-disable-lower-opt a.comp", "a.pipe"].map(loops), [false, true, true]);
}

#[test]
fn an_unlinked_vertex_shader_keeps_its_outputs() {
    let folder = Folder::new("unlinked", &[("a.pipe", &TRIANGLE.replace("sqrt(tint)", "vec4(1)"))]);
    assert_eq!(
        ["a.pipe", "-unlinked a.pipe"].map(|arguments| folder.code(arguments).contains("exp param0")),
        [false, true]
    );
}

#[test]
fn colour_formats_and_the_resource_mapping_can_be_ignored() {
    let folder = all_stages("ignored-state");
    let format = |arguments| field(&folder.report(arguments), "SPI_SHADER_COL_FORMAT", "COL0_EXPORT_FORMAT");
    assert_eq!(["b.pipe", "-ignore-color-attachment-formats b.pipe"].map(format), [4, 9]);
    assert_eq!(
        ["b.pipe", "-auto-layout-desc b.pipe"].map(|arguments| folder.code(arguments).contains(", 0xf0")),
        [true, false]
    );
}

#[test]
fn a_dynamic_index_becomes_selects() {
    let folder = Folder::new("dyn-index", &[("a.comp", &compute("float own[80]; own[n] = v[1]; v[0] = own[n / 2];"))]);
    let scratch = |arguments| statistic(&folder.report(arguments), "scratch_bytes");
    assert_eq!(["a.comp", "-lower-dyn-index a.comp"].map(scratch), [320, 0]);
}

#[test]
fn registers_and_waves_stay_within_their_limits() {
    let folder = Folder::new(
        "limits",
        &[("a.comp", &COMPUTE.replace("[512]", "[16]").replace("= 256", "= 64")), ("a.frag", FRAGMENT)],
    );
    let uniforms = compute("v[0] = (a * (b * (c * vec4(v[1], v[2], v[3], 1)))).x + (a * c)[1].y;");
    folder.write("b.comp", uniforms.replace("void", "layout(binding = 1) uniform U { mat4 a, b, c; };\nvoid"));
    let of = |arguments: &str, name| statistic(&folder.report(&format!("-gfxip=9 {arguments}")), name);
    assert!(of("a.comp", "vgprs") > 24 && of("-vgpr-limit=24 a.comp", "vgprs") <= 24);
    assert!(of("b.comp", "sgprs") > 32 && of("-sgpr-limit=32 b.comp", "sgprs") <= 32);
    assert!(of("a.comp", "waves_per_simd") < 10 && of("-waves-per-eu=10,10 a.comp", "waves_per_simd") == 10);
    assert_eq!(
        ["a.frag", "-waves-per-eu=1,3 a.frag", "-waves-per-eu=2 a.frag"].map(|it| of(it, "waves_per_simd")),
        [10, 3, 10]
    );
    assert_eq!(folder.run("-waves-per-eu=4,2 a.frag").status, 2);
}

#[test]
fn the_cache_in_memory_serves_a_second_compile() {
    let folder = Folder::new("memory-cache", &[("a.frag", FRAGMENT)]);
    let hits = |flags| {
        folder.run(&format!("{flags} --each --format=json a.frag a.frag")).output.matches("\"cached\":true").count()
    };
    assert_eq!(["", "-shader-cache-mode=1", "-shader-cache-mode=0", "--repeat=1"].map(hits), [1, 1, 0, 0]);
}

#[test]
fn the_cache_on_disk_holds_while_every_input_does() {
    let source = FRAGMENT.replace("void main", "#include \"gain.h\"\nvoid main").replace("sqrt", "GAIN * sqrt");
    let folder = Folder::new("disk-cache", &[("a.frag", &source), ("lib/gain.h", "#define GAIN 3.0")]);
    let arguments = "-shader-cache-mode=2 -shader-cache-file-dir=cache -Ilib -o a.elf a.frag";
    let is_cached = |more: &str| {
        let report = folder.report(&format!("{arguments} {more}"));
        assert_eq!(report["shaders"], folder.report(&format!("-Ilib a.frag {more}"))["shaders"]);
        report["cached"] == true
    };
    assert_eq!([is_cached(""), is_cached("")], [false, true]);

    let [entry] = &folder.list("cache")[..] else { panic!("one entry, and no temporary file") };
    let (entry, bytes) = (format!("cache/{entry}"), fs::read(folder.0.join("cache").join(entry)).unwrap());
    let mut flipped = bytes.clone();
    flipped[bytes.len() - 100] ^= 1;
    for damaged in [&flipped[..], &bytes[..bytes.len() / 2], &[]] {
        folder.write(&entry, damaged);
        assert_eq!([is_cached(""), is_cached("")], [false, true]);
    }
    folder.write("a.elf", "");
    assert!(is_cached("") && folder.hash("a.elf") == folder.hash("-Ilib a.frag"));

    assert!(!is_cached("-gfxip=9") && !is_cached("-DOTHER"));
    for (name, text) in [("lib/gain.h", "#define GAIN 5.0"), ("gain.h", "#define GAIN 7.0"), ("a.frag", FRAGMENT)] {
        folder.write(name, text);
        assert_eq!([is_cached(""), is_cached("")], [false, true], "{name}");
    }
}

#[test]
fn a_shader_is_replaced_by_its_hash() {
    let other = FRAGMENT.replace("sqrt", "exp2");
    let folder = Folder::new(
        "replace",
        &[("a.frag", FRAGMENT), ("new/moved.frag", &format!("\n{FRAGMENT}")), ("b.frag", &other)],
    );
    let hashes = &folder.report("a.frag")["hashes"];
    assert_eq!(*hashes, folder.report("new/moved.frag")["hashes"]);
    let [shader, pipeline] = [&hashes["shaders"]["fragment"], &hashes["pipeline"]].map(|hash| hash.as_str().unwrap());
    let replacement = folder.hash(&format!("b.frag --emit-spirv=new/Shader_{shader}_replace.spv"));
    let is_replaced =
        |mode: &str| folder.hash(&format!("-shader-replace-dir=new -shader-replace-mode={mode} a.frag")) == replacement;
    let listed = format!("2 -shader-replace-pipeline-hashes=0x1234,{pipeline}");
    assert_eq!(
        ["0", "1", "2 -shader-replace-pipeline-hashes=0x1234", &listed].map(is_replaced),
        [false, true, false, true]
    );
}

#[test]
fn the_shadow_table_has_the_fmask_descriptors() {
    let source = compute("v[0] = texelFetch(picture, ivec2(n), int(n)).x;");
    let source = source.replace("void main", "layout(binding = 1) uniform sampler2DMS picture;\nvoid main");
    let folder = Folder::new("shadow", &[("a.comp", &source)]);
    let loads = |arguments| folder.code(arguments).matches("image_load").count();
    assert_eq!(["a.comp", "-enable-shadow-desc a.comp", "-enable-shadow-desc -gfxip=11 a.comp"].map(loads), [1, 2, 1]);
    assert!(folder.code("-enable-shadow-desc -shadow-desc-table-ptr-high=0xabcdef a.comp").contains("0xabcdef"));
}
