//! Sorts Markdown into roles by its headings. Text under a heading we do not know is kept.

use super::layout::Layout;
use super::markdown::{self, Kind, Line};
use super::roles;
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
pub(super) struct Dialect {
    /// Its headings outrank the common ones: in an issue, "State" is the repository's.
    pub layout: Option<&'static Layout>,
    pub labels: Labels,
    /// Whether the first top-level heading is the title.
    pub titled: bool,
    pub hand_written: bool,
}

/// A label counts as a heading of this level.
const LABEL_LEVEL: usize = 3;

impl Dialect {
    fn role(&self, heading: &str) -> Option<Role> {
        let key = roles::key(heading);
        let known = roles::role_of(&key);
        let own = self
            .layout
            .filter(|_| known == Some(Role::State))
            .and_then(|layout| layout.sections.iter().find(|(name, ..)| roles::key(name) == key));
        let guessed = || (self.hand_written && roles::names_next_steps(&key)).then_some(Role::Next);
        own.map(|(_, role, _)| *role).or(known).or_else(guessed)
    }

    /// A heading underlined with `===`, or a role's heading underlined with `---`.
    fn underlined<'a>(&self, line: &Line<'a>, next: Option<&Line>) -> Option<(usize, &'a str)> {
        let rule = next?.text.trim();
        let made_of = |mark| rule.len() >= 3 && rule.chars().all(|c| c == mark);
        let text =
            Some(line.text.trim()).filter(|text| !text.is_empty() && line.kind != Kind::Quoted)?;
        let is_item = markdown::without_list_marker(text) != text;
        (made_of('=').then_some((1, text))).or_else(|| {
            (made_of('-') && !is_item && self.role(text).is_some()).then_some((2, text))
        })
    }

    /// A bold label at the start of a line, and the text after it.
    fn label<'a>(line: &Line<'a>) -> Option<(&'a str, &'a str)> {
        let (label, rest) =
            line.text.strip_prefix("**").filter(|_| line.kind == Kind::Text)?.split_once("**")?;
        let text = rest
            .strip_prefix(':')
            .or((label.ends_with(':') || rest.trim().is_empty()).then_some(rest))?;
        Some((label, text.trim()))
    }
}

#[derive(Default)]
struct Splitter {
    sections: Sections,
    /// The roles whose headings enclose the current line, with their levels.
    open: Vec<(usize, Role)>,
    /// The level of the enclosing subsection that names no role.
    subsection: Option<usize>,
    heading: Option<String>,
    /// What the role's heading said besides naming the role.
    remark: Option<String>,
    /// Whether the current section began with a label, and so ends at any other.
    labelled: bool,
    body: String,
}

impl Splitter {
    /// `has_more` says that a deeper heading follows.
    fn flush(&mut self, has_more: bool) {
        let role = self.open.last().map_or(Role::State, |(_, role)| *role);
        let body = std::mem::take(&mut self.body);
        let blank = body.split_inclusive('\n').take_while(|line| line.trim().is_empty());
        let body = if says_nothing(&body) { "" } else { &body[blank.map(str::len).sum()..] };
        if let Some(heading) = self.heading.take() {
            let template =
                matches!(&*roles::key(&heading), "completed" | "in progress" | "not started");
            if !(template && body.is_empty() && !has_more && heading.starts_with("### ")) {
                self.sections.add(role, &heading);
            }
        }
        if let Some(remark) = self.remark.take().filter(|_| has_more || !body.is_empty()) {
            self.sections.add(role, &format!("{remark}:"));
        }
        self.sections.add(role, body);
    }

    fn enter(&mut self, level: usize, heading: &str, role: Option<Role>) {
        let nested = self.subsection.is_some_and(|outer| level > outer);
        // Within a role's own subsection, "Next steps" are that subsection's, not the note's.
        let role = role.filter(|_| !nested || self.open.is_empty());
        self.flush(nested && role.is_none());
        self.open.retain(|(outer, _)| *outer < level);
        self.labelled = false;
        match role {
            Some(role) => {
                self.open.push((level, role));
                self.subsection = None;
                self.remark = roles::remark(heading).map(Into::into);
            }
            None if heading.is_empty() => {}
            None if nested => self.heading = Some(format!("#### {heading}")),
            None => (self.heading, self.subsection) = (Some(format!("### {heading}")), Some(level)),
        }
    }

    fn push(&mut self, line: &Line) {
        // Once sections are reordered, a later fence could close this one, so it is escaped.
        if let Kind::Unclosed(column) = line.kind {
            self.body.extend([&line.text[..column], "\\", &line.text[column..], "\n"]);
        } else {
            self.body.extend([line.text, "\n"]);
        }
    }
}

/// The title, if the dialect has one, and the sections of normalised text.
pub(super) fn split(text: &str, dialect: Dialect) -> (Option<String>, Sections) {
    let mut splitter = Splitter::default();
    let mut title = None;
    let mut lines = markdown::lines(text).peekable();
    while let Some(line) = lines.next() {
        let heading = line.heading().or_else(|| {
            let heading = dialect.underlined(&line, lines.peek())?;
            lines.next().and(Some(heading))
        });
        let first = splitter.open.is_empty();
        let labelled =
            dialect.labels == Labels::Always || (dialect.labels == Labels::First && first);
        let label = labelled.then(|| Dialect::label(&line)).flatten().filter(|(label, _)| {
            dialect.role(label).is_some() || (splitter.labelled && label.ends_with(':'))
        });
        match (heading, label) {
            (Some((1, heading)), _) if dialect.titled && first && title.is_none() => {
                title = Some(heading.to_owned());
            }
            (Some((level, heading)), _) => splitter.enter(level, heading, dialect.role(heading)),
            (None, Some((label, text))) => {
                splitter.subsection = None;
                splitter.enter(LABEL_LEVEL, label.trim_end_matches(':'), dialect.role(label));
                splitter.labelled = dialect.labels == Labels::Always;
                // What follows a label was not at the start of a line, and must not act as if it were.
                let opens_a_block = text.starts_with(['#', '<', '~']) || text.starts_with("```");
                splitter.body.extend([if opens_a_block { "\\" } else { "" }, text, "\n"]);
            }
            (None, None) => splitter.push(&line),
        }
    }
    splitter.flush(false);
    (title, splitter.sections)
}

fn says_nothing(body: &str) -> bool {
    let body = body.trim();
    let rows: Vec<_> = body.lines().take(3).collect();
    let empty_table = matches!(rows[..], [head, rule]
        if head.starts_with('|') && rule.contains('-') && rule.chars().all(|c| "|-: ".contains(c)));
    let word = || body.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase();
    let none = ["none", "none recorded", "n/a", "none this round", "нет на этом раунде"];
    matches!(body, "" | "-" | "—") || empty_table || (rows.len() == 1 && none.contains(&&*word()))
}
