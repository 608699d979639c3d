//! The gain at one δ, from its repeats: freed of the bias of finitely many rows, with errors, as far as it holds.
//!
//! The bias of ln G is proportional to 1/rows. So a run on all rows and one on a fraction of them give it, and their
//! combination removes it (Richardson's extrapolation).

use std::f64::consts::LN_2;
use std::fmt;

use serde::Serialize;
use sindex_mean_field::{Breakdown, GainCurve};
use sindex_model::Precision;

use crate::settings::Resolved;
use crate::stats::{self, Estimate, NORMAL_QUANTILE};

/// A fine run has this many times the rows of a coarse one.
pub(super) const COARSENING: usize = 8;
/// What may outlast the removal of the bias, and so counts as error: a share of it, and a multiple of steps·δ/rows for
/// the part that a coarse run misses at a small δ. Both were measured against runs on far more rows.
const LASTING_SHARE: f64 = 0.2;
const LASTING_PER_LOAD: f64 = 0.15;
/// The curve ends where the bias of ln G, or the standard deviation of one trial's, passes these.
const MOST_BIAS: f64 = 0.5;
const MOST_SCATTER: f64 = 1.0;

/// One trial.
pub(super) struct Repeat {
    pub(super) fine: GainCurve,
    pub(super) coarse: GainCurve,
}

/// Why a curve ends before the last step.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum CurveEnd {
    /// The bias of finitely many rows can no longer be removed.
    Bias,
    /// The trials disagree in sign, or by more than a factor of e.
    Scatter,
    /// As [`Breakdown::Rounding`].
    Rounding,
    /// As [`Breakdown::OneRow`].
    OneRow,
    /// As [`Breakdown::Overflow`].
    Overflow,
}

/// The cause and its remedy.
impl fmt::Display for CurveEnd {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(match self {
            Self::Bias => "the bias of finitely many rows grows too large to remove; more rows go further",
            Self::Scatter => "the trials disagree in sign, or by more than a factor of e; more rows go further",
            Self::Rounding => "rounding would change it by more than 1%",
            Self::OneRow => "a single row dominates the gradient, as happens with unbounded labels or too few rows",
            Self::Overflow => "it overflows, or the link has no value",
        })
    }
}

/// The gain after some steps. The standard errors are `None` with a single trial.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Gain {
    /// δ.
    pub delta: f64,
    /// t.
    pub step: usize,
    /// G(t).
    pub gain: f64,
    /// Its standard error, with an allowance for what is left of the bias.
    pub gain_se: Option<f64>,
    /// The local exponent log₂(G(t)/G(t/2)); `None` at the first step.
    pub exponent: Option<f64>,
    /// Its standard error.
    pub exponent_se: Option<f64>,
    /// The bias of ln G that was measured, and has been removed.
    pub bias: f64,
}

/// The gain at one δ, at every step up to [`GainSeries::last_step`].
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct GainSeries {
    /// δ.
    pub delta: f64,
    /// The rows of each trial.
    pub rows: usize,
    /// How their histories were stored.
    pub precision: Precision,
    /// Why it ends early, if it does.
    pub end: Option<CurveEnd>,
    /// From step 0.
    readings: Vec<Reading>,
}

/// All trials at one step.
#[derive(Debug, Clone)]
struct Reading {
    sign: f64,
    /// Each trial's ln |G|, less its bias.
    logs: Vec<f64>,
    bias: f64,
    /// steps·δ/rows.
    load: f64,
}

impl GainSeries {
    pub(super) fn new(settings: &Resolved, rows: usize, precision: Precision, repeats: &[Repeat]) -> Self {
        let mut series = Self {
            delta: settings.delta,
            rows,
            precision,
            end: None,
            readings: Vec::new(),
        };
        for step in 0..=settings.steps as usize {
            match Reading::at(step, step as f64 * settings.delta / rows as f64, repeats) {
                Ok(reading) => series.readings.push(reading),
                Err(end) => {
                    series.end = Some(end);
                    break;
                }
            }
        }
        series
    }

    /// The last step at which the estimate holds.
    pub fn last_step(&self) -> usize {
        self.readings.len().saturating_sub(1)
    }

    /// |G| with its 95% interval.
    pub fn at(&self, step: usize) -> Option<Estimate> {
        Some(self.log_ratio(step, 0)?.map(f64::exp))
    }

    /// ln |G(later)/G(earlier)| with its 95% interval.
    pub fn log_ratio(&self, later: usize, earlier: usize) -> Option<Estimate> {
        let rise = self.rise(later, earlier)?;
        let mean = stats::mean(&rise.logs)?;
        let half_width = (mean.high - mean.value).hypot(NORMAL_QUANTILE * rise.lasting_bias());
        Some(Estimate::around(mean.value, half_width))
    }

    /// A row at each power of two, at one and a half times each from 4 on, and at the last step.
    pub fn table(&self) -> Vec<Gain> {
        let is_listed = |&step: &usize| {
            let is_between = step % 6 == 0 && (step / 3).is_power_of_two();
            step.is_power_of_two() || is_between || step == self.last_step()
        };
        let steps = (1..=self.last_step()).filter(is_listed);
        steps.filter_map(|step| self.row(step)).collect()
    }

    fn row(&self, step: usize) -> Option<Gain> {
        let reading = self.readings.get(step)?;
        let size = reading.mean().exp();

        // An odd step has no half, so the ratio is to the step below it.
        let octaves = (step as f64 / (step / 2) as f64).log2();
        let rise = self.rise(step, step / 2).filter(|_| step > 1);
        let per_octave = |value: f64| value / (LN_2 * octaves);
        Some(Gain {
            delta: self.delta,
            step,
            gain: reading.sign * size,
            gain_se: reading.standard_error().map(|error| size * error),
            exponent: rise.as_ref().map(Reading::mean).map(per_octave),
            exponent_se: rise.as_ref().and_then(Reading::standard_error).map(per_octave),
            bias: reading.bias,
        })
    }

    /// The reading of G(later)/G(earlier).
    fn rise(&self, later: usize, earlier: usize) -> Option<Reading> {
        let (later, earlier) = (self.readings.get(later)?, self.readings.get(earlier)?);
        Some(Reading {
            sign: later.sign * earlier.sign,
            logs: later.logs.iter().zip(&earlier.logs).map(|(a, b)| a - b).collect(),
            bias: later.bias - earlier.bias,
            load: later.load - earlier.load,
        })
    }
}

impl Reading {
    fn at(step: usize, load: f64, repeats: &[Repeat]) -> Result<Self, CurveEnd> {
        let mut reading = Self {
            sign: 1.0,
            logs: Vec::new(),
            bias: 0.0,
            load,
        };
        for repeat in repeats {
            let (fine, coarse) = (gain_at(&repeat.fine, step)?, gain_at(&repeat.coarse, step)?);
            if reading.logs.is_empty() {
                reading.sign = fine.signum();
            }
            if reading.sign * fine <= 0.0 || reading.sign * coarse <= 0.0 {
                return Err(CurveEnd::Scatter);
            }

            let bias = (coarse / fine).ln() / (COARSENING - 1) as f64;
            reading.logs.push(fine.abs().ln() - bias);
            reading.bias += bias / repeats.len() as f64;
        }

        if reading.bias.abs() > MOST_BIAS {
            return Err(CurveEnd::Bias);
        }
        if reading
            .variance()
            .is_some_and(|variance| variance.sqrt() > MOST_SCATTER)
        {
            return Err(CurveEnd::Scatter);
        }
        Ok(reading)
    }

    fn mean(&self) -> f64 {
        self.logs.iter().sum::<f64>() / self.logs.len() as f64
    }

    fn variance(&self) -> Option<f64> {
        let mean = self.mean();
        let squares: f64 = self.logs.iter().map(|log| (log - mean).powi(2)).sum();
        (self.logs.len() > 1).then(|| squares / (self.logs.len() - 1) as f64)
    }

    fn lasting_bias(&self) -> f64 {
        LASTING_SHARE * self.bias.abs() + LASTING_PER_LOAD * self.load.abs()
    }

    fn standard_error(&self) -> Option<f64> {
        let of_scatter = (self.variance()? / self.logs.len() as f64).sqrt();
        Some(of_scatter.hypot(self.lasting_bias()))
    }
}

/// A run that ends without a breakdown was stopped because its rows could carry it no further.
fn gain_at(curve: &GainCurve, step: usize) -> Result<f64, CurveEnd> {
    curve.gains.get(step).copied().ok_or(match curve.breakdown {
        None => CurveEnd::Bias,
        Some(Breakdown::Rounding) => CurveEnd::Rounding,
        Some(Breakdown::OneRow) => CurveEnd::OneRow,
        Some(_) => CurveEnd::Overflow,
    })
}
