//! `sindex reproduce`.

use std::path::PathBuf;

use serde_json::json;
use sindex_figures::{Reproduction, figure_names};
use sindex_lab::FORMAT;

use super::flags::ScaleFlags;
use super::output::{Output, prepare_folder};
use super::progress::with_progress;

/// Compute and draw figures, with an HTML report
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  sindex reproduce\n  sindex reproduce fig1b --quick\n  sindex reproduce all --out figures"
)]
pub(super) struct Reproduce {
    #[arg(value_name = "FIGURE", help = format!("Any of {} [default: paper]", figure_names().join(", ")))]
    figures: Vec<String>,
    #[command(flatten)]
    scale: ScaleFlags,
    /// The folder for pictures, tables and index.html. Trials already there are reused
    #[arg(long, value_name = "DIR", default_value = "results")]
    out: PathBuf,
}

impl Reproduce {
    pub(super) fn execute(self) -> anyhow::Result<Output> {
        let names: Vec<&str> = self.figures.iter().map(String::as_str).collect();
        let reproduction = Reproduction::new(crate::EXPERIMENTS, &self.out).with_scale(self.scale.scale());
        reproduction.sweeps(&names)?;
        prepare_folder(&self.out)?;
        let panels = with_progress(|control| reproduction.make(&names, control))?;
        let report = self.out.join("index.html").display().to_string();
        let summary: String = panels.iter().map(|(id, title)| format!("{id:22} {title}\n")).collect();
        let ids: Vec<&str> = panels.iter().map(|&(id, _)| id).collect();
        Ok(Output::new(
            format!("{summary}\nOpen {report}"),
            json!({ "format": FORMAT, "figures": ids, "report": report }),
        ))
    }
}
