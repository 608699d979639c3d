//! The sum behind a sandwich's variance, and how well it is known.

/// A variance that is a sum of one term for each observation.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Terms {
    pub(crate) sum: f64,
    squares: f64,
}

impl Terms {
    /// Adds the `total` of this many equal terms.
    pub(crate) fn add(&mut self, total: f64, count: f64) {
        self.sum += total;
        self.squares += total * total / count;
    }

    pub(crate) fn merge(&mut self, other: Self) {
        self.sum += other.sum;
        self.squares += other.squares;
    }

    /// Satterthwaite's, which are few where a few rows make up most of the sum. Each term is a normal number squared,
    /// whose own square is on average three times that of its mean.
    pub(crate) fn degrees_of_freedom(self) -> f64 {
        (3.0 * self.sum * self.sum / self.squares - 2.0).max(1.0)
    }
}
