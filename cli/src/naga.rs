//! Runs naga in a child process, so that a panic, a stack overflow or a hang in it becomes an error.
//!
//! The child is this program's hidden `run-naga` command. It reads a job as JSON and prints the translation.

use std::io::{self, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;
use std::{env, thread};

use wavescope_core::{Job, Translation};

use crate::{Outcome, text};

const TIME_LIMIT: Duration = Duration::from_secs(20);
/// naga recurses as deep as expressions nest, and a long sum nests.
const STACK_BYTES: usize = 64 << 20;

pub fn translate(job: &Job) -> Translation {
    ask_child(job).unwrap_or_else(|error| Translation::failed(format!("naga gave up on this shader: {error}")))
}

fn ask_child(job: &Job) -> io::Result<Translation> {
    let mut command = Command::new(env::current_exe()?);
    let mut child =
        command.arg("run-naga").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
    let answer = exchange(&mut child, job);
    child.kill()?;
    child.wait()?;
    answer
}

fn exchange(child: &mut Child, job: &Job) -> io::Result<Translation> {
    let (mut input, mut output) = child.stdin.take().zip(child.stdout.take()).expect("both are piped");
    input.write_all(&serde_json::to_vec(job)?)?;
    drop(input);
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let mut bytes = Vec::new();
        drop(sender.send(output.read_to_end(&mut bytes).map(|_| bytes)));
    });
    let too_slow = |_| io::Error::other(format!("it ran for {} seconds", TIME_LIMIT.as_secs()));
    let bytes = receiver.recv_timeout(TIME_LIMIT).map_err(too_slow)??;
    serde_json::from_slice(&bytes).map_err(|_| io::Error::other("it crashed"))
}

/// The child's end.
pub fn serve(out: &mut impl Write) -> io::Result<Outcome> {
    let job: Job = serde_json::from_reader(io::stdin().lock())?;
    let worker = thread::Builder::new().stack_size(STACK_BYTES).spawn(move || wavescope_wgsl::translate(&job))?;
    let Ok(translation) = worker.join() else { return Ok(Outcome::BadInput) };
    text::json_line(&translation, out)?;
    Ok(Outcome::Done)
}
