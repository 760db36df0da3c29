mod cli;
mod commands;
mod doctor;
mod installer;
mod machine;
mod output;

use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    let cli = match commands::Cli::try_parse() {
        Ok(cli) => cli,
        Err(usage) => return output::usage(&usage),
    };
    let result = cli.command.run(&cli.global);
    match output::finish().and(result) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => output::error(&error),
    }
}
