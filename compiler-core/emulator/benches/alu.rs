//! Measures wave instructions per second on a compiled loop of float and integer arithmetic, in wave64 with every
//! check on. It fails if any target is below the goal.

use std::process::ExitCode;
use std::time::Instant;

use wavescope_core::{File, Request, compile};
use wavescope_emulator::{Options, Resource, Resources, dispatch};

const GOAL: f64 = 20e6;
const TARGETS: [&str; 5] = ["gfx803", "gfx900", "gfx1030", "gfx1100", "gfx1201"];
/// The fastest of many short runs is the one that other processes disturbed least.
const RUNS: usize = 200;

const SHADER: &str = "#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { vec4 values[]; };
void main() {
    vec4 point = values[gl_GlobalInvocationID.x] + float(gl_GlobalInvocationID.x);
    uint hash = gl_GlobalInvocationID.x;
    for (int step = 0; step < 1000; step++) {
        hash = (hash ^ (hash >> 15)) * 0x2c1b3c6du + uint(step);
        hash ^= hash << 7;
        point = point.yzwx * 0.75 + fract(point * 1.618);
        point.z = sin(point.z) + exp2(-abs(point.w));
        point.x = (hash & 4u) != 0u ? min(point.x, point.z) : abs(point.y - point.w);
        point.y += float(hash & 255u) * inversesqrt(dot(point, point) + 1.0);
    }
    values[gl_GlobalInvocationID.x] = point;
}";

fn main() -> ExitCode {
    let mut slowest = f64::INFINITY;
    for target in TARGETS {
        let rate = instructions_per_second(target);
        println!("{target:8} {:6.1} million wave instructions a second", rate / 1e6);
        slowest = slowest.min(rate);
    }
    if slowest >= GOAL { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn instructions_per_second(target: &str) -> f64 {
    let options = wavescope_core::Options { target: Some(target.into()), wave_size: Some(64), ..Default::default() };
    let compilation = compile(&Request { files: vec![File::new("bench.comp", SHADER)], options });
    let program = compilation.programs().next().expect("the shader compiles");
    let mut resources = Resources::default();
    resources.bind(0, 0, Resource::Buffer(vec![0; 64 * 16]));
    let mut run = || {
        let start = Instant::now();
        let counts = dispatch(program, &mut resources, [1; 3], &Options::default()).expect("the shader runs");
        counts.instructions as f64 / start.elapsed().as_secs_f64()
    };
    (0..RUNS).map(|_| run()).fold(0.0, f64::max)
}
