//! The `wavescope` command: all the I/O, timing and printing around `wavescope-core`.

mod arguments;
mod cache;
mod compile;
mod counters;
mod decode;
mod diagnostics;
mod diff;
mod explain;
mod link;
mod llvm;
mod log;
mod naga;
mod output;
mod pipeline;
mod printer;
mod replace;
mod run;
mod sources;
mod sweep;
mod targets;
mod text;

use std::io::{self, BufWriter, ErrorKind, Write};
use std::process::ExitCode;

use arguments::{Arguments, Command};

/// As much as a pipe holds.
const OUTPUT_BUFFER_BYTES: usize = 64 << 10;

/// How a command ended. Wrong usage, status 2, ends in clap.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Outcome {
    Done = 0,
    BadInput = 1,
    /// Only `diff --fail-on-regression` ends so.
    Regression = 3,
}

impl Outcome {
    fn bad_input_if(failed: bool) -> Self {
        if failed { Outcome::BadInput } else { Outcome::Done }
    }
}

fn main() -> ExitCode {
    let arguments = Arguments::from_command_line();
    let out = &mut BufWriter::with_capacity(OUTPUT_BUFFER_BYTES, io::stdout().lock());
    let outcome = match &arguments.command {
        None => compile::run(&arguments.compile, out),
        Some(Command::Run(arguments)) => run::run(arguments, out),
        Some(Command::Counters(arguments)) => counters::run(arguments, out),
        Some(Command::Sweep(arguments)) => sweep::run(arguments, out),
        Some(Command::Diff(arguments)) => diff::run(arguments, out),
        Some(Command::Decode(arguments)) => decode::run(arguments, out),
        Some(Command::Targets(arguments)) => targets::run(arguments, out),
        Some(Command::Link(arguments)) => link::run(arguments, out),
        Some(Command::RunNaga) => naga::serve(out),
    };
    naga::stop();
    match outcome.and_then(|outcome| out.flush().map(|()| outcome)) {
        Ok(outcome) => ExitCode::from(outcome as u8),
        // The reader, such as `head`, has all that it wants.
        Err(error) if error.kind() == ErrorKind::BrokenPipe => ExitCode::SUCCESS,
        Err(error) => {
            let _ = writeln!(io::stderr(), "error: cannot write the output: {error}");
            ExitCode::FAILURE
        }
    }
}
