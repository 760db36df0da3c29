//! Who wrote a note.

use crate::context::Context;
use crate::model::text::clip;
use crate::model::{Note, Origin};
use crate::session;

/// The name of a note's author, if that is known to be someone else.
pub fn other_author<'n>(context: &Context, note: &'n Note) -> Option<&'n str> {
    let repo = context.repo.as_ref()?;
    note.origin.author.as_deref().filter(|author| repo.may_be_the_user(author) == Ok(false))
}

/// Words that follow a note's title if it is someone else's, or from another machine.
pub fn attribution(context: &Context, note: &Note) -> String {
    if let Some(author) = other_author(context, note) {
        return format!(" by {}", clip(author, 40));
    }
    match (&note.origin.machine, session::machine(&context.env)) {
        (Some(there), Some(here)) if *there != here => " from another machine".into(),
        _ => String::new(),
    }
}

/// Who is writing, and where.
pub fn origin_here(context: &Context) -> Origin {
    let env = &context.env;
    // A note without its author or its machine is still a note.
    let author = context.repo.as_ref().and_then(|repo| repo.user_name().ok()?);
    Origin {
        source_host: env.host,
        session_id: env.session.as_ref().map(ToString::to_string),
        author: author.map(Into::into),
        machine: session::machine(env),
        ..Origin::default()
    }
}

pub fn is_this_sessions(context: &Context, note: &Note) -> bool {
    let session = context.env.session.as_ref();
    session.is_some_and(|id| note.origin.session_id.as_deref() == Some(id.as_str()))
}
