//! The law that a gain follows at its last steps.
//!
//! If the local exponent d ln G/d ln t is a·t^β, then G is a power of t for β = 0, a stretched exponential
//! exp(c·t^β) between 0 and 1, and an exponential for β = 1. β is read from two successive rises of ln G.

use std::fmt;

use sindex_lab::GainSeries;
use sindex_lab::stats::Estimate;
use sindex_report::significant;

/// Each rise is taken over steps that differ by this factor.
const WINDOW: usize = 4;
/// No finite run can show that β is exactly 0 or 1. It counts as such if its interval reaches no further inwards than
/// this, which lets the exponent of a power drift by a third over the fitted steps.
const NEAR: f64 = 0.1;

/// What β's interval allows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Shape {
    BelowPower,
    Power,
    Stretched,
    Exponential,
    Undecided,
}

impl fmt::Display for Shape {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(match self {
            Self::BelowPower => "slower than a power",
            Self::Power => "power",
            Self::Stretched => "stretched exponential",
            Self::Exponential => "exponential",
            Self::Undecided => "undecided",
        })
    }
}

/// The fit at one δ.
#[derive(Debug, Clone, Copy)]
pub(crate) struct GrowthLaw {
    pub(crate) delta: f64,
    /// The fit spans the steps from a sixteenth of this one.
    pub(crate) last_step: usize,
    pub(crate) log_gain: Estimate,
    /// The rise of ln G over the last window.
    rise: Estimate,
    /// β.
    pub(crate) stretch: Estimate,
}

impl GrowthLaw {
    /// `None` if the series is too short, or does not rise.
    pub(crate) fn fit(series: &GainSeries) -> Option<Self> {
        let first = series.last_step() / (WINDOW * WINDOW);
        let (middle, last) = (WINDOW * first, WINDOW * WINDOW * first);
        let rises = [series.log_ratio(middle, first)?, series.log_ratio(last, middle)?];
        Self::of_rises(series.delta, last, series.log_ratio(last, 0)?, rises)
    }

    fn of_rises(delta: f64, last_step: usize, log_gain: Estimate, [early, late]: [Estimate; 2]) -> Option<Self> {
        if early.value <= 0.0 || late.value <= 0.0 {
            return None;
        }
        let relative_width = |rise: Estimate| rise.high / rise.value - 1.0;
        let half_width = relative_width(early).hypot(relative_width(late));
        Some(Self {
            delta,
            last_step,
            log_gain,
            rise: late,
            stretch: Estimate::around((late.value / early.value).ln(), half_width).map(per_log_step),
        })
    }

    /// The mean local exponent over the last window.
    pub(crate) fn exponent(&self) -> Estimate {
        self.rise.map(per_log_step)
    }

    pub(crate) fn shape(&self) -> Shape {
        let Estimate { low, high, .. } = self.stretch;
        match () {
            () if high < 0.0 => Shape::BelowPower,
            () if low <= 0.0 && high < NEAR => Shape::Power,
            () if low > 0.0 && high < 1.0 => Shape::Stretched,
            () if low > 1.0 - NEAR => Shape::Exponential,
            () => Shape::Undecided,
        }
    }

    /// ln G at a later step, if the law goes on. The interval takes the ends of all its parts together.
    pub(crate) fn log_gain_at(&self, step: f64) -> Estimate {
        let windows = per_log_step((step / self.last_step as f64).ln());
        let at = |end: fn(Estimate) -> f64| {
            // Each window's rise is this many times the last's, and their sum is geometric.
            let ratio = (WINDOW as f64).powf(end(self.stretch));
            let sum = if (ratio - 1.0).abs() < f64::EPSILON.sqrt() {
                windows
            } else {
                ratio * (ratio.powf(windows) - 1.0) / (ratio - 1.0)
            };
            end(self.log_gain) + end(self.rise) * sum
        };
        Estimate::new(at(|part| part.value), at(|part| part.low), at(|part| part.high))
    }
}

fn per_log_step(rise: f64) -> f64 {
    rise / (WINDOW as f64).ln()
}

/// Where the power law ends, among laws in increasing δ.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct PowerLawEnd {
    /// The largest δ below `past` at which G is a power or slower.
    pub(crate) within: Option<f64>,
    /// The least δ from which on β is above 0 beyond doubt.
    pub(crate) past: Option<f64>,
}

impl PowerLawEnd {
    pub(crate) fn of(laws: &[GrowthLaw]) -> Self {
        let faster = laws.iter().rev().take_while(|law| law.stretch.low > 0.0).count();
        let (below, above) = laws.split_at(laws.len() - faster);
        let is_power = |law: &&GrowthLaw| matches!(law.shape(), Shape::Power | Shape::BelowPower);
        Self {
            within: below.iter().rfind(is_power).map(|law| law.delta),
            past: above.first().map(|law| law.delta),
        }
    }
}

impl fmt::Display for PowerLawEnd {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let [within, past] = [self.within, self.past].map(|delta| delta.map(|delta| significant(delta, 3)));
        match (within, past) {
            (Some(within), Some(past)) => write!(out, "between δ = {within} and {past}"),
            (Some(within), None) => write!(out, "above δ = {within}"),
            (None, Some(past)) => write!(out, "below δ = {past}"),
            (None, None) => write!(out, "at a δ that these runs cannot place"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    type LogGain = fn(f64) -> f64;

    /// The law of `log_gain` at steps 16, 64 and 256, with rises known to this share.
    fn law(delta: f64, log_gain: LogGain, width: f64) -> GrowthLaw {
        let rise = |step: f64| log_gain(step) - log_gain(step / 4.0);
        let rises = [64.0, 256.0].map(|step| Estimate::around(rise(step), width * rise(step)));
        GrowthLaw::of_rises(delta, 256, Estimate::around(log_gain(256.0), 0.0), rises).unwrap()
    }

    #[test]
    fn each_law_is_named_and_carried_on_exactly() {
        let cases: [(LogGain, Shape); 4] = [
            (|t| 2.0 - t.powf(-0.5), Shape::BelowPower),
            (|t| 1.0 + 0.3 * t.ln(), Shape::Power),
            (|t| 1.0 + t.sqrt(), Shape::Stretched),
            (|t| 0.1 * t, Shape::Exponential),
        ];
        for (log_gain, shape) in cases {
            let law = law(1.0, log_gain, 0.02);
            assert_eq!(law.shape(), shape);
            assert!(
                (law.log_gain_at(5000.0).value / log_gain(5000.0) - 1.0).abs() < 1e-3,
                "{shape}"
            );
        }
    }

    #[test]
    fn a_wide_interval_names_no_law_and_places_no_end() {
        let (power, vague, stretched) = (
            law(2.0, f64::ln, 0.02),
            law(3.0, f64::ln, 0.5),
            law(4.0, f64::sqrt, 0.02),
        );

        assert_eq!(vague.shape(), Shape::Undecided);
        assert_eq!(
            PowerLawEnd::of(&[power, vague, stretched]).to_string(),
            "between δ = 2 and 4"
        );
        assert_eq!(PowerLawEnd::of(&[vague, stretched]).to_string(), "below δ = 4");
        assert_eq!(PowerLawEnd::of(&[power, vague]).to_string(), "above δ = 2");
    }
}
