//! Each solver of `sindex fit`, tried on the same problems of real phase retrieval.

use rayon::prelude::*;
use sindex_fit::{Estimator, Solver};
use sindex_lab::stats::Estimate;
use sindex_lab::{Control, Scale};
use sindex_model::{GaussianModel, Precision, error_sq, overlap_sq};
use sindex_report::Datum;

use crate::error::FigureError;
use crate::paper::sources::context::Context;
use crate::paper::sources::kept::{Rows, Task};
use crate::reduce::points::with_error;

/// Closest together just above 1, where message passing starts to succeed.
const DELTAS: [f64; 17] = [
    0.5, 0.75, 1.0, 1.1, 1.15, 1.2, 1.25, 1.3, 1.5, 1.75, 2.0, 2.25, 2.5, 3.0, 4.0, 5.0, 6.0,
];
/// The typical seconds of a fit, over d². It only paces the progress bar.
const SECONDS_PER_D_SQUARED: f64 = 2e-6;

/// Every solver's attempts.
pub(crate) struct Recovery {
    pub(crate) size: Size,
    pub(crate) solvers: Vec<SolverAttempts>,
}

#[derive(Clone, Copy)]
pub(crate) struct Size {
    pub(crate) d: usize,
    /// The problems at each δ.
    pub(crate) trials: usize,
}

pub(crate) struct SolverAttempts {
    pub(crate) solver: Solver,
    /// The attempts at each of [`DELTAS`].
    attempts: Vec<Vec<Attempt>>,
}

/// How near one fit came to θ*.
pub(crate) struct Attempt {
    /// min ‖θ ∓ θ*‖.
    pub(crate) error: f64,
    pub(crate) overlap_sq: f64,
}

impl Recovery {
    /// Each solver's attempts at each δ.
    pub(crate) fn tasks(scale: Scale) -> Vec<Task> {
        let size @ Size { d, trials } = Size::at(scale);
        let task = |solver: Solver, delta: f64| {
            let name = format!("recovery-{}-{d}-{delta}-{trials}", solver.name());
            let seconds = size.seconds_of_a_fit() * trials as f64;
            Task::new(name, seconds, move |control| attempts_at(delta, solver, size, control))
        };
        let of_solver = |&solver: &Solver| DELTAS.map(|delta| task(solver, delta));
        Solver::ALL.iter().flat_map(of_solver).collect()
    }

    pub(crate) fn measure(context: &Context) -> Result<Self, FigureError> {
        let rows = context.rows(&Self::tasks(context.scale()))?;
        let of_delta = |rows: &Rows| rows.iter().filter_map(|row| Attempt::from_row(row)).collect();
        let of_solver = |(&solver, rows): (&Solver, &[Rows])| SolverAttempts {
            solver,
            attempts: rows.iter().map(of_delta).collect(),
        };
        Ok(Self {
            size: Size::at(context.scale()),
            solvers: Solver::ALL
                .iter()
                .zip(rows.chunks(DELTAS.len()))
                .map(of_solver)
                .collect(),
        })
    }
}

impl Attempt {
    fn from_row(row: &[f64]) -> Option<Self> {
        let &[error, overlap_sq] = row else {
            return None;
        };
        Some(Self { error, overlap_sq })
    }
}

impl Size {
    fn at(scale: Scale) -> Self {
        match scale {
            Scale::Quick => Self { d: 48, trials: 8 },
            Scale::Full => Self { d: 512, trials: 128 },
            _ => Self { d: 160, trials: 64 },
        }
    }

    fn seconds_of_a_fit(self) -> f64 {
        SECONDS_PER_D_SQUARED * (self.d * self.d) as f64
    }
}

impl SolverAttempts {
    /// A statistic of the attempts, against δ.
    pub(crate) fn against_delta(&self, statistic: impl Fn(&[Attempt]) -> Option<Estimate>) -> Vec<Datum> {
        let by_delta = DELTAS.into_iter().zip(&self.attempts);
        by_delta
            .filter_map(|(delta, attempts)| Some(with_error(delta, statistic(attempts)?)))
            .collect()
    }
}

fn attempts_at(delta: f64, solver: Solver, size: Size, control: &Control) -> Result<Rows, FigureError> {
    let n = (delta * size.d as f64).round() as usize;
    let with_seed = |seed: u64| {
        let attempt = attempt(solver, n, size.d, seed, control)?;
        control.advance(size.seconds_of_a_fit());
        Ok(vec![attempt.error, attempt.overlap_sq])
    };
    (0..size.trials as u64).into_par_iter().map(with_seed).collect()
}

/// Fits y = ⟨x, θ*⟩² on the problem that `seed` draws.
fn attempt(solver: Solver, n: usize, d: usize, seed: u64, control: &Control) -> Result<Attempt, FigureError> {
    let model = GaussianModel::new(n, d, seed)?;
    let x = model.matrix(0, Precision::F64)?;
    let teacher = model.teacher(0);
    let mut projections = vec![0.0; n];
    x.design().mul(&teacher, &mut projections)?;
    let labels: Vec<f64> = projections.iter().map(|z| z * z).collect();

    let observer = |_: f64| control.flow();
    let mut estimator = Estimator::parse("quadratic")?
        .with_solver(solver)
        .with_seed(seed)
        .with_observer(&observer);
    // The published solvers start once.
    if solver != Solver::Auto {
        estimator = estimator.with_restarts(1);
    }

    // A fit that was cancelled is reported as that, whatever the solver made of it.
    let outcome = estimator.estimate(&x, &labels);
    control.check()?;
    let theta = outcome?;

    let up_to_sign = true;
    Ok(Attempt {
        error: error_sq(&theta, &teacher, up_to_sign).sqrt(),
        overlap_sq: overlap_sq(&theta, &teacher),
    })
}
