mod cli;
mod commands;
mod doctor;
mod help;
mod installer;
mod machine;
mod output;

use std::process::ExitCode;

use handoff_shared::approval::Unasked;
use handoff_shared::model::Result;
use handoff_shared::runner;

use crate::cli::Caller;
use crate::commands::Cli;

fn main() -> ExitCode {
    if std::env::args_os().nth(1).is_some_and(|first| first == runner::AS_THE_READER) {
        runner::run_hook(&handoff_shared::programs::SESSION_START_READER);
        return ExitCode::SUCCESS;
    }
    runner::start_logging();
    let cli = match help::parse() {
        Ok(cli) => cli,
        Err(usage) => return output::usage(&usage),
    };
    let result = run(cli);
    match output::finish().and(result) {
        Ok(status) => status,
        Err(error) => output::error(&error),
    }
}

fn run(mut cli: Cli) -> Result<ExitCode> {
    if runner::is_run_by_an_agent() {
        output::address_an_agent();
        cli.global.caller = if cli.command.is_approved_in_advance() && !cli.with_approval {
            let arguments = std::env::args_os().skip(1).map(|it| it.to_string_lossy().into_owned());
            Caller::UnaskedAgent(Unasked::new(arguments)?)
        } else {
            Caller::Agent
        };
    }
    cli.command.run(&cli.global)
}
