//! A `gh` on PATH whose calls are answered, in the real API's shapes, by a thread of the test.

use std::fs::{self, OpenOptions};
use std::io::{BufRead, BufReader};
use std::sync::{Arc, Mutex, MutexGuard};

use serde_json::{Value, json};

use crate::world::World;

/// Hands its arguments and input to the test, then runs the shell code that it is sent back.
const SCRIPT: &str = r#"call=$(mktemp -d ~/gh/XXXXXX); echo "$@" > $call/args; cat > $call/input
mkfifo $call/reply; echo $call > ~/gh/calls; eval "$(cat $call/reply)""#;

pub enum Fault {
    /// Answers with this status and these headers, and does nothing.
    Status(u16, &'static str),
    /// Does what was asked, then runs this in place of answering.
    After(&'static str),
    /// Runs this, and does nothing.
    Instead(&'static str),
    /// Answers a write as gh does after a 301: with a read of the transferred issue.
    Redirect,
    /// Someone else posts the same round first.
    Rival,
}

#[derive(Default)]
pub struct Server {
    pub issues: Vec<Value>,
    pub comments: Vec<(usize, Value)>,
    pub no_label: bool,
    pub drops_labels: bool,
    /// Each strikes once, at the first call that starts with its text.
    pub faults: Vec<(&'static str, Fault)>,
    writes: Vec<String>,
}

impl Server {
    pub fn add(&mut self, title: &str, body: Value, labels: &[&str]) -> &mut Value {
        let number = self.issues.len() + 1;
        self.issues.push(json!({
            "number": number, "title": title, "body": body, "state": "open", "user": { "login": "someone" },
            "labels": labels.iter().map(|name| json!({ "id": 1, "name": name })).collect::<Vec<_>>(),
            "html_url": format!("https://github.com/team/app/issues/{number}"),
            "repository_url": "https://api.github.com/repos/team/app",
            "created_at": "2026-11-03T09:15:00Z", "closed_at": null,
        }));
        &mut self.issues[number - 1]
    }

    fn list(&self, query: &str) -> Value {
        let value =
            |key: &str| query.split('&').find_map(|pair| pair.strip_prefix(key)?.strip_prefix('='));
        let number = |key, default| value(key).map_or(default, |n| n.parse().unwrap());
        let fits = |issue: &&Value| {
            let labelled = |name| {
                issue["labels"].as_array().unwrap().iter().any(|label| label["name"] == name)
            };
            !issue.is_null()
                && value("labels").is_none_or(labelled)
                && value("state").is_none_or(|s| s == "all" || issue["state"] == s)
        };
        let size = number("per_page", 30);
        self.issues
            .iter()
            .rev()
            .filter(fits)
            .skip((number("page", 1) - 1) * size)
            .take(size)
            .cloned()
            .collect()
    }

    fn handle(&mut self, method: &str, path: &str, input: &Value) -> (u16, Value) {
        let (path, query) = path.split_once('?').unwrap_or((path, ""));
        let parts: Vec<_> = path.split('/').skip(1).collect();
        let number =
            parts.get(1).and_then(|number| number.parse::<usize>().ok()).unwrap_or_default();
        let labels: &[&str] = if self.drops_labels { &[] } else { &["handoff"] };
        match (method, &parts[..], self.issues.get_mut(number.wrapping_sub(1))) {
            ("GET", ["labels", "handoff"], _) if !self.no_label => {
                (200, json!({ "name": "handoff" }))
            }
            ("GET", ["issues"], _) => (200, self.list(query)),
            ("POST", ["issues"], _) => (
                201,
                self.add(input["title"].as_str().unwrap(), input["body"].clone(), labels).clone(),
            ),
            (_, _, Some(Value::Null)) => (410, json!({ "message": "This issue was deleted" })),
            ("GET", ["issues", _], Some(issue)) => (200, issue.clone()),
            ("PATCH", ["issues", _], Some(issue)) => {
                issue.as_object_mut().unwrap().extend(input.as_object().unwrap().clone());
                (200, issue.clone())
            }
            ("POST", ["issues", _, "labels"], Some(issue)) => {
                issue["labels"] = labels.iter().map(|name| json!({ "name": name })).collect();
                (200, issue["labels"].clone())
            }
            ("GET", ["issues", _, "comments"], _) => (
                200,
                self.comments
                    .iter()
                    .filter(|(on, _)| *on == number)
                    .map(|(_, c)| c.clone())
                    .collect(),
            ),
            ("POST", ["issues", _, "comments"], _) => {
                self.comments.push((number, input.clone()));
                (201, input.clone())
            }
            _ => (404, json!({ "message": "Not Found" })),
        }
    }

    /// Returns the shell code that ends the call, and the output that it may print.
    fn call(&mut self, args: &str, input: &Value) -> (String, String) {
        let words: Vec<_> = args.split_whitespace().collect();
        let ["api", "-i", "-X", method, path, ..] = words[..] else {
            return ("exit 64".into(), String::new());
        };
        let path = path.strip_prefix("repos/team/app").unwrap_or("/unknown");
        let request = format!("{method} {path} ");
        self.writes.extend((method != "GET").then(|| request.trim().to_owned()));
        let fault = self
            .faults
            .iter()
            .position(|(start, _)| request.starts_with(start))
            .map(|index| self.faults.remove(index).1);
        let ((status, body), headers) = match fault {
            None => (self.handle(method, path, input), ""),
            Some(Fault::Status(status, headers)) => {
                ((status, json!({ "message": "API rate limit, or worse" })), headers)
            }
            Some(Fault::Instead(code)) => return (code.into(), String::new()),
            Some(Fault::After(code)) => {
                return (code.into(), self.handle(method, path, input).1.to_string());
            }
            Some(Fault::Redirect) => {
                let (status, mut body) = self.handle("GET", path, input);
                if let Some(url) = body.get_mut("repository_url") {
                    *url = "https://api.github.com/repos/team/other".into();
                }
                ((status, body), "")
            }
            Some(Fault::Rival) => {
                self.add(
                    "Rival",
                    input["body"].as_str().unwrap().lines().last().into(),
                    &["handoff"],
                );
                (self.handle(method, path, input), "")
            }
        };
        let output =
            format!("HTTP/2.0 {status} X\nContent-Type: application/json\r\n{headers}\r\n{body}");
        (format!("cat $call/output; exit {}", u8::from(status >= 400)), output)
    }
}

pub struct FakeGh(Arc<Mutex<Server>>);

impl FakeGh {
    /// Also gives the project the remote `team/app`.
    pub fn start(world: &World) -> Self {
        world
            .sh("git remote add origin https://github.com/team/app; mkdir ~/gh; mkfifo ~/gh/calls");
        world.stand_in("gh", SCRIPT);
        let server = Arc::new(Mutex::new(Server::default()));
        // Opened for writing too, so that it does not end when a caller closes it.
        let calls =
            OpenOptions::new().read(true).write(true).open(world.home.join("gh/calls")).unwrap();
        let shared = Arc::clone(&server);
        std::thread::spawn(move || {
            for call in BufReader::new(calls).lines().map(Result::unwrap) {
                let read = |name| fs::read_to_string(format!("{call}/{name}")).unwrap();
                let (code, output) = shared
                    .lock()
                    .unwrap()
                    .call(&read("args"), &serde_json::from_str(&read("input")).unwrap_or_default());
                fs::write(format!("{call}/output"), output).unwrap();
                fs::write(format!("{call}/reply"), code).unwrap();
            }
        });
        Self(server)
    }

    pub fn server(&self) -> MutexGuard<'_, Server> {
        self.0.lock().unwrap()
    }

    pub fn writes(&self) -> Vec<String> {
        self.server().writes.clone()
    }

    pub fn open(&self) -> Vec<u64> {
        self.server()
            .issues
            .iter()
            .filter(|issue| issue["state"] == "open")
            .map(|issue| issue["number"].as_u64().unwrap())
            .collect()
    }
}
