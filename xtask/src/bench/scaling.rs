//! `cargo xtask scaling`: time and memory for shaders ten times the size, grown in each of several ways.

use std::fs;

use anyhow::{Context, Result, ensure};
use clap::Args;

use crate::cargo::Build;
use crate::harness::work_file;
use crate::process::{self, command};

const GROWTH: usize = 10;
const MAX_FACTOR: f64 = 15.0;
/// A shader of this many instructions must compile in this many kilobytes, and a larger one in proportion.
const LARGE_INSTRUCTIONS: f64 = 15_000.0;
const MAX_KILOBYTES: f64 = 64.0 * 1024.0;

#[derive(Args)]
pub struct Scaling {
    #[command(flatten)]
    build: Build,
    /// An LLVM name
    #[arg(long, default_value = "gfx1030")]
    target: String,
}

/// A way to grow: its name, how many parts the small shader has, and the statements for so many.
type Shape = (&'static str, usize, fn(usize) -> String);

fn repeat(count: usize, part: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| part(index) + "\n").collect()
}

const SHAPES: [Shape; 6] = [
    ("straight-line code", 350, |count| {
        let steps = repeat(count, |k| format!("x = x * y + {k}.5; y = sin(y) + x * u[{}].x;", k % 4000));
        format!("float x = uintBitsToFloat(a), y = 2.0 * x; {steps} a = floatBitsToUint(x + y);")
    }),
    ("branches", 170, |count| repeat(count, |k| format!("if (a > {k}u) {{ r[a + {k}u] = a; a = r[a ^ {k}u]; }}"))),
    ("loops", 85, |count| {
        repeat(count, |k| format!("for (uint k = 0; k < a; k++) {{ a ^= r[k + {k}u]; if (a == 7u) return; }}"))
    }),
    ("calls", 150, |count| repeat(count, |k| format!("a = f(a, {k}u + i);"))),
    // Both sizes spill most of these, or the larger would have far more than ten times the code.
    ("live values", 1000, |count| {
        let loads = repeat(count, |k| format!("uint v{k} = r[3u * i + {}u];", 5 * k));
        loads + "memoryBarrier();" + &repeat(count, |k| format!("r[v{k}] = v{};", count - 1 - k))
    }),
    ("values carried round a loop", 1000, |count| {
        let (start, steps) = (
            repeat(count + 1, |k| format!("uint v{k} = i + {k}u;")),
            repeat(count, |k| format!("v{k} = 3u * v{};", k + 1)),
        );
        format!("{start} for (uint k = 0; k < n; k++) {{ {steps} v{count} = r[k]; }} a = v0;")
    }),
];

fn shader(statements: &str) -> String {
    format!(
        "#version 450
        layout(local_size_x = 64) in;
        layout(binding = 0) buffer B {{ uint r[]; }};
        layout(binding = 1) uniform U {{ uint n; vec4 u[4000]; }};
        uint f(uint a, uint b) {{ if (a > b) return r[a]; return a * b + 1u; }}
        void main() {{ uint i = gl_LocalInvocationID.x, a = r[i]; {statements} r[i] = a; }}"
    )
}

struct Cost {
    instructions: f64,
    microseconds: f64,
    /// The peak of the whole process.
    kilobytes: f64,
}

pub fn run(options: &Scaling) -> Result<()> {
    let wavescope = options.build.path()?;
    let cost = |statements: &str| -> Result<Cost> {
        let (source, peak) = (work_file("scaling.comp")?, work_file("scaling.txt")?);
        fs::write(&source, shader(statements))?;
        let run = |repeat: &str| -> Result<serde_json::Value> {
            let mut time = command("time");
            time.args(["--format=%M", "--output"]).arg(&peak).arg(&wavescope).arg(&source);
            Ok(serde_json::from_str(&process::output(time.args([
                "--format=json",
                "--target",
                &options.target,
                "--repeat",
                repeat,
            ]))?)?)
        };
        let microseconds = run("7")?["compile_us"].as_f64().context("the report has no time")?;
        let instructions =
            run("1")?["shaders"][0]["statistics"]["instructions"].as_f64().context("the report has no code")?;
        Ok(Cost { instructions, microseconds, kilobytes: fs::read_to_string(&peak)?.trim().parse()? })
    };
    let idle = cost("")?.kilobytes;
    println!("{:28}{:>16}{:>18}{:>8}{:>10}{:>8}", "", "instructions", "µs", "times", "MB", "times");
    let mut missed = Vec::new();
    for (name, count, statements) in SHAPES {
        let (small, large) = (cost(&statements(count))?, cost(&statements(GROWTH * count))?);
        let (time, memory) =
            (large.microseconds / small.microseconds, (large.kilobytes - idle) / (small.kilobytes - idle));
        println!(
            "{name:28}{:8}{:8}{:9}{:9}{time:8.1}{:10.1}{memory:8.1}",
            small.instructions,
            large.instructions,
            small.microseconds,
            large.microseconds,
            large.kilobytes / 1024.0
        );
        ensure!(large.instructions >= LARGE_INSTRUCTIONS, "the large shader with {name} is too small to tell");
        let allowed = MAX_KILOBYTES * large.instructions / LARGE_INSTRUCTIONS;
        missed.extend((time.max(memory) > MAX_FACTOR || large.kilobytes > allowed).then_some(name));
    }
    ensure!(missed.is_empty(), "more than {MAX_FACTOR} times the cost, or too much memory, with {}", missed.join(", "));
    Ok(())
}
