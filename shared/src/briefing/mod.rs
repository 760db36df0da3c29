//! What a session is told when it starts.

mod briefer;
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
mod recovery;
mod several;
mod surroundings;
mod without_note;

pub use briefer::Briefing;
pub use children::{Child, of_children};
pub use opening::{Purpose, briefing, briefing_text, inheritance};
pub use recovery::what_is_left;

pub use self::lost::ASK_FIRST;
pub use self::quoting::quoted_line;
pub use crate::model::text::DATA;
