//! Comparisons with Mesa's ACO: our statistics of its own listings against those that it reports, and its wave sizes.
//!
//! The listings are those of the page's examples, and of the `.spv` files under the folder that `WAVESCOPE_CORPUS` names.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use walkdir::WalkDir;
use wavescope_core::input::stage_from_name;
use wavescope_core::{File, Options, Request, compile};

fn shaders_under(folder: impl AsRef<Path>) -> impl Iterator<Item = PathBuf> {
    let paths = WalkDir::new(folder).sort_by_file_name().into_iter().map(|entry| entry.unwrap().into_path());
    paths.filter(|path| stage_from_name(&path.to_string_lossy()).is_some())
}

fn binaries() -> Vec<PathBuf> {
    let examples = shaders_under(concat!(env!("CARGO_MANIFEST_DIR"), "/../static/examples")).map(|source| {
        let binary =
            Path::new(env!("CARGO_TARGET_TMPDIR")).join(source.file_name().unwrap()).with_added_extension("spv");
        let mut glslang = Command::new("glslang");
        glslang.args(["--quiet", "-V", "--target-env", "vulkan1.3", "-o"]).arg(&binary).arg(&source);
        assert!(glslang.status().unwrap().success(), "{}", source.display());
        binary
    });
    let corpus = std::env::var_os("WAVESCOPE_CORPUS").into_iter().flat_map(shaders_under);
    examples.chain(corpus.filter(|path| path.extension().is_some_and(|ending| ending == "spv"))).collect()
}

/// Each shader's line of statistics, and its listing.
fn listings(gpu: &str, binaries: &[PathBuf]) -> Vec<(Value, String)> {
    let output = Command::new("on-radv").args([gpu, "aco-reference", "--isa"]).args(binaries).output().unwrap();
    let mut listings: Vec<(Value, String)> = Vec::new();
    for line in String::from_utf8(output.stdout).unwrap().split_inclusive('\n') {
        match listings.last_mut() {
            Some((_, listing)) if !line.starts_with('{') => *listing += line,
            _ => listings.push((serde_json::from_str(line).unwrap(), String::new())),
        }
    }
    listings.retain(|(statistics, _)| statistics["error"].is_null());
    listings
}

fn difference(gpu: &str, aco: &Value, listing: &str) -> Option<String> {
    let theirs = |key: &str| aco[key].as_u64().unwrap() as u32;
    let options = Options { target: Some(gpu.into()), wave_size: Some(theirs("wave")), ..Options::default() };
    let report = compile(&Request { files: vec![File::new("aco.s", listing)], options }).report(0);
    let [shader] = &report.shaders[..] else { return Some(format!("{:?}", report.diagnostics)) };
    let ours = &shader.statistics;
    let counts = [ours.valu, ours.salu, ours.vmem, ours.smem, ours.branches, ours.code_bytes];
    let expected = ["VALU", "SALU", "VMEM", "SMEM", "Branches", "Code size"].map(theirs);
    // ACO's assembler aligns loops after the statistics are taken.
    let added = ["s_nop", "s_inst_prefetch", "s_set_inst_prefetch_distance"];
    let padding = shader.code.iter().filter(|line| added.iter().any(|name| line.text.starts_with(name))).count();
    let instructions = theirs("Instructions")..=theirs("Instructions") + padding as u32;
    (counts != expected || !instructions.contains(&ours.instructions))
        .then(|| format!("{counts:?} and {}, not {expected:?} and {instructions:?}", ours.instructions))
}

#[test]
#[ignore = "needs glslang and RADV"]
fn counts_equal_aco_s() {
    let binaries = binaries();
    let mut differences = Vec::new();
    for gpu in ["polaris10", "vega10", "navi21", "navi31", "gfx1201"] {
        let listings = listings(gpu, &binaries);
        assert!(listings.len() * 10 >= binaries.len() * 9, "{gpu} compiles only {} shaders", listings.len());
        println!("{gpu}: {} listings", listings.len());
        for (aco, listing) in &listings {
            differences.extend(difference(gpu, aco, listing).map(|text| format!("{gpu} {}: {text}", aco["file"])));
        }
    }
    assert!(differences.is_empty(), "{} differ:\n{}", differences.len(), differences.join("\n"));
}

#[test]
#[ignore = "needs RADV"]
fn the_default_wave_size_is_aco_s() {
    for gpu in ["vega10", "navi10", "navi21", "navi31", "gfx1201"] {
        let (mut ours, mut binaries) = (Vec::new(), Vec::new());
        for size in ["1", "32", "33", "64", "96", "8, local_size_y = 4", "8, local_size_y = 4, local_size_z = 2"] {
            for value in ["1", "gl_SubgroupSize"] {
                let source = format!(
                    "#version 450
                     #extension GL_KHR_shader_subgroup_basic : require
                     layout(local_size_x = {size}) in;
                     layout(binding = 0) buffer Results {{ uint results[]; }};
                     void main() {{ results[gl_LocalInvocationIndex] = {value}; }}"
                );
                let options = Options { target: Some(gpu.into()), ..Options::default() };
                let compilation = compile(&Request { files: vec![File::new("a.comp", source)], options });
                let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("wave-size-{}.spv", ours.len()));
                let bytes: Vec<u8> = compilation.spirv().flatten().flat_map(|word| word.to_le_bytes()).collect();
                std::fs::write(&path, bytes).unwrap();
                ours.push(u64::from(compilation.programs().next().unwrap().wave_size));
                binaries.push(path);
            }
        }
        let theirs: Vec<_> = listings(gpu, &binaries).iter().filter_map(|(aco, _)| aco["wave"].as_u64()).collect();
        assert_eq!(ours, theirs, "{gpu}");
    }
}
