use std::path::PathBuf;

use clap::Args;

use crate::cli::flags::Global;
use crate::cli::output;
use crate::model::Result;
use crate::notes::working_set;

/// Print the snapshot that a note saved now would have, as JSON
#[derive(Args)]
#[command(after_help = "Example:\n  handoff snapshot --relevant src/lex.rs")]
pub struct PrintSnapshot {
    /// A file or folder to record even if it is unchanged
    #[arg(long, value_name = "PATH")]
    relevant: Vec<PathBuf>,
}

impl PrintSnapshot {
    pub fn run(self, global: &Global) -> Result<()> {
        let context = global.context()?;
        let relevant = working_set::relevant(&context, "", &self.relevant)?;
        output::json(&working_set::capture(&context, &relevant)?.to_json());
        Ok(())
    }
}
