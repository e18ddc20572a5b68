//! Compiling off the main thread, in two workers: one holds our compiler, and the other naga.

mod client;
mod link;
mod serve;
mod worker;

use serde::{Deserialize, Serialize};
use wavescope_core::{Diagnostic, Language, Outline, Report, Request, View};

pub use client::{Compiler, News};
pub use serve::{now_ms, serve};
pub use worker::compile;

/// One file to compile.
#[derive(Debug, Serialize, Deserialize)]
pub struct Task {
    pub request: Request,
    pub headers: Vec<Header>,
    /// The language in which to show it as well.
    pub language: Option<Language>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Header {
    /// The names by which `#include` asks for it.
    pub wanted_as: Vec<String>,
    pub name: String,
    pub text: String,
}

#[derive(Serialize, Deserialize)]
pub struct Compiled {
    pub report: Report,
    pub outline: Option<Outline>,
    pub view: Option<Result<View, Diagnostic>>,
}

/// A worker's message.
#[derive(Serialize, Deserialize)]
enum Reply<T> {
    /// Its first. A question posted before it would be lost.
    Ready,
    Answer(T),
    /// The worker is of no more use.
    Failed(String),
}
