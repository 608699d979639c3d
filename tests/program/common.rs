//! Runs the program as a user does.

use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;

/// An empty working folder.
pub struct Sandbox(tempfile::TempDir);

pub struct Ran {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        std::fs::write(self.path(name), text).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn command(&self, words: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_sindex"));
        command.current_dir(self.0.path()).args(words.split_whitespace());
        command
    }

    pub fn run(&self, words: &str) -> Ran {
        let output = self.command(words).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Ran {
            status: output.status.code().unwrap(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    pub fn ok(&self, words: &str) -> String {
        let ran = self.run(words);
        assert_eq!(ran.status, 0, "{words}: {}", ran.stderr);
        ran.stdout
    }

    pub fn json(&self, words: &str) -> Value {
        serde_json::from_str(&self.ok(&format!("{words} --json"))).unwrap()
    }

    /// One number from each trial.
    pub fn field(&self, words: &str, name: &str) -> Vec<f64> {
        self.json(words)["trials"]
            .as_array()
            .unwrap()
            .iter()
            .map(|trial| trial[name].as_f64().unwrap())
            .collect()
    }

    pub fn refuses(&self, words: &str, cause: &str) {
        let ran = self.run(words);
        assert!(
            ran.status == 2 && ran.stdout.is_empty() && ran.stderr.contains(cause),
            "{words}: {} {}",
            ran.status,
            ran.stderr
        );
    }

    /// A column of a CSV file.
    pub fn column(&self, file: &str, name: &str) -> Vec<String> {
        let mut reader = csv::Reader::from_path(self.path(file)).unwrap();
        let index = reader
            .headers()
            .unwrap()
            .iter()
            .position(|column| column == name)
            .unwrap();
        reader
            .records()
            .map(|record| record.unwrap()[index].to_string())
            .collect()
    }
}
