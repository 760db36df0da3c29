use clap::Args;

use crate::cli::output;
use crate::model::{Error, Result};

/// Print the manual page
#[derive(Args)]
#[command(after_help = "Example:\n  handoff man > ~/.local/share/man/man1/handoff.1")]
pub struct Man;

impl Man {
    pub fn run(self, command: &clap::Command) -> Result<()> {
        let page = page(command).map_err(|error| {
            Error::failed(format!("cannot render the page: {error}"), "Use --help.")
        })?;
        output::text(page.trim_end());
        Ok(())
    }
}

/// One page for everything, with a section for each subcommand.
fn page(command: &clap::Command) -> std::io::Result<String> {
    let main = clap_mangen::Man::new(command.clone());
    let mut roff = Vec::new();
    main.render_title(&mut roff)?;
    main.render_name_section(&mut roff)?;
    main.render_synopsis_section(&mut roff)?;
    main.render_options_section(&mut roff)?;
    main.render_extra_section(&mut roff)?;
    let mut page = String::from_utf8_lossy(&roff).replace(".SH EXTRA", ".SH NOTES");
    for subcommand in command.get_subcommands() {
        let name = format!("handoff {}", subcommand.get_name());
        let part = clap_mangen::Man::new(subcommand.clone().bin_name(&name));
        let mut roff = Vec::new();
        part.render_synopsis_section(&mut roff)?;
        part.render_description_section(&mut roff)?;
        part.render_options_section(&mut roff)?;
        part.render_extra_section(&mut roff)?;
        page += &format!(".SH \"{}\"\n", name.to_uppercase());
        for line in String::from_utf8_lossy(&roff).lines() {
            page.extend([if line.starts_with(".SH") { ".PP" } else { line }, "\n"]);
        }
    }
    Ok(page)
}
