//! The plans that agents put forward, and what the user says in refusing one, or any other call.

use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use super::payload::Payload;
use crate::disk;

/// How Claude Code begins the result of a call that the user refused, and what comes before their reason.
const REFUSED: &str = "The user doesn't want to proceed with this tool use.";
const BEFORE_THE_REASON: &str = "the user said:\n";
const CLAUDES_TOOL: &str = "ExitPlanMode";
const OTHERS_TOOL: &str = "exit_plan_mode";

pub struct ProposedPlan {
    pub text: String,
    pub is_approved: bool,
}

pub struct Refusal {
    /// What the agent wanted to do, in a few words.
    pub what: String,
    pub reason: String,
}

/// It sends the plan before the user has answered, and again if they approve, with their edits.
pub(super) fn of_claude(payload: &Payload) -> Option<ProposedPlan> {
    if payload.tool() != CLAUDES_TOOL {
        return None;
    }
    let (response, input) = (payload.response(), payload.whole_input());
    let text = response["plan"].as_str().or(input["plan"].as_str())?.into();
    Some(ProposedPlan { text, is_approved: response.is_object() })
}

pub(super) fn of_copilot(payload: &Payload) -> Option<ProposedPlan> {
    in_the_input(payload, "summary", ("text_result_for_llm", "Plan approved"))
}

pub(super) fn of_qwen(payload: &Payload) -> Option<ProposedPlan> {
    in_the_input(payload, "plan", ("llmContent", "User approved"))
}

fn in_the_input(
    payload: &Payload,
    key: &str,
    (result, approval): (&str, &str),
) -> Option<ProposedPlan> {
    if payload.tool() != OTHERS_TOOL {
        return None;
    }
    let is_approved =
        payload.response()[result].as_str().is_some_and(|it| it.starts_with(approval));
    Some(ProposedPlan { text: payload.whole_input()[key].as_str()?.into(), is_approved })
}

/// It names the plan's file, and only once that is approved.
pub(super) fn of_gemini(payload: &Payload) -> Option<ProposedPlan> {
    if payload.tool() != OTHERS_TOOL {
        return None;
    }
    let response = payload.response();
    let file = response["returnDisplay"].as_str()?.strip_prefix("Plan approved: ")?;
    Some(ProposedPlan { text: text_of(file.trim())?, is_approved: true })
}

/// Codex shows a plan to no hook, but may name its file in the prompt that follows the approval.
pub(super) fn named_in(prompt: &str) -> Option<String> {
    let rest = prompt.strip_prefix("Read the approved plan at ")?;
    text_of(
        rest.strip_suffix(" and implement it.")
            .filter(|file| file.ends_with("approved-plan.md"))?,
    )
}

fn text_of(file: &str) -> Option<String> {
    disk::read(Path::new(file))
        .inspect_err(|error| log::warn!("a plan is not recorded: {}", error.cause))
        .ok()?
}

/// Only the event for a whole round of calls has these, and nearly always it has none.
pub(super) fn refusals(payload: &Payload) -> Vec<Refusal> {
    #[derive(Deserialize)]
    struct FinishedCall {
        tool_name: String,
        tool_input: Value,
        tool_response: Value,
    }
    let calls =
        payload.tool_calls.map(|raw| raw.get()).filter(|calls| calls.contains("the user said:"));
    let calls: Vec<FinishedCall> =
        calls.and_then(|it| serde_json::from_str(it).ok()).unwrap_or_default();
    let refusal = |call: FinishedCall| {
        let (_, reason) =
            call.tool_response.as_str()?.strip_prefix(REFUSED)?.split_once(BEFORE_THE_REASON)?;
        let what =
            match (call.tool_input["command"].as_str(), call.tool_input["file_path"].as_str()) {
                _ if call.tool_name == CLAUDES_TOOL => "the plan".into(),
                (Some(command), _) => format!("`{command}`"),
                (_, Some(file)) => format!("{} {file}", call.tool_name),
                _ => call.tool_name.clone(),
            };
        Some(Refusal { what, reason: reason.trim().into() })
    };
    calls.into_iter().filter_map(refusal).collect()
}
