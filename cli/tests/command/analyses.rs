//! `--explain`, `--inspect`, `wavescope sweep` and `wavescope diff`.

use serde_json::{Value, json};

use crate::{BROKEN, FRAGMENT, Folder, VERTEX};

const TAPS: &str = "#version 450
layout(constant_id = 0) const int STEP = 1;
layout(binding = 0) uniform sampler2D picture;
layout(location = 0) flat in int divisor;
layout(location = 0) out vec4 colour;
void main() {
    colour = vec4(0);
    for (int i = 1; i <= TAPS * STEP; i++)
        colour += texelFetch(picture, ivec2(i, 99 / divisor), 0);
}
";

#[test]
fn explain_adds_the_parts_that_are_asked_for() {
    let folder = Folder::new("explain", &[("a.frag", TAPS)]);
    assert!(folder.report("a.frag -DTAPS=2")["shaders"][0]["explanation"].is_null());
    let report = folder.report("a.frag -DTAPS=2 --explain=advice,passes --inspect=0");
    let (shader, explanation) = (&report["shaders"][0], &report["shaders"][0]["explanation"]);
    let division = explanation["advice"].as_array().unwrap().iter().find(|it| it["kind"] == "integer_division");
    assert_eq!(division.unwrap()["source"], json!({"file": "a.frag", "line": 9}));
    assert!(explanation["graph"].is_null() && explanation["passes"][0]["text"].is_string());
    assert_eq!(shader["inspections"][0]["row"], 0);

    let text = folder.run("--explain a.frag -DTAPS=2 --inspect=0").output;
    for wanted in
        ["cycles  SGPRs  VGPRs", "colour += texelFetch", "Peak pressure", "a.frag:9: Integer division", "ENCODING"]
    {
        assert!(text.contains(wanted), "no {wanted} in {text}");
    }
    assert_eq!(folder.run("a.frag -DTAPS=2 --inspect=2").status, 1);
    assert_eq!(folder.run("a.frag --explain=all").status, 2);
}

#[test]
fn a_sweep_gives_what_each_compile_gives() {
    let folder = Folder::new("sweep", &[("a.frag", TAPS)]);
    let table = folder.report("sweep a.frag --vary TAPS=1..2 --vary-constant STEP=1,3 --sort=vmem --descending");
    assert_eq!(table["axes"], json!(["TAPS", "STEP"]));
    let rows = table["rows"].as_array().unwrap();
    let found: Value = rows.iter().map(|row| json!([row["values"], row["statistics"]["vmem"]])).collect();
    assert_eq!(found, json!([[["2", "3"], 6], [["1", "3"], 3], [["2", "1"], 2], [["1", "1"], 1]]));
    assert_eq!(rows[0]["statistics"]["hash"], folder.hash("a.frag -DTAPS=2 --constant=0=3"));

    let run = folder.run("sweep a.frag -DTAPS=1 --targets=gfx1030,gfx900 --waves=32,64 --sort=target --columns=vmem");
    let lines: Vec<_> = run.output.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    assert_eq!((run.status, &*lines[0], &*lines[4]), (0, "target wave stage vmem", "gfx1030 64 ps 1"));
    assert_eq!(lines[1], "gfx900 32 - - error: gfx900 has no wave32");

    assert_eq!(folder.run("sweep a.frag --waves=64").status, 1);
    for wrong in
        ["", "--waves=16", "--targets=gfx1", "--vary=A=1..99 --vary=B=1..99", "--vary=A=1 --sort=B", "--vary=A"]
    {
        assert_eq!(folder.run(&format!("sweep a.frag {wrong}")).status, 2, "{wrong}");
    }
}

#[test]
fn a_diff_of_folders_counts_helped_and_hurt_and_can_fail() {
    let heavier = FRAGMENT.replace("sqrt(tint)", "sqrt(log2(tint))");
    let files = [
        ("old/hurt.frag", FRAGMENT),
        ("new/hurt.frag", &heavier),
        ("old/sub/helped.frag", &heavier),
        ("new/sub/helped.frag", FRAGMENT),
        ("old/same.vert", VERTEX),
        ("new/same.vert", VERTEX),
        ("new/added.vert", VERTEX),
        ("new/notes.txt", "no shader"),
        ("broken/same.vert", BROKEN),
    ];
    let folder = Folder::new("diff", &files);
    let summary = folder.report("diff old new");
    let valu = summary["totals"].as_array().unwrap().iter().find(|total| total["key"] == "valu").unwrap();
    assert_eq!((&valu["helped"], &valu["hurt"], &valu["before"]), (&json!(1), &json!(1), &valu["after"]));
    assert_eq!(summary["only_after"], json!(["added.vert"]));

    let run = folder.run("diff --fail-on-regression old new");
    assert_eq!(run.status, 3);
    assert!(run.output.contains("regression: hurt.frag: Instructions") && run.output.contains("2 of 3 shaders"));
    let status = |arguments: &str| folder.run(&format!("diff {arguments}")).status;
    assert_eq!(status("old new --fail-on-regression=vmem,spilled_vgprs"), 0);
    assert_eq!(status("old new --fail-on-regression=valu --threshold=90"), 0);
    assert_eq!(status("old old --fail-on-regression"), 0);
    assert_eq!(
        [status("old broken"), status("old old/sub"), status("old missing"), status("old new/hurt.frag")],
        [1, 1, 1, 2]
    );

    let text = folder.run("diff old/hurt.frag new/hurt.frag").output;
    assert_eq!(text.lines().filter(|line| line.starts_with("+ v_log_f32")).count(), 4, "{text}");
}
