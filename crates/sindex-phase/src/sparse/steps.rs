//! The steps of a sparse fit, and what its verdict asks beyond a plain one.

use std::cell::RefCell;

use sindex_fit::common::pass::Scores;
use sindex_fit::sparse::{Sparse, Support};
use sindex_fit::{Penalty, ProgressObserver};

use super::{selection, span};
use crate::error::PhaseError;
use crate::fit::{ComplexFit, theta_of};
use crate::observation::model::{Model, Response};
use crate::observation::readings::Readings;
use crate::operator::design::{Design, Field};
use crate::operator::products::Products;
use crate::problem::{Candidate, Problem};
use crate::progress::Progress;
use crate::rows::given::CheckedRows;
use crate::rows::labels::Labels;
use crate::rows::partition::Partition;
use crate::rows::points;
use crate::rows::pool::Pool;
use crate::shared::Shared;
use crate::steps::{Steps, Trained};
use crate::vector::{Complex, modulus};
use crate::verdict::held_out::{HeldOut, fitted_rows};
use crate::verdict::reason::{Reason, SparseDoubt};

/// A fold's support replaces the first if it leaves less than this share of the misfit, which a few more entries do not.
const BETTER_MISFIT: f64 = 0.5;
/// Fits that are farther apart than this share of their length have not found the same θ.
const MOST_FOLD_DISTANCE: f64 = 0.5;

/// X as the choice of a support reads it.
enum Whole<'a> {
    Masks(Design<'a>),
    Columns(Vec<Vec<Complex>>),
}

/// What all lists of labels share.
pub(crate) struct SparseSteps<'a> {
    pub(crate) plain: Steps<'a>,
    pub(crate) labels: &'a [&'a [f64]],
    pub(crate) rows: &'a CheckedRows<'a>,
    pub(crate) model: Model,
    pub(crate) field: Field,
    pub(crate) seed: u64,
    pub(crate) restarts: Option<usize>,
    pub(crate) observer: Option<ProgressObserver<'a>>,
    pub(crate) progress: &'a Progress<'a>,
}

impl SparseSteps<'_> {
    pub(crate) fn fit_all(&self) -> Result<Vec<ComplexFit>, PhaseError> {
        let x = self.plain.sensing;
        x.check(self.field)?;
        let whole = match x.is_masks() {
            true => Whole::Masks(x.prepare(self.field, self.progress)?),
            false => Whole::Columns(x.columns(self.field, self.progress)?),
        };
        let fit = |place: usize| {
            let list = List {
                steps: self,
                whole: &whole,
                place,
                of_folds: RefCell::default(),
            };
            list.fit().inspect(|_| self.progress.finish_fit())
        };
        (0..self.labels.len()).map(fit).collect()
    }
}

/// The list of labels at one place.
struct List<'a> {
    steps: &'a SparseSteps<'a>,
    whole: &'a Whole<'a>,
    place: usize,
    /// The supports that the folds of the last verdict chose.
    of_folds: RefCell<Vec<Support>>,
}

impl List<'_> {
    fn fit(&self) -> Result<ComplexFit, PhaseError> {
        let selection = self.selection(&|_| true)?;
        let mut support = selection.support()?;
        let (mut fit, mut sizes) = self.fit_on(&selection, &support)?;
        if let Some(better) = self.better_in_a_fold(&support)? {
            support = better;
            (fit, sizes) = self.fit_on(&selection, &support)?;
        }

        // Message passing may keep an entry that the exact fit then sets to 0.
        let pruned = support.without_zeros(&sizes);
        if fit.stop == sindex_fit::StopReason::Exact && pruned.entries.len() < support.entries.len() {
            (fit, _) = self.fit_on(&selection, &pruned)?;
        }
        fit.penalty = Penalty::Sparse;
        fit.unlit = match self.whole {
            Whole::Masks(design) => design.unlit.iter().map(|pixel| pixel + 1).collect(),
            Whole::Columns(_) => Vec::new(),
        };
        // They would take the support as given, though the same rows chose it.
        fit.relative_standard_error = None;
        fit.entry_errors.clear();
        Ok(fit)
    }

    /// The search on all rows may miss what that on most of them finds.
    fn better_in_a_fold(&self, support: &Support) -> Result<Option<Support>, PhaseError> {
        let misfit_on = |support: &Support| {
            self.on_support(support, &|problem| {
                Ok(self.steps.plain.train(problem)?.refined.candidate.misfit)
            })
        };
        let mut others = self.of_folds.take();
        others.retain(|other| other.entries != support.entries);
        if others.is_empty() {
            return Ok(None);
        }

        let (mut best, mut to_beat) = (None, BETTER_MISFIT * misfit_on(support)?);
        for other in others {
            let misfit = misfit_on(&other)?;
            if misfit < to_beat {
                (best, to_beat) = (Some(other), misfit);
            }
        }
        Ok(best)
    }

    /// The problem of choosing a support on the rows that `is_seen`.
    fn selection(&self, is_seen: &dyn Fn(usize) -> bool) -> Result<Sparse<'_>, PhaseError> {
        let (steps, apart) = (self.steps, &Partition::default());
        let gains = &match self.whole {
            Whole::Masks(design) => design.gains.clone(),
            Whole::Columns(_) => vec![1.0; steps.plain.sensing.n()],
        };
        let labels = Labels::new(steps.labels[self.place], steps.rows.dark(), self.place);
        let mut pool = Pool::new(steps.rows, apart, gains, &labels.values);
        for (row, weight) in pool.weights.iter_mut().enumerate() {
            *weight *= f64::from(is_seen(row) && gains[row] > 0.0);
        }
        if !pool.weights.iter().any(|&weight| weight > 0.0) {
            return Err(PhaseError::ZeroWeights);
        }

        let readings = &Readings::new(steps.model, &labels, &pool, gains);
        let selection = match self.whole {
            Whole::Masks(design) => selection::of_masks(design, readings, &pool.weights),
            Whole::Columns(columns) => selection::of_columns(columns, steps.field, readings, &pool.weights)?,
        };
        Ok(selection.searched(steps.seed, steps.restarts, steps.observer))
    }

    /// Hands `work` the plain problem on the columns of a `support`.
    fn on_support<T>(
        &self,
        support: &Support,
        work: &dyn Fn(&Problem) -> Result<T, PhaseError>,
    ) -> Result<T, PhaseError> {
        let steps = self.steps;
        let x = steps.plain.sensing;
        let design = &x.prepare_on(&marked(support, x.d()), steps.field, steps.progress)?;
        let shared = Shared {
            design,
            labels: steps.labels,
            rows: steps.rows,
            points: &points::find(&mut Products::new(design, steps.progress)),
            model: steps.model,
            progress: steps.progress,
            seed: steps.seed,
        };
        work(&shared.problem(&shared.read(self.place, steps.model)))
    }

    /// Also the size of each entry of the support, in no unit.
    fn fit_on(&self, selection: &Sparse, support: &Support) -> Result<(ComplexFit, Vec<f64>), PhaseError> {
        let plain = &self.steps.plain;
        self.on_support(support, &|problem| {
            let (trained, readings) = plain.train_finding_offset(problem)?;
            let problem = &problem.read_as(readings.as_ref());
            let mut evidence = plain.judge_lit_entries(problem, &trained, &|fold| self.refit(fold))?;
            evidence.reason = match evidence.reason {
                reason @ (Reason::Unique | Reason::Imprecise(_)) => {
                    match (self.doubt(problem, &trained, selection, support)?, reason) {
                        (Some(doubt), _) => Reason::NotSparsest(doubt),
                        (None, Reason::Unique) => Reason::Sparsest(support.entries.len()),
                        (None, imprecise) => imprecise,
                    }
                }
                Reason::Predicts(held_out) if !vouch_for(held_out, problem, &trained) => Reason::Unconfirmed,
                other => other,
            };

            let fit = ComplexFit::new(problem, &trained, evidence);
            let size = |&entry: &usize| modulus(fit.theta[entry]) * problem.design.column_lengths[entry];
            let sizes = support.entries.iter().map(size).collect();
            Ok((fit, sizes))
        })
    }

    /// A new fit that chooses its own support on the rows of a `fold`, and its z, in the fold's terms.
    fn refit(&self, fold: &Problem) -> Result<(Candidate, Vec<Complex>), PhaseError> {
        let is_seen = |row: usize| fold.weights[fold.pool.copies.of(row)] > 0.0;
        let (readings, plain) = (fold.readings, &self.steps.plain);
        let support = self.selection(&is_seen)?.support()?;
        self.of_folds.borrow_mut().push(support.clone());
        self.on_support(&support, &|problem| {
            let unseen: Vec<usize> = (0..problem.weights.len()).filter(|&row| !is_seen(row)).collect();
            let (weights, own) = (
                &problem.weights_without(&unseen),
                &problem.readings_under(readings.model),
            );
            let problem = &Problem {
                weights,
                readings: own,
                ..*problem
            };
            let found = plain.train(problem)?.refined.candidate;

            let theta = theta_of(problem, &found.coordinates);
            let rescaled = |label: f64| (own.unscaled(label) - readings.label_origin) / readings.label_unit;
            let response = Response {
                offset: rescaled(found.response.offset),
                ceiling: rescaled(found.response.ceiling),
            };
            let unit_of = |row: usize| readings.detector().modulus(readings.label_unit * readings.units[row]);
            let z = plain.sensing.apply(&theta)?.into_iter().enumerate();
            let scaled: Vec<Complex> = theta.iter().map(|entry| entry / readings.theta_unit).collect();
            Ok((
                Candidate::at(fold.design.factors.coordinates(&scaled), response),
                z.map(|(row, z)| z / unit_of(row)).collect(),
            ))
        })
    }

    /// Why an exact fit that is unique on its own columns may not be the only one that is so sparse.
    fn doubt(
        &self,
        problem: &Problem,
        trained: &Trained,
        selection: &Sparse,
        support: &Support,
    ) -> Result<Option<SparseDoubt>, PhaseError> {
        let candidate = &trained.refined.candidate;
        let (outliers, fitted) = (&candidate.outliers, fitted_rows(problem, candidate));
        let informative = fitted
            .iter()
            .copied()
            .filter(|&row| !problem.readings.is_on_ceiling(row));
        let rows = problem.pool.points.among(informative).len();
        let unknowns = problem.design.unknowns() + usize::from(problem.readings.model.fits_offset) + outliers.len();
        let needed = selection.rows_needed(support.entries.len(), unknowns);
        if rows < needed {
            return Ok(Some(SparseDoubt::Accident { rows, needed }));
        }

        if let Whole::Columns(columns) = self.whole
            && let Some(column) = span::column_in_span(columns, &support.entries, &fitted)
        {
            return Ok(Some(SparseDoubt::ColumnInSpan(column + 1)));
        }
        let x = self.steps.plain.sensing;
        let has_rival = x.lets_move(&marked(support, x.d())) || selection.has_rival(support)?;
        Ok(has_rival.then_some(SparseDoubt::Rival))
    }
}

/// Whether the folds, which chose their own supports, have found the same θ. Otherwise their score is not its own.
fn vouch_for(folds: HeldOut, problem: &Problem, trained: &Trained) -> bool {
    let candidate = &trained.refined.candidate;
    let rows = fitted_rows(problem, candidate);
    let z = problem.products().image(&candidate.coordinates);
    let scores = Scores {
        r_squared: problem.r_squared(&rows, &problem.residuals(&rows, &z, candidate.response)),
        held_out_r_squared: folds.r_squared,
    };
    folds.distance <= MOST_FOLD_DISTANCE && !scores.are_outdone()
}

/// For each of `d` entries, whether it is in the support.
fn marked(support: &Support, d: usize) -> Vec<bool> {
    (0..d)
        .map(|entry| support.entries.binary_search(&entry).is_ok())
        .collect()
}
