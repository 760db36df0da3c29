//! From the arguments to an exit status.

use std::process::ExitCode;

use super::commands::Cli;
use super::flags::Caller;
use super::{help, output};
use crate::approval::Unasked;
use crate::hook::programs;
use crate::install::Bundled;
use crate::model::Result;
use crate::runner;

/// The whole of the program `handoff`.
pub fn run_command(bundled: Bundled) -> ExitCode {
    if std::env::args_os().nth(1).is_some_and(|first| first == runner::AS_THE_READER) {
        runner::run_hook(&programs::SESSION_START_READER);
        return ExitCode::SUCCESS;
    }
    runner::start_logging();
    let mut cli = match help::parse() {
        Ok(cli) => cli,
        Err(usage) => return output::usage(&usage),
    };
    cli.global.bundled = bundled;
    let result = run(cli);
    match output::finish().and(result) {
        Ok(status) => status,
        Err(error) => output::error(&error),
    }
}

fn run(mut cli: Cli) -> Result<ExitCode> {
    let command = cli.command.unwrap_or_default();
    if runner::is_run_by_an_agent() {
        output::address_an_agent();
        cli.global.caller = if command.is_approved_in_advance() && !cli.with_approval {
            let arguments = std::env::args_os().skip(1).map(|it| it.to_string_lossy().into_owned());
            Caller::UnaskedAgent(Unasked::new(arguments)?)
        } else {
            Caller::Agent
        };
    }
    command.run(&cli.global)
}
