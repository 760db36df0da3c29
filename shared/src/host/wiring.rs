//! The entries that run our hooks from a host's settings: writing them, and knowing them again.

use std::path::Path;
use std::process::Command;

use serde_json::{Map, Value, json};

use super::launch::{Launch, Platform, Syntax};
use super::layout::ALWAYS;
use super::programs::HOOKS;
use crate::model::Host;
use crate::process;

impl Host {
    /// Settings that wire every hook and hold nothing else, or `None` for a host that cannot be
    /// installed for. With no `folder`, they look the programs up on PATH, and a team can share them.
    pub fn wiring(self, folder: Option<&str>, platform: Platform) -> Option<Value> {
        let wiring = &self.layout()?.wiring;
        let mut settings = json!({});
        for (key, number) in wiring.preamble {
            settings[key] = json!(number);
        }
        for (event, hook, matcher) in wiring.hooks {
            let mut item = Map::new();
            if *matcher != ALWAYS {
                item.insert("matcher".into(), json!(matcher));
            }
            let launch = Launch { event, hook, host: self, folder, platform };
            item.append((wiring.item)(&launch).as_object_mut()?);
            match &mut settings["hooks"][event] {
                Value::Array(items) => items.push(item.into()),
                absent => *absent = json!([item]),
            }
        }
        Some(settings)
    }
}

/// An entry in a host's settings that provably runs one of our hooks.
#[derive(Clone, Debug)]
pub struct HookEntry {
    /// One of [`HOOKS`].
    pub hook: &'static str,
    /// A path, or a name to be looked up on PATH.
    pub program: String,
    start: Start,
}

#[derive(Clone, Debug)]
enum Start {
    WithArguments(Vec<String>),
    Through(Syntax, String),
}

impl HookEntry {
    /// Reads an entry as its host would on `platform`. `None` if it may be someone else's.
    pub fn read(entry: &Value, platform: Platform) -> Option<Self> {
        let keys = match platform {
            Platform::Unix => ["command", "bash", "commandWindows", "powershell"],
            Platform::Windows => ["commandWindows", "powershell", "command", "bash"],
        };
        let line = keys.iter().find_map(|key| entry[key].as_str())?;
        let (program, start) = if let Some(arguments) = entry.get("args") {
            let arguments: Vec<String> = serde_json::from_value(arguments.clone()).ok()?;
            is_our_call(line, &arguments).then(|| (line.into(), Start::WithArguments(arguments)))?
        } else if let Some((shell, program)) = Syntax::recognise(line) {
            (program, Start::Through(shell, line.into()))
        } else {
            // It was wired by hand.
            let words = shlex::split(line)?;
            let (program, arguments) = words.split_first()?;
            let start = Start::Through(Syntax::Any, line.into());
            is_our_call(program, arguments).then(|| (program.clone(), start))?
        };
        let name = program.rsplit(['/', '\\']).next()?.trim_end_matches(".exe");
        let hook = HOOKS.into_iter().find(|hook| *hook == name)?;
        Some(Self { hook, program, start })
    }

    /// Whether it is written for a shell that hosts do not use on `platform`.
    pub fn is_foreign_to(&self, platform: Platform) -> bool {
        matches!(
            (&self.start, platform),
            (Start::Through(Syntax::Sh | Syntax::ShNeverFailing, _), Platform::Windows)
                | (Start::Through(Syntax::PowerShell, _), Platform::Unix)
        )
    }

    /// A command that starts the hook the way its host would, on this machine.
    pub fn command(&self) -> Command {
        let (shell, line) = match &self.start {
            Start::Through(shell, line) => (*shell, line),
            Start::WithArguments(arguments) => {
                let mut command = process::command(&self.program);
                command.args(arguments);
                return command;
            }
        };
        let (program, options): (_, &[&str]) = match (shell, Platform::HERE) {
            (Syntax::Sh | Syntax::ShNeverFailing, _)
            | (Syntax::ShOrPowerShell | Syntax::Any, Platform::Unix) => ("sh", &["-c"]),
            (Syntax::Any, Platform::Windows) => ("cmd", &["/d", "/c"]),
            (Syntax::PowerShell | Syntax::ShOrPowerShell, _) => {
                ("powershell", &["-NoProfile", "-Command"])
            }
        };
        let mut command = process::command(program);
        command.args(options).arg(line);
        command
    }
}

fn is_our_call(program: &str, arguments: &[String]) -> bool {
    match arguments {
        [flag, host] => flag == "--host" && Host::WORDS.contains(&host.as_str()),
        // With no flag to go by, a path is ours only if `handoff` is beside it.
        [] => {
            let handoff = format!("handoff{}", std::env::consts::EXE_SUFFIX);
            HOOKS.into_iter().any(|hook| hook == program)
                || Path::new(program).with_file_name(handoff).is_file()
        }
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;
    use crate::host::programs::STOP_OFFER;

    /// The entry that runs `stop-offer`.
    fn entry(host: Host, folder: Option<&str>, platform: Platform) -> Value {
        let settings = host.wiring(folder, platform).unwrap();
        let hooks = &settings["hooks"];
        let item = &hooks.get("Stop").or(hooks.get("AfterAgent")).unwrap()[0];
        item.pointer("/hooks/0").unwrap_or(item).clone()
    }

    #[rstest]
    #[case(Host::Claude, Some(r"C:\My Tools"), "command", "C:/My Tools/stop-offer.exe")]
    #[case(Host::Claude, None, "command", "stop-offer --host claude; exit 0")]
    #[case(Host::Codex, Some(r"C:\bin"), "commandWindows", "C:/bin/stop-offer.exe --host codex")]
    #[case(Host::Codex, None, "commandWindows", "stop-offer --host codex")]
    #[case(Host::Gemini, None, "command", "try { & 'stop-offer' --host gemini } catch {}; exit 0")]
    fn windows_needs_no_sh(
        #[case] host: Host,
        #[case] folder: Option<&str>,
        #[case] key: &str,
        #[case] expected: &str,
    ) {
        let entry = entry(host, folder, Platform::Windows);
        assert_eq!(entry[key], expected);
        let read = HookEntry::read(&entry, Platform::Windows).unwrap();
        assert_eq!((read.hook, read.is_foreign_to(Platform::Windows)), (STOP_OFFER, false));
    }

    #[rstest]
    #[case(Host::Claude, true)]
    #[case(Host::Codex, true)]
    #[case(Host::Gemini, false)]
    fn what_a_team_shares_suits_a_teammate_on_windows(#[case] host: Host, #[case] suits: bool) {
        let read = HookEntry::read(&entry(host, None, Platform::Unix), Platform::Windows).unwrap();
        assert_eq!(read.is_foreign_to(Platform::Windows), !suits);
    }
}
