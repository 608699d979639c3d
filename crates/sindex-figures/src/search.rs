//! Finding the δ that a target needs, with trials spent near the crossing.

use std::collections::BTreeMap;

use sindex_lab::stats::{self, Estimate};
use sindex_lab::{Cell, CellResults, TrialResult};

use crate::FigureError;
use crate::reduce::{Needed, first_passage, group_by};
use crate::reproduction::Context;

/// The step at which a trial's overlap² first reached `target`, if it did.
pub(crate) fn passage(trial: &TrialResult, target: f64) -> Option<f64> {
    first_passage(&trial.path, target, |point| point.overlap_sq)
        .or((trial.overlap_sq >= Some(target)).then_some(trial.steps as f64))
}

/// The median step at which trials reach `target`; a bound if half of them never do.
pub(crate) fn median_passage(cell: &CellResults, target: f64) -> Needed {
    let steps: Vec<f64> = cell
        .trials
        .iter()
        .map(|trial| passage(trial, target).unwrap_or(f64::INFINITY))
        .collect();
    stats::median(&steps)
        .filter(|median| median.value.is_finite())
        .map_or(Needed::AtLeast(cell.settings.steps as f64), Needed::Measured)
}

/// The cells of one link and dimension, in increasing δ, of which only some get run.
pub(crate) struct Ladder<'a> {
    context: &'a Context<'a>,
    cells: Vec<Cell>,
    pub(crate) link: String,
    pub(crate) d: usize,
    pub(crate) tried: BTreeMap<usize, CellResults>,
}

impl<'a> Ladder<'a> {
    pub(crate) fn all(context: &'a Context, experiment: &str) -> Result<Vec<Self>, FigureError> {
        let groups = group_by(context.cells(experiment)?, |cell| {
            (cell.run.settings().link.clone(), cell.run.settings().d)
        });
        Ok(groups
            .into_iter()
            .map(|((link, d), cells)| Self {
                context,
                cells,
                link,
                d,
                tried: BTreeMap::new(),
            })
            .collect())
    }

    /// Whether trials get fewer steps than the paper's T, so that a trapped one might still escape.
    pub(crate) fn is_censored(&self) -> bool {
        (self.cells[0].run.settings().steps as f64) < (1000.0 * (self.d as f64).ln().powi(2)).floor()
    }

    fn scores(&mut self, rung: usize, score: &impl Fn(&TrialResult) -> f64) -> Result<Vec<f64>, FigureError> {
        if !self.tried.contains_key(&rung) {
            self.tried.insert(rung, self.context.cell(&self.cells[rung])?);
        }
        Ok(self.tried[&rung].trials.iter().map(score).collect())
    }

    /// The δ at which the mean of `score` reaches `level`.
    pub(crate) fn needed(&mut self, level: f64, score: impl Fn(&TrialResult) -> f64) -> Result<Needed, FigureError> {
        let (mut low, mut high) = (0, self.cells.len());
        while low < high {
            let middle = (low + high) / 2;
            let scores = self.scores(middle, &score)?;
            if scores.iter().sum::<f64>() >= level * scores.len() as f64 {
                high = middle
            } else {
                low = middle + 1
            }
        }
        let delta = |ladder: &Self, rung: usize| ladder.cells[rung.min(ladder.cells.len() - 1)].run.settings().delta;
        if self.is_censored() {
            // With more steps a smaller δ might do; and where even the largest failed, nothing is known.
            return Ok(Needed::AtMost(if high < self.cells.len() {
                delta(self, high)
            } else {
                f64::NAN
            }));
        }
        // Rungs are added on whichever side the interval still reaches past.
        let mut rungs = high.saturating_sub(1)..(high + 1).min(self.cells.len());
        let needed = loop {
            let deltas: Vec<f64> = rungs.clone().map(|rung| delta(self, rung)).collect();
            let groups = rungs
                .clone()
                .map(|rung| self.scores(rung, &score))
                .collect::<Result<Vec<_>, _>>()?;
            match Needed::crossing(&deltas, &groups, level) {
                Needed::Measured(found) if found.high.is_infinite() && rungs.end < self.cells.len() => rungs.end += 1,
                Needed::Measured(found) if found.low.is_infinite() && rungs.start > 0 => rungs.start -= 1,
                needed => break needed,
            }
        };
        Ok(match needed {
            // Unanimous trials resample to themselves, and then only the bracket is known.
            Needed::Measured(found) if found.low == found.high => Needed::Measured(Estimate::new(
                found.value,
                delta(self, high.saturating_sub(1)),
                delta(self, high),
            )),
            needed => needed,
        })
    }
}
