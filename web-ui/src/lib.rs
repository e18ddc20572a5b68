//! The playground: a Yew page with one reducer, and the workers that compile for it.
//!
//! Components read the `State` and send it actions. Each change of the documents or the options becomes a task
//! for the workers, whose answer is one more action.

mod compiler;
mod components;
mod decoding;
mod document;
mod examples;
mod overlay;
mod package;
mod preferences;
mod run;
mod share;
mod source_map;
mod state;
mod syntax;
mod tabs;

pub use compiler::{Worker, first_answer, message, now_ms, serve, tell};
pub use components::App;
pub use package::Package;
pub use run::Runner;
