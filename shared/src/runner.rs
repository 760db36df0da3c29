//! The edge of the library: the only code in it that reads the environment or stdin, prints, or
//! catches panics. Whatever happens, a hook exits 0 in time and writes nothing to stderr.

#![expect(clippy::disallowed_methods, reason = "this is their one home")]

use std::io::{self, IsTerminal, Read, Write};
use std::path::PathBuf;
use std::sync::OnceLock;
use std::time::{Duration, Instant};
use std::{env, panic, process, thread};

use chrono::{Local, SubsecRound};
use log::{debug, warn};

use crate::context::{Context, Search};
use crate::environment::Environment;
use crate::hook::input::{bad_input, read_object};
use crate::hook::{Program, Reply};
use crate::host::{Listener, Payload};
use crate::logging::Logger;
use crate::model::text::fingerprint;
use crate::model::{Host, Result, SessionId, Time};
use crate::{hook, watchdog};

/// Git is given up on early enough for a hook to still say what it knows.
const GIT_DEADLINE: Duration = Duration::from_millis(1500);
const DEADLINE: Duration = Duration::from_millis(1850);

/// Set once the input has been read, for the thread that answers at the deadline to see too.
static LISTENER: OnceLock<Listener> = OnceLock::new();

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

/// The folder that a variable names, on Windows only. There `dirs` asks the system and reads no variable, so `doctor` could not keep its trial
/// out of the user's own folders.
fn windows_folder(name: &str) -> Option<PathBuf> {
    if cfg!(windows) { variable(name).map(PathBuf::from) } else { None }
}

fn state_dir() -> Option<PathBuf> {
    windows_folder("LOCALAPPDATA").or_else(dirs::state_dir).or_else(dirs::data_local_dir)
}

/// Notes store their time to the millisecond, and it must compare equal when read back.
fn clock() -> Time {
    Local::now().fixed_offset().trunc_subsecs(3)
}

/// The environment of a command that a user or an agent's shell tool runs.
pub fn environment() -> Environment {
    environment_in(Host::around(variable))
}

/// Whether this command was run by an agent, which then reads what it prints.
pub fn is_run_by_an_agent() -> bool {
    Host::around(variable).is_an_agents_shell(has_a_terminal())
}

pub fn has_a_terminal() -> bool {
    io::stdin().is_terminal() && io::stdout().is_terminal()
}

/// How `session-start-reader` tells the `handoff` beside it the way that it was started.
const WIRED_AS: &str = "HANDOFF_WIRED_AS";

fn wired_as() -> String {
    let words = env::args_os().chain(env::var_os("CLAUDE_PLUGIN_ROOT"));
    fingerprint(&Vec::from_iter(words.flat_map(|word| word.into_encoded_bytes())))
}

fn environment_in(host: Host) -> Environment {
    let dialect = host.dialect();
    Environment {
        cwd: ".".into(),
        home: windows_folder("USERPROFILE").or_else(dirs::home_dir),
        unasked: None,
        config_dir: windows_folder("APPDATA").or_else(dirs::config_dir),
        state_dir: state_dir(),
        host,
        session: dialect.session_variable.and_then(variable).as_deref().map(SessionId::from_host),
        attended: dialect.attended_variable.and_then(variable).as_deref() != Some("0"),
        wired_as: variable(WIRED_AS).unwrap_or_else(wired_as),
        gh_host: variable("GH_HOST"),
        clock,
        variable,
    }
}

/// The first argument that makes `handoff` run [`session_start_reader`].
pub const AS_THE_READER: &str = hook::reader::FLAG;

/// The whole of the program `session-start-reader`. Its work needs most of this library, which the
/// `handoff` beside it holds already, so it has that do the work and is not a second copy.
pub fn launch_session_start_reader() {
    let status = crate::process::sibling("handoff").and_then(|mut handoff| {
        handoff
            .env(WIRED_AS, wired_as())
            .arg(AS_THE_READER)
            .args(env::args_os().skip(1))
            .stderr(process::Stdio::null())
            .status()
    });
    let failure = match status {
        Ok(status) if status.success() => return,
        Ok(status) => format!("the `handoff` beside it failed ({status})"),
        Err(error) => format!("cannot run the `handoff` beside it: {error}"),
    };
    log_as(Some("session-start-reader"));
    warn!("{failure}");
}

/// Runs a hook to its end or its deadline.
pub fn run_hook(program: &Program) {
    let name = program.name;
    let started = Instant::now();
    if env::args_os().any(|argument| argument == "--version") {
        let _ = writeln!(io::stdout(), "{name} {}", env!("CARGO_PKG_VERSION"));
        return;
    }
    log_as(Some(name));
    // A panic's message may quote the input, so only its place is logged.
    panic::set_hook(Box::new(|panic| match panic.location() {
        Some(place) => warn!("panicked at {place}"),
        None => warn!("panicked"),
    }));
    watchdog::post(Box::new(move || {
        thread::sleep(DEADLINE.saturating_sub(started.elapsed()));
        // Holding stdout means that a reply is never cut off halfway, and that there is only one.
        let mut stdout = io::stdout().lock();
        crate::process::kill_all_groups();
        print_reply(&mut stdout);
        warn!("gave up at its deadline");
        process::exit(0);
    }));
    if let Ok(Err(error)) = panic::catch_unwind(|| handle_input(started, program)) {
        warn!("{}", error.cause);
    }
    print_reply(&mut io::stdout().lock());
    if started.elapsed() >= GIT_DEADLINE {
        warn!("ran out of time for git, and went on without it");
    }
}

fn print_reply(stdout: &mut impl Write) {
    let reply = Reply::take();
    debug!("{}", reply.in_outline());
    if let Some(text) = LISTENER.get().and_then(|it| it.text_for(reply.to_agent, reply.to_user)) {
        // If the host has stopped listening, there is nobody left to tell.
        let _ = stdout.write_all(format!("{text}\n").as_bytes());
    }
}

/// Stdin, which wakes the watchdog before a read that might wait, and once it has given much.
#[derive(Default)]
struct WatchedStdin {
    bytes_read: u64,
}

impl Read for WatchedStdin {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        #[cfg(unix)]
        let is_ready = rustix::io::ioctl_fionread(io::stdin()).is_ok_and(|bytes| bytes > 0);
        #[cfg(not(unix))]
        let is_ready = false;
        if !is_ready || self.bytes_read > watchdog::SMALL_BYTES {
            watchdog::wake();
        }
        io::stdin().read(buffer).inspect(|bytes| self.bytes_read += *bytes as u64)
    }
}

fn handle_input(started: Instant, program: &Program) -> Result<()> {
    let input = read_object(WatchedStdin::default())?;
    if variable("HANDOFF_DISABLE").is_some_and(|value| value != "0") {
        debug!("the hooks are off: HANDOFF_DISABLE is set");
        return Ok(());
    }
    let payload =
        Payload::read(&input, host_flag().map_err(bad_input)?, variable).map_err(|error| {
            bad_input(format!(
                "its input is not a hook's JSON ({:?} error at column {})",
                error.classify(),
                error.column()
            ))
        })?;
    let listener = LISTENER.get_or_init(|| payload.listener(program.usual));
    let session = SessionId::from_host(payload.session_id.as_deref().unwrap_or("unknown"));
    debug!("{} of session {session} in {}", listener.event, payload.host.product_name());
    let Some(mut cwd) = payload.cwd.clone() else {
        debug!("its input names no folder");
        return Ok(());
    };
    // JSON cannot spell a folder whose name is not UTF-8, but the hook is started in it.
    if cwd.to_string_lossy().contains('\u{fffd}') && !cwd.exists() {
        cwd = ".".into();
    }
    let env = Environment {
        cwd: cwd.clone(),
        session: Some(session.clone()),
        ..environment_in(payload.host)
    };
    let context =
        match Context::open_leniently(env, Search::ForTheSession, Some(started + GIT_DEADLINE)) {
            Err(_) if !cwd.is_dir() => {
                debug!("{} has gone, as a removed worktree has", cwd.display());
                return Ok(());
            }
            opened => opened?,
        };
    program.handle(&context, &payload.event(program.usual, context.env.home.as_deref()), &session)
}

fn host_flag() -> Result<Host, String> {
    let args: Vec<_> =
        env::args_os().skip(1).map(|arg| arg.to_string_lossy().into_owned()).collect();
    let words = args.iter().flat_map(|arg| arg.splitn(2, '='));
    let named = words.skip_while(|word| *word != "--host").nth(1);
    named.map_or(Ok(Host::UNLESS_NAMED), str::parse)
}

/// Has a command's failures logged, and with `HANDOFF_LOG=debug` its reasons printed on stderr.
pub fn start_logging() {
    log_as(None);
}

fn log_as(hook: Option<&'static str>) {
    Logger { hook, state_dir, clock }.start(variable("HANDOFF_LOG"));
}
