//! The steps of one fit, in order: the search, the refinement, and then the evidence for a verdict.

use sindex_fit::StopReason;
use sindex_fit::common::agreement::{AGREEING_DISTANCE, Agreement};
use sindex_model::Stream;

use crate::error::PhaseError;
use crate::observation::model::Model;
use crate::observation::readings::Readings;
use crate::operator::design::{Design, Field, Structure};
use crate::operator::products::Products;
use crate::operator::sensing::Sensing;
use crate::problem::{Candidate, Problem};
use crate::solve::refine::{self, Refined, Refinement};
use crate::solve::{background, search, start};
use crate::vector::{conjugate, relative_error, zeros};
use crate::verdict::held_out::{self, HeldOut, Train};
use crate::verdict::reason::Reason;
use crate::verdict::rivals::{self, Pattern, Rival};
use crate::verdict::standard_error::{self, Errors};
use crate::verdict::uniqueness::{Doubt, Solution};

/// A recovered θ has three standard errors within 1e-6 of its length.
const RECOVERED_ERROR: f64 = 1e-6 / 3.0;
/// A spare row is fitted to within 1e-6 by chance about once in e^13.8 tries.
const EVIDENCE_OF_A_ROW: f64 = 13.8;
/// Chance must be as unlikely as e⁻²¹, or 2⁻³⁰.
const EVIDENCE_NEEDED: f64 = 21.0;
/// A θ this close to its own conjugate is real.
const NEARLY_REAL: f64 = 0.01;

/// What is asked of a fit, besides the model of its labels.
#[derive(Clone, Copy)]
pub(crate) struct Steps<'a> {
    pub(crate) sensing: &'a Sensing,
    pub(crate) most_starts: usize,
    pub(crate) has_weights: bool,
}

/// A refined candidate, and the search that found it.
pub(crate) struct Trained {
    pub(crate) refined: Refined,
    pub(crate) agreement: Agreement,
}

impl Trained {
    /// θ = 0.
    fn of_nothing(problem: &Problem) -> Self {
        let (guess, z) = (problem.readings.guess, &zeros(problem.design.n()));
        let candidate = Candidate {
            misfit: problem.misfit(z, guess),
            stop: StopReason::Converged,
            ..Candidate::at(zeros(problem.design.d()), guess)
        };
        Self {
            refined: Refinement::new(problem, &candidate, z, false).finish(problem, z),
            agreement: Agreement { starts: 1, agreeing: 1 },
        }
    }
}

/// What was found out about it.
pub(crate) struct Evidence {
    pub(crate) reason: Reason,
    pub(crate) held_out: Option<HeldOut>,
    pub(crate) errors: Option<Errors>,
}

impl Evidence {
    /// A column of zeros leaves its entry undetermined. A pixel that no mask lights is only outside the support.
    pub(crate) fn with_unlit(mut self, design: &Design) -> Self {
        let entries = design.unlit.len();
        if entries > 0 && design.structure != Structure::Masks {
            let rest = Box::new(self.reason);
            self.reason = Reason::Unlit { entries, rest };
        }
        self
    }
}

impl From<Reason> for Evidence {
    fn from(reason: Reason) -> Self {
        Self {
            reason,
            held_out: None,
            errors: None,
        }
    }
}

impl Steps<'_> {
    /// Trains with an offset if one is asked for or shows. Returns the readings that have it, if those given do not.
    pub(crate) fn train_finding_offset(&self, problem: &Problem) -> Result<(Trained, Option<Readings>), PhaseError> {
        let model = problem.readings.model;
        if model.fits_offset {
            return Ok((self.train(problem)?, None));
        }
        let with_offset = || {
            problem.readings_under(Model {
                fits_offset: true,
                ..model
            })
        };

        if background::is_suggested(problem) {
            let readings = with_offset();
            let raised = &Problem {
                readings: &readings,
                ..*problem
            };
            let trained = self.train(raised)?;
            return match background::is_shown(raised, &trained.refined)? {
                true => Ok((trained, Some(readings))),
                false => Ok((self.train(problem)?, None)),
            };
        }

        let plain = self.train(problem)?;
        if plain.refined.candidate.is_exact() || !background::is_shown(problem, &plain.refined)? {
            return Ok((plain, None));
        }
        let readings = with_offset();
        let trained = self.train(&Problem {
            readings: &readings,
            ..*problem
        })?;
        Ok((trained, Some(readings)))
    }

    pub(crate) fn train(&self, problem: &Problem) -> Result<Trained, PhaseError> {
        if has_no_signal(problem) {
            return Ok(Trained::of_nothing(problem));
        }
        // With at most one row to spare, or one mask, the verdict fails whatever is found.
        let is_hopeless = problem.pool.points.among(problem.used_rows()).len() <= problem.design.unknowns() + 1
            || has_one_mask(problem.design);
        let search = search::run(problem, if is_hopeless { 1 } else { self.most_starts })?;

        Ok(Trained {
            refined: refine::run(problem, &search.best, !self.has_weights)?,
            agreement: search.agreement,
        })
    }

    pub(crate) fn judge(&self, problem: &Problem, trained: &Trained) -> Result<Evidence, PhaseError> {
        let refit = |fold: &Problem| {
            let found = self.train(fold)?.refined.candidate;
            let z = fold.products().image(&found.coordinates);
            Ok((found, z))
        };
        Ok(self
            .judge_lit_entries(problem, trained, &refit)?
            .with_unlit(problem.design))
    }

    pub(crate) fn judge_lit_entries(
        &self,
        problem: &Problem,
        trained: &Trained,
        refit: Train,
    ) -> Result<Evidence, PhaseError> {
        let candidate = &trained.refined.candidate;
        let weights = &problem.weights_without(&candidate.outliers);
        let kept = &Problem { weights, ..*problem };
        let solution = Solution::new(kept, candidate);
        if let Some(reason) = hopeless(kept, candidate, solution.informative_points(kept)) {
            return Ok(reason.into());
        }

        let mut held_out = None;
        if !candidate.is_exact() {
            held_out = held_out::assess(problem, candidate, solution.z(), refit)?;
            if let Some(reason) = Reason::against(held_out) {
                return Ok(Evidence {
                    held_out,
                    ..reason.into()
                });
            }
        }

        let stream = &mut Stream::new("phase verdict", &[problem.seed]);
        if let Some(reason) = self.ambiguity(kept, trained, &solution, stream)? {
            return Ok(Evidence {
                held_out,
                ..reason.into()
            });
        }

        let precisions = held_out.map(|_| &trained.refined.precisions[..]);
        let errors = standard_error::relative(kept, &solution, candidate.response, precisions)?;
        let reason = match (held_out, errors) {
            (Some(held_out), _) if is_confirmed(trained, held_out, errors) => Reason::Predicts(held_out),
            (Some(_), _) => Reason::Unconfirmed,
            (None, Some(errors)) if errors.of_theta <= RECOVERED_ERROR => Reason::Unique,
            (None, Some(errors)) => Reason::Imprecise(errors.of_theta),
            (None, None) => Reason::NotUnique {
                doubt: Doubt::Flexible,
                is_exact: true,
            },
        };
        // In a local minimum, θ is farther off than its curvature says.
        let errors = errors.filter(|_| reason != Reason::Unconfirmed);
        Ok(Evidence {
            reason,
            held_out,
            errors,
        })
    }

    /// Why θ may not be the only solution, if there is any sign of that.
    fn ambiguity(
        &self,
        kept: &Problem,
        trained: &Trained,
        solution: &Solution,
        stream: &mut Stream,
    ) -> Result<Option<Reason>, PhaseError> {
        let (design, candidate) = (kept.design, &trained.refined.candidate);
        if is_real_after_all(design, candidate) {
            return Ok(Some(Reason::RealAfterAll));
        }

        let is_exact = candidate.is_exact();
        if let Some(doubt) = solution.doubt(&mut kept.products(), stream)? {
            return Ok(Some(Reason::NotUnique { doubt, is_exact }));
        }
        if !is_exact || design.structure == Structure::Generic {
            return Ok(None);
        }

        let theta = design.factors.theta(&candidate.coordinates);
        let pattern = Pattern::of(design, &theta, solution.z(), candidate.misfit);
        if (1..design.rank()).contains(&pattern.nonzeros()) {
            let on_support = self.sensing.prepare_on(&pattern.support, design.field, kept.progress)?;
            if let Some(doubt) =
                solution.doubt_on_support(&mut Products::new(&on_support, kept.progress), &theta, stream)?
            {
                return Ok(Some(Reason::NotUnique { doubt, is_exact }));
            }
        }

        if !pattern.needs_starts(design.structure) {
            return Ok(None);
        }
        let rival = rivals::search(kept, candidate, trained.agreement.starts, &|index| {
            start::run(kept, index)
        })?;
        // Starts may all miss a solution whose valley is narrow, so two kinds that can be foreseen are looked for.
        let is_suspect = pattern.has_few_values || self.sensing.lets_move(&pattern.support);
        Ok(rival.or(is_suspect.then_some(Rival::NotRuledOut)).map(Reason::Rival))
    }
}

/// Whether X is real, and so is θ but for its global phase.
pub(crate) fn is_real_after_all(design: &Design, candidate: &Candidate) -> bool {
    let coordinates = &candidate.coordinates;
    design.has_twin && design.rank() > 1 && relative_error(&conjugate(coordinates), coordinates) < NEARLY_REAL
}

/// Whether θ was found again: by other starts, or within its error by the fits that were made without some rows.
fn is_confirmed(trained: &Trained, held_out: HeldOut, errors: Option<Errors>) -> bool {
    let reach = errors
        .map_or(0.0, |errors| errors.of_coordinates)
        .max(AGREEING_DISTANCE);
    trained.agreement.has_quorum() || held_out.distance <= reach
}

/// And a complex θ of several pixels.
fn has_one_mask(design: &Design) -> bool {
    design.frame.is_some()
        && design.n() == design.rows_of_frame()
        && design.field == Field::Complex
        && design.rank() > 1
}

pub(crate) fn has_no_signal(problem: &Problem) -> bool {
    let readings = problem.readings;
    problem
        .used_rows()
        .all(|row| readings.labels[row] <= readings.guess.offset)
}

/// What rules a verdict out before any test.
pub(crate) fn hopeless(kept: &Problem, candidate: &Candidate, rows: usize) -> Option<Reason> {
    let (design, readings) = (kept.design, kept.readings);
    if has_no_signal(kept) {
        return Some(Reason::NoSignal);
    }

    // Each way of choosing the outliers is another try at an exact fit.
    let left_out = candidate.outliers.len() as f64;
    let choices = left_out * (1.0 + ((rows as f64 + left_out) / left_out.max(1.0)).ln());
    let (rank, lit) = (design.rank(), design.d() - design.unlit.len());
    let unknowns = design.field.unknowns(lit) + usize::from(readings.model.fits_offset);
    let needed = unknowns + ((EVIDENCE_NEEDED + choices) / EVIDENCE_OF_A_ROW).ceil() as usize;
    if rows < needed {
        return Some(Reason::TooFewRows { rows, unknowns, needed });
    }

    if has_one_mask(design) {
        return Some(Reason::OneMask);
    }
    (rank < lit).then_some(Reason::DependentColumns { rank, lit })
}
