//! Compiling off the main thread. The page posts a `Request`, and the worker answers each with one [`Reply`].

mod client;
mod worker;

use serde::{Deserialize, Serialize};
use wavescope_core::Report;

pub use client::{Compiler, Outcome};
pub use worker::serve_page;

#[derive(Serialize, Deserialize)]
enum Reply {
    /// The worker's first message. A request posted before it would be lost.
    Ready,
    Compiled(Box<Report>),
    /// The worker is of no more use.
    Failed(String),
}
