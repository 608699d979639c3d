//! Finding the δ that a target needs, with trials spent near the crossing.

use std::collections::BTreeMap;

use sindex_lab::stats::{Estimate, Quantity};
use sindex_lab::{Cell, CellResults, LabError, TrialResult};

use crate::error::FigureError;
use crate::paper::sources::context::Context;
use crate::reduce::group::group_by;
use crate::reduce::needed::{Needed, NeededAt};

/// The paper's budget is T = 1000 ln²d steps.
const PAPER_STEPS_PER_LOG_SQUARED: f64 = 1000.0;

/// T in dimension `d`.
pub(crate) fn paper_steps(d: f64) -> f64 {
    (PAPER_STEPS_PER_LOG_SQUARED * d.ln().powi(2)).floor()
}

/// Gives each trial a number from 0 to 1 whose mean rises with δ.
type Score<'a> = &'a dyn Fn(&TrialResult) -> f64;

/// The cells of one link and dimension, in increasing δ, of which only some get run.
pub(crate) struct Ladder<'a> {
    context: &'a Context<'a>,
    pub(crate) link: String,
    d: usize,
    /// At least one.
    rungs: Vec<Cell>,
    /// The results of the rungs that were run.
    tried: BTreeMap<usize, CellResults>,
}

impl<'a> Ladder<'a> {
    /// The ladders that an experiment's cells form.
    pub(crate) fn all(context: &'a Context, experiment: &str) -> Result<Vec<Self>, FigureError> {
        let groups = group_by(context.cells(experiment)?, |cell| {
            let settings = cell.run.settings();
            (settings.link.clone(), settings.d)
        });
        let ladder = |((link, d), rungs)| Self {
            context,
            link,
            d,
            rungs,
            tried: BTreeMap::new(),
        };
        Ok(groups.into_iter().map(ladder).collect())
    }

    /// The δ at which the mean of `score` reaches `level`.
    pub(crate) fn needed(&mut self, level: f64, score: Score) -> Result<NeededAt, LabError> {
        let reaching = self.first_reaching(level, score)?;
        let needed = if self.is_censored() {
            self.upper_bound(reaching)
        } else {
            self.crossing_near(reaching, level, score)?
        };
        Ok(NeededAt { d: self.d, needed })
    }

    /// The results of the rungs that were run, in increasing δ.
    pub(crate) fn into_tried(self) -> impl Iterator<Item = CellResults> {
        self.tried.into_values()
    }

    /// The lowest rung whose mean score reaches `level`, by bisection; the number of rungs if none does.
    fn first_reaching(&mut self, level: f64, score: Score) -> Result<usize, LabError> {
        let mut low = 0;
        let mut high = self.rungs.len();
        while low < high {
            let middle = (low + high) / 2;
            if self.mean_score(middle, score)?.is_some_and(|mean| mean.value >= level) {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        Ok(high)
    }

    /// Whether trials get fewer steps than the paper's T, so that a trapped one might still escape.
    fn is_censored(&self) -> bool {
        let mut trials = self.tried.values().flat_map(|rung| &rung.trials);
        (self.rungs[0].run.settings().steps as f64) < paper_steps(self.d as f64)
            || trials.any(TrialResult::was_cut_short)
    }

    /// With more steps a smaller δ might do; and where even the largest failed, nothing is known.
    fn upper_bound(&self, reaching: usize) -> Needed {
        if reaching == self.rungs.len() {
            return Needed::AtMost(f64::NAN);
        }
        Needed::AtMost(self.delta(reaching))
    }

    /// The crossing between `reaching` and the rung below. Rungs are added on whichever side its interval still
    /// reaches past.
    fn crossing_near(&mut self, reaching: usize, level: f64, score: Score) -> Result<Needed, LabError> {
        let count = self.rungs.len();
        let mut used = reaching.saturating_sub(1)..(reaching + 1).min(count);
        loop {
            let mut means = Vec::new();
            for rung in used.clone() {
                means.extend(self.mean_score(rung, score)?.map(|mean| (self.delta(rung), mean)));
            }

            match Needed::crossing(&means, level) {
                Some(Needed::Measured(found)) if found.high.is_infinite() && used.end < count => used.end += 1,
                Some(Needed::Measured(found)) if found.low.is_infinite() && used.start > 0 => used.start -= 1,
                needed => return Ok(needed.unwrap_or(Needed::AtMost(f64::NAN))),
            }
        }
    }

    /// The mean score of a rung, which is run if it has not been.
    fn mean_score(&mut self, rung: usize, score: Score) -> Result<Option<Estimate>, LabError> {
        if !self.tried.contains_key(&rung) {
            self.tried.insert(rung, self.context.run_cell(&self.rungs[rung])?);
        }
        let trials = self.tried[&rung].statistics();
        Ok(trials
            .sample_of_all(Quantity::OverlapSq, |trial| Some(score(trial)))
            .mean())
    }

    /// The δ of a rung; above the ladder, that of its top.
    fn delta(&self, rung: usize) -> f64 {
        let top = self.rungs.len() - 1;
        self.rungs[rung.min(top)].run.settings().delta
    }
}
