//! `sindex plot`.

use std::path::PathBuf;

use sindex_figures::PlotRequest;
use sindex_lab::Registry;

use crate::cli::flags::appearance::AppearanceFlags;
use crate::cli::output::{Failure, Output};
use crate::commands::PlotCommand;

const AFTER_HELP: &str = "\
Examples:
  sindex plot study
  sindex plot study --x delta --y success --group d --format pdf
  sindex plot study --x d --y steps --fit power
  sindex plot study --x 'delta/ln(d)' --size 3.4x2.6 --out collapse.pdf
  sindex plot study --threshold overlap_sq=0.25";

/// Draw the results of a sweep
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub(super) struct PlotFlags {
    /// The sweep's folder
    folder: PathBuf,

    /// A setting, step for recorded paths, or a formula in those, such as step/ln(d) [default: chosen from the grid]
    #[arg(long)]
    x: Option<String>,

    /// overlap_sq, overlap, norm, error_sq, loss, risk, steps or success, or a formula in one, such as steps/ln(d); a
    /// second setting, for a heat map; or a network's cosines_sq, M, Q or readouts
    #[arg(long)]
    y: Option<String>,

    /// Settings that get a curve for each value [default: all others that vary]
    #[arg(long, value_delimiter = ',')]
    group: Vec<String>,

    /// A setting, or label, that gets a panel for each value
    #[arg(long, alias = "panel", value_name = "KEY")]
    panels: Option<String>,

    /// Fit a law to each curve: power for a·x^b, or log for a + b·ln x
    #[arg(long, value_name = "LAW")]
    fit: Option<String>,

    /// What bars and bands show: se, interval, quartiles or none [default: se, one standard error]
    #[arg(long, value_name = "KIND")]
    bars: Option<String>,

    /// Plot the x at which a result reaches a level, against ln d, with its fit
    #[arg(long, value_name = "RESULT=LEVEL")]
    threshold: Option<String>,

    /// Lay the path at d = ∞ over recorded paths [default: if they start from a given overlap]
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    mean_field: Option<bool>,

    /// svg, png or pdf [default: that of --out, else svg and png]
    #[arg(long)]
    format: Option<String>,

    /// The picture's file [default: plot.svg and plot.png in the folder]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,

    #[command(flatten)]
    appearance: AppearanceFlags,
}

impl PlotFlags {
    pub(super) fn execute(self, registry: &Registry) -> Result<Output, Failure> {
        let mut request = PlotRequest::default();
        request.x = self.x;
        request.y = self.y;
        request.group = self.group;
        request.threshold = self.threshold;
        request.mean_field = self.mean_field;
        request.panels = self.panels;
        request.fit = self.fit;
        request.bars = self.bars;
        request.appearance = self.appearance.into_appearance()?;
        request.registry = registry.clone();

        let mut command = PlotCommand::new(self.folder, request);
        if let Some(name) = &self.format {
            command = command.with_format(name);
        }
        if let Some(file) = self.out {
            command = command.with_file(file);
        }
        Ok(Output::new(command.execute()?))
    }
}
