//! Scales, limits and ticks.

use std::sync::Arc;

use kuva::render::layout::TickFormat;

use crate::significant;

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
    pub(crate) tick: f64,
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

    pub(crate) fn span(&self, values: impl Iterator<Item = f64>) -> Span {
        let placed = values
            .map(|value| self.place(value))
            .filter(|value| value.abs() < 1e300);
        let (low, high) = placed.fold((f64::MAX, f64::MIN), |(low, high), value| {
            (low.min(value), high.max(value))
        });
        let (low, high) = match self.limits.map(|(low, high)| (self.place(low), self.place(high))) {
            Some((low, high)) if low < high && (high - low).is_finite() => (low, high),
            _ if low > high => (0.0, 1.0),
            _ if high - low <= 1e-9 * high.abs().max(1e-100) => {
                (low - 0.5 * low.abs().max(1.0), high + 0.5 * high.abs().max(1.0))
            }
            _ => {
                let margin = 0.04 * (high - low);
                let from_zero = self.base.is_none() && low >= 0.0 && (self.shows_zero || low < 3.0 * margin);
                (if from_zero { 0.0 } else { low - margin }, high + margin)
            }
        };
        let rough = (high - low) / 7.5;
        let decade = 10f64.powf(rough.log10().floor());
        let tick = [1.0, 2.0, 5.0]
            .into_iter()
            .map(|factor| factor * decade)
            .find(|&tick| tick >= rough)
            .unwrap_or(10.0 * decade);
        let whole_powers = self.base.is_some() && high.floor() - low.ceil() >= 1.0;
        Span {
            low,
            high,
            tick: if whole_powers { tick.max(1.0) } else { tick },
        }
    }

    pub(crate) fn tick_format(&self) -> TickFormat {
        let base = self.base;
        TickFormat::Custom(Arc::new(move |placed: f64| match base {
            Some(10.0) if (placed - placed.round()).abs() < 1e-9 && !(-1.5..1.5).contains(&placed) => {
                let raised = |c: char| {
                    c.to_digit(10)
                        .and_then(|digit| "⁰¹²³⁴⁵⁶⁷⁸⁹".chars().nth(digit as usize))
                        .unwrap_or('⁻')
                };
                format!(
                    "10{}",
                    placed.round().to_string().chars().map(raised).collect::<String>()
                )
            }
            Some(base) => significant(base.powf(placed), 3),
            None => significant(placed, 6),
        }))
    }
}
