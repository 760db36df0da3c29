mod cli;
mod commands;
mod doctor;
mod help;
mod installer;
mod machine;
mod output;

use std::process::ExitCode;

use handoff_shared::runner;

fn main() -> ExitCode {
    if std::env::args_os().nth(1).is_some_and(|first| first == runner::AS_THE_READER) {
        runner::session_start_reader();
        return ExitCode::SUCCESS;
    }
    runner::start_logging();
    let cli = match help::parse() {
        Ok(cli) => cli,
        Err(usage) => return output::usage(&usage),
    };
    let result = cli.command.run(&cli.global);
    match output::finish().and(result) {
        Ok(status) => status,
        Err(error) => output::error(&error),
    }
}
