//! What a session is told when it starts.

mod briefer;
mod check_lines;
mod children;
mod compacted;
mod dialogue;
pub mod earlier;
mod fit;
mod journal;
mod lost;
pub mod moved;
mod note_text;
mod one;
mod opening;
mod quoting;
mod recap;
mod several;
mod surroundings;
mod task_report;
mod way_back;
mod without_note;

pub use briefer::{Briefing, LazyHistory};
pub use children::{Child, of_children};
pub use opening::{Purpose, briefing, briefing_text};
pub use recap::facts_of;
pub use task_report::{TaskReport, in_words};
pub use way_back::turns_of_others;

pub use self::lost::ASK_FIRST;
pub use self::quoting::quoted_line;
pub use crate::model::text::DATA;
