//! When a random start escapes: once the gain G(t) has reached c·√d, with c measured in small dimensions.

use sindex_lab::{CellResults, GainSeries};

use crate::paper::shared::passage::median_steps_to_overlap;
use crate::reduce::needed::Needed;

pub(crate) const ESCAPES: &str = "threshold-escape";
/// The overlap² at which a trial has escaped.
pub(crate) const TARGET: f64 = 0.5;
/// Larger dimensions are held out, to test the prediction.
pub(crate) const MOST_CALIBRATED: usize = 4096;

/// The c of one δ.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Calibration<'a> {
    pub(crate) series: &'a GainSeries,
    pub(crate) constant: f64,
}

impl<'a> Calibration<'a> {
    /// One for each δ at which some cell of small d has a median within the computed steps.
    pub(crate) fn all(gains: &'a [GainSeries], cells: &[CellResults]) -> Vec<Self> {
        gains.iter().filter_map(|series| Self::new(series, cells)).collect()
    }

    /// The geometric mean of G(median steps)/√d.
    fn new(series: &'a GainSeries, cells: &[CellResults]) -> Option<Self> {
        let log_constant = |cell: &CellResults| {
            let Needed::Measured(steps) = median_steps_to_overlap(cell, TARGET) else {
                return None;
            };
            let gain = series.at(steps.value.round() as usize)?;
            Some((gain.value / (cell.settings.d as f64).sqrt()).ln())
        };
        let is_used = |cell: &&CellResults| cell.settings.delta == series.delta && cell.settings.d <= MOST_CALIBRATED;
        let logs: Vec<f64> = cells.iter().filter(is_used).filter_map(log_constant).collect();

        let constant = (logs.iter().sum::<f64>() / logs.len() as f64).exp();
        (!logs.is_empty()).then_some(Self { series, constant })
    }

    /// The predicted median steps in dimension `d`; `None` beyond the computed steps.
    pub(crate) fn steps_at(&self, d: f64) -> Option<f64> {
        let needed = self.constant * d.sqrt();
        let gain = |step: usize| self.series.at(step).map(|gain| gain.value);
        let after = (1..=self.series.last_step()).find(|&step| gain(step) >= Some(needed))?;

        let share_short = (gain(after)? - needed) / (gain(after)? - gain(after - 1)?);
        Some(after as f64 - share_short.clamp(0.0, 1.0))
    }
}

/// ln c at any δ: linear between `calibrations`, which are in increasing δ, and constant beyond them.
pub(crate) fn log_constant_at(calibrations: &[Calibration], delta: f64) -> Option<f64> {
    let below = calibrations.iter().rfind(|known| known.series.delta <= delta);
    let above = calibrations.iter().find(|known| known.series.delta > delta);
    let (Some(below), Some(above)) = (below, above) else {
        return Some(below.or(above)?.constant.ln());
    };

    let share = (delta - below.series.delta) / (above.series.delta - below.series.delta);
    Some((1.0 - share) * below.constant.ln() + share * above.constant.ln())
}
