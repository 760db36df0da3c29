//! Times whole processes, taking turns so that the machine's mood falls on all of them alike.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use crate::fixture::Fixture;

pub struct Case<'a> {
    pub name: String,
    pub fixture: &'a Fixture,
    pub program: PathBuf,
    pub args: Vec<String>,
    pub input: String,
    /// What stdout must hold, so that no failure is timed as a success. Empty means silence.
    pub says: &'static str,
    /// A script to run before each turn, untimed.
    pub before: &'static str,
}

impl Case<'_> {
    fn run(&self, mut command: Command) -> (f64, String) {
        if !self.before.is_empty() {
            self.fixture.sh(self.before);
        }
        let [input, output] = ["input", "output"].map(|name| self.fixture.home().join(name));
        fs::write(&input, &self.input).unwrap();
        command
            .args(&self.args)
            .stdin(File::open(input).unwrap())
            .stdout(File::create(&output).unwrap());
        let started = Instant::now();
        let status = command.status().unwrap();
        let milliseconds = started.elapsed().as_secs_f64() * 1000.0;
        assert!(status.success(), "{} failed", self.name);
        (milliseconds, fs::read_to_string(output).unwrap())
    }

    fn time(&self) -> f64 {
        let (milliseconds, said) = self.run(self.fixture.command(&self.program));
        assert!(
            said.contains(self.says) && said.is_empty() == self.says.is_empty(),
            "{} said {said:?}",
            self.name
        );
        milliseconds
    }

    /// Peak resident memory, where GNU time is there to measure it.
    fn megabytes(&self) -> Option<f64> {
        let report = self.fixture.home().join("memory");
        let mut time = self.fixture.command(&self.fixture.find("time")?);
        time.args([Path::new("-f%M"), Path::new("-o"), &report, &self.program]);
        self.run(time);
        Some(fs::read_to_string(report).ok()?.trim().parse::<f64>().ok()? / 1024.0)
    }
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// Prints each case's median time, and the median of its ratios to the first case.
pub fn compare(title: &str, rounds: usize, cases: &[Case]) {
    for case in cases {
        case.run(case.fixture.command(&case.program));
    }
    let round = |start: usize| {
        let mut times = vec![0.0; cases.len()];
        // The order rotates, so that no case always runs in another's wake.
        for i in (0..cases.len()).map(|turn| (start + turn) % cases.len()) {
            times[i] = cases[i].time();
        }
        times
    };
    let times: Vec<_> = (0..rounds).map(round).collect();
    println!("\n| {title}, {rounds} rounds | ms | ratio | MB |\n|---|--:|--:|--:|");
    for (index, case) in cases.iter().enumerate() {
        let time = median(times.iter().map(|round| round[index]));
        let ratio = median(times.iter().map(|round| round[index] / round[0]));
        let memory = case.megabytes().map_or("-".into(), |megabytes| format!("{megabytes:.1}"));
        println!("| {} | {time:.2} | {ratio:.2} | {memory} |", case.name);
    }
}
