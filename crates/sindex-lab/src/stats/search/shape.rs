//! Whether counts of successes can come from a monotone curve. No shape of it is assumed.

/// The G statistic that shows a difference between two shares. It is far beyond χ²'s 5% point, since many are compared,
/// and again in every round.
const DIFFERENCE_SHOWN: f64 = 18.0;

/// How the share of successes changes as the value grows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Trend {
    /// More trials succeed.
    Rising,
    /// Fewer do.
    Falling,
}

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Count {
    pub(super) successes: usize,
    pub(super) trials: usize,
}

impl Count {
    pub(super) fn new(successes: usize, trials: usize) -> Self {
        Self { successes, trials }
    }

    pub(super) fn failures(self) -> usize {
        self.trials - self.successes
    }

    fn share(self) -> f64 {
        self.successes as f64 / self.trials as f64
    }

    /// At its own share.
    fn log_likelihood(self) -> f64 {
        let of_outcome = |count: usize| count as f64 * (count.max(1) as f64 / self.trials as f64).ln();
        of_outcome(self.successes) + of_outcome(self.failures())
    }
}

impl std::ops::Add for Count {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(self.successes + other.successes, self.trials + other.trials)
    }
}

/// Whether some run of values has clearly more successes than the run before it, and some has clearly fewer.
pub(super) fn rises_and_falls(counts: &[Count]) -> bool {
    let tried: Vec<Count> = counts.iter().copied().filter(|count| count.trials > 0).collect();

    let (mut rises, mut falls) = (false, false);
    for cut in 1..tried.len() {
        for before in running_totals(tried[..cut].iter().rev()) {
            for after in running_totals(tried[cut..].iter()) {
                let seen = if after.share() > before.share() {
                    &mut rises
                } else {
                    &mut falls
                };
                *seen = *seen || g_statistic(before, after) > DIFFERENCE_SHOWN;
            }
        }
    }
    rises && falls
}

fn running_totals<'a>(counts: impl Iterator<Item = &'a Count>) -> impl Iterator<Item = Count> {
    counts.scan(Count::default(), |total, &count| {
        *total = *total + count;
        Some(*total)
    })
}

fn g_statistic(a: Count, b: Count) -> f64 {
    2.0 * (a.log_likelihood() + b.log_likelihood() - (a + b).log_likelihood())
}
