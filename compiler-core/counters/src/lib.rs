//! Derived counters, as AMD's GPUPerfAPI defines them: formulas in reverse Polish notation over hardware counters.
//!
//! [`Definitions::parse`] reads a definition file, and [`Definitions::read`] evaluates it over a [`Source`] of raw
//! values, such as a [`Sample`] from a CSV file. A counter with an input that the source lacks has no value.

mod definitions;
mod evaluate;
mod formula;
mod inputs;
mod names;
mod notation;
mod reading;
mod rows;
mod samples;
mod text;

pub use definitions::{Counter, Definitions, Variant};
pub use evaluate::Value;
pub use formula::{DEVICE_CONSTANTS, device_constant};
pub use names::Names;
pub use reading::{Input, Reading, Source};
pub use samples::Sample;
