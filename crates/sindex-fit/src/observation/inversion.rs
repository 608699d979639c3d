//! The inverse of a folded link: from a value σ(z) back to |z|.

use std::hint::select_unpredictable;

use crate::error::VALUE_LIMIT;
use crate::observation::link::BatchedLink;

/// For each of `values`, the least |z| at which the link reaches it. The rows search in step, so a costly link is
/// called at most 64 times however many there are.
pub(super) fn invert(link: &BatchedLink, values: &[f64]) -> Vec<f64> {
    let mut amplitudes = vec![0.0; values.len()];

    // Closed forms: the root of a value on the quadratic part, and 0 for one that the link has at once.
    let truncation = link.truncation();
    let mut open_rows = Vec::new();
    for (row, &value) in values.iter().enumerate() {
        match truncation {
            Some(level) if value <= level => amplitudes[row] = value.max(0.0).sqrt(),
            _ if value <= link.value_at_zero() => amplitudes[row] = 0.0,
            _ => open_rows.push(row),
        }
    }

    // Where the link is |z|, a value is its own inverse.
    let open_values: Vec<f64> = open_rows.iter().map(|&row| values[row]).collect();
    let tangents = link.map(&open_values, |tangent| tangent);
    let mut brackets = Vec::new();
    for (row, tangent) in open_rows.into_iter().zip(tangents) {
        if tangent.value == values[row] && tangent.slope > 0.0 {
            amplitudes[row] = values[row];
        } else {
            brackets.push(Bracket::new(row, values[row]));
        }
    }

    for group in brackets.chunks_mut(link.batch_rows()) {
        bisect(link, group);
    }
    for bracket in brackets {
        amplitudes[bracket.row] = f64::from_bits(bracket.high);
    }
    amplitudes
}

fn bisect(link: &BatchedLink, brackets: &mut [Bracket]) {
    while brackets.iter().any(Bracket::is_open) {
        let middles: Vec<f64> = brackets
            .iter()
            .map(|bracket| f64::from_bits(bracket.middle()))
            .collect();
        let values = link.values(&middles);
        for (bracket, value) in brackets.iter_mut().zip(values) {
            bracket.halve(value);
        }
    }
}

/// Bounds with σ(low) < target ≤ σ(high), as the bits of floats. Positive floats are ordered as their bits are, so
/// bisecting the bits is exact at every scale.
struct Bracket {
    row: usize,
    target: f64,
    low: u64,
    high: u64,
}

impl Bracket {
    fn new(row: usize, target: f64) -> Self {
        Self {
            row,
            target,
            low: 0,
            high: VALUE_LIMIT.to_bits(),
        }
    }

    /// Whether a float lies between the bounds.
    fn is_open(&self) -> bool {
        self.high - self.low > 1
    }

    fn middle(&self) -> u64 {
        self.low.midpoint(self.high)
    }

    fn halve(&mut self, value_at_middle: f64) {
        if !self.is_open() {
            return;
        }
        // Either half is as likely as the other, so a branch would be mispredicted half the time.
        let middle = self.middle();
        let is_below = value_at_middle < self.target;
        self.low = select_unpredictable(is_below, middle, self.low);
        self.high = select_unpredictable(is_below, self.high, middle);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn inverted(spelling: &str, values: &[f64]) -> Vec<f64> {
        invert(&BatchedLink::new(sindex_links::parse(spelling).unwrap()), values)
    }

    #[test]
    fn each_row_gets_its_own_root_at_any_scale() {
        let tiny = 2f64.powi(-100);
        let huge = 2f64.powi(70);
        let values = [16.0, -1.0, tiny.powi(4), 1.0, 0.0, huge.powi(4)];
        assert_eq!(inverted("z^4", &values), [2.0, 0.0, tiny, 1.0, 0.0, huge]);
    }

    #[test]
    fn a_plateau_gives_its_edge() {
        assert_eq!(inverted("hard:4", &[2.25, 4.0]), [1.5, 2.0]);
        assert_eq!(inverted("min(2*abs(z), 6)", &[1.0, 6.0]), [0.5, 3.0]);
    }
}
