//! Runs naga in a child process, so that a panic, a stack overflow or a hang in it becomes an error.
//!
//! The child is this program's hidden `run-naga` command. It answers each line of JSON, a job, with a line that holds
//! the translation. Starting it costs far more than a small shader, so one child serves all jobs until it fails.

use std::cell::Cell;
use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;
use std::{env, thread};

use wavescope_core::{Job, Translation};

use crate::{Outcome, text};

const TIME_LIMIT: Duration = Duration::from_secs(20);
/// naga recurses as deep as expressions nest, and a long sum nests.
const STACK_BYTES: usize = 64 << 20;

thread_local! {
    static IDLE: Cell<Option<Server>> = const { Cell::new(None) };
}

pub fn translate(job: &Job) -> Translation {
    let answer = IDLE.take().map_or_else(Server::start, Ok).and_then(|mut server| {
        let translation = server.ask(job)?;
        IDLE.set(Some(server));
        Ok(translation)
    });
    answer.unwrap_or_else(|error| Translation::failed(format!("naga gave up on this shader: {error}")))
}

/// Ends the child, if there is one.
pub fn stop() {
    IDLE.set(None);
}

struct Server {
    child: Child,
    jobs: BufWriter<ChildStdin>,
    answers: Receiver<String>,
}

impl Server {
    fn start() -> io::Result<Self> {
        let mut command = Command::new(env::current_exe()?);
        command.arg("run-naga").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.spawn()?;
        let (input, output) = child.stdin.take().zip(child.stdout.take()).expect("both are piped");
        let (sender, answers) = mpsc::channel();
        thread::spawn(move || BufReader::new(output).lines().map_while(Result::ok).try_for_each(|it| sender.send(it)));
        Ok(Server { child, jobs: BufWriter::new(input), answers })
    }

    fn ask(&mut self, job: &Job) -> io::Result<Translation> {
        text::json_line(job, &mut self.jobs)?;
        self.jobs.flush()?;
        match self.answers.recv_timeout(TIME_LIMIT) {
            Ok(line) => Ok(serde_json::from_str(&line)?),
            Err(RecvTimeoutError::Disconnected) => Err(io::Error::other("it crashed")),
            Err(RecvTimeoutError::Timeout) => {
                Err(io::Error::other(format!("it ran for {} seconds", TIME_LIMIT.as_secs())))
            }
        }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // Both fail only if the process is already gone.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// The child's end.
pub fn serve(out: &mut impl Write) -> io::Result<Outcome> {
    for line in io::stdin().lines() {
        let job: Job = serde_json::from_str(&line?)?;
        let worker = thread::Builder::new().stack_size(STACK_BYTES).spawn(move || wavescope_wgsl::translate(&job))?;
        let Ok(translation) = worker.join() else { return Ok(Outcome::BadInput) };
        text::json_line(&translation, out)?;
        out.flush()?;
    }
    Ok(Outcome::Done)
}
