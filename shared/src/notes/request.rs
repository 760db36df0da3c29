//! How a note is to be saved, which is also the flags that say so.

use std::path::PathBuf;
use std::str::FromStr;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::model::{Audience, Detail, Host, Role, Status};

#[derive(Args, Clone, Default)]
pub struct Request {
    /// What was decided, and why; repeat it for more
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub decision: Vec<String>,
    /// A rule that the user set; repeat it for more
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub constraint: Vec<String>,
    /// An attempt, and why it failed; repeat it for more
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub dead_end: Vec<String>,
    #[command(flatten)]
    pub note: NoteFlags,
    /// Where the work stands [default: in-progress]
    #[arg(long, value_parser = one_of::<Status>(Status::WORDS))]
    pub status: Option<Status>,
    /// A file or folder whose change would make the note untrue
    #[arg(long, value_name = "PATH")]
    pub relevant: Vec<PathBuf>,
    /// Stop carrying an item forward; the answer to a question is kept as a decision
    #[arg(long, value_name = "ID[=ANSWER]")]
    pub resolve: Vec<String>,
    /// Start a new track, named from the title, and leave the open notes as they are
    #[arg(long, conflicts_with = "supersede")]
    pub new: bool,
    /// Replace a note that another session saved meanwhile
    #[arg(long)]
    pub supersede: bool,
    /// Make .handoffs/ ignore itself, so that git does not take the notes in
    #[arg(long, conflicts_with = "output")]
    pub private: bool,
}

impl Request {
    pub fn items(&self) -> [(&'static str, Role, &[String]); 3] {
        [
            ("--decision", Role::Decisions, &self.decision),
            ("--constraint", Role::Constraints, &self.constraint),
            ("--dead-end", Role::DeadEnds, &self.dead_end),
        ]
    }

    pub fn items_by_flag(&self) -> Vec<(&'static str, &String)> {
        let lists = self.items().into_iter();
        lists.flat_map(|(flag, _, texts)| texts.iter().map(move |text| (flag, text))).collect()
    }
}

/// What `draft` and `save` both take.
#[derive(Args, Clone, Default)]
pub struct NoteFlags {
    /// A full note, which also has blockers, learnings, files, evidence and rejected alternatives
    #[arg(long, conflicts_with = "compact")]
    pub full: bool,
    /// A short note: only the objective, state, blockers and next actions
    #[arg(long)]
    pub compact: bool,
    /// Who will read the note [default: self]
    #[arg(long = "for", value_name = "AUDIENCE", value_parser = one_of::<Audience>(Audience::WORDS))]
    pub audience: Option<Audience>,
    /// The agent that will read the note [default: auto, the one running]
    #[arg(long, value_name = "HOST", value_parser = PossibleValuesParser::new(["auto"].iter().chain(Host::WORDS)))]
    target: Option<String>,
    /// Append the working set's uncommitted patch
    #[arg(long)]
    pub include_diff: bool,
    /// Write a new file here instead of saving to the store
    #[arg(long, value_name = "PATH")]
    pub output: Option<PathBuf>,
}

impl NoteFlags {
    pub fn detail(&self) -> Detail {
        match (self.full, self.compact) {
            (true, _) => Detail::Full,
            (_, true) => Detail::Compact,
            _ => Detail::Operational,
        }
    }

    /// `None` for the host that is running.
    pub fn target(&self) -> Option<Host> {
        self.target.as_ref()?.parse().ok()
    }

    pub fn as_words(&self) -> Vec<String> {
        let switches = [
            ("--full", self.full),
            ("--compact", self.compact),
            ("--include-diff", self.include_diff),
        ];
        let valued = [
            ("--for", self.audience.map(|audience| audience.to_string())),
            ("--target", self.target.clone()),
            ("--output", self.output.as_ref().map(|path| path.display().to_string())),
        ];
        let mut words = Vec::from_iter(switches.iter().filter(|it| it.1).map(|it| it.0.into()));
        for (flag, value) in valued {
            words.extend(value.into_iter().flat_map(|value| [flag.into(), value]));
        }
        words
    }
}

pub fn one_of<T>(words: &'static [&'static str]) -> impl TypedValueParser<Value = T>
where
    T: FromStr<Err = String> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(words).try_map(|word| word.parse())
}
