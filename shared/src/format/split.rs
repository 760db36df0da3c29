//! Sorts Markdown into roles by its headings. Text under a heading we do not know is kept.

use super::certain::certain_and_doubtful;
use super::layout::SectionLayout;
use super::markdown::{self, LineKind, MarkdownLine};
use super::outdated::outdated_steps;
use super::{roles, steps};
use crate::model::{Role, Sections};

/// Whether a line such as `**Next:** ...` opens a section.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Labels {
    #[default]
    Never,
    /// Only before any section, which is where our own log entries have one.
    First,
    Always,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Spelling {
    /// Its headings outrank the common ones: in an issue, "State" is the repository's.
    pub layout: Option<&'static SectionLayout>,
    pub labels: Labels,
    /// Whether the first top-level heading is the title.
    pub titled: bool,
    pub headings: Headings,
}

/// How closely a heading must match one that we know, in order to open a role's section.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Headings {
    /// As in a note that we stored, whose subsections must stay where they are.
    #[default]
    Exact,
    /// By its words, unless it is inside a role's section. A draft follows our template.
    OutermostByMeaning,
    /// By its words, unless it is inside a section that is briefed. Only what is certain takes the role.
    ByMeaning,
}

/// Markdown, sorted.
pub(super) struct Split {
    pub title: Option<String>,
    pub sections: Sections,
    /// The headings that name no role and are inside none. Their text is part of the state.
    pub unplaced: Vec<String>,
    /// What is under a role's heading and may not be of that role. It too is part of the state.
    pub doubtful: String,
}

/// A label counts as a heading of this level.
const LABEL_LEVEL: usize = 3;
/// An agent acts on the items of these, so a wrong one does harm.
const ACTED_ON: [Role; 5] =
    [Role::Next, Role::Questions, Role::DeadEnds, Role::Constraints, Role::Blockers];

impl Spelling {
    /// `inside` is the role whose section would hold the heading, if it opens none.
    fn role(&self, heading: &str, inside: Option<Role>) -> Option<Role> {
        let key = roles::key(heading);
        let known = roles::role_of(&key);
        if let (Some(layout), Some(Role::State)) = (self.layout, known)
            && let Some((_, own, _)) =
                layout.sections.iter().find(|(name, ..)| roles::key(name) == key)
        {
            return Some(*own);
        }
        match (self.headings, inside) {
            (Headings::OutermostByMeaning, None)
            | (Headings::ByMeaning, None | Some(Role::State | Role::Objective | Role::Learnings)) => {
                known.or_else(|| roles::meant_by(heading))
            }
            _ => known,
        }
    }

    /// A heading underlined with `===`, or a role's heading underlined with `---`.
    fn underlined<'a>(
        &self,
        line: &MarkdownLine<'a>,
        next: Option<&MarkdownLine>,
    ) -> Option<(usize, &'a str)> {
        let rule = next?.text.trim();
        let text = line.text.trim();
        if rule.len() < 3 || text.is_empty() || line.kind == LineKind::Quoted {
            return None;
        }
        if rule.chars().all(|c| c == '=') {
            return Some((1, text));
        }
        let is_an_item = markdown::without_list_marker(text) != text;
        let is_underlined = rule.chars().all(|c| c == '-') && !is_an_item;
        (is_underlined && self.role(text, None).is_some()).then_some((2, text))
    }
}

#[derive(Default)]
struct Splitter {
    sections: Sections,
    /// The roles whose headings enclose the current line, with their levels.
    open: Vec<(usize, Role)>,
    /// The last of those headings, as it was written.
    written: String,
    takes_only_the_certain: bool,
    /// The level of the enclosing heading that has a number, which makes it a step.
    step: Option<usize>,
    doubtful: String,
    /// The level of the enclosing subsection that names no role.
    subsection: Option<usize>,
    heading: Option<String>,
    /// What the role's heading said besides naming the role.
    remark: Option<String>,
    /// Whether the current section began with a label, and so ends at any other.
    labelled: bool,
    body: String,
    unplaced: Vec<String>,
}

impl Splitter {
    /// The role whose section a heading of this level would be inside.
    fn around(&self, level: usize) -> Option<Role> {
        self.open.iter().rfind(|(outer, _)| *outer < level).map(|(_, role)| *role)
    }
    /// Files the text gathered so far under its role. `has_more` says that a deeper heading follows.
    fn flush(&mut self, has_more: bool) {
        let role = self.open.last().map_or(Role::State, |(_, role)| *role);
        let body = std::mem::take(&mut self.body);
        let blank = body.split_inclusive('\n').take_while(|line| line.trim().is_empty());
        let body = if says_nothing(&body) { "" } else { &body[blank.map(str::len).sum()..] };
        let body = self.certain_part(role, body);
        if let Some(heading) = self.heading.take() {
            let template =
                matches!(&*roles::key(&heading), "completed" | "in progress" | "not started");
            if !(template && body.is_empty() && !has_more && heading.starts_with("### ")) {
                self.sections.add(role, &heading);
            }
        }
        if let Some(remark) = self.remark.take()
            && (has_more || !body.is_empty())
        {
            self.sections.add(role, &format!("{remark}:"));
        }
        self.sections.add(role, body);
    }

    /// Sets aside what of `body` may not be of `role`, with its subheading.
    fn certain_part<'a>(&mut self, role: Role, body: &'a str) -> &'a str {
        if !self.takes_only_the_certain || !ACTED_ON.contains(&role) || self.step.is_some() {
            return body;
        }
        let (certain, doubtful, place) = match (self.heading.take(), certain_and_doubtful(body)) {
            (Some(heading), _) => {
                ("", body, format!(": {}", heading.trim_start_matches(['#', ' '])))
            }
            (None, ("", all)) => ("", all, String::new()),
            (None, (first, rest)) => (first, rest, ", continued".into()),
        };
        if place.starts_with(':') || doubtful.contains(char::is_alphanumeric) {
            let text = format!("### {}{place}\n\n{}\n\n", self.written, doubtful.trim());
            self.sections.add(Role::State, &text);
            self.doubtful += &text;
        }
        certain
    }

    /// Begins the section of a heading, which names `role` or none.
    fn enter(&mut self, level: usize, heading: &str, role: Option<Role>) {
        let nested = self.subsection.is_some_and(|outer| level > outer);
        // Within a role's own subsection, "Next steps" are that subsection's, not the note's.
        let role = if nested && !self.open.is_empty() { None } else { role };
        self.flush(nested && role.is_none());
        self.open.retain(|(outer, _)| *outer < level);
        self.labelled = false;
        self.step = self.step.filter(|outer| level > *outer);
        if role.is_none() && steps::is_numbered(heading) && !self.open.is_empty() {
            self.step = self.step.or(Some(level));
        }
        match role {
            Some(role) => {
                self.written = heading.trim_end_matches(':').into();
                self.open.push((level, role));
                self.subsection = None;
                self.remark = roles::remark(heading, role).map(Into::into);
            }
            None if heading.is_empty() => {}
            None if nested => self.heading = Some(format!("#### {heading}")),
            None => {
                if self.open.is_empty() && !roles::is_about_the_state(heading) {
                    self.unplaced.push(heading.into());
                }
                self.heading = Some(format!("### {heading}"));
                self.subsection = Some(level);
            }
        }
    }

    fn push(&mut self, line: &MarkdownLine) {
        // Once sections are reordered, a later fence could close this one, so it is escaped.
        if let LineKind::Unclosed(column) = line.kind {
            self.body.extend([&line.text[..column], "\\", &line.text[column..], "\n"]);
        } else {
            self.body.extend([line.text, "\n"]);
        }
    }
}

/// `text` has been normalised.
pub(super) fn split(text: &str, dialect: Spelling) -> Split {
    let takes_only_the_certain = dialect.headings == Headings::ByMeaning;
    let mut splitter = Splitter { takes_only_the_certain, ..Splitter::default() };
    let mut title = None;
    let outdated = match dialect.headings {
        Headings::ByMeaning => outdated_steps(text),
        Headings::Exact | Headings::OutermostByMeaning => Vec::new(),
    };
    let mut lines = markdown::lines(text).peekable();
    while let Some(line) = lines.next() {
        let heading = line.heading().or_else(|| {
            let heading = dialect.underlined(&line, lines.peek())?;
            lines.next().and(Some(heading))
        });
        let first = splitter.open.is_empty();
        let labelled =
            dialect.labels == Labels::Always || (dialect.labels == Labels::First && first);
        let label = labelled.then(|| line.label()).flatten().filter(|(label, _)| {
            dialect.role(label, splitter.around(LABEL_LEVEL)).is_some()
                || (splitter.labelled && label.ends_with(':'))
        });
        let role_of = |heading, inside| match dialect.role(heading, inside) {
            Some(Role::Next) if outdated.binary_search(&line.offset).is_ok() => None,
            other => other,
        };
        match (heading, label) {
            (Some((1, heading)), _) if dialect.titled && first && title.is_none() => {
                title = Some(heading.to_owned());
            }
            (Some((level, heading)), _) => {
                splitter.enter(level, heading, role_of(heading, splitter.around(level)));
            }
            (None, Some((label, text))) => {
                splitter.subsection = None;
                let role = role_of(label, splitter.around(LABEL_LEVEL));
                splitter.enter(LABEL_LEVEL, label.trim_end_matches(':'), role);
                splitter.labelled = dialect.labels == Labels::Always;
                // What follows a label was not at the start of a line, and must not act as if it were.
                let opens_a_block = text.starts_with(['#', '<', '~']) || text.starts_with("```");
                splitter.body.extend([if opens_a_block { "\\" } else { "" }, text, "\n"]);
            }
            (None, None) => splitter.push(&line),
        }
    }
    splitter.flush(false);
    let Splitter { sections, unplaced, doubtful, .. } = splitter;
    Split { title, sections, unplaced, doubtful }
}

fn says_nothing(body: &str) -> bool {
    let body = body.trim();
    match body.lines().take(3).collect::<Vec<_>>()[..] {
        [] | ["-" | "—"] => true,
        [only] => roles::says_none(only),
        // A table with no rows.
        [head, rule] => {
            head.starts_with('|') && rule.contains('-') && rule.chars().all(|c| "|-: ".contains(c))
        }
        _ => false,
    }
}
