//! What to fit, and how.

use std::sync::Arc;

use sindex_links::{Link, Quadratic};
use sindex_model::{Matrix, ModelError};

use crate::error::{FitError, check_column};
use crate::fit::Fit;
use crate::observation::response::Response;
use crate::operator::factored::Factored;
use crate::pipeline;
use crate::problem::instance::{Goal, Problem};
use crate::progress::{Observer, Progress};
use crate::solve::most_default_starts;
use crate::solve::solver::Solver;

/// With this many columns, each d × d matrix takes 7 GB.
const MOST_COLUMNS: usize = 30_000;
/// From this many columns a fit with fewer rows than that, which must fail, gets no solver.
const COSTLY_COLUMNS: usize = 500;
/// A bound on the d × d matrices that a fit holds at once: Gram matrices, their factors and eigenvectors.
const MATRICES_HELD: f64 = 8.0;
/// An allowance for its vectors of length n: candidates, messages and weights.
const VECTORS_HELD: f64 = 80.0;

/// A link, and the choices of a fit. None needs tuning.
#[derive(Clone)]
pub struct Estimator<'a> {
    response: Response,
    solver: Solver,
    seed: u64,
    restarts: Option<usize>,
    observer: Option<Observer<'a>>,
}

impl<'a> Estimator<'a> {
    /// Fits y ≈ σ(Xθ) for this link. One that [is costly to call](Link::is_costly_to_call) is asked for all rows at
    /// once, through [`Link::at_each`].
    pub fn new(link: Arc<dyn Link>) -> Self {
        Self {
            response: Response::new(link),
            solver: Solver::Auto,
            seed: 0,
            restarts: None,
            observer: None,
        }
    }

    /// The same for a link as [`sindex_links::parse`] spells it, or for `hard:auto`, which also fits the level M.
    pub fn parse(link: &str) -> Result<Self, FitError> {
        if link.replace(' ', "").eq_ignore_ascii_case("hard:auto") {
            let mut estimator = Self::new(Arc::new(Quadratic));
            estimator.response.fits_level = true;
            return Ok(estimator);
        }
        Ok(Self::new(sindex_links::parse(link)?))
    }

    /// Sets whether a constant background b is fitted too: y ≈ σ(Xθ) + b.
    pub fn with_offset(mut self, offset: bool) -> Self {
        self.response.fits_offset = offset;
        self
    }

    /// Sets the algorithm.
    pub fn with_solver(self, solver: Solver) -> Self {
        Self { solver, ..self }
    }

    /// Sets the seed of the starts and shuffles.
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Sets the most starts to try. By default 6 to 200, fewer for a larger X; 3 for the solvers other than `auto`.
    pub fn with_restarts(self, restarts: usize) -> Self {
        Self {
            restarts: Some(restarts.max(1)),
            ..self
        }
    }

    /// Reports progress to `observer`.
    pub fn with_observer(self, observer: Observer<'a>) -> Self {
        Self {
            observer: Some(observer),
            ..self
        }
    }

    /// The most bytes that a fit takes besides X, with the default number of starts.
    pub fn memory(n: usize, d: usize) -> f64 {
        bytes_held(n, d, most_default_starts(n, d))
    }

    /// The most bytes that this estimator takes besides an X of n × d.
    pub fn memory_for(&self, n: usize, d: usize) -> f64 {
        bytes_held(n, d, self.restarts.unwrap_or_else(|| most_default_starts(n, d)))
    }

    /// θ, with a verdict and diagnostics.
    pub fn fit(&self, x: &Matrix, labels: &[f64]) -> Result<Fit, FitError> {
        if self.solver == Solver::Auto && x.n() < x.d() && x.d() >= COSTLY_COLUMNS {
            return self.run(x, labels, Factored::of_wide, pipeline::give_up);
        }
        self.run(x, labels, Factored::new, pipeline::fit)
    }

    /// θ alone, with none of the checks behind a verdict.
    pub fn estimate(&self, x: &Matrix, labels: &[f64]) -> Result<Vec<f64>, FitError> {
        self.run(x, labels, Factored::new, pipeline::theta)
    }

    /// Sets up the problem, and hands it to `steps` with the solver and the most starts.
    fn run<'x, T>(
        &self,
        x: &'x Matrix,
        labels: &[f64],
        factor: fn(&'x Matrix<'x>, &Progress) -> Result<Factored<'x>, FitError>,
        steps: fn(&Problem, Solver, usize) -> Result<T, FitError>,
    ) -> Result<T, FitError> {
        self.check_request(x, labels)?;

        let progress = Progress::new(self.observer);
        let x = factor(x, &progress)?;
        let problem = Problem {
            x: &x,
            labels,
            response: &self.response,
            goal: Goal::Theta,
            seed: self.seed,
            progress: &progress,
        };

        let most_starts = self.restarts.unwrap_or_else(|| self.solver.default_starts(&x));
        steps(&problem, self.solver, most_starts)
    }

    /// Refuses what can be refused without reading X.
    fn check_request(&self, x: &Matrix, labels: &[f64]) -> Result<(), FitError> {
        ModelError::check_length("y", labels.len(), x.n())?;
        check_column("y", labels)?;
        if x.d() > MOST_COLUMNS {
            return Err(FitError::TooWide {
                d: x.d(),
                most: MOST_COLUMNS,
            });
        }
        self.solver.check_suits(&self.response)
    }
}

/// The end of each start is kept as a vector of length n, to be compared with the best.
fn bytes_held(n: usize, d: usize, starts: usize) -> f64 {
    let numbers = MATRICES_HELD * (d as f64).powi(2) + (VECTORS_HELD + starts as f64) * n as f64;
    let single_precision_copy = size_of::<f32>() as f64 * n as f64 * d as f64;
    size_of::<f64>() as f64 * numbers + single_precision_copy
}

impl std::fmt::Debug for Estimator<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Estimator")
            .field("link", &self.response.link_name())
            .field("fits_offset", &self.response.fits_offset)
            .field("fits_level", &self.response.fits_level)
            .field("solver", &self.solver)
            .field("seed", &self.seed)
            .field("restarts", &self.restarts)
            .finish_non_exhaustive()
    }
}
