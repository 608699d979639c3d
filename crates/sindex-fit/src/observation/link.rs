//! A link that is asked for whole vectors, since one written in Python costs microseconds a call.

use std::sync::Arc;

use rayon::prelude::*;
use sindex_links::Link;

/// So many rows of a few numbers each stay in the processor's first cache.
const CACHED_ROWS: usize = 256;
/// Fewer rows than this cost more to hand to a thread than to do.
const LEAST_TASK_ROWS: usize = 1 << 13;

/// σ and σ′ at one z.
#[derive(Debug, Clone, Copy)]
pub(super) struct Tangent {
    pub(super) value: f64,
    pub(super) slope: f64,
}

impl From<[f64; 3]> for Tangent {
    fn from([value, slope, _second_derivative]: [f64; 3]) -> Self {
        Self { value, slope }
    }
}

#[derive(Debug, Clone)]
pub(super) struct BatchedLink {
    link: Arc<dyn Link>,
    value_at_zero: f64,
}

impl BatchedLink {
    pub(super) fn new(link: Arc<dyn Link>) -> Self {
        let value_at_zero = Tangent::from(link.at(0.0)).value;
        Self { link, value_at_zero }
    }

    /// What `read` makes of the link at each `z`. A costly link is called once.
    pub(super) fn map<T: Send>(&self, z: &[f64], read: impl Fn(Tangent) -> T + Sync) -> Vec<T> {
        if z.is_empty() || !self.link.is_costly_to_call() {
            let rows = z.par_iter().with_min_len(LEAST_TASK_ROWS);
            return rows.map(|&z| read(self.link.at(z).into())).collect();
        }
        let mut answers = self.link.at_each(z);
        // Rows that a faulty link leaves out count as NaN, so that no index is out of range later.
        answers.resize(z.len(), [f64::NAN; 3]);
        answers.into_iter().map(|answer| read(answer.into())).collect()
    }

    /// σ alone at each of a batch of `z`. A cheap link gives these from its vector loop.
    pub(super) fn values(&self, z: &[f64]) -> Vec<f64> {
        if self.link.is_costly_to_call() {
            return self.map(z, |tangent| tangent.value);
        }
        let mut values = vec![0.0; z.len()];
        let mut unused_slopes = vec![0.0; z.len()];
        self.link.block(z, &mut values, &mut unused_slopes);
        values
    }

    /// How many rows an iteration should take through its steps together: all of them if calls are costly.
    pub(super) fn batch_rows(&self) -> usize {
        if self.link.is_costly_to_call() {
            usize::MAX
        } else {
            CACHED_ROWS
        }
    }

    /// σ at a single z. For several, use [`Self::map`].
    pub(super) fn value_at(&self, z: f64) -> f64 {
        Tangent::from(self.link.at(z)).value
    }

    pub(super) fn value_at_zero(&self) -> f64 {
        self.value_at_zero
    }

    pub(super) fn limits(&self) -> (f64, f64) {
        self.link.range()
    }

    /// The level up to which σ(z) = z², for a link of that family.
    pub(super) fn truncation(&self) -> Option<f64> {
        self.link.truncation()
    }

    pub(super) fn is_even(&self) -> bool {
        self.link.is_even()
    }

    pub(super) fn name(&self) -> String {
        self.link.name()
    }
}
