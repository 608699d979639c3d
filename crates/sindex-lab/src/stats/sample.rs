//! Values that may depend on each other within blocks, with intervals that allow for that and for rare outcomes.

use super::estimate::{Estimate, NORMAL_QUANTILE, Spread, TAIL, median, student_quantile};

/// Above this in both parameters a beta law is taken as normal.
const NORMAL_BETA_PARAMETER: f64 = 3000.0;
/// Fewer blocks than this may be alike by chance.
const ENOUGH_BLOCKS: usize = 4;
/// Those are taken to differ where they make the variance of a mean this many times that of independent values.
const BLOCKS_DIFFER: f64 = 1.5;

/// One value for each trial. Blocks are independent of each other, and the trials within one need not be.
///
/// An end of an interval is infinite if nothing bounds it, and both are if there is only one block.
///
/// ```
/// use sindex_lab::stats::Sample;
///
/// // Ten successes of ten do not show that every trial succeeds.
/// let share = Sample::independent([1.0; 10]).fractions().mean().unwrap();
/// assert!((share.low - 0.69).abs() < 0.01 && share.high == 1.0);
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Sample {
    values: Vec<f64>,
    /// The number of values in each block, in their order.
    block_sizes: Vec<usize>,
    /// The least and the greatest value possible.
    range: (f64, f64),
    /// Values that a trial may take although none did.
    allowed: Vec<f64>,
    /// The number of trials that are worth one independent trial.
    design_effect: f64,
    /// An error that all values share.
    bias: f64,
}

impl Sample {
    /// Values that are each a block of their own.
    pub fn independent(values: impl IntoIterator<Item = f64>) -> Self {
        Self::in_blocks(values.into_iter().enumerate())
    }

    /// Values, each after the number of its block.
    pub fn in_blocks(values: impl IntoIterator<Item = (usize, f64)>) -> Self {
        let mut numbered: Vec<(usize, f64)> = values.into_iter().collect();
        numbered.sort_by_key(|&(block, _)| block);
        Self {
            block_sizes: numbered.chunk_by(|a, b| a.0 == b.0).map(<[_]>::len).collect(),
            values: numbered.into_iter().map(|(_, value)| value).collect(),
            range: (f64::NEG_INFINITY, f64::INFINITY),
            allowed: Vec::new(),
            design_effect: 1.0,
            bias: 0.0,
        }
    }

    /// The same for a quantity that cannot leave this range. Nor will its intervals.
    pub fn within(mut self, low: f64, high: f64) -> Self {
        self.range = (low, high);
        self
    }

    /// Makes the mean's interval allow for a rare trial as far out as `value`, which may be infinite.
    pub fn allowing(mut self, value: f64) -> Self {
        self.allowed.push(value);
        self
    }

    /// The same for a quantity that cannot leave this range, and may lie anywhere in it.
    pub fn anywhere_in(self, low: f64, high: f64) -> Self {
        self.within(low, high).allowing(low).allowing(high)
    }

    /// [`anywhere_in`](Self::anywhere_in) 0 to 1.
    pub fn fractions(self) -> Self {
        self.anywhere_in(0.0, 1.0)
    }

    pub(super) fn with_design_effect(mut self, design_effect: f64) -> Self {
        self.design_effect = design_effect;
        self
    }

    /// The same for repeats of one number, among which no outcome is rare, and which may share this `bias`.
    pub(super) fn of_repeats(mut self, bias: f64) -> Self {
        self.allowed.clear();
        Self { bias, ..self }
    }

    /// The least and the greatest value possible.
    pub(crate) fn range(&self) -> (f64, f64) {
        self.range
    }

    /// The number of blocks.
    pub fn blocks(&self) -> usize {
        self.block_sizes.len()
    }

    /// The mean. Each end is the farther of two: Student's over the blocks, and one that allows for a kind of trial
    /// too rare to have been seen. For independent [`fractions`](Self::fractions) of 0 and 1 it is Clopper and
    /// Pearson's.
    pub fn mean(&self) -> Option<Estimate> {
        let least = self.values.iter().copied().reduce(f64::min)?;
        let greatest = self.values.iter().copied().reduce(f64::max)?;
        let mean = average(&self.values);

        // An unseen trial lies at least as far beyond the extremes as they lie from the mean.
        let (floor, ceiling) = self.range;
        let allowed = || self.allowed.iter().copied();
        let unseen_low = allowed().fold(least - (mean - least), f64::min).max(floor);
        let unseen_high = allowed().fold(greatest + (greatest - mean), f64::max).min(ceiling);

        // For independent values of a bounded quantity the second bound holds whatever their law.
        let needs_student = !self.is_independent() || (unseen_low, unseen_high) != self.range;
        let half_width = if needs_student {
            self.half_width_over_blocks(|value| value)
        } else {
            0.0
        };
        let low = (mean - half_width).min(self.bound_towards(unseen_low, greatest));
        let high = (mean + half_width).max(self.bound_towards(unseen_high, least));

        let spread = self.error_of_mean(|value| value).map(|(error, degrees)| Spread {
            error: [(mean - error).max(floor), (mean + error).min(ceiling)],
            degrees,
            quartiles: self.quantiles([0.25, 0.75]),
        });
        Some(self.with_bias(Estimate {
            spread,
            ..self.estimate(mean, low, high)
        }))
    }

    /// The median. Each end is the farther of two: the order statistic that bounds the median of independent values,
    /// and the one at ½ ± Student's half width over blocks of the share of values below the median (Woodruff's).
    pub fn median(&self) -> Option<Estimate> {
        let median = self.bounded_median()?;

        // The quantiles two errors away scatter far less than those at one, so the error is half the way to them.
        let spread = self.error_of_mean(is_below(median.value)).map(|(error, degrees)| {
            let [below, above, first, third] = self.quantiles([0.5 - 2.0 * error, 0.5 + 2.0 * error, 0.25, 0.75]);
            Spread {
                error: [below, above].map(|end| end.midpoint(median.value)),
                degrees,
                quartiles: [first, third],
            }
        });
        Some(self.with_bias(Estimate { spread, ..median }))
    }

    /// Joins the bias to the standard error, and to the interval.
    fn with_bias(&self, estimate: Estimate) -> Estimate {
        if self.bias == 0.0 {
            return estimate;
        }
        let (value, (floor, ceiling)) = (estimate.value, self.range);
        let widened = |[low, high]: [f64; 2], by: f64| {
            [
                (value - (value - low).hypot(by)).max(floor),
                (value + (high - value).hypot(by)).min(ceiling),
            ]
        };
        let [low, high] = widened([estimate.low, estimate.high], NORMAL_QUANTILE * self.bias);
        let spread = estimate.spread.map(|spread| Spread {
            error: widened(spread.error, self.bias),
            ..spread
        });
        Estimate {
            spread,
            ..Estimate::new(value, low, high)
        }
    }

    fn bounded_median(&self) -> Option<Estimate> {
        let independent = median(&self.values)?;
        let value = independent.value;
        if self.is_independent() {
            return Some(self.estimate(value, independent.low, independent.high));
        }
        let count = self.values.len();

        // A few blocks may split alike by chance, so the standard error is no less than that of independent values.
        let least_half_width = student_quantile(self.blocks() - 1) * 0.5 / (count as f64).sqrt();
        let share_outside = 0.5 - self.half_width_over_blocks(is_below(value)).max(least_half_width);
        let rank = (share_outside * count as f64) as usize;
        if rank == 0 {
            return Some(self.estimate(value, f64::NEG_INFINITY, f64::INFINITY));
        }

        let mut sorted = self.values.clone();
        sorted.sort_by(f64::total_cmp);
        let low = independent.low.min(sorted[rank - 1]);
        let high = independent.high.max(sorted[count - rank]);
        Some(self.estimate(value, low, high))
    }

    /// How many times more the means of blocks vary than those of independent values would: from 1 to a block's size.
    pub(super) fn measured_design_effect(&self) -> f64 {
        let mean = average(&self.values);
        let squares: f64 = self.values.iter().map(|value| (value - mean).powi(2)).sum();
        let variance = squares / self.values.len() as f64;

        let weighted_square = |block: &[f64]| block.len() as f64 * (average(block) - mean).powi(2);
        let between = self.each_block().map(weighted_square).sum::<f64>() / (self.blocks() as f64 - 1.0);

        // Equal values, or one block, give NaN, which `max` passes over.
        let largest_block = self.block_sizes.iter().copied().max().unwrap_or(1);
        (between / variance).max(1.0).min(largest_block as f64)
    }

    fn is_independent(&self) -> bool {
        self.blocks() == self.values.len()
    }

    fn each_block(&self) -> impl Iterator<Item = &[f64]> {
        let mut rest = &self.values[..];
        self.block_sizes.iter().filter_map(move |&size| rest.split_off(..size))
    }

    /// The standard error of the mean of `score`, with its degrees of freedom. It is that over blocks, but if
    /// they are few no less than that of independent values.
    fn error_of_mean(&self, score: impl Fn(f64) -> f64) -> Option<(f64, usize)> {
        let count = self.values.len();
        if count < 2 {
            return None;
        }
        let mean = self.values.iter().map(|&value| score(value)).sum::<f64>() / count as f64;
        let squares: f64 = self.values.iter().map(|&value| (score(value) - mean).powi(2)).sum();
        let of_independent = (squares / (count * (count - 1)) as f64).sqrt();
        if self.blocks() < 2 {
            return Some((of_independent, 0));
        }

        let over_blocks = if self.is_independent() {
            of_independent
        } else {
            self.error_over_blocks(score)
        };
        if self.blocks() >= ENOUGH_BLOCKS {
            return Some((over_blocks, self.blocks() - 1));
        }
        let blocks_differ = over_blocks.powi(2) > BLOCKS_DIFFER * of_independent.powi(2);
        let degrees = if blocks_differ { self.blocks() } else { count } - 1;
        Some((over_blocks.max(of_independent), degrees))
    }

    /// The values below which these `shares` lie, by interpolation.
    fn quantiles<const N: usize>(&self, shares: [f64; N]) -> [f64; N] {
        let mut sorted = self.values.clone();
        sorted.sort_unstable_by(f64::total_cmp);
        let last = (sorted.len() - 1) as f64;
        shares.map(|share| {
            let place = (share * sorted.len() as f64 - 0.5).clamp(0.0, last);
            let (below, above) = (sorted[place.floor() as usize], sorted[place.ceil() as usize]);
            if below == above {
                below
            } else {
                below + place.fract() * (above - below)
            }
        })
    }

    /// Student's half width for the mean of `score`.
    fn half_width_over_blocks(&self, score: impl Fn(f64) -> f64) -> f64 {
        if self.blocks() < 2 {
            return f64::INFINITY;
        }
        student_quantile(self.blocks() - 1) * self.error_over_blocks(score)
    }

    /// The jackknife's standard error over two or more blocks, which suits unequal ones.
    fn error_over_blocks(&self, score: impl Fn(f64) -> f64) -> f64 {
        let count = self.values.len() as f64;
        let mean = self.values.iter().map(|&value| score(value)).sum::<f64>() / count;

        let shift_without = |block: &[f64]| {
            let excess: f64 = block.iter().map(|&value| score(value) - mean).sum();
            excess / (count - block.len() as f64)
        };
        let size_of_shifts = self.each_block().map(shift_without).fold(0.0, f64::hypot);
        let blocks = self.blocks() as f64;
        size_of_shifts * ((blocks - 1.0) / blocks).sqrt()
    }

    /// Gaffke's bound on the mean: add one value at `unseen`, weigh all values at random (Dirichlet), and take the
    /// weighted mean's quantile on that side. Its law is taken as the beta law with the same two moments, between
    /// `unseen` and `opposite`, the farthest value on the other side.
    fn bound_towards(&self, unseen: f64, opposite: f64) -> f64 {
        let span = unseen - opposite;
        if span == 0.0 || !span.is_finite() {
            return unseen;
        }
        let places = || self.values.iter().map(|value| (value - opposite) / span);
        let count = self.values.len() as f64;
        let effective = count / self.design_effect;

        let with_unseen = |sum: f64| (sum / count * effective + 1.0) / (effective + 1.0);
        let mean = with_unseen(places().sum());
        let mean_square = with_unseen(places().map(|place| place * place).sum());
        let variance = (mean_square - mean * mean) / (effective + 2.0);
        opposite + span * upper_beta_quantile(mean, variance)
    }

    fn estimate(&self, value: f64, low: f64, high: f64) -> Estimate {
        if self.blocks() < 2 {
            return Estimate::new(value, f64::NEG_INFINITY, f64::INFINITY);
        }
        // An end stays open where the values say nothing of it.
        let (floor, ceiling) = self.range;
        let low = if low.is_finite() { low.max(floor) } else { low };
        let high = if high.is_finite() { high.min(ceiling) } else { high };
        Estimate::new(value, low, high)
    }
}

/// The score whose mean is the share of values below `median`.
fn is_below(median: f64) -> impl Fn(f64) -> f64 {
    move |value| match value.total_cmp(&median) {
        std::cmp::Ordering::Less => 1.0,
        std::cmp::Ordering::Equal => 0.5,
        std::cmp::Ordering::Greater => 0.0,
    }
}

fn average(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// The quantile at 1 − `TAIL` of the beta law with these moments.
fn upper_beta_quantile(mean: f64, variance: f64) -> f64 {
    let size = mean * (1.0 - mean) / variance - 1.0;
    let (a, b) = (mean * size, (1.0 - mean) * size);

    // With b below 1 the law piles up at 1. The margin is for rounding.
    let is_regular = a > 0.0 && b > 0.99 && size.is_finite();
    if !is_regular {
        return 1.0;
    }
    if a.min(b) > NORMAL_BETA_PARAMETER {
        return mean + NORMAL_QUANTILE * variance.sqrt();
    }
    puruspe::invbetai(1.0 - TAIL, a.max(1.0), b.max(1.0))
}
