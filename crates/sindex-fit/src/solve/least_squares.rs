//! Weighted least squares on the labels, or the least deviance: L-BFGS, preconditioned by the Gauss-Newton matrix.

use sindex_model::vector::{axpy, dot};

use crate::error::FitError;
use crate::problem::candidate::Candidate;
use crate::problem::instance::Problem;
use crate::problem::objective::{Criterion, Objective};
use crate::problem::stop::StopReason;
use crate::solve::lbfgs::InverseHessian;
use crate::vector::times;

/// The line search gives up at about 10⁻⁷ of the full step.
const MOST_HALVINGS: i32 = 24;
/// Armijo's condition: a step must bring this share of the decrease that is predicted for it.
const SUFFICIENT_DECREASE: f64 = 1e-4;

/// Sharpening ends after this many steps, or when a step would remove this share of the loss.
const SHARPENING_STEPS: usize = 12;
const SHARP_GAIN: f64 = 1e-24;
/// It may raise the loss by this share, which is no more than rounding.
const LOSS_ROUNDING: f64 = 1e-8;

/// How long a minimisation goes on.
#[derive(Clone, Copy)]
struct Patience {
    /// Each round forms the Gauss-Newton matrix once, at a cost of n·d².
    most_rounds: usize,
    /// Each step costs only a few products, n·d each.
    steps_in_a_round: usize,
    /// The fit has converged when a Newton step would remove no more than this share of the loss.
    negligible_step_gain: f64,
    /// Rounding, or a row on a kink, can keep the gradient from vanishing. Then a round removes no more than this share.
    negligible_round_gain: f64,
}

const FOR_ALL_DIGITS: Patience = Patience {
    most_rounds: 6,
    steps_in_a_round: 30,
    negligible_step_gain: 1e-12,
    negligible_round_gain: 1e-5,
};
/// The weights move with the fit, so the matrix is renewed more often. This gain is at the deviance's own rounding.
const FOR_A_LIKELIHOOD: Patience = Patience {
    most_rounds: 30,
    steps_in_a_round: 6,
    negligible_step_gain: 1e-16,
    negligible_round_gain: 1e-12,
};
/// As many steps in all. The losses at the minima of shuffled labels differ by percents.
const FOR_A_ROUGH_RESIDUAL: Patience = Patience {
    most_rounds: 3,
    steps_in_a_round: 60,
    negligible_step_gain: 2e-5,
    negligible_round_gain: 1e-5,
};

/// The local minimum below `start`.
pub(super) fn minimize(problem: &Problem, criterion: Criterion, start: Candidate) -> Result<Candidate, FitError> {
    let objective = Objective::new(problem, criterion);
    let mut point = Iterate::new(&objective, start)?;
    let patience = match criterion {
        Criterion::Deviance(_) => FOR_A_LIKELIHOOD,
        Criterion::Squares(_) if problem.is_rough() => FOR_A_ROUGH_RESIDUAL,
        Criterion::Squares(_) => FOR_ALL_DIGITS,
    };

    for _ in 0..patience.most_rounds {
        let Some(preconditioner) = objective.preconditioner(&point.candidate)? else {
            break;
        };
        if run_round(&objective, InverseHessian::new(preconditioner), patience, &mut point)? == RoundEnd::Converged {
            return Ok(point.candidate.stopped(StopReason::Converged));
        }
    }
    Ok(point.candidate.stopped(StopReason::Steps))
}

/// Near a `minimum` the loss changes by less than its rounding, while the gradient still points the way. So this takes
/// whole steps, and keeps the point from which the least is to be gained.
pub(super) fn sharpen(problem: &Problem, criterion: Criterion, minimum: Candidate) -> Result<Candidate, FitError> {
    let objective = Objective::new(problem, criterion);
    let Some(preconditioner) = objective.preconditioner(&minimum)? else {
        return Ok(minimum);
    };
    let mut inverse_hessian = InverseHessian::new(preconditioner);
    let mut point = Iterate::new(&objective, minimum)?;
    let most_loss = point.loss * (1.0 + LOSS_ROUNDING);
    let (mut best, mut least_gain) = (point.candidate.clone(), f64::INFINITY);

    for _ in 0..SHARPENING_STEPS {
        let ascent = inverse_hessian.apply(&point.gradient);
        let gain = dot(&ascent, &point.gradient);
        if gain < least_gain && point.loss <= most_loss {
            (best, least_gain) = (point.candidate.clone(), gain);
        }
        if gain.is_nan() || gain <= SHARP_GAIN * point.loss {
            break;
        }

        let step = times(&ascent, -1.0);
        let next = Iterate::new(&objective, take_step(problem, &point.candidate, &step)?)?;
        inverse_hessian.update(step, &point.gradient, &next.gradient);
        point = next;
    }
    Ok(best)
}

/// A candidate, with the loss and the gradient there.
struct Iterate {
    candidate: Candidate,
    loss: f64,
    gradient: Vec<f64>,
}

impl Iterate {
    fn new(objective: &Objective, candidate: Candidate) -> Result<Self, FitError> {
        let loss = objective.loss(&candidate);
        Self::with_loss(objective, candidate, loss)
    }

    fn with_loss(objective: &Objective, candidate: Candidate, loss: f64) -> Result<Self, FitError> {
        Ok(Self {
            loss,
            gradient: objective.gradient(&candidate)?,
            candidate,
        })
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum RoundEnd {
    Converged,
    StillDescending,
}

/// Moves `point` by the steps of one round.
fn run_round(
    objective: &Objective,
    mut inverse_hessian: InverseHessian,
    patience: Patience,
    point: &mut Iterate,
) -> Result<RoundEnd, FitError> {
    let first_loss = point.loss;

    for _ in 0..patience.steps_in_a_round {
        let ascent = inverse_hessian.apply(&point.gradient);
        let predicted_gain = dot(&ascent, &point.gradient);
        if predicted_gain <= patience.negligible_step_gain * point.loss {
            return Ok(RoundEnd::Converged);
        }

        let Some(Move { step, end }) = line_search(objective, point, &ascent, predicted_gain)? else {
            break;
        };
        inverse_hessian.update(step, &point.gradient, &end.gradient);
        *point = end;
    }

    if point.loss >= (1.0 - patience.negligible_round_gain) * first_loss {
        return Ok(RoundEnd::Converged);
    }
    Ok(RoundEnd::StillDescending)
}

/// A step in θ and the fitted extras, and where it leads.
struct Move {
    step: Vec<f64>,
    end: Iterate,
}

/// The first of the steps −`ascent`, −`ascent`/2, … that lowers the loss enough.
fn line_search(
    objective: &Objective,
    from: &Iterate,
    ascent: &[f64],
    predicted_gain: f64,
) -> Result<Option<Move>, FitError> {
    for halvings in 0..MOST_HALVINGS {
        let share = 0.5f64.powi(halvings);
        // No comparison of losses could show a smaller gain.
        if share * predicted_gain < f64::EPSILON * from.loss {
            break;
        }
        let step = times(ascent, -share);
        let candidate = take_step(objective.problem, &from.candidate, &step)?;

        let loss = objective.loss(&candidate);
        if loss < from.loss - SUFFICIENT_DECREASE * share * predicted_gain {
            let end = Iterate::with_loss(objective, candidate, loss)?;
            return Ok(Some(Move { step, end }));
        }
    }
    Ok(None)
}

fn take_step(problem: &Problem, from: &Candidate, step: &[f64]) -> Result<Candidate, FitError> {
    let (of_theta, of_extras) = step.split_at(from.theta.len());
    let mut theta = from.theta.clone();
    axpy(1.0, of_theta, &mut theta);
    problem.evaluate(theta, problem.response.moved(from.extras, of_extras))
}
