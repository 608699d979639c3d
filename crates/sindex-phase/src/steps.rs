//! The steps of one fit, in order: the search, the refinement, and then the evidence for a verdict.

use sindex_fit::common::agreement::{AGREEING_DISTANCE, Agreement};
use sindex_model::Stream;

use crate::error::PhaseError;
use crate::operator::design::Structure;
use crate::operator::products::Products;
use crate::operator::sensing::Sensing;
use crate::problem::{Candidate, Problem};
use crate::solve::refine::{self, Refined};
use crate::solve::{search, start};
use crate::vector::{conjugate, relative_error};
use crate::verdict::held_out::{self, HeldOut};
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

/// What was found out about it.
pub(crate) struct Evidence {
    pub(crate) reason: Reason,
    pub(crate) held_out: Option<HeldOut>,
    pub(crate) standard_error: Option<f64>,
}

impl From<Reason> for Evidence {
    fn from(reason: Reason) -> Self {
        Self {
            reason,
            held_out: None,
            standard_error: None,
        }
    }
}

impl Steps<'_> {
    pub(crate) fn train(&self, problem: &Problem) -> Result<Trained, PhaseError> {
        // With at most one row to spare, the verdict fails whatever is found.
        let is_hopeless = problem.pool.points.among(problem.used_rows()).len() <= problem.design.unknowns() + 1;
        let search = search::run(problem, if is_hopeless { 1 } else { self.most_starts })?;

        Ok(Trained {
            refined: refine::run(problem, &search.best, !self.has_weights)?,
            agreement: search.agreement,
        })
    }

    pub(crate) fn judge(&self, problem: &Problem, trained: &Trained) -> Result<Evidence, PhaseError> {
        let mut evidence = self.judge_lit_entries(problem, trained)?;

        let entries = problem.design.unlit.len();
        if entries > 0 {
            let rest = Box::new(evidence.reason);
            evidence.reason = Reason::Unlit { entries, rest };
        }
        Ok(evidence)
    }

    fn judge_lit_entries(&self, problem: &Problem, trained: &Trained) -> Result<Evidence, PhaseError> {
        let candidate = &trained.refined.candidate;
        let weights = &problem.weights_without(&candidate.outliers);
        let kept = &Problem { weights, ..*problem };
        let solution = Solution::new(kept, candidate);
        if let Some(reason) = hopeless(kept, candidate, solution.informative_points(kept)) {
            return Ok(reason.into());
        }

        let mut held_out = None;
        if !candidate.is_exact() {
            held_out = held_out::assess(problem, candidate, solution.z(), &|fold| {
                Ok(self.train(fold)?.refined.candidate)
            })?;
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
            standard_error: errors.map(|errors| errors.of_theta),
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
        let is_real = relative_error(&conjugate(&candidate.coordinates), &candidate.coordinates) < NEARLY_REAL;
        if design.has_twin && is_real && design.rank() > 1 {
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

/// Whether θ was found again: by other starts, or within its error by the fits that were made without some rows.
fn is_confirmed(trained: &Trained, held_out: HeldOut, errors: Option<Errors>) -> bool {
    let reach = errors
        .map_or(0.0, |errors| errors.of_coordinates)
        .max(AGREEING_DISTANCE);
    trained.agreement.has_quorum() || held_out.distance <= reach
}

/// What rules a verdict out before any test.
fn hopeless(kept: &Problem, candidate: &Candidate, rows: usize) -> Option<Reason> {
    let (design, readings) = (kept.design, kept.readings);
    if kept
        .used_rows()
        .all(|row| readings.labels[row] <= readings.guess.offset)
    {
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

    (rank < lit).then_some(Reason::DependentColumns { rank, lit })
}
