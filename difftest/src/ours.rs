//! Our side of every comparison: compiles a shader for one configuration and runs it on the emulator.

use std::cell::RefCell;
use std::fmt;
use std::panic::{self, AssertUnwindSafe};

use anyhow::{Context, Result};
use wavescope_core::{Denormals, File, Options, Request, Severity, Target};
use wavescope_emulator::{Abi, Tessellator};
use wavescope_isa::Features;
use wavescope_isa::program::Program;

use crate::job::{Job, Output};
use crate::liveness;
use crate::pipeline::Assembly;
use crate::tally::Failure;

/// A chip of each generation, and those that differ within one.
pub const TARGETS: [&str; 11] =
    ["gfx704", "gfx803", "gfx900", "gfx906", "gfx90a", "gfx942", "gfx1010", "gfx1030", "gfx1100", "gfx1150", "gfx1201"];

/// Far more wave instructions than any test shader needs.
const BUDGET: u64 = 5_000_000;

/// Options that change the code but must not change the results.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Variant {
    /// The driver's defaults
    Plain,
    /// At most 24 VGPRs
    FewVgprs,
    /// At most 40 SGPRs
    FewSgprs,
    /// Robust buffer access, denormals kept, and WGP mode and XNACK where the chip has them
    Modes,
    /// No optimisation, no linking, and selects for dynamic indices
    Unoptimised,
}

impl Variant {
    /// A quarter of all seeds get few VGPRs.
    pub fn of_seed(seed: u64) -> Self {
        match seed % 16 {
            3 | 7 | 11 | 15 => Self::FewVgprs,
            5 => Self::FewSgprs,
            10 => Self::Modes,
            _ => Self::Plain,
        }
    }

    pub fn options(self) -> Options {
        let plain = Options::default();
        match self {
            Self::Plain => plain,
            Self::FewVgprs => Options { vgpr_limit: Some(24), ..plain },
            Self::FewSgprs => Options { sgpr_limit: Some(40), ..plain },
            Self::Unoptimised => {
                Options { disable_optimisation: true, unlinked: true, lower_dynamic_indices: true, ..plain }
            }
            Self::Modes => {
                let (denormals, wgp_mode) = (Some(Denormals::Keep), Some(true));
                Options { robust_buffer_access: true, denormals, wgp_mode, xnack: true, ..plain }
            }
        }
    }

    pub fn label(self) -> Option<&'static str> {
        match self {
            Self::Plain => None,
            Self::FewVgprs => Some("with 24 VGPRs"),
            Self::FewSgprs => Some("with 40 SGPRs"),
            Self::Modes => Some("in other modes"),
            Self::Unoptimised => Some("without optimisation"),
        }
    }
}

/// A way through the hardware's stages. Where a target has no choice, they all give the same code.
#[derive(Clone, Copy, Debug)]
pub enum Route {
    Default,
    WithoutNgg,
    OffChip,
}

impl Route {
    pub const ALL: [Route; 3] = [Route::Default, Route::WithoutNgg, Route::OffChip];

    pub fn options(self, options: &Options, assembly: Assembly) -> Options {
        let is_off_chip = matches!(self, Route::OffChip);
        let mut options = Options { disable_gs_on_chip: is_off_chip, tess_off_chip: is_off_chip, ..options.clone() };
        options.state.ngg = Some(matches!(self, Route::Default));
        options.state.topology = Some(assembly.topology);
        options.state.patch_control_points = Some(assembly.control_points).filter(|&points| points > 0);
        options
    }
}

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

    /// The options with this target and wave size, and without the modes that the target lacks.
    pub fn options(self, options: &Options) -> Options {
        Options {
            target: Some(self.target.unique_name().into()),
            wave_size: Some(self.wave_size),
            xnack: options.xnack && self.target.has(Features::XNACK),
            wgp_mode: options.wgp_mode.filter(|_| self.target.has(Features::WGP)),
            ..options.clone()
        }
    }

    /// The programs of the pipeline that the files form.
    pub fn compile(self, files: &[File], options: &Options) -> Result<Vec<Program>, Failure> {
        let request = Request { files: files.to_vec(), options: self.options(options) };
        let compilation = guarded(|| wavescope_core::compile(&request))?;
        Some(Vec::from_iter(compilation.programs().cloned())).filter(|programs| !programs.is_empty()).ok_or_else(|| {
            let diagnostics = compilation.report(0).diagnostics;
            let error = diagnostics.iter().find(|diagnostic| diagnostic.severity == Severity::Error);
            Failure::from_message("not compiled", error.map_or("no code and no error", |error| &error.message))
        })
    }

    pub fn run(self, file: &File, options: &Options, job: &Job) -> Result<Output, Failure> {
        emulate(&self.compile(std::slice::from_ref(file), options)?, Abi::Pal, job, None)
    }
}

impl fmt::Display for Configuration {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}-wave{}", self.target.name, self.wave_size)
    }
}

pub fn emulate(programs: &[Program], abi: Abi, job: &Job, tessellator: Option<Tessellator>) -> Result<Output, Failure> {
    let spoiler = liveness::spoiler(programs);
    let options = wavescope_emulator::Options { budget: BUDGET, abi, observer: spoiler.as_ref().map(|it| it as _) };
    guarded(|| job.emulate(programs, tessellator, &options))?.map_err(|error| Failure {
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
