//! Which repository, on which host. A note must never be posted to a namesake elsewhere.

use std::time::{Duration, Instant};

use super::api::Api;
use crate::config::PROJECT_FILE;
use crate::context::Context;
use crate::model::text::{clip, some_of};
use crate::model::{Error, Result};
use crate::process;

const PUBLIC: &str = "github.com";

/// A settings file comes with the checkout, so it may name only one of the checkout's remotes.
pub(super) fn resolve(context: &Context, flag: Option<&str>) -> Result<Api> {
    let Some(named) = flag.or(context.config.repo.as_deref()).map(str::trim) else {
        return Err(Error::declined(
            "the github store needs a repository, and never guesses one",
            format!("Pass --repo OWNER/NAME, or set `repo = \"OWNER/NAME\"` in {PROJECT_FILE}."),
        ));
    };
    let (named_host, repo) = split(named)?;
    let mut all_hosts = Vec::new();
    let mut its_hosts = Vec::new();
    if let Some(checkout) = &context.repo {
        for (alias, path) in checkout.remotes()?.filter_map(|remote| remote.split_once('/')) {
            let host = real_host(alias);
            if path.eq_ignore_ascii_case(repo) && named_host.as_ref().is_none_or(|it| *it == host) {
                its_hosts.push(host.clone());
            }
            all_hosts.push(host);
        }
    }
    if flag.is_none() && its_hosts.is_empty() {
        return Err(Error::declined(
            format!("`repo` in the settings is {named}, which is none of this checkout's remotes"),
            format!("Add it as a remote, or pass --repo {named}."),
        ));
    }
    context.require_approval("reaching a repository that is not a remote of this one", || {
        !its_hosts.is_empty()
    })?;
    let host = match named_host {
        Some(host) => host,
        None if its_hosts.is_empty() => {
            all_hosts.push(context.env.gh_host.clone().unwrap_or(PUBLIC.into()));
            only_host(all_hosts, repo)?
        }
        None if its_hosts.iter().any(|host| host == PUBLIC) && context.env.gh_host.is_none() => {
            PUBLIC.into()
        }
        None => only_host(its_hosts, repo)?,
    };
    Ok(Api { repo: repo.into(), host, named: named.into() })
}

fn split(named: &str) -> Result<(Option<String>, &str)> {
    let parts: Vec<_> = named.split('/').collect();
    let are_names = parts.iter().all(|part| {
        !part.trim_matches('.').is_empty()
            && part.bytes().all(|b| b.is_ascii_alphanumeric() || b"._-".contains(&b))
    });
    match parts[..] {
        [_, _] if are_names => Ok((None, named)),
        [host, _, _] if are_names && !host.starts_with('-') => {
            Ok((Some(host.to_lowercase()), &named[host.len() + 1..]))
        }
        _ => Err(Error::declined(
            format!("`{}` is not a repository", clip(named, 80)),
            "Write it as OWNER/NAME, or as HOST/OWNER/NAME.",
        )),
    }
}

fn only_host(mut hosts: Vec<String>, repo: &str) -> Result<String> {
    hosts.sort();
    hosts.dedup();
    match &hosts[..] {
        [host] if host.contains('.') => Ok(host.clone()),
        _ => Err(Error::declined(
            format!("it is not clear which host {repo} is on: {}", some_of(&hosts, 4)),
            format!("Write it as HOST/{repo}, such as {PUBLIC}/{repo}."),
        )),
    }
}

fn is_public(host: &str) -> bool {
    host == PUBLIC || host.ends_with(".github.com")
}

/// A remote's host may be an alias in the user's SSH settings. Asking ssh connects to nothing.
pub fn real_host(name: &str) -> String {
    let mut host = name.to_owned();
    if !is_public(name) && !name.starts_with('-') {
        let mut ssh = process::command("ssh");
        if let Ok(output) =
            process::run(ssh.args(["-G", name]), b"", Instant::now() + Duration::from_secs(5))
            && let Some(real) = String::from_utf8_lossy(&output.stdout)
                .lines()
                .find_map(|it| it.strip_prefix("hostname "))
        {
            host = real.to_lowercase();
        }
    }
    // `github.com-work` is the usual name of an alias for a second account.
    if is_public(&host) || host.starts_with("github.com-") { PUBLIC.into() } else { host }
}
