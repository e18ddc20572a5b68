//! The command as scripts use it: its options, its JSON and its exit status.

mod amdllpc;
mod analyses;
mod languages;
mod limits;
mod pipelines;
mod running;
mod sharing;

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

const FRAGMENT: &str = "#version 450
layout(location = 0) in vec4 tint;
layout(location = 0) out vec4 colour;
void main() {
    colour = sqrt(tint);
}
";
const VERTEX: &str = "#version 450\nlayout(location = 0) in vec4 corner;\nvoid main() { gl_Position = corner; }\n";
const COMPUTE: &str = "#version 450
layout(local_size_x = 256) in;
layout(binding = 0) buffer Matrices { mat4 matrices[]; };
shared mat4 tile[512];
void main() {
    uint own = gl_LocalInvocationIndex;
    tile[own] = matrices[own];
    barrier();
    matrices[own] = inverse(tile[255 - own]);
}
";
const BROKEN: &str = "#version 450\nvoid main() {\n    missing = 1;\n}\n";

/// A folder of files in which the command runs.
struct Folder(PathBuf);

struct Run {
    status: i32,
    output: String,
    errors: String,
}

impl Folder {
    fn new(name: &str, files: &[(&str, &str)]) -> Self {
        let folder = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join("command").join(name);
        drop(fs::remove_dir_all(&folder));
        fs::create_dir_all(&folder).unwrap();
        for (name, text) in files {
            let path = folder.join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        Folder(folder)
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_wavescope"));
        command.current_dir(&self.0).args(arguments.split_whitespace());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    fn run(&self, arguments: &str) -> Run {
        self.run_with_input(arguments, "")
    }

    fn run_with_input(&self, arguments: &str, input: &str) -> Run {
        let mut child = self.command(arguments).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        let ended = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Run { status: ended.status.code().unwrap(), output: text(ended.stdout), errors: text(ended.stderr) }
    }

    /// The one report of a command that succeeds.
    fn report(&self, arguments: &str) -> Value {
        let run = self.run(&format!("{arguments} --format=json"));
        assert_eq!(run.status, 0, "{}{}", run.output, run.errors);
        serde_json::from_str(&run.output).unwrap()
    }

    /// The listings of all its hardware stages.
    fn code(&self, arguments: &str) -> String {
        let report = self.report(arguments);
        let lines = report["shaders"].as_array().unwrap().iter().flat_map(|shader| shader["code"].as_array().unwrap());
        lines.map(|line| format!("{}\n", line["text"].as_str().unwrap())).collect()
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.join(name)).unwrap()
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.0.join(name), bytes).unwrap();
    }

    /// The names in a folder within, in order.
    fn list(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.0.join(folder)).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    fn hash(&self, arguments: &str) -> String {
        self.report(arguments)["shaders"][0]["statistics"]["hash"].as_str().unwrap().into()
    }
}

#[test]
fn json_has_the_documented_form() {
    let report = Folder::new("json", &[("a.frag", FRAGMENT)]).report("-gfxip=10.3.0 --wave=64 --repeat=3 a.frag");
    assert_eq!((&report["files"], &report["target"]), (&json!(["a.frag"]), &json!("gfx1030")));
    assert!(report["compile_us"].as_u64().unwrap() > 0);
    let shader = &report["shaders"][0];
    assert_eq!((&shader["stages"], &shader["hardware_stage"]), (&json!(["fragment"]), &json!("ps")));
    assert_eq!(shader["wave_size"], 64);
    assert_eq!(shader["registers"][0]["name"], "SPI_SHADER_PGM_RSRC1_PS");
    assert_eq!(shader["registers"][0]["fields"][0]["name"], "VGPRS");
    for (key, value) in shader["statistics"].as_object().unwrap() {
        assert!(!value.is_null(), "{key}");
    }
    let code = shader["code"].as_array().unwrap();
    let roots: Vec<_> = code.iter().filter(|line| line["text"].as_str().unwrap().starts_with("v_sqrt_f32")).collect();
    assert_eq!(roots.iter().map(|line| &line["line"]).collect::<Vec<_>>(), [5; 4]);
    assert_eq!(code.last().unwrap()["words"], json!(["bf810000"]));
}

#[test]
fn text_shows_listing_statistics_and_registers() {
    let run = Folder::new("text", &[("a.frag", FRAGMENT)]).run("--target=vega10 a.frag");
    assert_eq!((run.status, run.errors.as_str()), (0, ""));
    for part in ["fragment shader as PS on gfx900", "s_endpgm", "Instructions", "SPI_SHADER_PGM_RSRC1_PS = 0x"] {
        assert!(run.output.contains(part), "{part} in {}", run.output);
    }
}

#[test]
fn the_default_target_is_amdllpc_s() {
    assert_eq!(Folder::new("default", &[("a.frag", FRAGMENT)]).report("a.frag")["target"], "gfx802");
}

#[test]
fn an_error_has_its_status_even_if_nobody_reads_it() {
    let folder = Folder::new("unread", &[("a.frag", BROKEN)]);
    for arguments in ["a.frag", "-v a.frag", "-enable-time-profiler a.frag"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        assert_eq!(folder.command(arguments).stderr(writer).output().unwrap().status.code(), Some(1), "{arguments}");
    }
}

#[test]
fn an_error_shows_its_place() {
    let run = Folder::new("error", &[("a.frag", BROKEN)]).run("a.frag");
    assert_eq!((run.status, run.output.as_str()), (1, ""));
    assert!(run.errors.contains("a.frag:3:5") && run.errors.contains("    ^^^^^^^"), "{}", run.errors);
}

#[test]
fn each_goes_on_after_a_failure() {
    let folder = Folder::new("each", &[("a.frag", FRAGMENT), ("broken.frag", BROKEN), ("empty.frag", "")]);
    let run = folder.run("--target=gfx900 --each --format=json broken.frag absent.frag empty.frag a.frag");
    let reports: Vec<Value> = run.output.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let counts = |key| reports.iter().map(|report| report[key].as_array().unwrap().len()).collect::<Vec<_>>();
    assert_eq!((run.status, counts("diagnostics"), counts("shaders")), (1, vec![1, 1, 1, 0], vec![0, 0, 0, 1]));
}

#[test]
fn files_form_one_pipeline() {
    let folder = Folder::new("pipeline", &[("a.frag", FRAGMENT), ("a.vert", VERTEX)]);
    let report = folder.report("--target=gfx900 -unlinked a.frag a.vert");
    assert_eq!([&report["shaders"][0]["hardware_stage"], &report["shaders"][1]["hardware_stage"]], ["vs", "ps"]);
    assert_eq!(folder.run("--target=gfx900 a.frag a.frag").status, 1);
}

#[test]
fn defines_and_includes_reach_the_preprocessor() {
    let source = FRAGMENT.replace("void main", "#include \"root.h\"\nvoid main").replace("sqrt", "ROOT");
    let header = "#if EXACT == 1\n#define ROOT sqrt\n#endif\n";
    let folder = Folder::new("include", &[("a.frag", FRAGMENT), ("b.frag", &source), ("headers/root.h", header)]);
    assert_eq!(folder.hash("--target=gfx900 -D EXACT -I headers b.frag"), folder.hash("--target=gfx900 a.frag"));
    assert!(folder.run("--target=gfx900 -DEXACT=1 b.frag").errors.contains("root.h"));
}

#[test]
fn emitted_spirv_and_the_standard_input_give_the_same_code() {
    let folder = Folder::new("forms", &[("a.frag", FRAGMENT)]);
    let hash = folder.hash("--target=gfx900 --emit-spirv=a.spv a.frag");
    assert_eq!(folder.hash("--target=gfx900 a.spv"), hash);
    assert!(folder.run_with_input("--target=gfx900 --stage=fragment -", FRAGMENT).output.contains(&hash));
}

#[test]
fn options_reach_the_code_and_its_registers() {
    let folder = Folder::new("options", &[("a.comp", COMPUTE)]);
    let shader = |options: &str| folder.report(&format!("{options} a.comp"))["shaders"][0].clone();
    let rsrc1 = |options| shader(options)["registers"][0]["value"].as_u64().unwrap();
    assert_eq!(rsrc1("--target=gfx1030 --denormals=keep") ^ rsrc1("--target=gfx1030"), 3 << 16);
    assert_eq!(rsrc1("--target=gfx1030 --wgp-mode") ^ rsrc1("--target=gfx1030 --wgp-mode=false"), 1 << 29);
    assert_eq!(shader("--target=gfx1030 --wave=32")["wave_size"], 32);
    let vgprs = |options| shader(options)["statistics"]["vgprs"].as_u64().unwrap();
    assert!(vgprs("--target=gfx900 -vgpr-limit=0") > 12 && vgprs("--target=gfx900 -vgpr-limit=12") <= 12);
    for lacking in ["--target=gfx900 --wave=32", "--target=gfx900 --wgp-mode", "--target=gfx1100 --xnack"] {
        assert_eq!(folder.run(&format!("{lacking} a.comp")).status, 1, "{lacking}");
    }
}

#[test]
fn lds_limits_occupancy_as_in_aco() {
    let folder = Folder::new("occupancy", &[("a.comp", COMPUTE)]);
    for (target, waves) in [("gfx900", 2), ("gfx1030", 4)] {
        let shader = &folder.report(&format!("--target={target} a.comp"))["shaders"][0];
        assert_eq!([&shader["statistics"]["lds_bytes"], &shader["statistics"]["waves_per_simd"]], [32768, waves]);
        assert_eq!(shader["occupancy"]["limited_by"], "lds");
        assert_eq!(shader["registers"][1]["value"].as_u64().unwrap() >> 15, 64);
    }
}

#[test]
fn wrong_usage_has_status_2() {
    let folder = Folder::new("usage", &[("a.frag", FRAGMENT)]);
    for arguments in
        ["", "--wave=48 a.frag", "--repeat=0 a.frag", "-o=a.elf --each a.frag a.frag", "--fast a.frag", "decode"]
    {
        assert_eq!(folder.run(arguments).status, 2, "{arguments}");
    }
    let run = folder.run("--target=navy21 a.frag");
    assert!(run.status == 2 && run.errors.contains("did you mean Navi21"), "{}", run.errors);
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let mut child = Folder::new("pipe", &[]).command("--target=gfx900 --stage=fragment -").spawn().unwrap();
    drop(child.stdout.take());
    child.stdin.take().unwrap().write_all(FRAGMENT.as_bytes()).unwrap();
    let ended = child.wait_with_output().unwrap();
    assert_eq!((ended.status.code(), ended.stderr), (Some(0), Vec::new()));
}

#[test]
fn decode_gives_fields_and_flags_reserved_bits() {
    let folder = Folder::new("decode", &[]);
    let register = &folder.report("decode --target=gfx900 COMPUTE_PGM_RSRC1=0x20af0045")["registers"][0];
    assert_eq!((&register["value"], &register["reserved_bits"]), (&json!(0x20af_0045), &json!(0x2000_0000)));
    let vgprs = &register["fields"][0];
    assert_eq!(
        [&vgprs["name"], &vgprs["value"], &vgprs["meaning"]],
        [&json!("VGPRS"), &json!(5), &json!("24 registers")]
    );
    assert_eq!(folder.run("decode COMPUTE_PGM_RSRC9=1").status, 1);
    let log = folder.run_with_input("decode -", "ring gfx timeout\nCOMPUTE_PGM_RSRC2 <- 0x90\n");
    assert!(log.status == 0 && log.output.starts_with("COMPUTE_PGM_RSRC2 = 0x00000090"), "{}", log.output);
}

#[test]
fn targets_lists_and_searches() {
    let folder = Folder::new("targets", &[]);
    assert_eq!(folder.report("targets")["targets"].as_array().unwrap().len(), wavescope_core::Target::all().len());
    assert_eq!(folder.report("targets 7900")["targets"][0]["vgprs_per_simd"], json!([1536, 768]));
    assert!(folder.run("targets").output.contains("Steam Deck"));
}
