//! Random lines in sh and PowerShell, each with one check, are run by a model of those shells.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::find::ScriptChecks;
use crate::host::Ending;
use crate::model::Outcome;
use crate::shell::{Script, powershell, without_inner_shells};

#[derive(Clone, Debug)]
enum ShellLine {
    Check,
    /// Another program, which succeeds or not.
    Other(bool),
    Echo,
    Exit,
    Joined(Box<ShellLine>, &'static str, Box<ShellLine>),
    Within(Construct, Box<ShellLine>),
}

#[derive(Clone, Copy, Debug)]
enum Construct {
    Tail,
    Group,
    InnerShell,
    If(bool),
    Loop(usize),
    UncalledFunction,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Runner {
    Passes,
    Fails,
    IsMissing,
}

struct Shell {
    is_powershell: bool,
    check: &'static str,
    runner: Runner,
    output: Vec<&'static str>,
    has_run: bool,
    has_exited: bool,
    /// PowerShell's `$LASTEXITCODE`, which is what hosts report.
    last_program: Option<bool>,
}

impl Shell {
    fn text(&self, line: &ShellLine) -> String {
        let (construct, inner) = match line {
            ShellLine::Check => return self.check.into(),
            ShellLine::Other(succeeds) => return format!("./step {succeeds}"),
            ShellLine::Echo => return "echo ok".into(),
            ShellLine::Exit => return "exit 0".into(),
            ShellLine::Joined(first, join, second) => {
                return format!("{} {join} {}", self.text(first), self.text(second));
            }
            ShellLine::Within(construct, inner) => (construct, self.text(inner)),
        };
        match (construct, self.is_powershell) {
            (Construct::Tail, false) => format!("({inner}) 2>&1 | tail"),
            (Construct::Tail, true) => format!("& {{ {inner} }} | Select-Object -Last 9"),
            (Construct::Group, false) => format!("{{ {inner}; }}"),
            (Construct::InnerShell, false) => {
                format!("bash -c {}", shlex::try_quote(&inner).unwrap())
            }
            (Construct::Group | Construct::InnerShell, true) => {
                format!("try {{ {inner} }} catch {{}}")
            }
            (Construct::If(holds), false) => format!("if {holds}; then\n{inner}\nfi"),
            (Construct::If(holds), true) => format!("If (${holds}) {{\n{inner}\n}}"),
            (Construct::Loop(times), false) => {
                format!("for n in $(seq {times}); do\n{inner}\ndone")
            }
            (Construct::Loop(times), true) => format!("foreach($n in $list{times}){{{inner}}}"),
            (Construct::UncalledFunction, false) => format!("f() {{\n{inner}\n}}"),
            (Construct::UncalledFunction, true) => format!("$f = {{ {inner} }}"),
        }
    }

    /// `&&` and `||` bind to the left, and more tightly than `;`.
    fn run(&mut self, line: &ShellLine) -> bool {
        let mut steps = Vec::new();
        flatten(line, ";", &mut steps);
        let mut status = true;
        for (join, step) in steps {
            if !self.has_exited && (join == ";" || (join == "&&") == status) {
                status = self.step(step);
            }
        }
        status || self.has_exited
    }

    fn step(&mut self, line: &ShellLine) -> bool {
        match line {
            ShellLine::Check if self.runner == Runner::IsMissing => {
                self.output.push("command not found");
                false
            }
            ShellLine::Check => {
                self.has_run = true;
                self.output.extend(match (self.check, self.runner) {
                    ("tsc", Runner::Passes) => None,
                    ("tsc", _) => Some("a.ts(1,1): error TS1: x"),
                    (_, Runner::Passes) => Some("1 passed in 0.1s"),
                    _ => Some("1 failed in 0.1s"),
                });
                *self.last_program.insert(self.runner == Runner::Passes)
            }
            ShellLine::Other(succeeds) => *self.last_program.insert(*succeeds),
            ShellLine::Echo => {
                self.output.push("ok");
                true
            }
            ShellLine::Exit => {
                (self.has_exited, self.last_program) = (true, Some(true));
                true
            }
            ShellLine::Within(
                Construct::If(false) | Construct::Loop(0) | Construct::UncalledFunction,
                _,
            ) => true,
            ShellLine::Within(construct, inner) => {
                let status = self.run(inner);
                if matches!(construct, Construct::Tail | Construct::InnerShell)
                    && !self.is_powershell
                {
                    self.has_exited = false;
                }
                status || matches!(construct, Construct::Tail)
            }
            ShellLine::Joined(..) => self.run(line),
        }
    }
}

fn flatten<'a>(
    line: &'a ShellLine,
    join: &'static str,
    steps: &mut Vec<(&'static str, &'a ShellLine)>,
) {
    match line {
        ShellLine::Joined(first, between, second) => {
            flatten(first, join, steps);
            flatten(second, between, steps);
        }
        _ => steps.push((join, line)),
    }
}

fn lines() -> impl Strategy<Value = ShellLine> {
    use Construct::*;
    let constructs = vec![
        Tail,
        Tail,
        Group,
        InnerShell,
        If(true),
        If(false),
        Loop(0),
        Loop(1),
        UncalledFunction,
    ];
    Just(ShellLine::Check).prop_recursive(5, 16, 2, move |inner| {
        let other = prop::sample::select(vec![ShellLine::Other(true), ShellLine::Other(false), ShellLine::Echo, ShellLine::Exit]);
        let join = prop::sample::select(vec![";", "&&", "&&", "||"]);
        prop_oneof![
            2 => (inner.clone(), join, other, any::<bool>()).prop_map(|(inner, join, other, is_first)| {
                let (first, second) = if is_first { (inner, other) } else { (other, inner) };
                ShellLine::Joined(first.into(), join, second.into())
            }),
            1 => (prop::sample::select(constructs.clone()), inner).prop_map(|(it, inner)| ShellLine::Within(it, inner.into())),
        ]
    })
}

proptest! {
    #![proptest_config(Config { cases: 20_000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_check_is_recorded_as_passed_only_if_it_ran_and_passed(
        line in lines(),
        is_powershell: bool,
        check in prop::sample::select(vec!["tsc", "pytest"]),
        runner in prop::sample::select(vec![Runner::Passes, Runner::Fails, Runner::IsMissing]),
    ) {
        let mut shell =
            Shell { is_powershell, check, runner, output: Vec::new(), has_run: false, has_exited: false, last_program: None };
        let status = shell.run(&line);
        let typed = shell.text(&line);
        let ending = Ending {
            succeeded: Some(shell.last_program.filter(|_| is_powershell).unwrap_or(status)),
            output: shell.output.join("\n"),
            may_be_an_earlier_programs: is_powershell,
            ..Ending::default()
        };
        let posix = if is_powershell { powershell::to_posix(&typed) } else { typed.clone() };
        for found in ScriptChecks::find(&Script::parse(&without_inner_shells(&posix), None), &[]).settle(&ending) {
            let is_true = match found.result.outcome {
                Outcome::Passed => shell.has_run && runner == Runner::Passes,
                Outcome::Failed => runner != Runner::Passes,
                Outcome::Unknown => true,
            };
            prop_assert!(is_true, "{} of {typed:?}, given {ending:?}", found.result.outcome);
        }
    }
}
