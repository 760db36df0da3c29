//! Child processes, always with a deadline.

use std::ffi::OsStr;
use std::io::{self, Read, Write};
use std::process::{Child, Command, ExitStatus, Output, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::{env, thread};

/// The ids of the running children that lead a process group of their own.
static GROUPS: Mutex<Vec<u32>> = Mutex::new(Vec::new());

/// A command for `run`.
#[expect(clippy::disallowed_methods, reason = "this is the one place that makes commands")]
pub fn command(program: impl AsRef<OsStr>) -> Command {
    Command::new(program)
}

/// A command for another of our programs, which is in the same folder as this one.
pub fn sibling(name: &str) -> io::Result<Command> {
    Ok(command(env::current_exe()?.with_file_name(format!("{name}{}", env::consts::EXE_SUFFIX))))
}

/// Runs `command` with `input` on its stdin. At `deadline` it is killed, with `TimedOut`.
pub fn run(command: &mut Command, input: &[u8], deadline: Instant) -> io::Result<Output> {
    let mut child = spawn(command, input, deadline)?;
    finish(&mut child, input, deadline)
}

/// The same, and at the deadline its own children are killed too, such as a filter that git ran.
/// Ctrl-C no longer reaches it, so this is for hooks and not for a terminal.
pub fn run_as_a_group(
    command: &mut Command,
    input: &[u8],
    deadline: Instant,
) -> io::Result<Output> {
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    let mut child = spawn(command, input, deadline)?;
    groups().push(child.id());
    let output = finish(&mut child, input, deadline);
    if output.is_err() {
        kill_group(child.id());
    }
    groups().retain(|id| *id != child.id());
    output
}

/// Gives the terminal to another program for good. On Unix it takes this process's place, so that signals and job control are its own.
pub fn hand_over_to(command: &mut Command) -> io::Result<std::process::ExitCode> {
    #[cfg(unix)]
    return Err(std::os::unix::process::CommandExt::exec(command));
    #[cfg(not(unix))]
    return Ok(u8::try_from(command.status()?.code().unwrap_or(2)).unwrap_or(2).into());
}

/// For a hook that is about to exit while other threads still wait for their children.
pub fn kill_all_groups() {
    for id in groups().drain(..) {
        kill_group(id);
    }
}

fn groups() -> MutexGuard<'static, Vec<u32>> {
    GROUPS.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(unix)]
fn kill_group(id: u32) {
    use rustix::process::{Pid, Signal, kill_process_group};
    if let Some(leader) = Pid::from_raw(id.cast_signed()) {
        // This fails only if the whole group has already gone.
        let _ = kill_process_group(leader, Signal::KILL);
    }
}

/// Windows has no process groups, so there only the child itself is killed.
#[cfg(not(unix))]
fn kill_group(_: u32) {}

fn spawn(command: &mut Command, input: &[u8], deadline: Instant) -> io::Result<Child> {
    if Instant::now() >= deadline {
        return Err(io::ErrorKind::TimedOut.into());
    }
    crate::watchdog::wake();
    let stdin = if input.is_empty() { Stdio::null() } else { Stdio::piped() };
    command.stdin(stdin).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()
}

fn finish(child: &mut Child, input: &[u8], deadline: Instant) -> io::Result<Output> {
    let output = converse(child, input, deadline);
    if output.is_err() {
        // Killing fails only if the child has already gone.
        let _ = child.kill();
    }
    output
}

/// The pipes are served by threads that are never joined, because a grandchild can keep a pipe
/// open long after the child has been killed.
fn converse(child: &mut Child, input: &[u8], deadline: Instant) -> io::Result<Output> {
    if let Some(mut pipe) = child.stdin.take() {
        let input = input.to_vec();
        thread::Builder::new().spawn(move || pipe.write_all(&input))?;
    }
    let stdout = drain(child.stdout.take())?;
    let stderr = drain(child.stderr.take())?;
    let stdout = collect(&stdout, deadline)?;
    let stderr = collect(&stderr, deadline)?;
    Ok(Output { status: wait(child, deadline)?, stdout, stderr })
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

fn collect(pipe: &Receiver<io::Result<Vec<u8>>>, deadline: Instant) -> io::Result<Vec<u8>> {
    let left = deadline.saturating_duration_since(Instant::now());
    pipe.recv_timeout(left).map_err(|_| io::Error::from(io::ErrorKind::TimedOut))?
}

/// A child that has closed its pipes is nearly always about to exit, but it may hang instead.
fn wait(child: &mut Child, deadline: Instant) -> io::Result<ExitStatus> {
    let mut pause = Duration::from_micros(20);
    loop {
        if let Some(status) = child.try_wait()? {
            return Ok(status);
        }
        if Instant::now() >= deadline {
            return Err(io::ErrorKind::TimedOut.into());
        }
        thread::sleep(pause);
        pause = (pause * 9 / 8).min(Duration::from_millis(20));
    }
}

/// `work` on each item, on several threads, for when most of the time goes to waiting for git.
pub fn on_threads<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let shares = Vec::from_iter(items.chunks(items.len().div_ceil(16).max(1)));
    let on_each = |share: &[T]| Vec::from_iter(share.iter().map(&work));
    thread::scope(|scope| {
        let spawn = |share| thread::Builder::new().spawn_scoped(scope, move || on_each(share)).ok();
        // The first share is this thread's own, as is any that no thread can be started for.
        let threads = Vec::from_iter(shares.iter().skip(1).copied().map(spawn));
        let mut results = Vec::new();
        for (share, thread) in shares.iter().zip([None].into_iter().chain(threads)) {
            let done = thread.map_or_else(|| Ok(on_each(share)), |thread| thread.join());
            results.extend(done.unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        results
    })
}
