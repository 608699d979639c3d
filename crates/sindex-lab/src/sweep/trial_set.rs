//! Sets of trials, kept as ranges.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// The first trial of a range, and the one after its last.
type Span = (usize, usize);

/// Some trials of some cells, by the cell's digest. It must be [tidied](Self::tidy) between additions and questions.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct TrialSet(BTreeMap<String, Vec<Span>>);

impl TrialSet {
    pub(super) fn add(&mut self, digest: &str, trial: usize) {
        let span = (trial, trial.saturating_add(1));
        let Some(spans) = self.0.get_mut(digest) else {
            self.0.insert(digest.into(), vec![span]);
            return;
        };
        match spans.last_mut() {
            Some((_, end)) if *end == trial => *end = span.1,
            _ => spans.push(span),
        }
    }

    pub(super) fn add_all(&mut self, other: &Self) {
        for (digest, spans) in &other.0 {
            self.0.entry(digest.clone()).or_default().extend(spans);
        }
    }

    /// Sorts each cell's ranges, and joins those that touch.
    pub(super) fn tidy(&mut self) {
        for spans in self.0.values_mut() {
            spans.sort_unstable();
            spans.dedup_by(|next, kept| {
                let touches = next.0 <= kept.1;
                if touches {
                    kept.1 = kept.1.max(next.1);
                }
                touches
            });
        }
    }

    pub(super) fn digests(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    pub(super) fn contains(&self, digest: &str, trial: usize) -> bool {
        overlaps(self.spans(digest), (trial, trial.saturating_add(1)))
    }

    /// Whether some trial is in both.
    pub(super) fn meets(&self, other: &Self) -> bool {
        self.0.iter().any(|(digest, spans)| {
            let others = other.spans(digest);
            spans.iter().any(|&span| overlaps(others, span))
        })
    }

    /// How many of a cell's first `trials` it holds.
    pub(super) fn count(&self, digest: &str, trials: usize) -> usize {
        let length = |&(start, end): &Span| end.min(trials).saturating_sub(start);
        self.spans(digest).iter().map(length).sum()
    }

    fn spans(&self, digest: &str) -> &[Span] {
        self.0.get(digest).map_or(&[], Vec::as_slice)
    }
}

fn overlaps(spans: &[Span], (start, end): Span) -> bool {
    let first_beyond = spans.partition_point(|span| span.1 <= start);
    spans.get(first_beyond).is_some_and(|span| span.0 < end)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The trials whose bits are set, added out of order and twice.
    fn set_of(bits: u32) -> TrialSet {
        let mut set = TrialSet::default();
        for trial in [3, 4, 0, 5, 1, 2, 3, 0]
            .into_iter()
            .filter(|trial| bits >> trial & 1 == 1)
        {
            set.add("cell", trial);
        }
        set.tidy();
        set
    }

    #[test]
    fn it_agrees_with_a_set_of_bits() {
        for bits in 0..64 {
            let set = set_of(bits);
            for trial in 0..8 {
                assert_eq!(set.contains("cell", trial), bits >> trial & 1 == 1);
                assert_eq!(set.count("cell", trial), (bits % (1 << trial)).count_ones() as usize);
                assert!(!set.contains("other", trial));
            }
            for other in 0..64 {
                assert_eq!(set.meets(&set_of(other)), bits & other != 0);
            }
        }
    }
}
