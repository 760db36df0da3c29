//! What `--help` shows: the commands in groups, each with only the common options that it heeds.

use clap::{Command, CommandFactory, FromArgMatches};

use crate::cli::commands::Cli;

const GROUPS: [(&str, &[&str]); 6] = [
    ("Every day", &["status", "go", "resume", "close", "restore"]),
    ("Notes", &["save", "tracks", "show", "chain", "reopen", "adopt", "forget"]),
    ("Another machine", &["export", "import"]),
    ("For agents and scripts", &["draft", "compare", "current", "lint", "snapshot"]),
    ("The github store", &["new", "link"]),
    ("Setting up", &["install", "uninstall", "doctor", "completions", "man"]),
];

/// A command still accepts these, since scripts may pass them.
fn ignored_by(command: &str) -> &'static [&'static str] {
    match command {
        "completions" | "man" => &["track", "store", "repo", "dir", "json"],
        "snapshot" => &["track", "store", "repo", "json"],
        "status" | "go" | "lint" | "install" | "uninstall" => &["track", "store", "repo"],
        "link" | "doctor" => &["track"],
        _ => &[],
    }
}

pub fn parse() -> Result<Cli, clap::Error> {
    Cli::from_arg_matches(&command().try_get_matches()?)
}

pub fn command() -> Command {
    let mut command = Cli::command();
    let style = *command.get_styles().get_header();
    let mut list = String::new();
    for (heading, names) in GROUPS {
        list += &format!("{style}{heading}:{style:#}\n");
        for found in names.iter().filter_map(|name| command.find_subcommand(name)) {
            let about = found.get_about().map(ToString::to_string).unwrap_or_default();
            list += &format!("  {:<12} {about}\n", found.get_name());
        }
        list.push('\n');
    }
    // A subcommand's own copy of an option takes the place of the common one.
    let common: Vec<_> = command.get_arguments().cloned().collect();
    command = command.mut_subcommands(|subcommand| {
        let ignored = ignored_by(subcommand.get_name());
        let hidden = common.iter().filter(|option| ignored.contains(&option.get_id().as_str()));
        subcommand.args(hidden.map(|option| option.clone().hide(true)))
    });
    command.help_template(format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n\n{list}{style}Options:{style:#}\n{{options}}{{after-help}}"
    ))
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_command_is_in_one_group() {
        let mut grouped = super::GROUPS.map(|(_, names)| names).concat();
        let command = super::command();
        let mut all: Vec<_> = command.get_subcommands().map(|it| it.get_name()).collect();
        grouped.sort_unstable();
        all.sort_unstable();
        assert_eq!(grouped, all);
    }
}
