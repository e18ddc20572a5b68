//! Compiles GLSL and SPIR-V to AMD machine code, with statistics and registers.
//!
//! [`compile`] does the work and [`Compilation::report`] prints it, so that a caller can time the first alone. The
//! crate does no I/O and reads no clock: [`compile_with_host`] asks its caller for included files.
//!
//! ```
//! use wavescope_core::{File, Options, Request, compile};
//!
//! let source = "#version 450
//!     layout(binding = 0) buffer Data { float x; };
//!     void main() { x = sqrt(x); }";
//! let options = Options { target: Some("gfx1030".into()), wave_size: Some(32), ..Options::default() };
//! let request = Request { files: vec![File::new("root.comp", source)], options };
//!
//! // The argument is the time that the compile took, for a caller that measured it.
//! let report = compile(&request).report(0);
//! assert!(!report.has_errors(), "{:?}", report.diagnostics);
//!
//! let shader = &report.shaders[0];
//! assert!(shader.code.iter().any(|line| line.text.starts_with("v_sqrt_f32") && line.line == Some(3)));
//! println!("{} VGPRs, hash {}", shader.statistics.vgprs, shader.statistics.hash);
//! ```

pub mod compare;
mod compile;
pub mod devices;
pub mod explain;
mod front_end;
mod generate;
mod host;
mod import;
pub mod input;
mod listing;
mod origins;
mod pipeline;
mod program_info;
pub mod registers;
mod report;
mod request;
mod shader;
mod suggest;
pub mod sweep;
mod unit;

pub use compile::{Compilation, View, compile, compile_with_host, compile_with_includes};
pub use host::{Host, Phase};
pub use pipeline::hash_text;
pub use report::{CodeLine, Hashes, Quantity, Report, ShaderReport};
pub use request::{Denormals, File, Options, Request, parse_define};
pub use wavescope_analysis::{Better, StatisticRow, Statistics, Unit};
pub use wavescope_isa::Target;
pub use wavescope_isa::occupancy::{Limit, Occupancy};
pub use wavescope_source::{
    ColourTarget, Constant, DescriptorRange, Diagnostic, EntryPoint, Format, ImmutableSampler, InputRate, Job,
    Language, Outline, PipelineState, RangeKind, ResourceMapping, RootContent, RootNode, Severity, Stage, Topology,
    Translation, VertexAttribute, VertexBinding,
};
