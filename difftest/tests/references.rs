//! Short runs of the `difftest` command, with fixed seeds, on every generation.

use std::process::Command;

/// The command must succeed, and at least `least` cases must agree on every configuration that it reports.
#[track_caller]
fn check(arguments: &str, least: u32) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_difftest"));
    command.args(arguments.split(' '));
    // Only generated programs are reduced and saved.
    if !arguments.starts_with("corpus") {
        command.args(["--output", env!("CARGO_TARGET_TMPDIR")]);
    }
    let output = command.output().unwrap();
    let report = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success(), "{report}{}", String::from_utf8_lossy(&output.stderr));
    let counts = report.lines().filter_map(|line| line.split_once(" agree")?.0.rsplit(' ').next()?.parse::<u32>().ok());
    assert!(counts.min() >= Some(least), "{report}");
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
    check("corpus tests/extensions --targets gfx704,gfx900,gfx1030,gfx1201", 7);
}
