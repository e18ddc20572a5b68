//! Our side of every comparison: compiles a shader for one configuration and runs it on the emulator.

use std::cell::RefCell;
use std::fmt;
use std::panic::{self, AssertUnwindSafe};

use anyhow::{Context, Result};
use wavescope_core::{File, Options, Request, Severity, Target};
use wavescope_emulator::Abi;
use wavescope_isa::program::Program;

use crate::job::{Job, Output};
use crate::tally::Failure;

/// A chip of each generation, and those that differ within one.
pub const TARGETS: [&str; 11] =
    ["gfx704", "gfx803", "gfx900", "gfx906", "gfx90a", "gfx942", "gfx1010", "gfx1030", "gfx1100", "gfx1150", "gfx1201"];

/// Far more wave instructions than any test shader needs.
const BUDGET: u64 = 5_000_000;

#[derive(Clone, Copy)]
pub struct Configuration {
    pub target: &'static Target,
    pub wave_size: u32,
}

impl Configuration {
    /// The targets in each wave size that they have, or only in the given one.
    pub fn list(names: &[impl AsRef<str>], wave_size: Option<u32>) -> Result<Vec<Self>> {
        let mut list = Vec::new();
        for name in names.iter().map(AsRef::as_ref) {
            let target = Target::find(name).with_context(|| format!("there is no target `{name}`"))?;
            let sizes = target.wave_sizes().iter().filter(|&&size| wave_size.is_none_or(|wanted| wanted == size));
            list.extend(sizes.map(|&wave_size| Configuration { target, wave_size }));
        }
        Ok(list)
    }

    pub fn has_graphics(self) -> bool {
        !self.target.architecture.starts_with("CDNA")
    }

    pub fn compile(self, file: &File, vgpr_limit: Option<u32>) -> Result<Program, Failure> {
        let (target, wave_size) = (Some(self.target.unique_name().into()), Some(self.wave_size));
        let request = Request {
            files: vec![file.clone()],
            options: Options { target, wave_size, vgpr_limit, ..Options::default() },
        };
        let compilation = guarded(|| wavescope_core::compile(&request))?;
        compilation.programs().next().cloned().ok_or_else(|| {
            let diagnostics = compilation.report(0).diagnostics;
            let error = diagnostics.iter().find(|diagnostic| diagnostic.severity == Severity::Error);
            Failure::from_message("not compiled", error.map_or("no code and no error", |error| &error.message))
        })
    }

    pub fn run(self, file: &File, vgpr_limit: Option<u32>, job: &Job) -> Result<Output, Failure> {
        emulate(&self.compile(file, vgpr_limit)?, Abi::Pal, job)
    }
}

impl fmt::Display for Configuration {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}-wave{}", self.target.name, self.wave_size)
    }
}

pub fn emulate(program: &Program, abi: Abi, job: &Job) -> Result<Output, Failure> {
    let options = wavescope_emulator::Options { budget: BUDGET, abi };
    guarded(|| job.emulate(program, &options))?.map_err(|error| Failure {
        detail: error.to_string(),
        ..Failure::from_message(&format!("stopped ({:?})", error.fault), &error.message)
    })
}

thread_local! {
    /// Inside [`guarded`], where the last panic was.
    static PANIC_PLACE: RefCell<Option<String>> = const { RefCell::new(None) };
}

/// Has the panics that become failures name their place there, and print nothing.
pub fn quieten_caught_panics() {
    let print = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        PANIC_PLACE.with_borrow_mut(|place| match place {
            Some(place) => *place = info.location().map(ToString::to_string).unwrap_or_default(),
            None => print(info),
        });
    }));
}

/// Turns a panic into a failure, so that one does not end a long run.
fn guarded<T>(work: impl FnOnce() -> T) -> Result<T, Failure> {
    PANIC_PLACE.set(Some(String::new()));
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    let place = PANIC_PLACE.take().unwrap_or_default();
    outcome.map_err(|payload| {
        let message = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
        Failure::from_message(&format!("panic at {place}"), message.unwrap_or_default())
    })
}
