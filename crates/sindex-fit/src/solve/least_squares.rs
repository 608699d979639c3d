//! Weighted least squares on the labels: L-BFGS, preconditioned by the Gauss-Newton matrix.

use sindex_model::vector::{axpy, dot};

use crate::error::FitError;
use crate::problem::candidate::Candidate;
use crate::problem::instance::Problem;
use crate::problem::stop::StopReason;
use crate::problem::weighted::WeightedSquares;
use crate::solve::lbfgs::InverseHessian;
use crate::vector::times;

/// The line search gives up at about 10⁻⁷ of the full step.
const MOST_HALVINGS: i32 = 24;
/// Armijo's condition: a step must bring this share of the decrease that is predicted for it.
const SUFFICIENT_DECREASE: f64 = 1e-4;
/// Rounding, or a row on a kink, can keep the gradient from vanishing. Then a round removes no more than this share.
const NEGLIGIBLE_ROUND_GAIN: f64 = 1e-5;

/// How long a minimisation goes on.
#[derive(Clone, Copy)]
struct Patience {
    /// Each round forms the Gauss-Newton matrix once, at a cost of n·d².
    most_rounds: usize,
    /// Each step costs only a few products, n·d each.
    steps_in_a_round: usize,
    /// The fit has converged when a Newton step would remove no more than this share of the loss.
    negligible_step_gain: f64,
}

const FOR_ALL_DIGITS: Patience = Patience {
    most_rounds: 6,
    steps_in_a_round: 30,
    negligible_step_gain: 1e-12,
};
/// As many steps in all. The losses at the minima of shuffled labels differ by percents.
const FOR_A_ROUGH_RESIDUAL: Patience = Patience {
    most_rounds: 3,
    steps_in_a_round: 60,
    negligible_step_gain: 2e-5,
};

/// The local minimum below `start` of the squared residuals times `weights`.
pub(super) fn minimize(problem: &Problem, weights: &[f64], start: Candidate) -> Result<Candidate, FitError> {
    let squares = WeightedSquares::new(problem, weights);
    let mut point = Iterate::new(&squares, start)?;
    let patience = if problem.is_rough() {
        FOR_A_ROUGH_RESIDUAL
    } else {
        FOR_ALL_DIGITS
    };

    for _ in 0..patience.most_rounds {
        let Some(preconditioner) = squares.preconditioner(&point.candidate)? else {
            break;
        };
        if run_round(&squares, InverseHessian::new(preconditioner), patience, &mut point)? == RoundEnd::Converged {
            return Ok(point.candidate.stopped(StopReason::Converged));
        }
    }
    Ok(point.candidate.stopped(StopReason::Steps))
}

/// A candidate, with the loss and the gradient there.
struct Iterate {
    candidate: Candidate,
    loss: f64,
    gradient: Vec<f64>,
}

impl Iterate {
    fn new(squares: &WeightedSquares, candidate: Candidate) -> Result<Self, FitError> {
        Ok(Self {
            loss: squares.loss(&candidate),
            gradient: squares.gradient(&candidate)?,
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
    squares: &WeightedSquares,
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

        let Some(Move { step, end }) = line_search(squares, point, &ascent, predicted_gain)? else {
            break;
        };
        inverse_hessian.update(step, &point.gradient, &end.gradient);
        *point = end;
    }

    if point.loss >= (1.0 - NEGLIGIBLE_ROUND_GAIN) * first_loss {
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
    squares: &WeightedSquares,
    from: &Iterate,
    ascent: &[f64],
    predicted_gain: f64,
) -> Result<Option<Move>, FitError> {
    for halvings in 0..MOST_HALVINGS {
        let share = 0.5f64.powi(halvings);
        let step = times(ascent, -share);
        let candidate = take_step(squares.problem, &from.candidate, &step)?;

        if squares.loss(&candidate) < from.loss - SUFFICIENT_DECREASE * share * predicted_gain {
            let end = Iterate::new(squares, candidate)?;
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
