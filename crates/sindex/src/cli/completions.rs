//! `sindex completions`.

use clap::CommandFactory;
use clap_complete::Shell;
use serde_json::json;
use sindex_lab::FORMAT;

use super::Cli;
use super::output::Output;

/// Print the script that completes commands and flags in a shell
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  source <(sindex completions bash)\n  sindex completions zsh > _sindex\n  \
    sindex completions fish > sindex.fish"
)]
pub(super) struct CompletionsCommand {
    /// The shell
    #[arg(ignore_case = true)]
    shell: Shell,
}

impl CompletionsCommand {
    pub(super) fn execute(self) -> anyhow::Result<Output> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "sindex", &mut script);
        let script = String::from_utf8(script)?;
        Ok(Output::new(
            script.clone(),
            json!({ "format": FORMAT, "script": script }),
        ))
    }
}
