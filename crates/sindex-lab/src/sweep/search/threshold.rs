//! What a search has found, and its row of `thresholds.csv`.

use serde_json::{Map, Value};

use crate::stats::Finding;
use crate::sweep::cell_results::CellResults;

/// The result of `find` at one point of a sweep's other axes.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Threshold {
    /// That point, without trials. Its `given` has the other keys, and its settings are those at the range's low end.
    pub point: CellResults,
    /// The setting that was searched.
    pub key: String,
    /// Under `best_of`, the key that was tuned and its best value.
    pub tuned: Option<(String, String)>,
    /// `None` until the search is over.
    pub finding: Option<Finding>,
    /// The trials that it rests on.
    pub trials: usize,
    /// Whether `trials` were spent before the interval was as narrow as `within` asks.
    pub is_cut_short: bool,
}

impl Threshold {
    /// Its row, by column. A bound has no value, and only one end.
    pub fn to_map(&self) -> Map<String, Value> {
        let (word, [value, low, high]) = match self.finding {
            Some(Finding::Measured(found)) => ("measured", [found.value, found.low, found.high].map(Some)),
            Some(Finding::AtLeast(bound)) => ("at_least", [None, Some(bound), None]),
            Some(Finding::AtMost(bound)) => ("at_most", [None, None, Some(bound)]),
            Some(Finding::NotMonotone) => ("not_monotone", [None; 3]),
            Some(Finding::NoCrossing) => ("no_crossing", [None; 3]),
            None => ("unfinished", [None; 3]),
        };

        let mut row = Map::new();
        row.insert("label".into(), self.point.label.clone().into());
        let tuned = self.tuned.iter().map(|(key, text)| (key, text));
        for (key, text) in self.point.given.iter().filter(|(key, _)| *key != "trials").chain(tuned) {
            let number = text.trim().parse().map(Value::Number);
            row.insert(key.clone(), number.unwrap_or_else(|_| text.as_str().into()));
        }
        for (ending, number) in [("", value), ("_low", low), ("_high", high)] {
            row.insert(format!("{}{ending}", self.key), number.into());
        }
        row.insert("trials".into(), self.trials.into());
        row.insert("finding".into(), word.into());
        row
    }

    /// Why it is no value to the precision that was asked, and what to do; `None` if it is one, or is unfinished.
    fn caveat(&self) -> Option<String> {
        let key = &self.key;
        Some(match self.finding? {
            Finding::NotMonotone => format!(
                "the share of successes both rises and falls with `{key}`, so there is no one threshold; search each \
                 side in its own range"
            ),
            _ if self.is_cut_short => {
                "`trials` were spent before the interval was as narrow as `within`; give more".into()
            }
            Finding::NoCrossing => format!(
                "the share of successes does not cross one half in the range of `{key}`; summary.csv has the shares"
            ),
            Finding::AtLeast(_) | Finding::AtMost(_) => {
                format!("no threshold was found inside the range of `{key}`, so there is only a bound; widen the range")
            }
            Finding::Measured(_) => return None,
        })
    }

    /// Each caveat of some of `all`, once.
    pub(in crate::sweep) fn notes(all: &[Self]) -> Vec<String> {
        let mut counts: Vec<(String, usize)> = Vec::new();
        for caveat in all.iter().filter_map(Self::caveat) {
            match counts.iter_mut().find(|(known, _)| *known == caveat) {
                Some((_, count)) => *count += 1,
                None => counts.push((caveat, 1)),
            }
        }
        let note = |(caveat, count)| format!("in {count} of {} searches {caveat}", all.len());
        counts.into_iter().map(note).collect()
    }
}
