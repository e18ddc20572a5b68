//! Compiling off the main thread. One worker holds our compiler, and another naga.
//!
//! Edits go to one pair of them, through the [`Compiler`]. What a view or a click wants to know goes to a second pair,
//! the [`analyst`], so that it never delays the listing.

mod client;
mod connection;
pub mod faults;
mod first;
pub mod message;
mod query;
mod serve;
mod worker;
mod workers;

use serde::{Deserialize, Serialize};
use wavescope_core::{Compilation, File, Host, Language, Request};

pub use client::{Compiler, News};
pub use connection::{Connection, Failure};
pub use first::first_answer;
pub use query::{Answer, Compiled, Difference, Query, counterpart};
pub use serve::{now_ms, serve, tell};
pub use worker::Worker;
pub use workers::analyst;

/// All that a compile reads.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Input {
    pub request: Request,
    pub headers: Vec<Header>,
}

impl Input {
    /// For workers only: the page must not link the compiler.
    pub fn compile(&self) -> Compilation {
        wavescope_core::compile_with_host(&self.request, self)
    }
}

impl Host for Input {
    fn open(&self, wanted: &str, _: &str) -> Option<File> {
        let header = self.headers.iter().find(|header| header.wanted_as.iter().any(|name| name == wanted))?;
        Some(header.file.clone())
    }
}

#[derive(Debug, PartialEq, Eq)]
pub struct Task {
    pub input: Input,
    /// The language in which to show it as well.
    pub language: Option<Language>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Header {
    /// The names by which `#include` or a pipeline file asks for it.
    pub wanted_as: Vec<String>,
    pub file: File,
}

/// The address of a built file. They are in a folder that is named by their hash, so that two releases never mix.
pub fn asset(name: &str) -> String {
    gloo::utils::document_element().get_attribute("data-assets").unwrap_or_default() + name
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
