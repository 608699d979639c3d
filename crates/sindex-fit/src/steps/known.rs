//! A fit with a known link.

use crate::common::agreement::Agreement;
use crate::common::exactness::EXACT_MISFIT;
use crate::error::FitError;
use crate::observation::response::{Extras, Response};
use crate::operator::factored::Factored;
use crate::operator::intercept::WithIntercept;
use crate::penalty::Penalty;
use crate::problem::candidate::Candidate;
use crate::problem::estimate::{Closeness, Estimate};
use crate::problem::instance::{Goal, Problem};
use crate::problem::restarts::{Effort, Search};
use crate::problem::trained::Trained;
use crate::progress::Progress;
use crate::samples::pooled::Pooled;
use crate::solve::reweight::reweighted;
use crate::solve::search::best_of_starts;
use crate::solve::sharpened;
use crate::solve::solver::Solver;
use crate::solve::start::general;
use crate::steps::findings::Findings;
use crate::steps::request::{Intercept, LinkChoice, Request};
use crate::verdict::hopeless::{find_defect, too_few_rows};
use crate::verdict::judge::{Evidence, Judgement};
use crate::verdict::link_check::leaves_a_trend;
use crate::verdict::reason::{Ambiguity, Defect, Reason, Standing};
use crate::verdict::separation;

/// The rows that a fitted level must clip. One is no sign of saturation: any one label may be too low.
const LEAST_CLIPPED_ROWS: usize = 2;

pub(super) struct KnownLink<'a> {
    pub(super) request: &'a Request,
    pub(super) response: &'a Response,
    pub(super) progress: &'a Progress<'a>,
}

/// What decides how X is factored.
#[derive(Clone, Copy)]
enum XShape {
    Any,
    /// With fewer rows than columns, and so many that nothing of their order is worth its cost.
    Wide,
}

/// The end of a search, and the estimate that was made of it.
struct Solved {
    /// The model that the data bears out.
    response: Response,
    most_starts: usize,
    search: Search,
    estimate: Estimate,
}

impl KnownLink<'_> {
    /// θ, with none of the checks behind a verdict.
    pub(super) fn train(&self, samples: Pooled) -> Result<Trained, FitError> {
        self.with_problem(samples, XShape::Any, |problem| {
            // A fold that lacks a direction of X still predicts along the others, so no defect lowers the effort.
            let solved = self.solve(problem, None)?;
            let response = &solved.response;
            Ok(trained(&Problem { response, ..*problem }, &solved.estimate.candidate))
        })
    }

    /// θ, with all that can be said of it before rows are held out.
    pub(super) fn examine(&self, samples: Pooled) -> Result<Findings, FitError> {
        self.with_problem(samples, XShape::Any, |problem| {
            let defect = find_defect(problem);
            let solved = self.solve(problem, defect)?;
            let response = &solved.response;
            let problem = &Problem { response, ..*problem };

            let is_open = matches!(self.request.link, LinkChoice::Open(_)) && !solved.estimate.closeness.is_exact();
            let leaves_a_trend = is_open && (defect.is_some() || leaves_a_trend(problem, &solved.estimate)?);
            let evidence = Evidence {
                problem,
                defect,
                estimate: &solved.estimate,
                search: &solved.search,
                most_starts: solved.most_starts,
                refit: &|problem, effort| best_of_starts(problem, self.request.solver, effort),
                may_shuffle: !leaves_a_trend && self.request.penalty != Penalty::Sparse,
            };
            Ok(Findings {
                leaves_a_trend,
                ..findings(problem, &solved.estimate, evidence.judge()?)?
            })
        })
    }

    /// Whether a plane separates the labels.
    pub(super) fn separation(&self, samples: Pooled) -> Result<Option<Ambiguity>, FitError> {
        self.with_problem(samples, XShape::Any, |problem| {
            separation::check(
                problem,
                &best_of_starts(problem, Solver::Auto, Effort::until_exact(1))?.best,
            )
        })
    }

    /// For fewer rows than columns: the failure, and the cheapest θ that says anything.
    pub(super) fn give_up(&self, samples: Pooled) -> Result<Findings, FitError> {
        self.with_problem(samples, XShape::Wide, |problem| {
            let candidate = general::best_guess(problem)?;
            let saturation = problem.response.saturation(&candidate.z, candidate.extras);

            let judgement = Judgement {
                standing: Standing::Settled(Reason::Hopeless(too_few_rows(problem))),
                agreement: Agreement { starts: 1, agreeing: 1 },
                standard_errors: None,
                saturated_rows: saturation.into_iter().filter(|&is_saturated| is_saturated).count(),
                rival: None,
            };
            let estimate = Estimate::plainly_weighted(problem, candidate, Closeness::Rough);
            findings(problem, &estimate, judgement)
        })
    }

    fn with_problem<T>(
        &self,
        samples: Pooled,
        shape: XShape,
        steps: impl FnOnce(&Problem) -> Result<T, FitError>,
    ) -> Result<T, FitError> {
        let factor = |x| match shape {
            XShape::Any => Factored::new(x, self.progress),
            XShape::Wide => Factored::of_wide(x, self.progress),
        };
        let intercept = self.request.intercept;
        let extended = (intercept != Intercept::Without)
            .then(|| WithIntercept::new(samples.x))
            .transpose()?;
        let mut extended = extended.as_ref();
        let mut x = factor(extended.map_or(samples.x, |extended| &extended.x))?;

        // A constant column, or the indicators of all levels, are an intercept already.
        if intercept == Intercept::Default && x.rank() < x.d() {
            let plain = factor(samples.x)?;
            if plain.rank() == x.rank() {
                (x, extended) = (plain, None);
            }
        }

        steps(&Problem {
            x: &x,
            samples: extended.map_or(samples, |extended| samples.with_x(&extended.x)),
            response: self.response,
            family: self.request.family,
            centres: extended.map(|extended| &extended.centres[..]),
            goal: Goal::Theta,
            seed: self.request.seed,
            progress: self.progress,
        })
    }

    fn solve(&self, problem: &Problem, defect: Option<Defect>) -> Result<Solved, FitError> {
        let solver = self.request.solver;

        // Hopeless data still gets a θ to look at, but no effort.
        let most_starts = match defect {
            Some(_) => 1,
            None => self
                .request
                .restarts
                .unwrap_or_else(|| solver.default_starts(problem.x, problem.response)),
        };
        let effort = Effort::until_exact(most_starts);
        let mut search = best_of_starts(problem, solver, effort)?;

        let mut response = problem.response.clone();
        if response.fits_level && clipped_rows(&response, &search.best) < LEAST_CLIPPED_ROWS {
            response = response.without_level();
            search = without_level(
                &Problem {
                    response: &response,
                    ..*problem
                },
                search,
                solver,
                effort,
            )?;
        }

        let problem = Problem {
            response: &response,
            ..*problem
        };
        let may_reweight = self.request.reweights && solver.ends_at_an_optimum() && defect.is_none();
        let estimate = finish(&problem, search.best.clone(), may_reweight)?;
        Ok(Solved {
            response,
            most_starts,
            search,
            estimate,
        })
    }
}

/// The rows that the level lowers by more than rounding.
fn clipped_rows(response: &Response, fit: &Candidate) -> usize {
    let unclipped = response.labels(&fit.z, Extras::NONE);
    let least = (1.0 + EXACT_MISFIT) * fit.extras.level;
    unclipped.into_iter().filter(|&value| value > least).count()
}

/// The end of a search with a level, if that is exact without one too; and otherwise a new search.
fn without_level(problem: &Problem, search: Search, solver: Solver, effort: Effort) -> Result<Search, FitError> {
    let extras = Extras {
        offset: search.best.extras.offset,
        ..Extras::NONE
    };
    let best = problem.evaluate(search.best.theta, extras)?.stopped(search.best.stop);
    if problem.is_exact(&best) {
        return Ok(Search { best, ..search });
    }
    best_of_starts(problem, solver, effort)
}

/// Turns the best candidate into the estimate. Reweighting only matters when there is noise to weigh.
fn finish(problem: &Problem, best: Candidate, may_reweight: bool) -> Result<Estimate, FitError> {
    if let Some(misfit) = problem.misfit_within(&best, EXACT_MISFIT) {
        return Ok(Estimate::exact(problem, best, misfit));
    }
    if may_reweight {
        return reweighted(problem, sharpened(problem, best)?);
    }
    Ok(Estimate::plainly_weighted(problem, best, Closeness::Rough))
}

fn trained(problem: &Problem, candidate: &Candidate) -> Trained {
    Trained {
        predictor: problem.predictor(candidate),
        rank: problem.x.rank(),
        unknowns: (problem.x.rank() + problem.response.fitted_extras()) as f64,
    }
}

fn findings(problem: &Problem, estimate: &Estimate, judgement: Judgement) -> Result<Findings, FitError> {
    Ok(Findings {
        trained: trained(problem, &estimate.candidate),
        has_intercept: problem.centres.is_some(),
        standing: judgement.standing,
        leaves_a_trend: false,
        stop: estimate.candidate.stop,
        agreement: judgement.agreement,
        standard_errors: judgement.standard_errors,
        noise_growth: estimate.noise.growth,
        condition: problem.x.condition_number()?,
        saturated_rows: judgement.saturated_rows,
        rival: judgement.rival.map(|rival| problem.predictor(&rival)),
        spline: None,
        link_curve: None,
        roughness_penalty: 0.0,
        shrinkage: None,
    })
}
