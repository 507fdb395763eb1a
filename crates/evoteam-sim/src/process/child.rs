//! A child process that answers each line with a line, and cannot make its caller wait for ever.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{self, ChildStderr, ChildStdin, ChildStdout, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

use evoteam_core::{Error, Interrupt, Result};

/// The longest answer, in bytes.
const MAX_LINE: usize = 16 << 20;
/// How much of the end of its error output is kept, in bytes.
const KEPT_ERRORS: usize = 4096;
/// How long it has to leave by itself, and to finish its error output.
const GRACE: Duration = Duration::from_millis(500);
/// How often the interrupt is looked at.
const PATIENCE: Duration = Duration::from_millis(50);

/// A running child. Dropping it ends the child, and all that the child has started.
pub(super) struct Child {
    process: process::Child,
    /// Dropping it closes the child's input.
    requests: Option<Sender<String>>,
    /// When it is killed at the latest, once its input has been closed.
    deadline: Option<Instant>,
    answers: Receiver<Vec<u8>>,
    /// Gives the end of the error output, once that is closed.
    errors: Receiver<Vec<u8>>,
}

impl Child {
    pub fn start(words: &[String], folder: &Path) -> Result<Self> {
        // Systems differ on where a relative path starts once the child has another folder.
        let program = Path::new(&words[0]);
        let mut command =
            Command::new(if program.components().count() > 1 { folder.join(program) } else { program.into() });
        command.args(&words[1..]).current_dir(folder);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        // A group of its own can be ended as one, and does not get the terminal's Ctrl-C.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let mut process = command.spawn().map_err(|cause| {
            let hint = if words[0].contains(' ') { "; give each argument as a string of its own" } else { "" };
            Error::Input(format!("`world.command`: cannot start `{}` in {}: {cause}{hint}", words[0], folder.display()))
        })?;

        let pipes = (process.stdin.take(), process.stdout.take(), process.stderr.take());
        let (Some(input), Some(output), Some(error_output)) = pipes else { unreachable!("all three are piped") };
        let ((requests, asked), (answer, answers), (ending, errors)) =
            (mpsc::channel(), mpsc::channel(), mpsc::channel());
        thread::spawn(move || converse(input, output, &asked, &answer));
        thread::spawn(move || ending.send(end_of(error_output)));
        Ok(Self { process, requests: Some(requests), deadline: None, answers, errors })
    }

    /// Sends a line, and waits for the answer.
    pub fn ask(&mut self, request: String, timeout: Duration, interrupt: &Interrupt) -> Result<Vec<u8>> {
        // If the child is gone, that shows below.
        _ = self.requests.as_ref().map(|requests| requests.send(request));
        let started = Instant::now();
        let fault = loop {
            match self.answers.recv_timeout(PATIENCE.min(timeout)) {
                Ok(line) if line.len() > MAX_LINE => break format!("wrote a line of more than {} MiB", MAX_LINE >> 20),
                Ok(line) => return Ok(line),
                Err(RecvTimeoutError::Timeout) if started.elapsed() < timeout => interrupt.check()?,
                Err(RecvTimeoutError::Timeout) => {
                    let seconds = timeout.as_secs_f64();
                    break format!("gave no answer in {seconds} s (world.timeout); does it flush after each line?");
                }
                Err(RecvTimeoutError::Disconnected) => match self.await_exit(Instant::now() + GRACE) {
                    Some(status) => {
                        // Slurm sends SIGTERM to every process of a job, and the child may be the first to feel it.
                        thread::sleep(2 * PATIENCE);
                        interrupt.check()?;
                        break format!("ended without an answer ({status})");
                    }
                    None => break "closed its input or output".to_owned(),
                },
            }
        };
        Err(Error::Failure(format!("the simulator {fault}")))
    }

    /// Closes its input, and starts the time in which it may leave by itself.
    pub fn dismiss(&mut self) {
        if self.requests.take().is_some() {
            self.deadline = Some(Instant::now() + GRACE);
        }
    }

    fn await_exit(&mut self, deadline: Instant) -> Option<ExitStatus> {
        loop {
            match self.process.try_wait() {
                Ok(None) if Instant::now() < deadline => thread::sleep(Duration::from_millis(1)),
                status => return status.ok().flatten(),
            }
        }
    }

    fn kill(&mut self) {
        #[cfg(unix)]
        {
            use rustix::process::{Pid, Signal, kill_process_group};
            _ = kill_process_group(Pid::from_child(&self.process), Signal::KILL);
        }
        _ = self.process.kill();
        _ = self.process.wait();
    }

    /// Ends it at once, and gives the end of its error output.
    pub fn last_words(mut self) -> String {
        self.requests = None;
        self.kill();
        String::from_utf8_lossy(&self.errors.recv_timeout(GRACE).unwrap_or_default()).trim_end().to_owned()
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        self.dismiss();
        if let Some(deadline) = self.deadline {
            self.await_exit(deadline);
            self.kill();
        }
    }
}

/// Writing can block as well as reading, so both are done here, where nobody waits for them.
fn converse(
    mut input: ChildStdin,
    output: ChildStdout,
    requests: &Receiver<String>,
    answers: &Sender<Vec<u8>>,
) -> io::Result<()> {
    let mut output = BufReader::new(output);
    for request in requests {
        input.write_all((request + "\n").as_bytes())?;
        let mut line = Vec::new();
        while line.trim_ascii().is_empty() {
            line.clear();
            if output.by_ref().take(MAX_LINE as u64 + 1).read_until(b'\n', &mut line)? == 0 {
                return Ok(());
            }
        }
        _ = answers.send(line);
    }
    // A child that says goodbye should not meet a closed pipe.
    drop(input);
    io::copy(&mut output, &mut io::sink()).map(drop)
}

fn end_of(mut stream: ChildStderr) -> Vec<u8> {
    let (mut kept, mut buffer) = (VecDeque::new(), [0; KEPT_ERRORS]);
    while let Ok(count @ 1..) = stream.read(&mut buffer) {
        kept.extend(&buffer[..count]);
        kept.drain(..kept.len().saturating_sub(KEPT_ERRORS));
    }
    kept.into()
}
