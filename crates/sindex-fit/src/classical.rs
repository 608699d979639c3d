//! The solvers that the default is compared with. They assume uncorrelated columns, so other designs are whitened.

use std::ops::ControlFlow;

use sindex_links::Hard;
use sindex_losses::{Geometry, Objective, Squared};
use sindex_model::Design;
use sindex_model::vector::{axpy, norm};
use sindex_optim::{GradientStep, Optimizer, Point, Trial};

use crate::amplitudes::{Amplitude, Amplitudes, Guess};
use crate::problem::{Candidate, Problem};
use crate::response::Extras;
use crate::scaled::{Products, times};
use crate::starts::top_eigenvector;
use crate::{FitError, Solver};

/// The paper's M, for labels of mean 1.
const LEVEL: f64 = 8.0;
/// The optimal weight 1 − 1/z² is cut off here, since huge weights stall Lanczos.
const LEAST_SQUARE: f64 = 0.01;

type Ended = Result<(Vec<f64>, &'static str), FitError>;

pub(crate) fn solve(problem: &Problem, labels: &[f64], index: usize) -> Result<Candidate, FitError> {
    let Amplitudes { rows, unit } = Amplitudes::new(problem, labels, Guess::from_labels(problem, labels, 0.0));
    let run = |design: &mut dyn Design| -> Ended {
        let squares = rows.iter().map(|row| row.value().powi(2));
        let weight = |square: f64| 1.0 - square.max(LEAST_SQUARE).recip();
        match problem.estimator.solver {
            Solver::Spectral => Ok((
                top_eigenvector(design, squares.map(|square| square.min(LEVEL)))?,
                "converged",
            )),
            Solver::OptimalSpectral => Ok((top_eigenvector(design, squares.map(weight))?, "converged")),
            Solver::AmplitudeFlow => amplitude_flow(problem, design, &rows, index),
            _ => descend(problem, design, &rows, index),
        }
    };
    let (theta, stop) = if problem.gram.is_isotropic(problem.x.n()) {
        run(&mut problem.x.design())?
    } else {
        let mut design = problem.whitened();
        run(&mut design).map(|(coordinates, stop)| (design.theta(&coordinates), stop))?
    };
    let (theta, stop) = if norm(&theta) < 1e6 {
        (theta, stop)
    } else {
        (vec![0.0; theta.len()], "diverged")
    };
    Ok(Candidate {
        stop,
        ..problem.evaluate(labels, times(&theta, &[unit]), Extras::NONE)?
    })
}

/// Section 4 of the paper, with ten times its step: the path is the same, and stable.
fn descend(problem: &Problem, design: &mut dyn Design, rows: &[Amplitude], index: usize) -> Ended {
    let bounds = rows.iter().filter(|row| matches!(row, Amplitude::AtLeast(_)));
    let level = bounds.map(|row| row.value().powi(2)).fold(LEVEL, f64::min).max(1e-6);
    let (link, labels) = (
        Hard::new(level)?,
        Vec::from_iter(rows.iter().map(|row| row.value().powi(2).min(level))),
    );
    let radius = (design.d().max(8) as f64).powi(-2);
    let start = times(&problem.stream("fit start", index).direction(design.d()), &[radius]);
    let observer = |_: usize, _: &Point, _: Option<&[f64]>| {
        problem
            .watch
            .check()
            .map_or(ControlFlow::Break(()), ControlFlow::Continue)
    };
    let optimizer = Optimizer::new(Objective::new(&link, &Squared), 20_000).with_observer(&observer);
    let step = GradientStep::new(LEVEL.powi(-2), Geometry::Euclidean);
    let outcome = optimizer
        .descend(design, &step, &[Trial::new(&labels, &start)])?
        .swap_remove(0);
    Ok((outcome.theta, outcome.stop.name()))
}

/// Reweighted amplitude flow with its published constants. Later starts perturb the weights of the first.
fn amplitude_flow(problem: &Problem, design: &mut dyn Design, rows: &[Amplitude], index: usize) -> Ended {
    const STEP: f64 = 2.0;
    const BETA: f64 = 10.0;
    let mut sorted: Vec<f64> = rows.iter().map(|row| row.value()).collect();
    sorted.sort_by(f64::total_cmp);
    let (least, mut stream) = (
        sorted[rows.len() - (3 * rows.len()).div_ceil(13)],
        problem.stream("fit start", index),
    );
    let weights = rows.iter().map(|row| {
        let jitter = if index == 0 { 1.0 } else { 0.5 + stream.uniform() };
        if row.value() >= least {
            jitter * row.value().sqrt()
        } else {
            0.0
        }
    });
    let mut theta = top_eigenvector(design, weights)?;
    for _ in 0..2000 {
        problem.watch.check()?;
        let (gradient, _) = design.through(&theta, |index, z| {
            (
                rows[index].residual(z) * z.abs() / (z.abs() + BETA * rows[index].value()).max(1e-300),
                0.0,
            )
        })?;
        axpy(-STEP / rows.len() as f64, &gradient, &mut theta);
        if norm(&gradient) < 1e-12 * rows.len() as f64 {
            return Ok((theta, "converged"));
        }
    }
    Ok((theta, "steps"))
}
