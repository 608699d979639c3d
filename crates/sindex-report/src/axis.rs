//! Scales, limits and ticks.

use serde::{Deserialize, Serialize};

use crate::table::significant;

/// Larger values are left out of an axis, whose length would overflow.
const LARGEST_SHOWN: f64 = 1e300;
/// Values this close, relative to their size, count as one.
const ROUNDING: f64 = 1e-9;
/// Smaller values count as this size, so that data that are all zero count as one value.
const SMALLEST_SIZE: f64 = 1e-100;
/// The room beyond the data at each end, as a share of their range.
const MARGIN: f64 = 0.04;
/// Positive data that start within this many margins of zero get an axis from zero.
const MARGINS_TO_ZERO: f64 = 3.0;
/// A logarithmic axis needs this many ticks to show that it is one.
const FEWEST_LOG_TICKS: usize = 3;
/// Powers of 10 with no more zeros than this read better in full.
const MOST_ZEROS: f64 = 1.0;
const TICK_DIGITS: usize = 6;
const ROUND_FACTORS: [f64; 3] = [1.0, 2.0, 5.0];

/// One axis of a plot.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Axis {
    pub(crate) label: String,
    /// The base of a logarithmic axis.
    pub(crate) base: Option<f64>,
    /// An end that is not fixed follows the data.
    pub(crate) low: Option<f64>,
    pub(crate) high: Option<f64>,
    shows_zero: bool,
}

/// An axis fitted to data, in plotted units.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Span {
    pub(crate) low: f64,
    pub(crate) high: f64,
}

impl Span {
    /// 0 at the low end, and 1 at the high one.
    pub(crate) fn share(self, placed: f64) -> f64 {
        (placed - self.low) / (self.high - self.low)
    }

    fn multiples(self, step: f64) -> Vec<f64> {
        let (first, last) = (
            (self.low / step - ROUNDING).ceil(),
            (self.high / step + ROUNDING).floor(),
        );
        (0..=(last - first) as i32)
            .map(|index| (first + f64::from(index)) * step)
            .filter(|_| first <= last)
            .collect()
    }

    /// The least round step that gives at most about so many intervals.
    fn round_step(self, intervals: usize) -> f64 {
        let least = (self.high - self.low) / (intervals as f64 + 0.5);
        let decade = 10f64.powf(least.log10().floor());
        ROUND_FACTORS
            .map(|factor| factor * decade)
            .into_iter()
            .find(|&step| step >= least)
            .unwrap_or(10.0 * decade)
    }
}

impl Axis {
    /// A linear axis.
    pub fn linear(label: impl Into<String>) -> Self {
        Self {
            label: label.into(),
            base: None,
            low: None,
            high: None,
            shows_zero: false,
        }
    }

    /// A logarithmic axis with ticks at powers of 10.
    pub fn log10(label: impl Into<String>) -> Self {
        Self {
            base: Some(10.0),
            ..Self::linear(label)
        }
    }

    /// A logarithmic axis with ticks at powers of 2.
    pub fn log2(label: impl Into<String>) -> Self {
        Self {
            base: Some(2.0),
            ..Self::linear(label)
        }
    }

    /// Fixes the ends, which otherwise follow the data.
    pub fn between(self, low: f64, high: f64) -> Self {
        Self {
            low: Some(low),
            high: Some(high),
            ..self
        }
    }

    /// Starts a linear axis of positive data at zero.
    pub fn with_zero(self) -> Self {
        Self {
            shows_zero: true,
            ..self
        }
    }

    /// A value in plotted units; −∞ for one that a logarithmic axis cannot show.
    pub(crate) fn place(&self, value: f64) -> f64 {
        match self.base {
            Some(_) if value <= 0.0 => f64::NEG_INFINITY,
            Some(base) => value.log(base),
            None => value,
        }
    }

    /// The value at a place in plotted units.
    pub(crate) fn value_at(&self, placed: f64) -> f64 {
        self.base.map_or(placed, |base| base.powf(placed))
    }

    /// The ends that show `values`, where they are not fixed at a value that can be drawn.
    pub(crate) fn span(&self, values: impl Iterator<Item = f64>) -> Span {
        let (free_low, free_high) = self.ends_around(values);
        let fixed = |end: Option<f64>| end.map(|end| self.place(end)).filter(|end| end.abs() < LARGEST_SHOWN);
        let length = free_high - free_low;

        let (low, high) = match (fixed(self.low), fixed(self.high)) {
            (Some(low), Some(high)) if low < high => (low, high),
            (Some(low), None) => (
                low,
                if free_high > low {
                    free_high
                } else {
                    low + length.max(low.abs())
                },
            ),
            (None, Some(high)) => (
                if free_low < high {
                    free_low
                } else {
                    high - length.max(high.abs())
                },
                high,
            ),
            _ => (free_low, free_high),
        };
        Span { low, high }
    }

    fn ends_around(&self, values: impl Iterator<Item = f64>) -> (f64, f64) {
        let mut low = f64::MAX;
        let mut high = f64::MIN;
        for placed in values.map(|value| self.place(value)) {
            if placed.abs() < LARGEST_SHOWN {
                low = low.min(placed);
                high = high.max(placed);
            }
        }

        let is_empty = low > high;
        if is_empty {
            return (0.0, 1.0);
        }
        let is_one_value = high - low <= ROUNDING * high.abs().max(SMALLEST_SIZE);
        if is_one_value {
            return (low - 0.5 * low.abs().max(1.0), high + 0.5 * high.abs().max(1.0));
        }

        let margin = MARGIN * (high - low);
        let wants_zero = self.shows_zero || low < MARGINS_TO_ZERO * margin;
        if self.base.is_none() && low >= 0.0 && wants_zero {
            return (0.0, high + margin);
        }
        (low - margin, high + margin)
    }

    /// Round values with at most about so many `intervals` between them: each one's share of the span, and its label.
    pub(crate) fn ticks(&self, span: Span, intervals: usize) -> Vec<(f64, String)> {
        let places = match self.base {
            None => span.multiples(span.round_step(intervals)),
            Some(_) => self.log_ticks(span, intervals),
        };
        // Powers are raised only if every tick is one.
        let are_powers = places.iter().all(|placed| (placed - placed.round()).abs() < ROUNDING);
        let label = |placed: f64| match self.base {
            Some(10.0) if are_powers && placed.abs() > MOST_ZEROS + ROUNDING => {
                format!(
                    "10{}",
                    placed.round().to_string().chars().map(superscript).collect::<String>()
                )
            }
            _ => significant(self.value_at(placed), TICK_DIGITS).replace('-', "−"),
        };
        places
            .iter()
            .map(|&placed| (span.share(placed), label(placed)))
            .collect()
    }

    /// Powers of the base; or for a short span 1, 2 and 5 times powers of 10; or for a shorter one any round values.
    fn log_ticks(&self, span: Span, intervals: usize) -> Vec<f64> {
        let powers = span.multiples(span.round_step(intervals).max(1.0));
        if span.high.floor() - span.low.ceil() + 1.0 >= FEWEST_LOG_TICKS as f64 {
            return powers;
        }

        let (low, high) = (self.value_at(span.low), self.value_at(span.high));
        let decades = low.log10().floor() as i32..=high.log10().ceil() as i32;
        let round = decades.flat_map(|decade| ROUND_FACTORS.map(|factor| factor * 10f64.powi(decade)));
        let mut values: Vec<f64> = round
            .filter(|value| (low * (1.0 - ROUNDING)..=high * (1.0 + ROUNDING)).contains(value))
            .collect();

        if values.len() > intervals + 1 && !powers.is_empty() {
            return powers;
        }
        if values.len() < FEWEST_LOG_TICKS {
            let linear = Span { low, high };
            values = linear.multiples(linear.round_step(intervals));
        }
        values.into_iter().map(|value| self.place(value)).collect()
    }
}

/// A digit or a minus sign, raised.
fn superscript(character: char) -> char {
    const DIGITS: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];
    character.to_digit(10).map_or('⁻', |digit| DIGITS[digit as usize])
}
