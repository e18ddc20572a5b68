//! `wavescope run` and `wavescope counters`.

use std::fs;

use serde_json::{Value, json};

use crate::{FRAGMENT, Folder, VERTEX};

const SCALE: &str = "#version 450
layout(local_size_x = 2) in;
layout(set = 1, binding = 2) buffer Data { uint words[]; };
layout(push_constant) uniform Push { uint factor; };
void main() {
    while (words[gl_GlobalInvocationID.x] == 0x7a7a7a7a) atomicAdd(words[0], 0);
    words[gl_GlobalInvocationID.x] *= factor;
}
";

#[test]
fn run_saves_what_the_shader_computes() {
    let files = [("a.comp", SCALE), ("in.bin", "\x01\0\0\0\x02\0\0\0\x03\0\0\0\x04\0\0\0"), ("push.bin", "\x05\0\0\0")];
    let folder = Folder::new("run", &files);
    let report =
        folder.report("run a.comp --groups=2,1,1 --buffer=1.2=in.bin --save=1.2=out.bin --push-constants=push.bin");
    assert_eq!(report["shaders"][0]["hardware_stage"], "cs");
    assert_eq!(fs::read(folder.0.join("out.bin")).unwrap(), [5u32, 10, 15, 20].map(u32::to_le_bytes).as_flattened());
}

#[test]
fn run_says_why_it_cannot() {
    let folder = Folder::new("run-errors", &[("a.comp", SCALE), ("a.frag", FRAGMENT), ("z.bin", "zzzz")]);
    for (arguments, status, message) in [
        ("a.comp --push-constants=z.bin", 1, "nothing is bound to set 1, binding 2"),
        ("a.comp --buffer=1.2=z.bin", 1, "push constants"),
        ("a.comp --buffer=1.2=missing.bin", 1, "cannot read missing.bin"),
        ("a.comp --buffer=1.2=z.bin --push-constants=z.bin --budget=1000", 1, "budget of 1000 instructions"),
        ("a.comp --set=facter=2", 1, "no input `facter`; it has factor, words[]"),
        ("a.comp --set=factor=-2", 1, "factor: `-2` does not fit the type u32"),
        ("a.comp --elements=4000000000", 1, "limit of 256 MiB"),
        ("a.comp --picture=a.png", 1, "0 colour targets"),
        ("--picture a.comp a.frag", 2, "must end in .png"),
        ("a.comp --buffer=0.0=a.comp --save=0.0=./a.comp", 1, "it is one of the inputs"),
        ("a.comp --buffer=1.2=z.bin --save=1.2=a.comp", 1, "it is one of the inputs"),
        ("a.comp --buffer=1.2=a.frag --push-constants=z.bin --save=1.2=z.bin", 1, "it is one of the inputs"),
        ("a.comp --counters=z.bin", 1, "`zzzz` comes before the first `name=` line"),
        ("a.frag --image=0.0=z.bin", 1, "cannot read z.bin"),
        ("a.frag --size=0,5000", 1, "from 1 to 4096 pixels"),
        ("a.comp --save=0.0=out.bin", 2, "no --buffer binds"),
        ("a.comp --buffer=z.bin", 2, "such as 0.1=data.bin"),
        ("a.comp --groups=1,2,3,4", 2, "up to three"),
    ] {
        let run = folder.run(&format!("run {arguments}"));
        assert!(run.status == status && run.errors.contains(message), "{arguments}: {} {}", run.status, run.errors);
    }
}

const DEFINITIONS: &str = "name=Lanes
type=gpa_uint64
SQ_CS*_PERF_SEL_ITEMS[0..3]
eqn=0..3,sum4,num_cus,*

name=Busy
CPF_PERF_SEL_CPF_STAT_BUSY
eqn=0
";

#[test]
fn run_prints_counters_and_typed_results() {
    let folder = Folder::new("run-counters", &[("a.comp", SCALE), ("own.txt", DEFINITIONS)]);
    let arguments = "run a.comp --groups=3 --set=words[]=index --set=factor=7 --counters=own.txt --rows=7";
    let report = folder.report(arguments);
    assert_eq!(report["tables"][0]["rows"], json!([[[0]], [[7]], [[14]], [[21]], [[28]], [[35]], [[6]]]));
    let counters = ["CSThreadGroups", "Lanes", "Busy"].map(|name| report["counters"].get(name).cloned());
    assert_eq!(counters, [json!(3), json!(6), Value::Null].map(Some));
    assert!(report["unavailable_counters"]["Busy"].as_str().unwrap().contains("measures time"));
    let text = folder.run(&format!("{arguments} --profile")).output;
    for part in ["sum(SQ_CS*_PERF_SEL_ITEMS[0..3]) * num_cus", "unavailable", "Active lanes", "a.comp:7"] {
        assert!(text.contains(part), "{part} is not in {text}");
    }
}

#[test]
fn run_prints_the_vertices() {
    let folder = Folder::new("run-vertices", &[("a.vert", VERTEX)]);
    let table = &folder.report("run a.vert --vertices=2 --set=corner=index")["tables"][0];
    assert_eq!(table["rows"], json!([[[0.0, 1.0, 2.0, 3.0]], [[4.0, 5.0, 6.0, 7.0]]]));
}

#[test]
fn a_picture_that_run_writes_can_be_a_texture() {
    const INVERT: &str = "#version 450
layout(binding = 3) uniform sampler2D source;
layout(location = 0) out vec4 colour;
void main() { colour = vec4(1.0 - texelFetch(source, ivec2(gl_FragCoord.xy), 0).rgb, 1.0); }";
    let folder = Folder::new("run-pictures", &[("a.frag", FRAGMENT), ("invert.frag", INVERT)]);
    folder.report("run a.frag --size=3,2 --set=tint=0.04,0.16,1,1 --picture=a.png --heat-map=heat.png");
    folder.report("run invert.frag --size=3,2 --image=0.3=a.png --picture=b.png");
    let file = std::io::Cursor::new(fs::read(folder.0.join("b.png")).unwrap());
    let mut bytes = [0; 24];
    png::Decoder::new(file).read_info().unwrap().next_frame(&mut bytes).unwrap();
    assert_eq!(bytes, [[204, 153, 0, 255]; 6].as_flattened());
}

#[test]
fn counters_evaluates_measured_values() {
    let values =
        "\u{feff}Draw,SQ_CS0_PERF_SEL_ITEMS,SQ_CS1_PERF_SEL_ITEMS,SQ_CS2_PERF_SEL_ITEMS,SQ_CS3_PERF_SEL_ITEMS\r
blur,1,2,3,4\r\n";
    let files = [("own.txt", DEFINITIONS), ("values.csv", values), ("bad.txt", "name=A\nX\neqn=0,(2),sum3\n")];
    let folder = Folder::new("counters", &files);
    let line = folder.report("counters own.txt values.csv --device=NUM_CUS=80");
    assert_eq!((&line["sample"], &line["counters"]), (&json!("blur"), &json!({"Lanes": 800, "Busy": null})));
    assert!(folder.run("counters own.txt values.csv").output.contains("no value is given for num_cus"));
    let faulty = folder.run("counters bad.txt");
    assert!(faulty.status == 1 && faulty.errors.contains("bad.txt:3:11"), "{}", faulty.errors);
}

#[test]
fn a_table_in_another_shape_is_an_error() {
    let files = [("own.txt", "name=A\nX\neqn=0\n"), ("values.csv", "Counter,Total\nX,7\n")];
    let outcome = Folder::new("counters-shape", &files).run("counters own.txt values.csv");
    assert!(outcome.status == 1 && outcome.errors.contains("no formula has an input here"), "{}", outcome.errors);
}
