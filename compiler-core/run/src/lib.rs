//! Runs a compiled shader on the emulator in the terms of its source. The command and the page both build on this.
//!
//! A [`Shader`] and its [`Settings`] make a [`Plan`], in which every input that the settings leave open has a default.
//! Running the plan gives an [`Outcome`]: typed results, a profile and counters. A [`Stepper`] follows one wave of it.

mod counters;
mod draw;
mod inputs;
mod outcome;
mod picture;
mod plan;
mod profile;
pub mod reflect;
mod results;
mod settings;
mod shader;
mod stepper;

pub use counters::{BUILT_IN_COUNTERS, Events};
pub use inputs::{Entry, Form, Group, PATTERNS, Source, TEXTURES};
pub use outcome::{Outcome, Stop};
pub use picture::Picture;
pub use plan::{Launch, Plan};
pub use profile::{Cost, LineCost, Profile};
pub use results::{Table, WaveMap};
pub use settings::{Settings, Slot, Upload};
pub use shader::Shader;
pub use stepper::{Breakpoint, Motion, Stepper};
pub use wavescope_isa::Reg;
