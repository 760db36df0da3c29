//! Turns a host's payload into an `Event`, and a reply into what that host reads.

use std::path::Path;

use chrono::TimeDelta;

use super::answer::Answer;
use super::dialect::{Moment, Variables};
use super::ending::CommandReport;
use super::event::{Event, Happening, Question, SessionStart, ShellCall, StartKind, TurnEnd};
use super::payload::Payload;
use super::{answer, markup};
use crate::model::Host;
use crate::model::local_path::native;
use crate::shell::{Script, powershell, without_inner_shells};

impl<'a> Payload<'a> {
    pub fn read(json: &'a [u8], wired_for: Host, variable: Variables) -> serde_json::Result<Self> {
        let mut payload: Self = serde_json::from_slice(json)?;
        payload.host = wired_for.or_its_borrower(&payload, variable);
        payload.fill_in_from_other_spellings();
        // Any tool may have a `command` or a `path` of its own that is not text. It is none of ours.
        if let Some(Ok(input)) = payload.tool_input.map(|raw| serde_json::from_str(raw.get())) {
            payload.input = input;
        }
        if payload.runs_powershell() {
            payload.input.command = payload.input.command.as_deref().map(powershell::to_posix);
        }
        payload.input.command = payload.input.command.map(|it| without_inner_shells(&it).into());
        Ok(payload)
    }

    /// `usual` is the moment that the program is taken to be run at, unless the payload names another.
    pub fn event(&'a self, usual: Moment, home: Option<&'a Path>) -> Event<'a> {
        Event {
            happening: self.happening(self.moment().unwrap_or(usual), home),
            is_in_a_subagent: self.agent_id.is_some(),

            context_limit: self.context_limit,
            payload: self,
        }
    }

    pub fn listener(&self, usual: Moment) -> Listener {
        let dialect = self.host.dialect();
        let print = match self.moment() {
            _ if self.question().is_some() => answer::usual,
            Some(Moment::BeforeCompaction) if dialect.steers_with_plain_text => answer::plain,
            _ => dialect.print,
        };
        let usual_name = match usual {
            Moment::Start => "SessionStart",
            Moment::Prompt => "UserPromptSubmit",
            Moment::BeforeTool => "PreToolUse",
            Moment::Stop => "Stop",
            _ => "PostToolUse",
        };
        Listener { event: self.hook_event_name.as_deref().unwrap_or(usual_name).into(), print }
    }

    fn moment(&self) -> Option<Moment> {
        let name = self.hook_event_name.as_deref()?;
        let mut known = self.host.dialect().events.iter();
        known.find(|(known, _)| *known == name).map(|(_, moment)| *moment)
    }

    fn question(&self) -> Option<Question> {
        self.hook_event_name.as_deref().filter(|name| name.starts_with("handoff:"))?.parse().ok()
    }

    fn happening(&'a self, moment: Moment, home: Option<&'a Path>) -> Happening<'a> {
        if let Some(question) = self.question() {
            return Happening::Question(question);
        }
        match moment {
            Moment::Start => Happening::Start(self.session_start()),
            Moment::Prompt => self.prompt(),
            Moment::BeforeTool => match self.shell_call(home) {
                Some(call) => Happening::BeforeCommand(call),
                None => (self.host.dialect().plan)(self).map_or(Happening::Other, Happening::Plan),
            },
            Moment::AfterTool => self.finished_tool(home),
            Moment::Stop | Moment::Failure => {
                Happening::TurnEnd(self.turn_end(moment == Moment::Failure))
            }
            Moment::Interrupt => Happening::Interrupt,
            Moment::End => Happening::End,
            Moment::BeforeCompaction => Happening::BeforeCompaction,
            Moment::SubagentStart => Happening::SubagentStart,
            Moment::Unanswerable => Happening::Other,
        }
    }

    fn session_start(&self) -> SessionStart {
        let kind = match self.source.as_deref() {
            Some("clear") => StartKind::Cleared,
            Some("compact") => StartKind::Compacted,
            Some("resume") => StartKind::Resumed,
            Some("fork") => StartKind::Forked,
            _ => StartKind::New,
        };
        let idle =
            self.seconds_since_last_response.and_then(|it| TimeDelta::try_seconds(it as i64));
        SessionStart { kind, idle }
    }

    fn prompt(&self) -> Happening<'_> {
        // Qwen Code shows a large paste as a placeholder there, and has the paste in `prompt`.
        let submitted =
            self.submitted_prompt.as_ref().filter(|it| !it.contains("[Pasted Content "));
        let whole = submitted.or(self.prompt.as_ref()).map_or("", |prompt| prompt.trim());
        match markup::typed_part(whole) {
            _ if self.agent_id.is_some() => Happening::Other,
            "" => Happening::HostsPrompt {
                is_tagged: whole.starts_with('<'),
                report: (self.host.dialect().notified_end)(whole),
            },
            typed => Happening::Prompt(typed),
        }
    }

    fn finished_tool(&'a self, home: Option<&'a Path>) -> Happening<'a> {
        let dialect = self.host.dialect();
        if let Some(call) = self.shell_call(home) {
            return Happening::AfterCommand(call);
        }
        if let Some(name) = (dialect.awaited_line)(self) {
            let ending = (dialect.ending)(self);
            return Happening::CommandReport(CommandReport { name, ending });
        }
        if let Some(plan) = (dialect.plan)(self) {
            return Happening::Plan(plan);
        }
        if self.tool_calls.is_some() {
            return Happening::Refusals(super::plans::refusals(self));
        }
        let (question_tool, read_answers) = dialect.questions;
        if self.tool() == question_tool {
            return Happening::Answers(read_answers(self));
        }
        if self.tool().starts_with("mcp_") {
            return Happening::OtherWriter;
        }
        let edited = (dialect.edited)(self);
        if edited.is_empty() || self.error.is_some() {
            return Happening::OtherTool;
        }
        Happening::Edit(edited.iter().map(|path| native(path)).collect())
    }

    fn shell_call(&'a self, home: Option<&'a Path>) -> Option<ShellCall<'a>> {
        let line = match self.tool() {
            // Claude Code removes a worktree with this, and runs no hook of its own for that.
            "ExitWorktree" => "git worktree remove",
            tool if self.host.dialect().shell_tools.contains(&tool) => {
                self.input.command.as_deref()?
            }
            _ => return None,
        };
        Some(ShellCall {
            script: Script::parse(line, home),
            start_folder: self.input.dir_path.as_deref().unwrap_or("."),
            duration: self.duration_ms.map(|it| TimeDelta::milliseconds(i64::from(it as u32))),
            is_in_the_background: self.input.run_in_background == Some(true),
            is_powershell: self.runs_powershell(),
            payload: self,
        })
    }

    fn runs_powershell(&self) -> bool {
        self.tool().eq_ignore_ascii_case("PowerShell")
            || (cfg!(windows) && self.host.dialect().is_powershell_on_windows)
    }

    fn turn_end(&self, has_failed: bool) -> TurnEnd {
        let mut tasks = self.background_tasks.iter().flatten().map(|it| it["status"].as_str());
        let timers = self.session_crons.iter().flatten().filter_map(|it| it["prompt"].as_str());
        let limits = self.host.dialect().usage_limits;
        TurnEnd {
            reply: self.last_reply.as_deref().map(markup::prose_of).filter(|it| !it.is_empty()),
            has_failed,
            is_a_usage_limit: self.error.as_deref().is_some_and(|error| limits.contains(&error)),
            timers: timers.map(Into::into).collect(),
            was_forced: self.stop_hook_active == Some(true),
            has_background_tasks: tasks
                .any(|it| !matches!(it, Some("completed" | "failed" | "killed" | "stopped"))),
        }
    }
}

/// Whoever reads what a hook prints.
pub struct Listener {
    /// The host's own name for what has happened.
    pub event: String,
    print: fn(Answer) -> Option<String>,
}

impl Listener {
    /// What to print, if there is anything that the host has a place for.
    pub fn text_for(&self, to_agent: Option<String>, to_user: Option<String>) -> Option<String> {
        to_agent.as_ref().or(to_user.as_ref())?;
        (self.print)(Answer { event: &self.event, to_agent, to_user })
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;
    use serde_json::{Value, json};

    use super::*;

    #[rstest]
    #[case(json!({ "hook_event_name": "UserPromptSubmit" }), |it: Happening| matches!(it, Happening::HostsPrompt { .. }))]
    #[case(json!({ "hook_event_name": "SessionEnd" }), |it: Happening| matches!(it, Happening::End))]
    #[case(json!({ "hook_event_name": "Stop" }), |it: Happening| matches!(it, Happening::TurnEnd(end) if !end.has_failed))]
    #[case(json!({ "hook_event_name": "StopFailure" }), |it: Happening| matches!(it, Happening::TurnEnd(end) if end.has_failed))]
    #[case(json!({ "tool_name": "Bash", "tool_input": { "command": "ls" } }), |it: Happening| matches!(it, Happening::AfterCommand(call) if call.script.line == "ls"))]
    #[case(json!({ "tool_name": "ExitPlanMode", "tool_response": { "plan": "p" } }), |it: Happening| matches!(it, Happening::Plan(_)))]
    #[case(json!({ "tool_name": "Edit", "tool_input": { "file_path": "a" } }), |it: Happening| matches!(it, Happening::Edit(files) if files == [Path::new("a")]))]
    #[case(json!({ "tool_name": "Edit", "tool_input": { "file_path": "a" }, "error": "no match" }), |it: Happening| matches!(it, Happening::OtherTool))]
    #[case(json!({ "tool_name": "Read", "tool_input": { "file_path": "a" } }), |it: Happening| matches!(it, Happening::OtherTool))]
    fn what_has_happened(#[case] sent: Value, #[case] is_expected: fn(Happening) -> bool) {
        let sent = sent.to_string();
        let payload = Payload::read(sent.as_bytes(), Host::Claude, |_| None).unwrap();
        assert!(is_expected(payload.event(Moment::AfterTool, None).happening));
    }
}
