//! Which store a project uses. This is the one place that lists them.

use super::imports::WithImports;
use super::interface::Store;
use super::{files, github, log, next};
use crate::config::{PROJECT_FILE, has_opt_in_line};
use crate::context::Context;
use crate::model::{Error, Result, StoreKind};

/// The stores whose notes are files of the project, each with how to see a sign of it there.
const LOCAL: [(StoreKind, FindSign); 3] =
    [(StoreKind::Files, files::sign), (StoreKind::Log, log::sign), (StoreKind::Next, next::sign)];

/// Returns what to call the sign, if there is one.
type FindSign = fn(&Context) -> Result<Option<&'static str>>;

fn is_local(kind: StoreKind) -> bool {
    LOCAL.iter().any(|(local, _)| *local == kind)
}

/// `repo` is the `--repo` flag.
pub fn open<'p>(
    context: &'p Context,
    kind: StoreKind,
    repo: Option<&str>,
) -> Result<Box<dyn Store + 'p>> {
    Ok(match kind {
        StoreKind::Files => Box::new(files::Files::new(context)),
        StoreKind::Log => Box::new(WithImports::new(context, log::Log::new(context), has_a_store)),
        StoreKind::Next => {
            Box::new(WithImports::new(context, next::Next::new(context), has_a_store))
        }
        StoreKind::Github => Box::new(github::Github::new(context, repo)?),
    })
}

/// The github store itself, for what only it can do.
pub fn issues<'p>(
    context: &'p Context,
    kind: StoreKind,
    repo: Option<&str>,
) -> Result<github::Github<'p>> {
    if is_local(kind) {
        return Err(Error::declined(
            "this works only on the github store",
            "Pass --repo OWNER/NAME.",
        ));
    }
    github::Github::new(context, repo)
}

/// The store that the `--store` and `--repo` flags name, else the one in use, if there is one.
pub fn meant(
    context: &Context,
    named: Option<StoreKind>,
    repo: Option<&str>,
) -> Result<Option<StoreKind>> {
    match (named, repo) {
        (Some(kind), Some(_)) if is_local(kind) => Err(Error::declined(
            format!("--repo means the github store, not {kind}"),
            "Drop one of the two flags.",
        )),
        (_, Some(_)) => Ok(Some(StoreKind::Github)),
        (Some(kind), None) => Ok(Some(kind)),
        (None, None) => in_use(context),
    }
}

/// The project's store, unless reading it takes the network, which a hook never uses.
pub fn within_reach(context: &Context) -> Result<Option<StoreKind>> {
    let kind = in_use(context)?.unwrap_or_default();
    Ok(is_local(kind).then_some(kind))
}

/// The store that the settings name, else the one that the project shows signs of using.
fn in_use(context: &Context) -> Result<Option<StoreKind>> {
    if context.config.store.is_some() {
        return Ok(context.config.store);
    }
    let mut signs = Vec::new();
    for (kind, find_sign) in LOCAL {
        if let Some(sign) = find_sign(context)? {
            signs.push((kind, sign));
        }
    }
    match signs[..] {
        [] => Ok(has_opt_in_line(&context.root).then_some(StoreKind::Next)),
        [(kind, _)] => Ok(Some(kind)),
        [(first, one), (second, other), ..] => Err(Error::declined(
            format!("this project shows signs of two stores: {one} and {other}"),
            format!(
                "Choose one with `store = \"{first}\"` or `store = \"{second}\"` in {PROJECT_FILE}."
            ),
        )),
    }
}

fn has_a_store(context: &Context) -> bool {
    matches!(in_use(context), Ok(Some(_)))
}

/// Refuses to start the local store `kind` beside the one in use.
pub fn refuse_a_split(context: &Context, kind: StoreKind) -> Result<()> {
    // Where there are signs of two already, naming one is how the user gets on.
    let Ok(Some(used)) = in_use(context) else { return Ok(()) };
    if used == kind || !is_local(kind) {
        return Ok(());
    }
    if context.config.store.is_none() && open(context, used, None)?.list(&[])?.headers.is_empty() {
        return Ok(());
    }
    Err(Error::declined(
        format!("this project uses the {used} store, and its notes would be split"),
        format!("Drop --store, or switch with `store = \"{kind}\"` in {PROJECT_FILE}."),
    ))
}
