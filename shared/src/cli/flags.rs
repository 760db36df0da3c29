//! The flags that several subcommands share.

use std::path::PathBuf;
use std::str::FromStr;

use clap::Args;

use crate::approval::Unasked;
use crate::cli::output;
use crate::context::Context;
use crate::environment::Environment;
use crate::install::Bundled;
use crate::logging::log_and_ignore;
use crate::model::{Result, StoreKind, Track};
use crate::notes::request::one_of;
use crate::notes::{Notes, Scope};
use crate::store::Progress;
use crate::{runner, session};

#[derive(Args, Clone)]
#[command(next_help_heading = "Common options")]
pub struct Global {
    /// The track, which is one task's series of notes, in kebab-case [default: this branch's]
    #[arg(long, global = true)]
    pub track: Option<String>,
    /// Where notes are kept [default: the one the project uses]
    #[arg(long, global = true, ignore_case = true, value_parser = one_of::<StoreKind>(StoreKind::WORDS))]
    pub store: Option<StoreKind>,
    /// Use the github store, in this repository
    #[arg(long, global = true, value_name = "[HOST/]OWNER/NAME")]
    pub repo: Option<String>,
    /// Run as if started in this folder
    #[arg(short = 'C', global = true, value_name = "DIR")]
    pub dir: Option<PathBuf>,
    /// Print JSON, for programs
    #[arg(long, global = true)]
    pub json: bool,
    #[arg(skip)]
    pub caller: Caller,
    #[arg(skip)]
    pub bundled: Bundled,
}

/// Who has run the command.
#[derive(Clone, Default)]
pub enum Caller {
    #[default]
    Person,
    /// An agent whose host has had the chance to ask the user.
    Agent,
    UnaskedAgent(Unasked),
}

impl Global {
    pub fn environment(&self) -> Environment {
        let mut env = runner::environment();
        env.cwd = self.dir.clone().unwrap_or(env.cwd);
        if let Caller::UnaskedAgent(unasked) = &self.caller {
            env.unasked = Some(unasked.clone());
        }
        env
    }

    pub fn context(&self) -> Result<Context> {
        let context = Context::open(self.environment())?;
        // A sandbox may forbid this. The hooks run outside it.
        log_and_ignore(
            "bringing in the sessions of an earlier release",
            session::migrate(&context),
        );
        Ok(context)
    }

    pub fn scope(&self) -> Scope {
        let mut scope = Scope::default();
        match self.track.as_deref().map(Track::from_str) {
            Some(Ok(track)) => scope.track = Some(track),
            _ => scope.track_as_spelled.clone_from(&self.track),
        }
        scope.store = self.store;
        scope.repo.clone_from(&self.repo);
        scope
    }

    /// Runs `work` on the project's notes, then reports whatever was passed over.
    pub fn with_notes<T>(&self, work: impl FnOnce(&Context, &Notes) -> Result<T>) -> Result<T> {
        self.with_scope(self.scope(), work)
    }

    pub fn with_scope<T>(
        &self,
        scope: Scope,
        work: impl FnOnce(&Context, &Notes) -> Result<T>,
    ) -> Result<T> {
        let context = self.context()?;
        let notes = Notes::open(&context, scope)?;
        let result = work(&context, &notes);
        for warning in context.warnings().iter() {
            output::warning(warning);
        }
        result
    }

    /// The same for a write, whose steps are printed whether or not it gets to the end.
    pub fn write<T>(
        &self,
        dry_run: bool,
        work: impl FnOnce(&Notes, &mut Progress) -> Result<T>,
    ) -> Result<T> {
        self.with_notes(|_, notes| {
            let mut progress = Progress { dry_run, ..Progress::default() };
            let result = work(notes, &mut progress);
            let print = if self.json { output::aside } else { output::text };
            for text in progress.unwritten.iter().chain(&progress.steps) {
                print(text);
            }
            result
        })
    }

    /// The flags that a follow-up command needs in order to mean the same store.
    pub fn store_words(&self) -> Vec<String> {
        let mut words = Vec::new();
        if let Some(store) = self.store {
            words.extend(["--store".into(), store.to_string()]);
        }
        if let Some(repo) = &self.repo {
            words.extend(["--repo".into(), repo.clone()]);
        }
        if let Some(Ok(dir)) = self.dir.as_ref().map(std::path::absolute) {
            words.extend(["-C".into(), dir.display().to_string()]);
        }
        words
    }
}
