//! The playground: a Yew page with one reducer, and the worker that compiles for it.
//!
//! Components read the `State` and send it actions. Each change of the document or the options becomes a request
//! to the worker, whose answer is one more action.

mod compiler;
mod components;
mod decoding;
mod document;
mod examples;
mod state;
mod syntax;

pub use compiler::serve_page;
pub use components::App;
