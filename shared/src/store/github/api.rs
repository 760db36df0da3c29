//! GitHub's REST API, through the user's own `gh`.

use std::io::ErrorKind;
use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::model::Error;
use crate::model::text::clip;
use crate::process;

const TIMEOUT: Duration = Duration::from_secs(60);
/// A longer wait than this is the user's to choose.
const MAX_RETRY_SECONDS: u64 = 10;
const PAGE: usize = 100;
const MAX_PAGES: usize = 100;

pub(super) struct Api {
    /// `OWNER/NAME`.
    pub repo: String,
    /// Always passed, or gh would go by `GH_HOST`.
    pub host: String,
    /// As the user wrote it, for the commands that they are told to run.
    pub named: String,
}

#[derive(Debug)]
pub(super) struct ApiFailure {
    /// The HTTP status, if GitHub answered.
    pub status: Option<u16>,
    /// Whether a write may have taken effect all the same.
    pub unclear: bool,
    pub error: Error,
}

impl From<ApiFailure> for Error {
    fn from(failure: ApiFailure) -> Self {
        failure.error
    }
}

impl ApiFailure {
    /// GitHub did not answer, and may have acted all the same.
    fn unclear(cause: impl Into<String>, hint: &str) -> Self {
        Self { status: None, unclear: true, error: Error::failed(cause, hint) }
    }

    /// Nothing has been written.
    fn harmless(cause: impl Into<String>, hint: &str) -> Self {
        Self { unclear: false, ..Self::unclear(cause, hint) }
    }

    pub fn unexpected(what: &str) -> Self {
        Self::unclear(format!("GitHub's reply to {what} was not the expected one"), "Try again.")
    }
}

impl Api {
    /// `path` is relative to the repository, and is empty or starts with a slash.
    pub fn call<T: DeserializeOwned>(
        &self,
        method: &str,
        path: &str,
        body: Option<&Value>,
    ) -> Result<T, ApiFailure> {
        let request = format!("{method} repos/{}{path}", self.repo);
        let mut reply = self.send(method, path, body)?;
        // A rate-limited request was refused, so sending it again cannot repeat a write.
        if let Some(seconds) = reply.retry_after().filter(|seconds| *seconds <= MAX_RETRY_SECONDS) {
            std::thread::sleep(Duration::from_secs(seconds));
            reply = self.send(method, path, body)?;
        }
        if (200..300).contains(&reply.status) {
            return serde_json::from_str(&reply.body).map_err(|_| ApiFailure::unexpected(&request));
        }
        let json: Value = serde_json::from_str(&reply.body).unwrap_or_default();
        let message = clip(json["message"].as_str().unwrap_or("no message"), 200);
        let hint = match (reply.status, reply.retry_after()) {
            (_, Some(seconds)) => format!("That is a rate limit: wait {seconds} seconds."),
            (301 | 307 | 308, _) => {
                "The repository has been renamed or moved. Put its new name in `repo` or --repo, and in the remote.".into()
            }
            (401, _) => "Log in with `gh auth login`.".into(),
            (403 | 429, _) if message.to_lowercase().contains("rate limit") => {
                "Wait for the rate limit to reset.".into()
            }
            (400..500, _) => {
                "Check the repository's name, and your access with `gh auth status`.".into()
            }
            _ => "Try again in a moment.".into(),
        };
        let cause = format!("GitHub answered {request} with {}: {message}", reply.status);
        let error = Error::failed(cause, hint);
        Err(ApiFailure { status: Some(reply.status), unclear: reply.status >= 500, error })
    }

    pub fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T, ApiFailure> {
        self.call("GET", path, None)
    }

    /// Every page of a list. We page by hand, as older gh prints `--paginate` arrays back to back.
    pub fn all<T: DeserializeOwned>(&self, path: &str) -> Result<Vec<T>, ApiFailure> {
        let separator = if path.contains('?') { '&' } else { '?' };
        let mut all = Vec::new();
        for page in 1..=MAX_PAGES {
            all.extend(
                self.get::<Vec<T>>(&format!("{path}{separator}per_page={PAGE}&page={page}"))?,
            );
            if all.len() < page * PAGE {
                return Ok(all);
            }
        }
        let cause = format!("{path} has over {} entries", PAGE * MAX_PAGES);
        Err(ApiFailure::harmless(cause, "Take the label off the oldest issues."))
    }

    fn send(&self, method: &str, path: &str, body: Option<&Value>) -> Result<ApiReply, ApiFailure> {
        let mut gh = gh();
        gh.args(["api", "-i", "-X", method, &format!("repos/{}{path}", self.repo)]);
        gh.args(body.map(|_| ["--input", "-"]).into_iter().flatten());
        gh.args(["--hostname", &self.host]);

        let input = body.map(Value::to_string).unwrap_or_default();
        let output = match process::run(&mut gh, input.as_bytes(), Instant::now() + TIMEOUT) {
            Ok(output) => output,
            Err(error) if error.kind() == ErrorKind::TimedOut => {
                return Err(ApiFailure::unclear("gh did not answer in time", "Check the network."));
            }
            Err(error) => {
                let hint = "Install the GitHub CLI and run `gh auth login`.";
                return Err(ApiFailure::harmless(format!("cannot run gh: {error}"), hint));
            }
        };
        if let Some(reply) = ApiReply::parse(&String::from_utf8_lossy(&output.stdout)) {
            return Ok(reply);
        }
        if output.status.code() == Some(4) {
            return Err(ApiFailure::harmless("gh is not logged in", "Run `gh auth login`."));
        }
        let said = clip(&String::from_utf8_lossy(&output.stderr), 200);
        let hint = "Check the network and `gh auth status`.";
        Err(ApiFailure::unclear(format!("gh failed ({}): {said}", output.status), hint))
    }
}

struct ApiReply {
    status: u16,
    headers: String,
    body: String,
}

impl ApiReply {
    fn parse(output: &str) -> Option<Self> {
        let output = output.replace("\r\n", "\n");
        let (headers, body) = output.split_once("\n\n")?;
        let status = headers.strip_prefix("HTTP/")?.split_whitespace().nth(1)?.parse().ok()?;
        Some(Self { status, headers: headers.to_lowercase(), body: body.into() })
    }

    fn retry_after(&self) -> Option<u64> {
        if !matches!(self.status, 403 | 429) {
            return None;
        }
        let value = self.headers.lines().find_map(|line| line.strip_prefix("retry-after:"))?;
        value.trim().parse().ok()
    }
}

/// It asks nothing, and prints no colour.
pub fn gh() -> std::process::Command {
    let mut gh = process::command("gh");
    gh.env_remove("CLICOLOR_FORCE").env_remove("GH_FORCE_TTY").env("GH_PROMPT_DISABLED", "1");
    gh
}
