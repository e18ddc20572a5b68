//! Generated programs give the model's results when they come through glslang and spirv-opt too. Optimised SPIR-V has
//! shapes that our own front end never writes: phis, values used after their construct, returns merged into a switch.

use std::path::Path;
use std::process::Command;

use wavescope_core::File;
use wavescope_difftest::generator::{Family, environment, generate, model};
use wavescope_difftest::ours::Configuration;

const SEEDS: u64 = 12;
const RECIPES: [&[&str]; 3] = [&[], &["-O"], &["--ssa-rewrite", "--merge-blocks"]];

fn run(command: &mut Command) {
    let output = command.output().expect("the tool is on PATH");
    assert!(output.status.success(), "{command:?} fails: {output:?}");
}

#[test]
#[ignore = "needs glslang and spirv-opt"]
fn optimised_spirv_computes_what_its_source_says() {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let [source, plain, optimised] = ["producer.comp", "plain.spv", "optimised.spv"].map(|name| folder.join(name));
    let configuration = Configuration::list(&["gfx1030"], Some(64)).unwrap()[0];
    let mut failures = Vec::new();
    for seed in 0..SEEDS {
        let program = generate(Family::Compute, seed);
        let right = model::run(&program, configuration.wave_size);
        std::fs::write(&source, program.to_string()).unwrap();
        run(Command::new("glslang").args(["-V", "--target-env", "vulkan1.3", "-o"]).args([&plain, &source]));
        for recipe in RECIPES {
            run(Command::new("spirv-opt").args(recipe).arg(&plain).arg("-o").arg(&optimised));
            let file = File::new("optimised.spv", std::fs::read(&optimised).unwrap());
            match configuration.run(&file, &Default::default(), &environment::job(Some(program.groups))) {
                Ok(output) if output == right => {}
                Ok(_) => failures.push(format!("seed {seed} after {recipe:?}: the results differ")),
                Err(failure) => failures.push(format!("seed {seed} after {recipe:?}: {}", failure.detail)),
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
