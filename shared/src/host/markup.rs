//! Tells what a person typed, and what an agent said to them, from what the hosts add. Hosts copy
//! each other's markup and run each other's hooks, so there is one list for all.

/// The hosts' elements whose names look like HTML. Any name with `-` or `_` is taken for a host's too.
const ELEMENTS: [&str; 4] = ["skill", "channel", "heartbeat", "instructions"];

/// A prompt that begins so is all the host's.
const NOT_TYPED: &[&str] = &[
    "[SYSTEM NOTIFICATION",
    "[Request interrupted by user",
    "Base directory for this skill:",
    "This session is being continued from a previous conversation",
    // What `/init` stands for.
    "Please analyze this codebase and create a CLAUDE.md file",
    "Generate a file named AGENTS.md that serves as a contributor guide",
    "You are an AI agent that brings the power of Gemini directly into the terminal.",
    "You are Qwen Code, an interactive CLI agent.",
    "Analyze this codebase and create a .github/copilot-instructions.md file",
];

/// Codex's editor extension and app put the open files and attachments first, under these headings.
const EDITOR_CONTEXT: [&str; 2] =
    ["# Context from my IDE setup:", "# Files mentioned by the user:"];
const AFTER_EDITOR_CONTEXT: &str = "## My request for Codex:";
/// Gemini CLI and Qwen Code append the files that a prompt names with `@`.
const BEFORE_NAMED_FILES: &str = "\n--- Content from referenced files ---";

/// Claude Code appends this to a plan that it hands to a new session.
const AFTER_A_PLAN: &str = "\n\nIf you need specific details from before exiting plan mode";

/// What opens and closes a part of a reply that the user does not see as words.
const HIDDEN: &[(&str, &str)] = &[
    ("<oai-mem-citation>", "</oai-mem-citation>"),
    ("<thinking>", "</thinking>"),
    ("\u{e200}", "\u{e201}"),
    ("【F:", "】"),
];
/// These mark text that is itself part of the reply.
const MARKS: [&str; 3] = ["<proposed_plan>", "</proposed_plan>", "[no response text]"];

pub(super) fn typed_part(prompt: &str) -> &str {
    let mut rest = prompt.trim();
    while let Some(after) = after_an_element(rest) {
        rest = after.trim_start();
    }
    if NOT_TYPED.iter().any(|start| rest.starts_with(start)) {
        return "";
    }
    if EDITOR_CONTEXT.iter().any(|start| rest.starts_with(start))
        && let Some((_, request)) = rest.split_once(AFTER_EDITOR_CONTEXT)
    {
        rest = request;
    }
    for start in [BEFORE_NAMED_FILES, AFTER_A_PLAN] {
        rest = rest.split_once(start).map_or(rest, |(typed, _)| typed);
    }
    rest.trim()
}

/// What follows the host's element that `text` begins with, if it begins with one.
fn after_an_element(text: &str) -> Option<&str> {
    let (tag, inside) = text.strip_prefix('<')?.split_once('>')?;
    let name = tag.split([' ', '\n', '/']).next()?;
    let is_a_name = name.starts_with(char::is_alphabetic)
        && name.chars().all(|c| c.is_alphanumeric() || "-_:.".contains(c));
    if !is_a_name || !(name.contains(['-', '_']) || ELEMENTS.contains(&name)) {
        return None;
    }
    match inside.split_once(&format!("</{name}>")) {
        // What follows a notification is the host's advice on it.
        _ if name.ends_with("notification") => Some(""),
        Some((_, after)) => Some(after),
        // A tag with no end that has words on its own line is only being talked of.
        None if inside.starts_with(' ') => None,
        None => Some(""),
    }
}

pub(super) fn prose_of(reply: &str) -> String {
    let lines: Vec<_> = reply.lines().filter(|line| !is_a_directive(line.trim())).collect();
    let mut prose = lines.join("\n");
    for (open, close) in HIDDEN {
        prose = without_spans(&prose, open, close);
    }
    prose = without_numbered_citations(&prose);
    for mark in MARKS {
        prose = prose.replace(mark, "");
    }
    prose.trim().into()
}

/// Codex's app acts on lines such as `::git-push{branch="lexer"}`.
fn is_a_directive(line: &str) -> bool {
    let name = line.strip_prefix("::").and_then(|rest| rest.split_once('{'));
    line.ends_with('}')
        && name.is_some_and(|(name, _)| name.chars().all(|c| c.is_ascii_lowercase() || c == '-'))
}

fn without_spans(mut text: &str, open: &str, close: &str) -> String {
    let mut kept = String::new();
    while let Some((before, inside)) = text.split_once(open)
        && let Some((_, after)) = inside.split_once(close)
    {
        kept += before;
        text = after;
    }
    kept + text
}

/// Such as `【3f2a†L1-L4】`. Without the dagger, those brackets are Chinese or Japanese punctuation.
fn without_numbered_citations(text: &str) -> String {
    let pieces = text.split_inclusive('】').map(|piece| match piece.rsplit_once('【') {
        Some((before, inside)) if inside.contains('†') && inside.ends_with('】') => before,
        _ => piece,
    });
    pieces.collect()
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    #[rstest]
    #[case("<hook_context>a &lt;b&gt;</hook_context>\n\nFix it", "Fix it")]
    #[case(
        "<ide_opened_file>a.rs</ide_opened_file>\n<ide_selection>x</ide_selection>Fix it",
        "Fix it"
    )]
    #[case(
        "# Context from my IDE setup:\n## Open tabs:\n- a\n## My request for Codex:\nFix it\n",
        "Fix it"
    )]
    #[case(
        "Fix @.env\n--- Content from referenced files ---\nA=1\n--- End of content ---",
        "Fix @.env"
    )]
    #[case("<task-notification>\ndone\n</task-notification>\nRead the output file.", "")]
    #[case("<system_notification>\nShell command done\n</system_notification>", "")]
    #[case("<skill-context name=\"x\">\nDo it", "")]
    #[case("Base directory for this skill: /x\n\n# Handoff", "")]
    #[case(
        "<button class=\"a\">Go</button> is too wide",
        "<button class=\"a\">Go</button> is too wide"
    )]
    #[case("<cross-session-message from=\"a\">Done for today.</cross-session-message>", "")]
    #[case("<channel source=\"chat\">Deploy it</channel>", "")]
    #[case("<codex_delegation>\nFix it\n</codex_delegation>", "")]
    #[case("\nYou are Qwen Code, an interactive CLI agent. Analyze the current directory", "")]
    #[case("<my-button>Go</my-button>\nWhy is it so wide?", "Why is it so wide?")]
    #[case("<app-root/> never renders", "<app-root/> never renders")]
    #[case("<!-- a --> is left in the page", "<!-- a --> is left in the page")]
    fn what_was_typed(#[case] prompt: &str, #[case] typed: &str) {
        assert_eq!(super::typed_part(prompt), typed);
    }

    #[rstest]
    #[case("Pushed.\n\n::git-stage{cwd=\"/a\"}\n::git-push{cwd=\"/a\" branch=\"b\"}", "Pushed.")]
    #[case("Fixed.\n<oai-mem-citation>\n<citation_entries>\nM.md:1\n</oai-mem-citation>", "Fixed.")]
    #[case("Fixed.【F:src/a.rs†L1-L4】【3f2a†L1】\u{e200}cite\u{e202}turn0\u{e201}", "Fixed.")]
    #[case("【注意】 Use\n::std::fs::{read}", "【注意】 Use\n::std::fs::{read}")]
    #[case("[no response text]", "")]
    fn what_was_said(#[case] reply: &str, #[case] prose: &str) {
        assert_eq!(super::prose_of(reply), prose);
    }
}
