//! Scales, limits and ticks.

use std::sync::Arc;

use kuva::render::layout::TickFormat;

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
/// The most intervals between ticks, so that labels do not touch.
const MOST_INTERVALS: f64 = 7.5;

/// One axis of a plot.
#[derive(Debug, Clone)]
pub struct Axis {
    pub(crate) label: String,
    /// The base of a logarithmic axis. Logarithms are taken here because kuva's own axes stop at 1e-10.
    base: Option<f64>,
    limits: Option<(f64, f64)>,
    shows_zero: bool,
}

/// An axis fitted to data, in plotted units.
pub(crate) struct Span {
    pub(crate) low: f64,
    pub(crate) high: f64,
    /// The distance between ticks.
    pub(crate) tick: f64,
}

impl Span {
    /// The multiples of `tick` between the ends.
    pub(crate) fn ticks(&self) -> impl Iterator<Item = f64> {
        let first = (self.low / self.tick - ROUNDING).ceil();
        let last = (self.high / self.tick + ROUNDING).floor();
        let multiples = (0..=MOST_INTERVALS.ceil() as u32).map(move |index| first + f64::from(index));
        let between = multiples.filter(move |&multiple| multiple <= last);
        between.map(|multiple| multiple * self.tick)
    }
}

impl Axis {
    /// A linear axis.
    pub fn linear(label: impl Into<String>) -> Self {
        Self {
            label: label.into(),
            base: None,
            limits: None,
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
            limits: Some((low, high)),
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

    /// The ends and ticks that show `values`.
    pub(crate) fn span(&self, values: impl Iterator<Item = f64>) -> Span {
        let (low, high) = self.fixed_ends().unwrap_or_else(|| self.ends_around(values));
        let tick = self.tick_between(low, high);
        Span { low, high, tick }
    }

    /// The limits in plotted units, if they were given and can be drawn.
    fn fixed_ends(&self) -> Option<(f64, f64)> {
        let (low, high) = self.limits?;
        let (low, high) = (self.place(low), self.place(high));
        (low < high && (high - low).is_finite()).then_some((low, high))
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

    /// The least round distance between ticks that does not crowd them.
    fn tick_between(&self, low: f64, high: f64) -> f64 {
        let least = (high - low) / MOST_INTERVALS;
        let decade = 10f64.powf(least.log10().floor());
        let round = [1.0, 2.0, 5.0].map(|factor| factor * decade);
        let tick = round.into_iter().find(|&tick| tick >= least).unwrap_or(10.0 * decade);

        let spans_two_powers = self.base.is_some() && high.floor() - low.ceil() >= 1.0;
        if spans_two_powers { tick.max(1.0) } else { tick }
    }

    pub(crate) fn tick_label(&self, placed: f64) -> String {
        tick_label(self.base, placed)
    }

    pub(crate) fn tick_format(&self) -> TickFormat {
        let base = self.base;
        TickFormat::Custom(Arc::new(move |placed| tick_label(base, placed)))
    }
}

/// The label of a tick at `placed`, in plotted units.
fn tick_label(base: Option<f64>, placed: f64) -> String {
    let Some(base) = base else {
        return significant(placed, 6);
    };

    // 0.1, 1 and 10 read better in full.
    let exponent = placed.round();
    let is_whole = (placed - exponent).abs() < ROUNDING;
    if base == 10.0 && is_whole && exponent.abs() > 1.0 {
        let raised: String = exponent.to_string().chars().map(superscript).collect();
        return format!("10{raised}");
    }
    significant(base.powf(placed), 3)
}

/// A digit or a minus sign, raised.
fn superscript(character: char) -> char {
    const DIGITS: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];
    character.to_digit(10).map_or('⁻', |digit| DIGITS[digit as usize])
}
