//! Gets results from lavapipe, which runs in a process of its own so that its crashes cost one shader only.
//!
//! The process is this program again, started under `on-lavapipe`. Requests and answers are lines of JSON.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use serde::{Deserialize, Serialize};
use wavescope_core::Stage;

use crate::corpus::inputs::{self, Variation};
use crate::generator::environment;
use crate::glslang::{Glslang, Language};
use crate::job::{Launch, Output};
use crate::lavapipe::{self, Device, Effort};
use crate::pictures::Subject;
use crate::pipeline::{Assembly, tessellator};
use crate::reflect::Interface;

const PATIENCE: Duration = Duration::from_secs(120);

/// How to make a job for a shader.
#[derive(Clone, Serialize, Deserialize)]
pub enum Recipe {
    /// A generated compute program with its workgroup counts, or a generated fragment program.
    Generated(Option<[u32; 3]>),
    /// With an assembly, the shaders form a pipeline.
    Seeded(Variation, Option<Assembly>),
    /// Patches for [`tessellator::job`].
    Levels(Vec<[[u32; 4]; 2]>),
    /// With the default inputs of a run.
    Picture(Subject),
}

#[derive(Serialize, Deserialize)]
struct Request {
    modules: Vec<Vec<u32>>,
    recipe: Recipe,
    /// The shaders of [`lavapipe::COMPANIONS`].
    companions: Vec<Vec<u32>>,
}

/// What a reference made of a shader. Unlike a failure to run the reference at all, the error is worth caching.
pub type Answer<T> = Result<T, String>;

/// Starts each tool when it is first needed, so a run that finds everything in the cache needs none.
#[derive(Default)]
pub struct References {
    glslang: Option<Glslang>,
    companions: Vec<Vec<u32>>,
    /// By [`Effort`].
    workers: [Option<Worker>; 2],
}

impl References {
    pub fn compile(&mut self, language: Language, source: &str) -> Result<Answer<Vec<u32>>> {
        let glslang = match &mut self.glslang {
            Some(glslang) => glslang,
            empty => empty.insert(Glslang::load()?),
        };
        Ok(glslang.compile(language, source).map_err(|error| error.to_string()))
    }

    pub fn run(&mut self, modules: Vec<Vec<u32>>, recipe: Recipe) -> Result<Answer<Output>> {
        for &(language, source) in &lavapipe::COMPANIONS[self.companions.len()..] {
            let words = self.compile(language, source)?.map_err(|error| anyhow!(error))?;
            self.companions.push(words);
        }
        let request = serde_json::to_string(&Request { modules, recipe, companions: self.companions.clone() })?;
        for effort in [Effort::Quick, Effort::Optimised] {
            let mut worker = self.workers[effort as usize].take().map_or_else(|| Worker::start(effort), Ok)?;
            writeln!(worker.child.stdin.as_ref().expect("it is piped"), "{request}")?;
            if let Some(answer) = worker.answer()? {
                self.workers[effort as usize] = Some(worker);
                return Ok(serde_json::from_str(&answer)?);
            }
        }
        Ok(Err("lavapipe crashes".into()))
    }
}

struct Worker {
    child: Child,
    lines: Receiver<String>,
}

impl Worker {
    fn start(effort: Effort) -> Result<Self> {
        let mut command = Command::new("on-lavapipe");
        command.arg(std::env::current_exe()?).arg("serve").envs(effort.environment()).stderr(Stdio::null());
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().context("cannot start on-lavapipe")?;
        let output = BufReader::new(child.stdout.take().expect("it is piped"));
        let (sender, lines) = mpsc::channel();
        std::thread::spawn(move || output.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
        let mut worker = Worker { child, lines };
        worker.answer()?.context("lavapipe does not start: `on-lavapipe difftest serve` shows why")?;
        Ok(worker)
    }

    /// The next line, unless the process has ended.
    fn answer(&mut self) -> Result<Option<String>> {
        match self.lines.recv_timeout(PATIENCE) {
            Ok(line) => Ok(Some(line)),
            Err(RecvTimeoutError::Disconnected) => Ok(None),
            Err(RecvTimeoutError::Timeout) => bail!("lavapipe did not answer within {PATIENCE:?}"),
        }
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        // Both fail only if the process is already gone.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// The worker's side: answers requests until its input ends.
pub fn serve() -> Result<()> {
    let device = Device::open()?;
    println!("ready");
    for line in std::io::stdin().lines() {
        let answer: Answer<Output> = answer(&device, serde_json::from_str(&line?)?).map_err(|error| error.to_string());
        println!("{}", serde_json::to_string(&answer)?);
    }
    Ok(())
}

fn answer(device: &Device, Request { mut modules, recipe, companions }: Request) -> Result<Output> {
    let interfaces = modules.iter().map(|module| Interface::reflect(module)).collect::<Result<Vec<_>>>()?;
    let stages: Vec<_> = interfaces.iter().map(|interface| interface.stage).collect();
    let interface = Interface::join(interfaces)?;
    let job = match recipe {
        Recipe::Generated(groups) => environment::job(groups),
        Recipe::Seeded(variation, assembly) => {
            modules.iter_mut().for_each(|module| variation.disturb_constants(module));
            inputs::job(&interface, variation, assembly)?
        }
        Recipe::Levels(levels) => tessellator::job(&levels),
        Recipe::Picture(subject) => subject.job()?,
    };
    if let Some(module) = modules.last_mut().filter(|_| interface.stage == Stage::Fragment) {
        *module = lavapipe::widen::colours(module)?;
    }
    if let Launch::Pipeline(draw) = &job.launch {
        return device.draw(&Vec::from_iter(stages.into_iter().zip(modules)), &interface, &job.resources, draw);
    }
    let companion = &companions[usize::from(matches!(job.launch, Launch::Pixels { .. }))];
    device.run(&lavapipe::Shader { spirv: &modules[0], interface: &interface, companion }, &job)
}
