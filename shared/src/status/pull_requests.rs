//! Asks the user's own `gh` for the pull requests of a repository's branches, in one call.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::time::{Duration, Instant};

use serde::Serialize;
use serde_json::{Value, json};

use crate::context::Context;
use crate::model::text::{clip, first_line};
use crate::model::{ObjectId, Result};
use crate::{process, store};

/// Whoever is waiting for their own repository's state must not wait long for GitHub.
const TIMEOUT: Duration = Duration::from_millis(1800);
/// Other people's forks can have branches of the same name, so the newest this many are looked through.
const OF_A_NAME: usize = 20;
const FIELDS: &str = "fragment P on PullRequestConnection { pageInfo { hasNextPage } nodes { number url state isDraft \
reviewDecision headRefOid headRepository { nameWithOwner } commits(last: 1) { nodes { commit { statusCheckRollup { state } } } } } }";

#[derive(Clone, Debug, Serialize)]
pub struct PullRequest {
    pub number: u64,
    pub url: String,
    /// `open`, `draft`, `merged` or `closed`.
    pub state: String,
    /// `passing`, `failing` or `pending`.
    pub checks: Option<&'static str>,
    /// `approved`, `changes requested` or `review required`.
    pub review: Option<String>,
    #[serde(skip)]
    pub head: ObjectId,
}

/// A branch's pull request, or why that is not known.
pub type Found = Result<PullRequest, String>;

impl PullRequest {
    fn parse(node: &Value) -> Option<Self> {
        let in_words = |value: &Value| Some(value.as_str()?.to_lowercase().replace('_', " "));
        let state = in_words(&node["state"])?;
        let checks = node["commits"]["nodes"][0]["commit"]["statusCheckRollup"]["state"]
            .as_str()
            .map(|state| match state {
                "SUCCESS" => "passing",
                "FAILURE" | "ERROR" => "failing",
                _ => "pending",
            });
        Some(Self {
            number: node["number"].as_u64()?,
            url: node["url"].as_str()?.into(),
            state: if state == "open" && node["isDraft"] == true { "draft".into() } else { state },
            checks,
            review: in_words(&node["reviewDecision"]),
            head: ObjectId::from_git(node["headRefOid"].as_str()?)?,
        })
    }

    pub fn is_open(&self) -> bool {
        matches!(self.state.as_str(), "open" | "draft")
    }

    /// Such as "pull request #12 open (checks failing, changes requested)".
    pub fn in_words(&self) -> String {
        let details = Vec::from_iter(
            self.checks.map(|it| format!("checks {it}")).into_iter().chain(self.review.clone()),
        );
        let details = if details.is_empty() || !self.is_open() {
            String::new()
        } else {
            format!(" ({})", details.join(", "))
        };
        format!("pull request #{} {}{details}", self.number, self.state)
    }
}

pub fn as_json(found: Option<&Found>) -> Value {
    match found {
        Some(Err(why)) => json!({ "state": "unknown", "why": why }),
        found => json!(found.and_then(|it| it.as_ref().ok())),
    }
}

pub fn deadline() -> Instant {
    Instant::now() + TIMEOUT
}

/// It has no entry for a branch that has no pull request, or has not been pushed to GitHub.
pub fn of_branches(
    context: &Context,
    branches: &[&str],
    deadline: Instant,
) -> Result<BTreeMap<String, Found>> {
    let Some(repo) = context.repo.as_ref().filter(|_| !branches.is_empty()) else {
        return Ok(BTreeMap::new());
    };
    let Some((alias, path)) = repo.origin()?.and_then(|origin| origin.split_once('/')) else {
        return Ok(BTreeMap::new());
    };
    let (mut pushed, default) = (repo.pushed_among(branches)?, repo.default_branch()?);
    pushed.retain(|branch| Some(*branch) != default);
    let Some((owner, name)) = path.split_once('/').filter(|_| !pushed.is_empty()) else {
        return Ok(BTreeMap::new());
    };
    let host = store::real_host(alias);
    if !host.contains("github")
        && !host.ends_with(".ghe.com")
        && Some(&host) != context.env.gh_host.as_ref()
    {
        return Ok(BTreeMap::new());
    }
    let answer = ask(&host, &request(owner, name, &pushed), deadline);
    let found = pushed.iter().enumerate().filter_map(|(index, branch)| {
        let found = answer
            .as_ref()
            .map_err(Clone::clone)
            .and_then(|repository| own_in(repository, &format!("b{index}")));
        Some(((*branch).to_owned(), found.transpose()?))
    });
    Ok(found.collect())
}

/// A fork's pull requests are in its parent. The branches' names are variables, and so stay text.
fn request(owner: &str, name: &str, branches: &[&str]) -> Value {
    let mut variables = json!({ "owner": owner, "name": name });
    let (mut declared, mut lists) = (String::new(), String::new());
    for (index, branch) in branches.iter().enumerate() {
        variables[format!("b{index}")] = json!(branch);
        declared += &format!(", $b{index}: String!");
        lists += &format!(
            " b{index}: pullRequests(headRefName: $b{index}, first: {OF_A_NAME}, orderBy: {{field: CREATED_AT, direction: DESC}}) {{ ...P }}"
        );
    }
    let repository = format!(
        "repository(owner: $owner, name: $name) {{ nameWithOwner{lists} parent {{{lists} }} }}"
    );
    json!({ "query": format!("query($owner: String!, $name: String!{declared}) {{ {repository} }} {FIELDS}"), "variables": variables })
}

fn ask(host: &str, request: &Value, deadline: Instant) -> Result<Value, String> {
    let mut gh = store::gh();
    gh.args(["api", "graphql", "--input", "-", "--hostname", host]);
    let output = process::run(&mut gh, request.to_string().as_bytes(), deadline).map_err(
        |error| match error.kind() {
            ErrorKind::TimedOut => "gh did not answer in time".into(),
            ErrorKind::NotFound => "gh is not installed".into(),
            _ => format!("cannot run gh: {error}"),
        },
    )?;
    match (output.status.code(), serde_json::from_slice::<Value>(&output.stdout)) {
        (Some(0), Ok(mut answer)) => {
            Ok(answer.pointer_mut("/data/repository").map_or(Value::Null, Value::take))
        }
        (Some(0), Err(_)) => Err(UNEXPECTED.into()),
        (Some(4), _) => Err("gh is not logged in; run `gh auth login`".into()),
        _ => Err(format!(
            "gh failed: {}",
            clip(
                first_line(&String::from_utf8_lossy(&output.stderr)).trim_start_matches("gh: "),
                120
            )
        )),
    }
}

const UNEXPECTED: &str = "GitHub's reply was not the expected one";

/// The open one from this repository's own branch, else the newest.
fn own_in(repository: &Value, alias: &str) -> Result<Option<PullRequest>, String> {
    let lists = [&repository["parent"][alias], &repository[alias]];
    repository[alias]["nodes"].as_array().ok_or(UNEXPECTED)?;
    let nodes = lists.iter().filter_map(|list| list["nodes"].as_array()).flatten();
    let own =
        nodes.filter(|node| node["headRepository"]["nameWithOwner"] == repository["nameWithOwner"]);
    let own = own.map(PullRequest::parse).collect::<Option<Vec<_>>>().ok_or(UNEXPECTED)?;
    if own.is_empty() && lists.iter().any(|list| list["pageInfo"]["hasNextPage"] == true) {
        return Err(format!("over {OF_A_NAME} pull requests are from branches of that name"));
    }
    Ok(own.into_iter().min_by_key(|it| !it.is_open()))
}
