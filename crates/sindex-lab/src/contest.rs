//! `best_of`: cells that differ in one key compete on pilot seeds, and only the winner runs on the reported seeds.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use crate::store::{Entry, Finished};
use crate::{TrialResult, stats};

/// Pilots run on the seed with this bit flipped.
pub(crate) const PILOT_SEED_BIT: u64 = 1 << 62;

/// A cell's place in a contest. Each pilot directly follows its candidate in the list of cells.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Role {
    /// The index of the contest's first candidate.
    pub(crate) contest: usize,
    pub(crate) is_pilot: bool,
}

/// Smaller is better: the median steps to the target if there is one, then the mean overlap, then the mean loss.
fn score(trials: &[&TrialResult]) -> [f64; 3] {
    let steps: Vec<f64> = trials
        .iter()
        .map(|trial| {
            if trial.stop == "reached" {
                trial.steps as f64
            } else {
                f64::INFINITY
            }
        })
        .collect();
    let total = |field: fn(&TrialResult) -> f64| trials.iter().map(|trial| field(trial)).sum::<f64>();
    [
        stats::median(&steps).map_or(f64::INFINITY, |median| median.value),
        -total(|trial| trial.overlap_sq.filter(|_| !trial.diverged()).unwrap_or(0.0)),
        total(|trial| trial.loss.filter(|_| !trial.diverged()).unwrap_or(f64::INFINITY)),
    ]
}

/// The index of the winner of each contest whose pilots have all finished.
pub(crate) fn winners(cells: &[Entry], finished: &Finished) -> HashMap<usize, usize> {
    let mut scores: HashMap<usize, Vec<_>> = HashMap::new();
    for (index, cell) in cells.iter().enumerate() {
        if let Some(role) = cell.role.filter(|role| role.is_pilot) {
            let trials: Option<Vec<_>> = (0..cell.settings.trials)
                .map(|trial| finished.get(&cell.digest)?.get(&trial))
                .collect();
            scores
                .entry(role.contest)
                .or_default()
                .push(trials.map(|trials| (score(&trials), index.saturating_sub(1))));
        }
    }
    let best = |scores: Vec<Option<([f64; 3], usize)>>| {
        let scores: Vec<_> = scores.into_iter().collect::<Option<_>>()?;
        scores
            .into_iter()
            .reduce(|best, other| if other.0 < best.0 { other } else { best })
            .map(|(_, index)| index)
    };
    scores
        .into_iter()
        .filter_map(|(contest, scores)| Some((contest, best(scores)?)))
        .collect()
}
