//! Cutting a sweep into parts of equal cost.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::error::LabError;
use crate::run::Job;

/// Part `index` of `count`, from 0. Parts are of about equal cost.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Shard {
    pub(super) index: usize,
    pub(super) count: usize,
}

impl Shard {
    /// The most shards that a sweep is cut into.
    pub const MOST: usize = 100_000;
    /// The only part of one.
    pub const WHOLE: Self = Self { index: 0, count: 1 };

    /// Whether the piece of work with this `number` is its own, if pieces are dealt in turn.
    pub fn is_dealt(self, number: usize) -> bool {
        number % self.count == self.index
    }

    /// The part `by` places on. Sweeps that are sharded together use it, so that their largest jobs fall apart.
    pub fn rotated(self, by: usize) -> Self {
        Self {
            index: (self.index + by % self.count) % self.count,
            ..self
        }
    }
}

impl std::str::FromStr for Shard {
    type Err = LabError;

    fn from_str(text: &str) -> Result<Self, LabError> {
        let (index, count) = text.split_once('/').unwrap_or_default();
        match (index.trim().parse(), count.trim().parse()) {
            (Ok(index), Ok(count)) if index < count && count <= Self::MOST => Ok(Self { index, count }),
            _ => {
                let problem = format!(
                    "`{text}` is not i/N with i from 0 to N − 1 and N at most {}",
                    Self::MOST
                );
                Err(LabError::setting("shard", problem))
            }
        }
    }
}

/// Deals bundles of jobs, longest first, each to the shard with the least work so far.
pub(super) fn deal(mut bundles: Vec<Vec<Job>>, shards: usize) -> Vec<Vec<Job>> {
    // Whole microseconds can be ordered and summed exactly.
    let micros = |bundle: &[Job]| (bundle.iter().map(|job| job.seconds).sum::<f64>() * 1e6) as u64;
    bundles.sort_by_cached_key(|bundle| Reverse(micros(bundle)));

    let mut hands = vec![Vec::new(); shards];
    let mut loads: BinaryHeap<_> = (0..shards).map(|shard| Reverse((0u64, shard))).collect();
    for bundle in bundles {
        if let Some(mut lightest) = loads.peek_mut() {
            let Reverse((load, shard)) = &mut *lightest;
            *load = load.saturating_add(micros(&bundle));
            hands[*shard].extend(bundle);
        }
    }
    hands
}
