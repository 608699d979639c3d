//! Scales and limits.

use serde::{Deserialize, Serialize};

/// Larger values are left out of an axis, whose length would overflow.
const LARGEST_SHOWN: f64 = 1e300;
/// Values this close, relative to their size, count as one.
const ROUNDING: f64 = 1e-13;
/// Smaller values count as 0.
const SMALLEST_SIZE: f64 = 1e-280;
/// The room beyond the data at each end, as a share of their range.
const MARGIN: f64 = 0.04;
/// Positive data that start within this many margins of zero get an axis from zero.
const MARGINS_TO_ZERO: f64 = 3.0;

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
        // A difference of logarithms is already relative.
        let size = self.base.map_or(high.abs(), |_| high.abs().max(1.0));
        let is_one_value = high - low <= (ROUNDING * size).max(SMALLEST_SIZE);
        if is_one_value {
            let reach = if size > SMALLEST_SIZE { 0.5 * size } else { 0.5 };
            return (low - reach, high + reach);
        }

        let margin = MARGIN * (high - low);
        let wants_zero = self.shows_zero || low < MARGINS_TO_ZERO * margin;
        if self.base.is_none() && low >= 0.0 && wants_zero {
            return (0.0, high + margin);
        }
        (low - margin, high + margin)
    }
}
