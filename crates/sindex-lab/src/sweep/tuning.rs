//! `best_of`: cells that differ in one key are compared on pilot seeds, and only the best runs on the reported seeds.

use std::collections::HashMap;

use sindex_optim::Stop;

use super::manifest::Entry;
use super::parts::Finished;
use crate::run::TrialResult;
use crate::settings::{Goal, Loss};
use crate::stats;

/// Pilots run on the seed with this bit flipped.
pub(super) const PILOT_SEED_BIT: u64 = 1 << 62;

/// For each tuning whose pilots have all finished: from the index of its first candidate to that of its best.
pub(super) type Winners = HashMap<usize, usize>;

/// Compared in the order of its fields, and smaller is better.
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
struct Score {
    median_steps_to_target: f64,
    shortfall: f64,
    total_loss: f64,
}

impl Score {
    /// `None` while a trial of the pilot is unfinished.
    fn of(pilot: &Entry, goal: Option<&str>, finished: &Finished) -> Option<Self> {
        let trials = (0..pilot.settings.trials).map(|trial| finished.get(&pilot.digest, trial));
        let trials: Vec<&TrialResult> = trials.collect::<Option<_>>()?;

        let steps_to_target = |trial: &&TrialResult| match trial.stop_reason() {
            Some(Stop::Reached) => trial.steps as f64,
            _ => f64::INFINITY,
        };
        let steps: Vec<f64> = trials.iter().map(steps_to_target).collect();
        let loss = |trial: &&TrialResult| trial.loss.filter(|_| !trial.diverged()).unwrap_or(f64::INFINITY);
        Some(Self {
            median_steps_to_target: median(&steps),
            shortfall: goal.map_or(0.0, |goal| shortfall(goal, &trials)),
            total_loss: trials.iter().map(loss).sum(),
        })
    }
}

/// The median risk, or with its sign turned the total overlap or the median of what is observed. A trial that diverged has learned nothing.
fn shortfall(goal: &str, trials: &[&TrialResult]) -> f64 {
    let values = trials
        .iter()
        .map(|trial| trial.value(goal).filter(|_| !trial.diverged()));
    match goal {
        "risk" => median(&Vec::from_iter(values.map(|risk| risk.unwrap_or(f64::INFINITY)))),
        "overlap" | "overlap_sq" => -values.flatten().sum::<f64>(),
        _ => median(&Vec::from_iter(
            values.map(|value| value.map_or(f64::INFINITY, |value| -value)),
        )),
    }
}

fn median(values: &[f64]) -> f64 {
    stats::median(values).map_or(f64::INFINITY, |median| median.value)
}

/// The one goal by which rivals are compared; `None` if only their loss can tell them apart.
fn common_goal<'a>(mut rivals: impl Iterator<Item = &'a Entry> + Clone) -> Option<String> {
    if let Some(entry) = rivals.clone().find(|entry| entry.settings.goal == Goal::Observed) {
        return Some(entry.settings.goal_name());
    }
    if let Some(entry) = rivals.clone().find(|entry| entry.settings.goal == Goal::Risk) {
        // Under a loss that fixes no scale, as the correlation and the logistic, a better student may have a higher risk.
        let is_misleading =
            !matches!(entry.settings.loss, Loss::Squared | Loss::Amplitude) && !entry.given.contains_key("goal");
        return (!is_misleading).then(|| Goal::Risk.to_string());
    }
    let all_have_signs = rivals.all(|entry| entry.settings.goal == Goal::Overlap);
    Some(if all_have_signs { Goal::Overlap } else { Goal::OverlapSq }.to_string())
}

pub(super) fn winners(cells: &[Entry], finished: &Finished) -> Winners {
    let mut pilots: HashMap<usize, Vec<usize>> = HashMap::new();
    for (index, cell) in cells.iter().enumerate() {
        if let Some(role) = cell.role.filter(|role| role.is_pilot) {
            pilots.entry(role.first_candidate).or_default().push(index);
        }
    }

    let winner = |(first_candidate, pilots): (usize, Vec<usize>)| {
        let goal = common_goal(pilots.iter().map(|&pilot| &cells[pilot]));
        let scored = pilots
            .into_iter()
            .map(|pilot| Some((Score::of(&cells[pilot], goal.as_deref(), finished)?, pilot)));
        let scored: Vec<(Score, usize)> = scored.collect::<Option<_>>()?;
        // Of equals the first wins.
        let (_, pilot) = scored
            .into_iter()
            .reduce(|best, other| if other.0 < best.0 { other } else { best })?;
        Some((first_candidate, pilot.saturating_sub(1)))
    };
    pilots.into_iter().filter_map(winner).collect()
}
