//! Compares the picture that `wavescope run` draws for a fragment shader with lavapipe's, from the same default inputs.
//!
//! lavapipe gets glslang's SPIR-V of a `.frag` file. Of other files, which glslang does not read, it gets ours.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use serde::{Deserialize, Serialize};
use spirv::Op;
use wavescope_core::{File, Options, Request, Stage, compile};
use wavescope_emulator::Numeric;
use wavescope_isa::Features;
use wavescope_run::{Picture, Plan, Settings, Shader};

use crate::job::{CLEAR_WORD, Job, Launch};
use crate::ours::Configuration;
use crate::reference::{Recipe, References};
use crate::reflect::instructions;
use crate::tally::{Failure, Tally};

/// Of 255. Vulkan leaves filter weights, levels of detail and transcendentals about this much room.
const TOLERANCE: u8 = 2;
/// A pixel where a loop ends a trip apart, or an index falls the other way, differs by any amount.
const MOST_SHARE_APART: f64 = 0.005;

/// A file that has a fragment shader, and the picture's width and height.
#[derive(Clone, Serialize, Deserialize)]
pub struct Subject {
    name: String,
    text: String,
    size: u32,
}

impl Subject {
    fn plan(&self, options: Options) -> Result<(Plan, Vec<u32>)> {
        let (options, mut file) =
            (Options { stage: Some(Stage::Fragment), ..options }, File::new(&self.name, &*self.text));
        file.translation = file.wgsl_job(&options).map(|job| wavescope_wgsl::translate(&job));
        let compilation = compile(&Request { files: vec![file], options });
        let settings = Settings { size: Some([self.size; 2]), ..Settings::default() };
        let plan = Shader::new(&compilation, &compilation.report(0)).and_then(|shader| Plan::new(shader, &settings));
        let spirv = compilation.spirv().next().context("it does not compile")?;
        Ok((plan.map_err(|error| anyhow!(error.message))?, spirv.into()))
    }

    pub fn job(&self) -> Result<Job> {
        let (Plan { resources, launch, .. }, _) = self.plan(Options::default())?;
        let wavescope_run::Launch::Pixels(triangle) = launch else { bail!("it is no fragment shader") };
        let launch = Launch::Pixels { triangle: *triangle, targets: vec![(0, Numeric::Float)], depth: false };
        Ok(Job { resources, written: Vec::new(), launch })
    }

    fn reference(&self, references: &mut References) -> Result<Picture> {
        let spirv = match self.name.ends_with(".frag") {
            true => references.compile(Stage::Fragment.into(), &self.text)?.map_err(|error| anyhow!(error))?,
            false => named_main(self.plan(Options::default())?.1),
        };
        let output = references.run(vec![spirv], Recipe::Picture(self.clone()))?.map_err(|error| anyhow!(error))?;
        let narrow = |word: &Option<u32>| match word.filter(|&bits| bits != CLEAR_WORD) {
            Some(bits) => (f32::from_bits(bits).clamp(0.0, 1.0) * 255.0).round() as u8,
            None => 0,
        };
        Ok(Picture { size: [self.size; 2], bytes: output[0].iter().map(narrow).collect() })
    }

    /// The share of the pixels that differ by more than the tolerance.
    fn share_apart(&self, configuration: &Configuration, reference: &Picture) -> Result<f64> {
        let (target, wave_size) = (Some(configuration.target.unique_name().into()), Some(configuration.wave_size));
        let outcome = self.plan(Options { target, wave_size, ..Options::default() })?.0.run(&|_, _| {});
        if let Some(stop) = outcome.stop {
            bail!(stop.diagnostic.message);
        }
        let pairs =
            outcome.pictures.first().context("it has no colour target")?.1.pixels().iter().zip(reference.pixels());
        let apart = pairs.filter(|(ours, theirs)| ours.iter().zip(*theirs).any(|(a, b)| a.abs_diff(*b) > TOLERANCE));
        Ok(apart.count() as f64 / f64::from(self.size).powi(2))
    }
}

/// The harness knows an entry point by no other name.
fn named_main(mut words: Vec<u32>) -> Vec<u32> {
    if let Some((_, operands)) = instructions(&words).into_iter().find(|(op, _)| *op == Op::EntryPoint) {
        let name = operands.start + 2;
        let length = 1 + words[name..].iter().take_while(|&word| word >> 24 != 0).count();
        words.splice(name..name + length, [u32::from_le_bytes(*b"main"), 0]);
        words[operands.start - 1] = ((operands.len() + 3 - length) as u32) << 16 | Op::EntryPoint as u32;
    }
    words
}

pub fn run(paths: &[PathBuf], size: u32, configurations: &[Configuration]) -> Result<Tally> {
    let (mut tally, mut references) = (Tally::default(), References::default());
    for path in paths {
        let name = Path::new(path.file_name().context("a path names no file")?).display().to_string();
        let subject = Subject { name: name.clone(), text: std::fs::read_to_string(path)?, size };
        let reference = subject.reference(&mut references).with_context(|| format!("lavapipe cannot draw {name}"))?;
        let mut worst = 0f64;
        for configuration in configurations.iter().filter(|it| it.target.has(Features::GRAPHICS)) {
            let share =
                subject.share_apart(configuration, &reference).with_context(|| format!("{name} on {configuration}"))?;
            worst = worst.max(share);
            if share <= MOST_SHARE_APART {
                tally.agree(configuration, &[]);
            } else {
                let failure = Failure::wrong_result(format!("{:.2}% of the pixels differ", 100.0 * share));
                tally.fail(format_args!("{name} on {configuration}"), &failure);
            }
        }
        println!("{name}: at most {:.2}% of the pixels differ by more than {TOLERANCE} in 255", 100.0 * worst);
    }
    Ok(tally)
}
