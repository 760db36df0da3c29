//! Chooses what a session is told, by why it is asking.

use super::briefer::{Briefer, Briefing, Findings, LazyHistory};
use super::check_lines::check_lines;
use super::compacted::compacted;
use super::lost::Untold;
use super::quoting::quoted_line;
use super::recap::{Recap, facts_of};
use super::surroundings::Surroundings;
use super::{several, without_note};
use crate::context::Context;
use crate::drift;
use crate::history::{Outline, Task};
use crate::model::text::{DATA, clip};
use crate::model::{Note, Result, Time, Track};
use crate::notes::Notes;
use crate::notes::authors::{is_this_sessions, other_author};
use crate::notes::choose::{keep_the_current, named_or_chosen, no_note, notes_here};
use crate::notes::results::latest_results;
use crate::notes::shown::remember_as_shown;
use crate::notes::verdict::verdict_of;

/// Why the session is being briefed.
#[derive(Clone, Copy, Debug)]
pub enum Purpose<'a> {
    Fresh,
    /// `handoff go` has started it on a task, and on the note of this track if there is one.
    Launched(Option<&'a Track>),
    /// It already knows of everything up to this time.
    Continued(Option<Time>),
    Compacted,
    SwitchedBranch,
    Subagent,
}

/// `publish` is given ever fuller briefings, so that there is one to print whenever time runs out.
pub fn briefing(
    context: &Context,
    history: &LazyHistory,
    purpose: Purpose,
    publish: &dyn Fn(Briefing),
) -> Result<Briefing> {
    if let Purpose::Launched(None) = purpose {
        let task = history.get().to_take_up().map(|task| Task { since: None, ..task.clone() });
        let outline =
            Outline { told: Vec::from_iter(&task), lead: task.as_ref(), ..Outline::default() };
        return Ok(without_note::of_a_recap(
            context,
            Recap { is_taken_up: true, ..Recap::new(context, &outline, false) },
            &[],
        ));
    }
    let Some(mut notes) = Notes::if_local(context)? else {
        return Ok(match purpose {
            Purpose::Fresh | Purpose::Launched(_) => {
                without_note::without_network(context, history.get())
            }
            Purpose::Compacted => compacted(context, None, Vec::new()),
            Purpose::Continued(_) | Purpose::SwitchedBranch | Purpose::Subagent => {
                Briefing::default()
            }
        });
    };
    if let Purpose::Launched(track) = purpose {
        notes.scope.track = track.cloned();
    }
    let briefer = Briefer::new(&notes, history);
    match purpose {
        Purpose::Fresh | Purpose::Launched(_) => briefer.opening(publish, true),
        Purpose::Continued(since) => briefer.news(since),
        Purpose::Compacted => briefer.after_compaction(),
        Purpose::SwitchedBranch => briefer.after_a_switch(),
        Purpose::Subagent => briefer.for_a_subagent(),
    }
}

/// What a new session would be told: of the named note, else of this branch.
pub fn briefing_text(notes: &Notes, name: Option<&str>) -> Result<String> {
    let history = LazyHistory::new(notes.context);
    let briefer = Briefer::new(notes, &history);
    let briefing = match name {
        None if notes.scope.track.is_none() && notes.store.comes_with_the_checkout() => {
            briefer.opening(&drop, false)?
        }
        _ => {
            let chosen = [named_or_chosen(notes, name)?];
            if name.is_none() {
                remember_as_shown(notes.context, &chosen);
            }
            briefer.of_notes(&chosen, &briefer.findings(&chosen, &drop))
        }
    };
    briefing.for_agent.ok_or_else(|| no_note(notes))
}

impl Briefer<'_> {
    fn of_notes(&self, notes: &[Note], findings: &Findings) -> Briefing {
        match notes {
            [note] => self.of_note(note, findings),
            several => self.of_several(several, findings),
        }
    }

    /// The note comes first, then its verdict, then what the journal adds.
    fn findings(&self, notes: &[Note], publish: &dyn Fn(Briefing)) -> Findings {
        let briefed = &notes[..notes.len().min(several::BRIEFED)];
        let not_yet = drift::unverifiable("there was no time to compare it; `handoff resume` does");
        let mut findings =
            Findings { verdicts: vec![not_yet; briefed.len()], ..Findings::default() };
        publish(self.of_notes(notes, &findings));
        // Git's status is still on its way, so this costs little now.
        self.history.read_ahead();
        for (index, note) in briefed.iter().enumerate() {
            findings.verdicts[index] = verdict_of(self.notes, note);
            publish(self.of_notes(notes, &findings));
        }
        findings.recap = match (notes.first(), &self.notes.scope.track) {
            (Some(note), Some(_)) => {
                Recap::new(self.context, &self.history.get().outline_of_only(&facts_of(note)), true)
            }
            (note, _) => Recap::for_a_start(self.context, self.history.get(), note),
        };
        if let [note] = notes {
            let results = latest_results(self.context, note, &findings.recap.checks());
            findings.checks = check_lines(results.iter().flatten().collect(), self.context);
        }
        findings
    }

    fn opening(&self, publish: &dyn Fn(Briefing), is_a_start: bool) -> Result<Briefing> {
        let mut here = notes_here(self.notes)?;
        let unreachable = here.notes.extract_if(.., |note| {
            note.record().is_some_and(|record| record.paths.values().any(|saved| saved.is_work()))
                && other_author(self.context, note).is_some()
                && verdict_of(self.notes, note).is_with_its_author()
        });
        let with_their_authors: Vec<_> = unreachable.map(|note| note.header.id).collect();
        keep_the_current(self.context, &mut here.notes);
        if let ([note], []) = (&here.notes[..], &with_their_authors[..]) {
            // After two machines' work is merged, a track can have an open note from each.
            let track = &note.header.track;
            if here.listing.headers.iter().filter(|header| header.track == *track).count() > 1 {
                here.notes = self.notes.read_open_on(track)?.notes;
            }
        }
        if here.notes.is_empty() {
            let surroundings = Surroundings::gather(self.notes, &here, &with_their_authors);
            let mut briefing =
                self.without_note(&surroundings, Untold::find(self.context, is_a_start, &[]))?;
            briefing.for_user.extend(surroundings.cautions);
            return Ok(briefing);
        }
        remember_as_shown(self.context, &here.notes[..here.notes.len().min(several::BRIEFED)]);
        let mut findings = self.findings(&here.notes, publish);
        findings.lost = Untold::find(self.context, is_a_start, &findings.verdicts);
        findings.surroundings = Surroundings::gather(self.notes, &here, &with_their_authors);
        let mut briefing = self.of_notes(&here.notes, &findings);
        briefing.for_user.extend(findings.surroundings.cautions);
        briefing.lead = findings.recap.lead;
        publish(briefing.clone());
        Ok(briefing)
    }

    /// A session that goes on has its own context, so it hears only of a note it cannot know.
    fn news(&self, since: Option<Time>) -> Result<Briefing> {
        let mut notes = notes_here(self.notes)?.notes;
        notes.retain(|note| {
            !is_this_sessions(self.context, note) && Some(note.header.created_at) > since
        });
        Ok(self.pointer("Since this session was last here, a newer note was saved", notes.first()))
    }

    fn after_a_switch(&self) -> Result<Briefing> {
        let mut notes = notes_here(self.notes)?.notes;
        notes.retain(|note| note.header.branch.is_some() && !is_this_sessions(self.context, note));
        Ok(self.pointer("This branch has an open note", notes.first()))
    }

    /// One line that says that a note exists.
    fn pointer(&self, news: &str, note: Option<&Note>) -> Briefing {
        let Some(Note { header, .. }) = note else { return Briefing::default() };
        let age = self.context.ago(header.created_at);
        let which = format!("\"{}\", {age}, on track {}", clip(&header.title, 60), header.track);
        let for_agent = format!(
            "[handoff:briefing] {news}: {}. If it bears on the work, `handoff resume` prints it. {DATA}",
            quoted_line(&which)
        );
        Briefing::new(for_agent, vec![format!("{}: {which}", news.to_lowercase())])
    }
}
