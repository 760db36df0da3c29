//! What a note's author is told before writing it.

use std::path::PathBuf;

use crate::context::Context;
use crate::format::{carry, steps, template};
use crate::history::{Activity, recent_records};
use crate::model::text::{clip, some_of};
use crate::model::{Header, Note, Result, Role, StoreKind, Track};
use crate::notes::Notes;
use crate::notes::compose::{position_in_words, standing_checks, this_round};
use crate::notes::placement::place_note;
use crate::notes::request::NoteFlags;
use crate::notes::results::Freshness;
use crate::store::TrackRule;
use crate::{disk, history, store};

const FILES_NAMED: usize = 8;

/// What an author needs in order to write a note.
#[derive(Debug)]
pub struct DraftFacts {
    /// Where to write it. The file does not exist yet.
    pub path: PathBuf,
    /// The track that it will go on, unless `starts_a_track`.
    pub track: Track,
    /// Whether it will go on a new track, named from its title.
    pub starts_a_track: bool,
    /// Why it goes where it does, in words that follow "because".
    pub why: String,
    /// The open note that it will supersede.
    pub replaces: Option<Header>,
    /// The open notes that it could continue instead. `None` if the store has only one track.
    pub others: Option<Vec<Header>>,
    /// What is known already and need not be written, as headed lists.
    pub facts: Vec<(&'static str, Vec<String>)>,
    /// Whether it is the project's first note, and nothing says that notes are to be shared.
    pub is_private: bool,
    /// The Markdown for its author to fill in.
    pub template: String,
}

/// Gathers what is known for a new note. It writes nothing but the folder for drafts.
pub fn prepare_draft(notes: &Notes, flags: &NoteFlags) -> Result<DraftFacts> {
    store::refuse_a_split(notes.context, notes.kind)?;
    let placement = place_note(notes, &[])?;
    let open = match &placement.track {
        Some(track) => notes.open_on(track)?,
        None => None,
    };
    let active = active_tasks(notes.context)?;
    let template =
        template::template(flags.detail(), flags.audience.unwrap_or_default(), !active.is_empty());
    let mut facts = measured_facts(notes, placement.track.as_ref(), open.as_ref())?;
    if let Some(open) = &open {
        facts.extend(inherited_facts(open));
    }
    facts.push((
        "The user has said (keep each rule that still holds)",
        crate::briefing::earlier::asked_in_this_task(notes.context),
    ));
    let parked = notes.store.parked()?;
    let parked = parked.lines().filter(|line| !line.is_empty());
    let parked = parked.map(|line| line.trim_start_matches("- ").into());
    facts
        .push(("Open issues that wait for the user's decision, which save adds", parked.collect()));
    facts.push(("Active in .tasks/STATUS.md", active));
    facts.retain(|(_, lines)| !lines.is_empty());

    let name = format!("{}-{}.md", notes.context.now().format("%Y%m%d-%H%M%S"), std::process::id());
    let mut path = notes.context.create_drafts_folder()?.join(name);
    // A folder's name that is not UTF-8 cannot be printed, so the way there is given instead.
    if path.to_str().is_none()
        && let Ok(below) = notes.context.env.cwd.strip_prefix(&notes.context.root)
        && let Ok(inside) = path.strip_prefix(&notes.context.root)
    {
        path = below.iter().map(|_| "..").collect::<PathBuf>().join(inside);
    }
    let others = placement.others.into_iter().map(|note| note.header).collect();
    Ok(DraftFacts {
        path,
        starts_a_track: placement.track.is_none(),
        track: placement.track.unwrap_or_default(),
        why: placement.why,
        replaces: open.map(|note| note.header),
        others: (notes.store.tracks() != TrackRule::OnlyDefault).then_some(others),
        facts,
        is_private: notes.kind == StoreKind::Files
            && notes.context.config.share.is_none()
            && notes.store.list(&[])?.headers.is_empty(),
        template,
    })
}

fn measured_facts(
    notes: &Notes,
    track: Option<&Track>,
    open: Option<&Note>,
) -> Result<Vec<(&'static str, Vec<String>)>> {
    let context = notes.context;
    let previous = match (open, track) {
        (Some(note), _) => Some(note.header.clone()),
        (None, Some(track)) => notes.store.last_closed(track)?,
        (None, None) => None,
    };
    let round = this_round(notes, previous.as_ref());
    let records = recent_records(context);
    let activity = Activity::sum_up(records.iter().filter(|record| round.has(record)));
    let mut checks = Vec::new();
    for check in standing_checks(notes.context, &records, &round) {
        let age = context.ago(check.ran_at);
        let freshness = Freshness::of(notes.context, &check);
        checks.push(format!("`{}`: {}, {age}, {freshness}", check.command, check.result()));
    }
    // If git fails, the line on the repository says so.
    let status = context.repo.as_ref().and_then(|repo| repo.status().ok());
    let dirty = status.into_iter().flat_map(|status| status.changes.keys());
    let mut edited: Vec<_> = activity.files.into_iter().cloned().collect();
    if context.env.session.is_some() {
        let touched = history::touched(context).into_iter().flatten();
        edited
            .extend(touched.filter(|path| status.is_some_and(|it| it.changes.contains_key(path))));
        edited.sort();
        edited.dedup();
    }
    let dirty = dirty.filter(|path| !edited.contains(path)).collect::<Vec<_>>();
    Ok(vec![
        ("Repository", vec![position_in_words(notes.context).unwrap_or_else(|error| error.cause)]),
        ("Edited in this round", one_line_of(&edited)),
        ("Other uncommitted files", one_line_of(dirty)),
        (
            "Committed in this round",
            activity.commits.into_iter().take(5).map(|it| clip(&it, 70)).collect(),
        ),
        ("Recorded checks, which save adds", checks),
    ])
}

fn active_tasks(context: &Context) -> Result<Vec<String>> {
    let path = disk::any_case(&context.root.join(".tasks"), "STATUS.md");
    let board = context.read(&path).unwrap_or_else(|error| {
        context.warn(format!("passed over {error}"));
        None
    });
    let lines = board.iter().flat_map(|board| board.lines());
    // A line that has the other colours too is the board's legend.
    let active = lines.filter(|line| line.contains('🔴') && !line.contains(['🟡', '🟢', '⚪']));
    Ok(active.take(10).map(|line| clip(line, 160)).collect())
}

fn one_line_of(paths: impl IntoIterator<Item = impl ToString>) -> Vec<String> {
    let line = some_of(paths, FILES_NAMED);
    if line.is_empty() { Vec::new() } else { vec![line] }
}

/// What the open note has that the next must not drop unseen.
fn inherited_facts(open: &Note) -> [(&'static str, Vec<String>); 3] {
    let objective = clip(open.sections.get(Role::Objective), 200);
    let carried = carry::open_items(&open.sections);
    [
        (
            "Its objective, kept unless you write another",
            Vec::from_iter(Some(objective).filter(|it| !it.is_empty())),
        ),
        (
            "Its next actions, dropped unless you write them again",
            steps::next_actions(&open.sections).iter().map(|step| clip(step, 200)).collect(),
        ),
        (
            "Carried forward, unless you pass --resolve ID or --resolve 'ID=answer'",
            carried.iter().map(|item| format!("[{}] {}", item.id, clip(&item.text, 80))).collect(),
        ),
    ]
}
