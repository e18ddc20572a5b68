//! The worker that holds the emulator. The page loads it when the Run view is first opened.

use wavescope_web::{Runner, now_ms, serve, tell};

fn main() {
    let mut runner = Runner::default();
    serve(move |question| runner.answer(question, now_ms, tell));
}
