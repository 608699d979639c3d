//! `sindex completions`.

use clap_complete::Shell;
use serde_json::{Value, json};
use sindex_lab::FORMAT;

use crate::cli::output::Output;
use crate::commands::Outcome;

const AFTER_HELP: &str = "\
Examples:
  source <(sindex completions bash)
  sindex completions zsh > _sindex
  sindex completions fish > sindex.fish";

/// Print the script that completes commands and flags in a shell
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub(super) struct CompletionsFlags {
    /// The shell
    #[arg(ignore_case = true)]
    shell: Shell,
}

impl CompletionsFlags {
    pub(super) fn execute(self, mut grammar: clap::Command, program_name: &str) -> Output {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut grammar, program_name, &mut script);
        Output::new(Script(String::from_utf8_lossy(&script).into()))
    }
}

struct Script(String);

impl Outcome for Script {
    fn summary(&self) -> String {
        self.0.clone()
    }

    fn to_json(&self) -> Value {
        json!({ "format": FORMAT, "script": self.0 })
    }
}
