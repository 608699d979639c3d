//! Where the ticks of an axis stand, and what they say.

use std::ops::RangeInclusive;

use crate::axis::{Axis, Span};
use crate::table::significant;

/// A tick this far outside a span, as a share of it or of a step, is on its end.
const ROUNDING: f64 = 1e-9;
/// A logarithmic axis needs this many ticks to show that it is one.
const FEWEST_LOG_TICKS: usize = 3;
/// Powers of 10 with no more zeros than this read better in full.
const MOST_ZEROS: f64 = 1.0;
/// Labels get the fewest of these digits with which each names its tick's place to this share of the axis.
const DIGITS: RangeInclusive<usize> = 6..=17;
const MOST_MISS: f64 = 0.005;
const ROUND_FACTORS: [f64; 3] = [1.0, 2.0, 5.0];

impl Span {
    fn are_alike(self, placed: f64, other: f64) -> bool {
        (placed - other).abs() <= MOST_MISS * (self.high - self.low)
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
    /// Round values with at most about so many `intervals` between them: each one's share of the span, and its label.
    pub(crate) fn ticks(&self, span: Span, intervals: usize) -> Vec<(f64, String)> {
        let mut places = match self.base {
            None => span.multiples(span.round_step(intervals)),
            Some(_) => self.log_ticks(span, intervals),
        };
        // A span may hold fewer numbers than ticks.
        places.dedup();

        let labels = self.as_powers(span, &places);
        let labels = labels.unwrap_or_else(|| self.as_decimals(span, &places));
        places.iter().map(|&placed| span.share(placed)).zip(labels).collect()
    }

    /// Powers are raised only if every tick is one.
    fn as_powers(&self, span: Span, places: &[f64]) -> Option<Vec<String>> {
        let label = |&placed: &f64| {
            let power = placed.round();
            let label = if power.abs() > MOST_ZEROS {
                format!("10{}", String::from_iter(power.to_string().chars().map(superscript)))
            } else {
                significant(self.value_at(power), *DIGITS.start())
            };
            (self.base == Some(10.0) && span.are_alike(power, placed)).then_some(label)
        };
        places.iter().map(label).collect()
    }

    fn as_decimals(&self, span: Span, places: &[f64]) -> Vec<String> {
        let label = |placed: f64, digits| significant(self.value_at(placed), digits);
        let is_true = |placed: f64, digits| {
            let read = label(placed, digits).parse();
            read.is_ok_and(|value| span.are_alike(self.place(value), placed))
        };

        let mut enough = DIGITS.filter(|&digits| places.iter().all(|&placed| is_true(placed, digits)));
        let digits = enough.next().unwrap_or(*DIGITS.end());
        let labels = places.iter().map(|&placed| label(placed, digits));
        labels.map(|label| label.replace('-', "−")).collect()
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
        let is_inside = |&value: &f64| (-ROUNDING..=1.0 + ROUNDING).contains(&span.share(self.place(value)));
        let mut values: Vec<f64> = round.filter(is_inside).collect();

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
    const RAISED: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];
    character.to_digit(10).map_or('⁻', |digit| RAISED[digit as usize])
}
