//! The seven hook programs, each as a table of its handlers. A program links only its own.

use super::dispatch::Needs::{AnyFolder, Git};
use super::dispatch::{On, Program};
use super::{
    commit, context_usage, guard_work, moved, multi_repo, record, record_checks, record_words,
    session_start, stop, wrap_up,
};
use crate::host::{Moment, programs as names};

pub const SESSION_START_READER: Program = Program {
    name: names::SESSION_START_READER,
    usual: Moment::Start,
    handlers: &[
        (AnyFolder, On::Start(multi_repo::start)),
        (Git, On::Start(session_start::start)),
        (Git, On::Start(guard_work::at_a_start)),
        (Git, On::TurnBegin(session_start::brief_if_owed)),
        (Git, On::Question(session_start::answer)),
    ],
};

pub const COMMIT_DETECTOR: Program = Program {
    name: names::COMMIT_DETECTOR,
    usual: Moment::AfterTool,
    handlers: &[(Git, On::AfterCommand(commit::signal_new_commits))],
};

pub const STOP_OFFER: Program = Program {
    name: names::STOP_OFFER,
    usual: Moment::Stop,
    handlers: &[(Git, On::TurnEnd(stop::offer_to_save))],
};

pub const WRAP_UP_DETECTOR: Program = Program {
    name: names::WRAP_UP_DETECTOR,
    usual: Moment::Prompt,
    handlers: &[(Git, On::Prompt(wrap_up::signal_a_goodbye))],
};

pub const WORK_RECORDER: Program = Program {
    name: names::WORK_RECORDER,
    usual: Moment::AfterTool,
    handlers: &[
        (AnyFolder, On::TurnBegin(record_words::record_prompt)),
        (AnyFolder, On::Prompt(guard_work::at_a_prompt)),
        (Git, On::Prompt(record::look_at_a_prompt)),
        (Git, On::Prompt(moved::at_a_prompt)),
        (Git, On::Prompt(wrap_up::signal_for_the_detector)),
        (AnyFolder, On::Edit(record::record_edits)),
        (AnyFolder, On::Edit(guard_work::after_an_edit)),
        (AnyFolder, On::AfterCommand(guard_work::after_a_command)),
        (AnyFolder, On::AfterCommand(record::finish_handoff_calls)),
        (AnyFolder, On::AfterCommand(record_checks::record_checks)),
        (AnyFolder, On::AfterCommand(record::record_command)),
        (Git, On::OtherWriter(guard_work::after_another_writer)),
        (Git, On::OtherWriter(record::record_another_writer)),
        (Git, On::CommandReport(record_checks::record_awaited)),
        (AnyFolder, On::Plan(record_words::record_plan)),
        (AnyFolder, On::Answers(record_words::record_answers)),
        (AnyFolder, On::TurnEnd(record_words::record_reply)),
        (Git, On::TurnEnd(|call, _| record::look_at_a_turns_end(call))),
        (AnyFolder, On::AnyStop(guard_work::at_a_stop)),
        (Git, On::TurnEnd(moved::at_a_stop)),
        (AnyFolder, On::Interrupt(record_words::record_interrupt)),
        (Git, On::Interrupt(record::look_at_a_turns_end)),
        (AnyFolder, On::End(record_words::record_end)),
    ],
};

/// It never says anything, so it cannot stop the command.
pub const WORK_KEEPER: Program = Program {
    name: names::WORK_KEEPER,
    usual: Moment::BeforeTool,
    handlers: &[
        (AnyFolder, On::BeforeCommand(guard_work::before_a_command)),
        (Git, On::BeforeCommand(moved::before_a_command)),
    ],
};

pub const CONTEXT_GUARD: Program = Program {
    name: names::CONTEXT_GUARD,
    usual: Moment::AfterTool,
    handlers: &[
        // Only this program runs after a round of tools, and starting a second there would cost more.
        (AnyFolder, On::Refusals(record_words::record_refusals)),
        (Git, On::AnyTool(context_usage::watch_usage)),
        (Git, On::AnyStop(context_usage::watch_usage)),
        (Git, On::BeforeCompaction(context_usage::steer_the_summary)),
        (Git, On::SubagentStart(context_usage::brief_the_subagent)),
    ],
};
