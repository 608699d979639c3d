//! Where nearly all values of a column, or of an index, lie.

use std::ops::RangeInclusive;

use crate::vector::sorted;

/// One value in this many is left out at each end, and at least one.
const VALUES_PER_TRIMMED: usize = 100;
/// Fewer values, such as doses a decade apart, do not show what is usual.
const LEAST_VALUES: usize = 20;
/// A gap is wide from this share of the bulk's width,
const WIDE_GAP: f64 = 0.5;
/// and from this many mean spacings, since few values leave wide gaps by chance.
const WIDE_GAP_SPACINGS: f64 = 60.0;

#[derive(Debug, Clone)]
pub(crate) struct Bulk {
    /// The values up to its lower end, and those from its upper end on.
    below: Vec<f64>,
    above: Vec<f64>,
    pub(crate) low: f64,
    pub(crate) high: f64,
    count: usize,
}

impl Bulk {
    /// None for few values, or if nearly all are equal, as in the indicator of a rare level.
    pub(crate) fn of(values: &[f64]) -> Option<Self> {
        if values.len() < LEAST_VALUES {
            return None;
        }
        let trimmed = (values.len() / VALUES_PER_TRIMMED).max(1);
        let mut copy = values.to_vec();
        let (below, &mut low, rest) = copy.select_nth_unstable_by(trimmed, f64::total_cmp);
        let (_, &mut high, above) = rest.select_nth_unstable_by(rest.len() - 1 - trimmed, f64::total_cmp);
        (high > low).then(|| Self {
            below: below.to_vec(),
            above: above.to_vec(),
            low,
            high,
            count: values.len(),
        })
    }

    /// The same for distances, which stand for points on both sides of a centre.
    pub(crate) fn mirrored(self) -> Self {
        Self {
            low: -self.high,
            below: Vec::new(),
            ..self
        }
    }

    pub(crate) fn width(&self) -> f64 {
        self.high - self.low
    }

    /// The least that sets a value apart from the others.
    fn wide_gap(&self) -> f64 {
        self.width() * WIDE_GAP.max(WIDE_GAP_SPACINGS / self.count as f64)
    }

    /// The values that no wide gap sets apart from it.
    pub(crate) fn connected(&self) -> RangeInclusive<f64> {
        let extend = |end: f64, value: f64| {
            if (value - end).abs() <= self.wide_gap() {
                value
            } else {
                end
            }
        };
        let low = sorted(self.below.clone()).into_iter().rev().fold(self.low, extend);
        low..=sorted(self.above.clone()).into_iter().fold(self.high, extend)
    }
}
