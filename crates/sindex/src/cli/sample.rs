//! `sindex sample`.

use std::path::PathBuf;

use serde_json::json;
use sindex_lab::{FORMAT, LabError};

use super::Caller;
use super::flags::SettingFlags;
use super::output::{Output, prepare_folder};
use super::run::describe_problem;

/// Write a drawn problem as an .npz that --data and fit read
#[derive(clap::Args)]
#[command(after_help = "Example:\n  sindex sample --link hard:8 --d 64 --delta 10 --seed 1 --out problem.npz")]
#[command(mut_args(|flag| {
    let is_idle = ["data", "labels", "target", "design", "memory", "trials"].contains(&flag.get_id().as_str());
    if is_idle { flag.hide(true) } else { flag }
}))]
pub(super) struct SampleCommand {
    /// The file to write, with X, y and theta_star
    #[arg(long, value_name = "FILE.npz", required = true)]
    out: Option<PathBuf>,
    #[command(flatten)]
    settings: SettingFlags<false>,
}

impl SampleCommand {
    pub(super) fn execute(self, mut caller: Caller) -> anyhow::Result<Output> {
        let run = caller.resolve(&self.settings.0.with("design", "stored")?)?;
        self.out
            .as_deref()
            .and_then(|file| file.parent())
            .map(prepare_folder)
            .transpose()?;
        let (arrays, mut summary) = (run.sample()?, describe_problem(run.settings()));
        if let Some(file) = &self.out {
            let named: Vec<_> = arrays.iter().map(|(name, array)| (*name, array)).collect();
            sindex_io::write_npz(file, &named).map_err(LabError::writing)?;
            summary = format!("Wrote {}: {summary}", file.display());
        }
        let file = self.out.map(|file| file.display().to_string());
        Ok(Output {
            arrays,
            ..Output::new(
                summary,
                json!({ "format": FORMAT, "settings": run.settings(), "file": file }),
            )
        })
    }
}
