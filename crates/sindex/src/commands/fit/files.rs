//! The folder of a fit. Real and complex fits share their list of files, so that each clears what the other left.

use sindex_figures::PlotFiles;
use sindex_io::Outputs;

use super::request::FitRequest;
use crate::commands::common::files::{Contents, claim_folder};
use crate::commands::error::CommandError;

pub(super) const PLOT: PlotFiles = PlotFiles::new("fit");
/// A real fit has those of these that check its kind of labels.
pub(super) const RESIDUAL_PLOT: PlotFiles = PlotFiles::new("residuals");
pub(super) const QUANTILE_PLOT: PlotFiles = PlotFiles::new("quantiles");
pub(super) const CALIBRATION_PLOT: PlotFiles = PlotFiles::new("calibration");
pub(super) const PAGE: &str = "index.html";
pub(crate) const JSON: &str = "fit.json";
pub(super) const THETA_ARRAY: &str = "theta.npy";
pub(super) const THETA_TABLE: &str = "theta.csv";
pub(crate) const PREDICTION_TABLE: &str = "predictions.csv";
pub(super) const FITTED_TABLE: &str = "fitted.csv";
pub(in crate::commands) const PREDICTION_ARRAY: &str = "predictions.npy";
pub(super) const PICTURES_OF_THETA: [&str; 2] = ["magnitude.png", "phase.png"];

impl FitRequest {
    /// Makes its folder, if it has one, for the files that every fit has and these that are `due`.
    pub(super) fn claim(&self, due: &[&str]) -> Result<Option<Outputs>, CommandError> {
        self.claim_with_plots(due, &[])
    }

    /// The same with further `plots`.
    pub(super) fn claim_with_plots(&self, due: &[&str], plots: &[PlotFiles]) -> Result<Option<Outputs>, CommandError> {
        let Some(folder) = &self.out else {
            return Ok(None);
        };
        let of_some = [THETA_TABLE, FITTED_TABLE, PREDICTION_TABLE, PREDICTION_ARRAY]
            .into_iter()
            .chain(PICTURES_OF_THETA);

        let outputs = Outputs::new(folder, "fit")
            .with_inputs(self.inputs())
            .with_files([JSON, THETA_ARRAY, PAGE].into_iter().chain(of_some.clone()));
        let with_plot = |outputs, plot: PlotFiles| match plots.contains(&plot) {
            true => plot.added_to(outputs),
            false => plot.left_out_of(plot.added_to(outputs)),
        };
        let outputs = [RESIDUAL_PLOT, QUANTILE_PLOT, CALIBRATION_PLOT]
            .into_iter()
            .fold(outputs, with_plot);
        let outputs = of_some
            .filter(|name| !due.contains(name))
            .fold(PLOT.added_to(outputs), Outputs::without);
        claim_folder(outputs, &[Contents::Run, Contents::Figures], self.force).map(Some)
    }
}
