//! Short runs of the `difftest` command, with fixed seeds, on every generation.

use std::process::Command;

/// The command must succeed, and at least `least` cases must agree on every configuration that it reports.
#[track_caller]
fn check(arguments: &str, least: u32) -> String {
    let mut command = Command::new(env!("CARGO_BIN_EXE_difftest"));
    command.args(arguments.split(' '));
    // Only generated programs are reduced and saved.
    if ["programs", "aco"].iter().any(|task| arguments.starts_with(task)) {
        command.args(["--output", env!("CARGO_TARGET_TMPDIR")]);
    }
    let output = command.output().unwrap();
    let report = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success(), "{report}{}", String::from_utf8_lossy(&output.stderr));
    let counts = report.lines().filter_map(|line| line.split_once(" agree")?.0.rsplit(' ').next()?.parse::<u32>().ok());
    assert!(counts.min() >= Some(least), "{report}");
    report.into()
}

#[test]
#[ignore = "needs glslang and on-lavapipe"]
fn compute_programs_agree_with_lavapipe() {
    check("programs --seeds 0..120", 115);
}

#[test]
#[ignore = "needs glslang and on-lavapipe"]
fn sized_programs_agree_with_lavapipe() {
    check("programs --family sized --seeds 0..30", 28);
}

#[test]
#[ignore = "needs glslang and on-lavapipe"]
fn fragment_programs_agree_with_lavapipe() {
    check("programs --family fragment --seeds 0..30", 28);
}

#[test]
#[ignore = "needs glslang, on-lavapipe, on-radv and aco-reference"]
fn acos_code_agrees_with_lavapipe() {
    check("aco --seeds 0..16", 6);
}

#[test]
#[ignore = "needs glslang and on-lavapipe"]
fn extensions_agree_with_lavapipe() {
    check("corpus tests/extensions --targets gfx704,gfx900,gfx1030,gfx1201", 8);
}

#[test]
#[ignore = "needs glslang and on-lavapipe"]
fn pipelines_agree_with_lavapipe() {
    let report = check("pipelines tests/pipelines --targets gfx704,gfx803,gfx900,gfx1010,gfx1030,gfx1100,gfx1201", 45);
    assert!(!report.contains("left out"), "{report}");
}

#[test]
#[ignore = "needs glslang and on-lavapipe"]
fn generated_pipelines_agree_with_lavapipe() {
    let folder = concat!(env!("CARGO_TARGET_TMPDIR"), "/pipelines");
    let mut writer = Command::new(env!("CARGO_BIN_EXE_difftest"));
    assert!(writer.args(["write-pipelines", folder, "--seeds", "0..12"]).status().unwrap().success());
    check(&format!("pipelines {folder} --targets gfx803,gfx900,gfx1030,gfx1100,gfx1201"), 12);
}

#[test]
#[ignore = "needs glslang and on-lavapipe"]
fn the_pictures_of_the_examples_match_those_of_lavapipe() {
    let names =
        std::fs::read_dir("../static/examples").unwrap().map(|entry| entry.unwrap().path().display().to_string());
    let draws = |name: &String| [".frag", ".glsl", ".wgsl", ".pipe"].iter().any(|ending| name.ends_with(ending));
    let names: Vec<String> = names.filter(draws).collect();
    check(&format!("pictures --size 96 --targets gfx900,gfx1100 {}", names.join(" ")), names.len() as u32);
}
