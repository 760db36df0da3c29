//! What differs between the agent clients. Each has one file here. The rest of the code gets an
//! `Event`, asks a `Dialect` or a `Layout`, and names no host.

mod answer;
mod claude;
mod codex;
mod command_line;
mod copilot;
mod cursor;
mod dialect;
mod ending;
mod event;
mod gemini;
mod generic;
mod hosts;
mod launch;
mod layout;
mod markup;
mod patch;
mod payload;
mod plans;
pub mod programs;
mod questions;
mod qwen;
mod reading;
mod transcript;
mod vscode;
mod wiring;

pub use dialect::{Moment, Places, Usage, Variables};
pub use ending::{CommandReport, Ending};
pub use event::{Event, Happening, Question, SessionStart, ShellCall, StartKind, TurnEnd};
pub use launch::Platform;
pub use layout::Layout;
pub use payload::Payload;
pub use plans::{ProposedPlan, Refusal};
pub use programs::HOOKS;
pub use questions::Answered;
pub use reading::Listener;
pub use wiring::HookEntry;
