//! What a fit's residuals suggest about its model.

use sindex_fit::{Family, Penalty, Solver, StopReason, Verdict};
use sindex_lab::stats;
use sindex_model::vector::{dot, sum};

use super::fitted::Fitted;
use crate::commands::fit::remarks::ceiling_advice;

/// A mean residual counts as a bias beyond this many half widths of its 95% interval: some four standard errors.
const BIAS_HALF_WIDTHS: f64 = 2.0;
/// A fit that explains less of held-out labels than this leaves room for a better link.
const POOR_R_SQUARED: f64 = 0.75;
/// Both ends of a valley rise by this share of the link's height.
const VALLEY_WALL: f64 = 0.25;
/// A trend is sought in this many runs of rows with like z.
const TREND_RUNS: usize = 6;
/// χ² with as many degrees of freedom exceeds this once in 1000.
const TREND_CHI_SQUARED: f64 = 22.5;

impl Fitted {
    /// Signs in the labels that another model would fit better.
    pub(super) fn advice(&self) -> Vec<String> {
        if !self.residuals_speak_of_model() {
            return Vec::new();
        }

        let advice = [self.saturation_advice(), self.background_advice()];
        advice.into_iter().flatten().collect()
    }

    fn saturation_advice(&self) -> Option<String> {
        ceiling_advice(&self.labels).filter(|_| self.fit.link == "quadratic" || self.has_chosen_a_valley())
    }

    /// Whether a link was learned unasked that rises on both sides, as that of intensities does.
    fn has_chosen_a_valley(&self) -> bool {
        let (Some(curve), Some(_)) = (&self.fit.link_curve, &self.fit.link_choice) else {
            return false;
        };
        let lowest = curve.value.iter().copied().fold(f64::MAX, f64::min);
        let highest = curve.value.iter().copied().fold(f64::MIN, f64::max);
        let mut ends = curve.value.first().into_iter().chain(curve.value.last());
        ends.all(|&end| end - lowest > VALLEY_WALL * (highest - lowest))
    }

    fn background_advice(&self) -> Option<String> {
        let fit = &self.fit;
        let stays_positive = fit
            .link_curve
            .iter()
            .flat_map(|curve| curve.low.iter().chain(&curve.value))
            .all(|&low| low > 0.0);
        if self.has_chosen_a_valley() && stays_positive && ceiling_advice(&self.labels).is_none() {
            return Some(
                "the learned link is a valley above 0; if the labels are intensities on a background, fit an offset"
                    .into(),
            );
        }

        let has_background = fit.offset.is_some() || fit.spline.is_some();
        if has_background
            || fit.solver_kind() != Solver::Auto
            || fit.family == Family::Binomial
            || fit.penalty == Penalty::Ridge
        {
            return None;
        }

        let residuals: Vec<f64> = self.residuals().map(|(_, residual)| residual).collect();
        let mean = stats::mean(&residuals)?;

        let is_biased = mean.value.abs() > BIAS_HALF_WIDTHS * (mean.high - mean.value);
        is_biased.then(|| "the residuals do not average to zero; if there is a background, fit an offset".into())
    }

    /// Whether the link may be the reason for a poor fit: it fails, explains little, or leaves a trend along z.
    pub(super) fn doubts_link(&self) -> bool {
        let Some(held_out) = self.fit.held_out_r_squared else {
            return false;
        };
        // Counts and outcomes are noisy under the best link too.
        let explains_little = self.fit.family == Family::Gaussian && held_out < POOR_R_SQUARED;
        let is_poor = self.fit.verdict == Verdict::Failed || explains_little;
        self.residuals_speak_of_model() && (is_poor || self.has_trend())
    }

    /// An exact fit has none, and one bad row causes them all.
    fn residuals_speak_of_model(&self) -> bool {
        let is_ruined = !self.fit.robust && !self.fit.outliers.is_empty();
        self.fit.stop_reason() != StopReason::Exact && !is_ruined
    }

    fn has_trend(&self) -> bool {
        let mut residuals: Vec<(f64, f64)> = self.residuals().collect();
        residuals.sort_by(|a, b| a.0.total_cmp(&b.0));
        let residuals: Vec<f64> = residuals.into_iter().map(|(_, residual)| residual).collect();

        let runs = residuals.chunks(residuals.len().div_ceil(TREND_RUNS).max(1));
        runs.map(|run| sum(run).powi(2) / dot(run, run)).sum::<f64>() > TREND_CHI_SQUARED
    }

    /// z and the weighted residual of each row that is no outlier.
    fn residuals(&self) -> impl Iterator<Item = (f64, f64)> {
        let weight = |row: usize| self.annotations.share_of(row);
        let rows = self
            .labels
            .iter()
            .zip(&self.fitted.y)
            .zip(&self.fitted.z)
            .zip(&self.is_outlier)
            .enumerate();
        rows.filter(|(_, (_, is_outlier))| !**is_outlier)
            .map(move |(row, (((label, fitted), &z), _))| (z, weight(row) * (label - fitted)))
    }
}
