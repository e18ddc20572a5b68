//! The Run view, and the worker that holds the emulator. The worker is downloaded when the view is first opened.
//!
//! The worker keeps the last run, and formats whatever part of it the page asks for. So the page links neither the
//! emulator nor the counters, and a buffer of any length costs it one page of rows.

mod client;
mod figures;
mod messages;
mod state;
mod uploads;
mod views;
mod worker;

pub use views::RunView;
pub use worker::Runner;
