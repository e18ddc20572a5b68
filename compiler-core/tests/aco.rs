//! Comparisons with Mesa's ACO: our statistics of its own listings against those that it reports, and its wave sizes.
//!
//! The listings are those of the page's examples, and of the `.spv` files under the folder that `WAVESCOPE_CORPUS` names.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use walkdir::WalkDir;
use wavescope_analysis::{Company, Flow, Timing};
use wavescope_core::input::stage_from_name;
use wavescope_core::{File, Options, Request, Stage, Target, compile};
use wavescope_isa::occupancy::Workgroup;
use wavescope_isa::{Features, Machine};

/// Those that the driver compiles with no stage before them.
fn shaders_under(folder: impl AsRef<Path>) -> impl Iterator<Item = PathBuf> {
    let paths = WalkDir::new(folder).sort_by_file_name().into_iter().map(|entry| entry.unwrap().into_path());
    let stands_alone = |stage| matches!(stage, Stage::Vertex | Stage::Fragment | Stage::Compute);
    paths.filter(move |path| stage_from_name(&path.to_string_lossy()).is_some_and(stands_alone))
}

/// Tests run side by side, so each names a folder of its own.
fn binaries(folder: &str) -> Vec<PathBuf> {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(folder);
    std::fs::create_dir_all(&folder).unwrap();
    let examples = shaders_under(concat!(env!("CARGO_MANIFEST_DIR"), "/../static/examples")).map(|source| {
        let binary = folder.join(source.file_name().unwrap()).with_added_extension("spv");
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
    let binaries = binaries("counts");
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

/// Our estimates for ACO's listing at ACO's occupancy, and whether it has a loop. RADV's compute shaders use WGP mode.
fn timing(target: &'static Target, aco: &Value, listing: &str) -> Option<(Timing, bool)> {
    let wave_size = aco["wave"].as_u64()? as u32;
    let encodings = listing.lines().filter_map(|line| line.rsplit_once("; ")).flat_map(|(_, words)| words.split(' '));
    let words: Vec<u32> = encodings.map(|word| u32::from_str_radix(word, 16).unwrap()).collect();
    let listing = Machine::new(target, wave_size).disassemble(&words).unwrap();

    let spirv = wavescope_spirv::words_from_bytes(&std::fs::read(aco["file"].as_str()?).unwrap()).ok()?;
    let shader = wavescope_spirv::translate(&spirv, &wavescope_spirv::Options::default()).ok()?;
    let (threads, wgp_mode) = (shader.workgroup_size.iter().product(), target.has(Features::WGP));
    let workgroup = Workgroup { target, wave_size, threads, lds_bytes: 0, pixel_inputs: 0, wgp_mode };
    let company = Company {
        // From gfx10 on, RADV counts in waves of 32.
        waves_per_simd: aco["Subgroups per SIMD"].as_u64()? as u32 / if wgp_mode { wave_size / 32 } else { 1 },
        workgroup_waves_per_simd: workgroup.min_waves(),
        workgroup_threads: (shader.stage == Stage::Compute).then_some(threads),
    };
    let flow = Flow::of(&listing);
    Some((Timing::of(&listing, &flow, company), !flow.loops().is_empty()))
}

#[test]
#[ignore = "needs glslang and RADV"]
fn latency_and_inverse_throughput_are_aco_s() {
    let binaries = binaries("timing");
    let mut shares = Vec::new();
    for gpu in ["vega10", "navi21", "navi31"] {
        let target = Target::find(gpu).unwrap();
        // For code without and with loops: our latency and inverse throughput, each over ACO's.
        let mut ratios = [[vec![], vec![]], [vec![], vec![]]];
        for (aco, listing) in &listings(gpu, &binaries) {
            let Some((ours, has_loop)) = timing(target, aco, listing) else { continue };
            let figures = [("Latency", ours.latency), ("Inverse Throughput", ours.inverse_throughput)];
            for (list, (name, ours)) in ratios[usize::from(has_loop)].iter_mut().zip(figures) {
                let ratio = f64::from(ours.max(1)) / aco[name].as_f64().unwrap().max(1.0);
                list.push(ratio);
                if (ratio - 1.0).abs() > 0.1 {
                    println!("  {} {}: {name} {ours}, not {}", target.name, aco["file"], aco[name]);
                }
            }
        }
        let share = |list: &[f64], tolerance| {
            list.iter().filter(|&ratio| (ratio - 1.0).abs() <= tolerance).count() as f64 / list.len() as f64
        };
        for (kind, lists) in ["without loops", "with loops"].iter().zip(&ratios) {
            for (name, list) in ["latency", "inverse throughput"].iter().zip(lists) {
                let [near, equal] = [0.1, 0.0].map(|tolerance| 100.0 * share(list, tolerance));
                println!(
                    "{}, {} {kind}: {name} within 10% on {near:.1}%, equal on {equal:.1}%",
                    target.name,
                    list.len()
                );
            }
        }
        shares.extend(ratios[0].iter().map(|list| share(list, 0.1)));
    }
    assert!(shares.iter().all(|&share| share >= 0.9), "{shares:?}");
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
