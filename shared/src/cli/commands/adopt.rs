use std::path::Path;

use chrono::{DateTime, SubsecRound};
use clap::Args;

use super::report;
use crate::cli::flags::Global;
use crate::context::Context;
use crate::format::markdown::{code_span, fenced, normalise};
use crate::format::{draft, state, steps, validate};
use crate::model::text::one_line;
use crate::model::{Error, Result, Role, Sections, Time};
use crate::notes::named::read_named;
use crate::notes::request::Request;
use crate::notes::round::track_to_write;
use crate::notes::write::{Saved, Written, write_note};
use crate::notes::{Notes, working_set};
use crate::store;
use crate::store::Progress;

/// Start a track from a hand-written file or issue
#[derive(Args)]
#[command(
    after_help = "Examples:\n  handoff adopt HANDOFF.md\n  handoff adopt 12 --track lexer --repo OWNER/NAME"
)]
pub struct Adopt {
    /// Any Markdown file, which is copied whole and left as it is; or an issue's number
    #[arg(value_name = "FILE|ISSUE")]
    name: String,
    /// Let a file follow the track's open note
    #[arg(long)]
    supersede: bool,
    /// List the steps, and change nothing
    #[arg(long)]
    dry_run: bool,
}

impl Adopt {
    pub fn run(self, global: &Global) -> Result<()> {
        let saved = global.write(self.dry_run, |notes, progress| {
            adopt(notes, &self.name, self.supersede, progress)
        })?;
        report::saved(global, &saved, self.dry_run);
        Ok(())
    }
}

/// The roles that a briefing shows, which are therefore copied out of the adopted text.
const BRIEFED: [Role; 7] = [
    Role::Objective,
    Role::Next,
    Role::Questions,
    Role::DeadEnds,
    Role::Constraints,
    Role::Blockers,
    Role::Decisions,
];

/// `name` is a file, or on the github store an issue.
fn adopt(notes: &Notes, name: &str, supersede: bool, progress: &mut Progress) -> Result<Saved> {
    let path = Path::new(name);
    let is_a_file =
        notes.store.comes_with_the_checkout() && notes.context.env.cwd.join(path).exists();
    if !is_a_file && let Some(number) = store::issue_number(name) {
        let issues = store::issues(notes.context, notes.kind, notes.scope.repo.as_deref())?;
        return issues
            .adopt_issue(number, notes.scope.track_or_default(), progress)
            .map(Saved::new);
    }
    let text = normalise(&read_named(notes.context, path)?);
    validate::adopted(&text).map_err(|error| error.within(name))?;
    let file = path.file_name().unwrap_or(path.as_os_str()).to_string_lossy();
    let mut read = draft::hand_written(&text, &file, notes.context.now());
    let relevant = working_set::named_in(notes.context, read.sections.get(Role::WorkingSet));
    let request = Request { supersede, ..Request::default() };
    let track = track_to_write(notes, &read.header.title, &relevant, &request)?;
    if !supersede && let Some(open) = notes.open_on(&track)? {
        return Err(Error::declined(
            format!("track {track} already has an open note, {}", open.header.name()),
            "Start another with `--track NEW`, or follow it with `--supersede`.",
        ));
    }

    let file = code_span(&one_line(&file));
    let mut sections = Sections::default();
    sections
        .add(Role::State, &format!("{} {file}:\n\n{}", state::ADOPTED, fenced("markdown", &text)));
    for role in BRIEFED {
        sections.add(role, &read.sections.take(role));
    }
    let mut not_found = Vec::new();
    if steps::next_actions(&sections).is_empty() {
        not_found.push("next steps");
        let step = format!(
            "{} {file}. Read its text in this note, and agree on the first.",
            state::NO_STEPS
        );
        sections.add(Role::Next, &step);
    }
    if sections.get(Role::Constraints).is_empty() && sections.get(Role::DeadEnds).is_empty() {
        not_found.push("warnings");
    }
    let written = Written {
        title: read.header.title,
        sections,
        relevant,
        checks: Vec::new(),
        at: Some(written_at(notes.context, path)),
    };
    let mut saved = write_note(notes, written, &request, progress)?;
    if !not_found.is_empty() {
        saved.remarks.insert(0, format!(
            "No {} were found under a heading that names them. If {file} has some, ask your agent to draft a note from it: `{} from {}`.",
            not_found.join(" and no "),
            notes.context.env.host.skill(),
            one_line(name),
        ));
    }
    Ok(saved)
}

/// A checkout gives every file the present time, so a committed one goes by its last commit.
fn written_at(context: &Context, file: &Path) -> Time {
    let modified = store::modified(context, &context.env.cwd.join(file));
    let committed =
        committed_at(context, file).and_then(|seconds| DateTime::from_timestamp(seconds, 0));
    let time = committed.map_or(modified, |time| time.with_timezone(modified.offset()));
    time.trunc_subsecs(3).min(context.now())
}

fn committed_at(context: &Context, file: &Path) -> Option<i64> {
    let repo = context.repo.as_ref()?;
    let path = context.inside(file)?;
    if repo.status().ok()?.changes.contains_key(&path) {
        return None;
    }
    repo.committed_at(&path).ok()?
}
