//! Child processes, always with a deadline.

use std::ffi::OsStr;
use std::io::{self, Read, Write};
use std::process::{Command, Output, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Instant;

#[expect(clippy::disallowed_methods, reason = "this is the one place that makes commands")]
pub fn command(program: impl AsRef<OsStr>) -> Command {
    Command::new(program)
}

/// Runs `command` with `input` on its stdin. At `deadline` it is killed, with `TimedOut`.
///
/// The pipes are read on threads that are never joined, because a grandchild can keep a pipe
/// open long after the child has been killed.
pub fn run(command: &mut Command, input: &[u8], deadline: Instant) -> io::Result<Output> {
    if Instant::now() >= deadline {
        return Err(io::ErrorKind::TimedOut.into());
    }
    let stdin = if input.is_empty() { Stdio::null() } else { Stdio::piped() };
    let mut child = command.stdin(stdin).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    if let Some(mut pipe) = child.stdin.take() {
        let input = input.to_vec();
        thread::Builder::new().spawn(move || pipe.write_all(&input))?;
    }
    let (stdout, stderr) = (drain(child.stdout.take())?, drain(child.stderr.take())?);
    let collect = |pipe: Receiver<io::Result<Vec<u8>>>| {
        let left = deadline.saturating_duration_since(Instant::now());
        pipe.recv_timeout(left).map_err(|_| io::Error::from(io::ErrorKind::TimedOut))?
    };
    match collect(stdout).and_then(|stdout| Ok((stdout, collect(stderr)?))) {
        Ok((stdout, stderr)) => Ok(Output { status: child.wait()?, stdout, stderr }),
        Err(error) => {
            // Killing fails only if the child has already gone.
            let _ = child.kill();
            Err(error)
        }
    }
}

fn drain(pipe: Option<impl Read + Send + 'static>) -> io::Result<Receiver<io::Result<Vec<u8>>>> {
    let mut pipe = pipe.ok_or(io::ErrorKind::BrokenPipe)?;
    let (sender, receiver) = mpsc::channel();
    thread::Builder::new().spawn(move || {
        let mut bytes = Vec::new();
        sender.send(pipe.read_to_end(&mut bytes).map(|_| bytes))
    })?;
    Ok(receiver)
}
