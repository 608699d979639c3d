//! What to fit, and how.

use std::sync::Arc;

use sindex_links::{Link, Quadratic};
use sindex_model::Matrix;

use crate::error::FitError;
use crate::fit::Fit;
use crate::observation::family::Family;
use crate::observation::response::Response;
use crate::observation::spline::Spline;
use crate::progress::{Observer, Progress};
use crate::samples::Samples;
use crate::solve::most_default_starts;
use crate::solve::solver::Solver;
use crate::steps::pipeline::Pipeline;
use crate::steps::request::{LinkChoice, Request};

/// With this many columns, each d × d matrix takes 7 GB.
const MOST_COLUMNS: usize = 30_000;
/// A bound on the d × d matrices that a fit holds at once: Gram matrices, their factors and eigenvectors.
const MATRICES_HELD: f64 = 8.0;
/// An allowance for its vectors of length n: candidates, messages and weights.
const VECTORS_HELD: f64 = 80.0;
/// The copies of X in double precision that it holds: four fifths for a fold, and half of that again in single.
const COPIES_HELD: f64 = 1.2;
/// A learned link adds a whitened X and its Jacobian, and a robust fit the rows that it keeps, with those of a fold.
const COPIES_OF_LEARNED: f64 = 2.0;
const COPIES_OF_ROBUST: f64 = 2.0;

/// A link, and the choices of a fit. None needs tuning.
#[derive(Clone)]
pub struct Estimator<'a> {
    request: Request,
    observer: Option<Observer<'a>>,
}

impl<'a> Estimator<'a> {
    /// Fits y ≈ σ(Xθ) for this link. One that [is costly to call](Link::is_costly_to_call) is asked for all rows at
    /// once, through [`Link::at_each`].
    pub fn new(link: Arc<dyn Link>) -> Self {
        Self::of(LinkChoice::Known(Response::new(link)))
    }

    /// The same for a link as [`sindex_links::parse`] spells it; for `hard:auto`, which also fits the level M; or for
    /// `auto`, which learns the link.
    pub fn parse(link: &str) -> Result<Self, FitError> {
        match link.replace(' ', "").to_lowercase().as_str() {
            Spline::NAME => Ok(Self::of(LinkChoice::Learned)),
            "hard:auto" => {
                let mut response = Response::new(Arc::new(Quadratic));
                response.fits_level = true;
                Ok(Self::of(LinkChoice::Known(response)))
            }
            _ => Ok(Self::new(sindex_links::parse(link)?)),
        }
    }

    fn of(link: LinkChoice) -> Self {
        Self {
            request: Request::new(link),
            observer: None,
        }
    }

    /// Sets whether a constant background b is fitted too: y ≈ σ(Xθ) + b. A learned link has one of its own.
    pub fn with_offset(mut self, offset: bool) -> Self {
        if let LinkChoice::Known(response) = &mut self.request.link {
            response.fits_offset = offset;
        }
        self
    }

    /// Sets whether an intercept c is fitted too: y ≈ σ(Xθ + c). A learned link has one of its own.
    pub fn with_intercept(mut self, intercept: bool) -> Self {
        self.request.fits_intercept = intercept;
        self
    }

    /// Sets the law of the labels.
    pub fn with_family(mut self, family: Family) -> Self {
        self.request.family = family;
        self
    }

    /// Sets whether gross outliers are found, listed and left out.
    pub fn with_robust(mut self, robust: bool) -> Self {
        self.request.is_robust = robust;
        self
    }

    /// Sets the algorithm.
    pub fn with_solver(mut self, solver: Solver) -> Self {
        self.request.solver = solver;
        self
    }

    /// Sets the seed of the starts and shuffles.
    pub fn with_seed(mut self, seed: u64) -> Self {
        self.request.seed = seed;
        self
    }

    /// Sets the most starts to try. By default 6 to 200, fewer for a larger X; 5 for a learned link; and 3 for the
    /// solvers other than `auto`.
    pub fn with_restarts(mut self, restarts: usize) -> Self {
        self.request.restarts = Some(restarts.max(1));
        self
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
        let request = &self.request;
        let starts = request.restarts.unwrap_or_else(|| most_default_starts(n, d));
        let more_copies = match request.link {
            LinkChoice::Learned => COPIES_OF_LEARNED,
            LinkChoice::Known(_) => f64::from(request.fits_intercept),
        } + COPIES_OF_ROBUST * f64::from(request.is_robust);
        bytes_held(n, d, starts) + more_copies * bytes_of_copy(n, d)
    }

    /// θ, with a verdict and diagnostics.
    pub fn fit(&self, x: &Matrix, labels: &[f64]) -> Result<Fit, FitError> {
        self.fit_samples(Samples::new(x, labels))
    }

    /// The same for rows that may have weights.
    pub fn fit_samples(&self, samples: Samples) -> Result<Fit, FitError> {
        let report = self.run(samples, |pipeline, rows| pipeline.report(rows))?;
        Ok(Fit::new(&self.request, samples.x, report))
    }

    /// θ alone, with none of the checks behind a verdict, and no reweighting for uneven noise.
    pub fn estimate(&self, x: &Matrix, labels: &[f64]) -> Result<Vec<f64>, FitError> {
        let mut plain = self.clone();
        plain.request.reweights = false;
        let trained = plain.run(Samples::new(x, labels), |pipeline, rows| pipeline.train(rows))?;
        Ok(trained.predictor.theta)
    }

    /// Refuses what can be refused before any fit, and hands the rows of positive weight to `steps`.
    fn run<T>(&self, samples: Samples, steps: fn(&Pipeline, Samples) -> Result<T, FitError>) -> Result<T, FitError> {
        samples.check(self.request.family)?;
        if samples.x.d() > MOST_COLUMNS {
            return Err(FitError::TooWide {
                d: samples.x.d(),
                most: MOST_COLUMNS,
            });
        }
        self.request.check(samples.weights.is_some())?;

        let pipeline = Pipeline {
            request: &self.request,
            progress: &Progress::new(self.observer),
        };
        steps(&pipeline, samples.subset(|row| samples.weight_of(row) > 0.0)?.samples())
    }
}

/// The end of each start is kept as a vector of length n, to be compared with the best.
fn bytes_held(n: usize, d: usize, starts: usize) -> f64 {
    let numbers = MATRICES_HELD * (d as f64).powi(2) + (VECTORS_HELD + starts as f64) * n as f64;
    size_of::<f64>() as f64 * numbers + COPIES_HELD * bytes_of_copy(n, d)
}

fn bytes_of_copy(n: usize, d: usize) -> f64 {
    size_of::<f64>() as f64 * n as f64 * d as f64
}

impl std::fmt::Debug for Estimator<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let request = &self.request;
        let response = match &request.link {
            LinkChoice::Known(response) => Some(response),
            LinkChoice::Learned => None,
        };
        f.debug_struct("Estimator")
            .field("link", &request.link_name())
            .field("fits_offset", &response.is_some_and(|response| response.fits_offset))
            .field("fits_level", &response.is_some_and(|response| response.fits_level))
            .field("fits_intercept", &request.fits_intercept)
            .field("family", &request.family)
            .field("is_robust", &request.is_robust)
            .field("solver", &request.solver)
            .field("seed", &request.seed)
            .field("restarts", &request.restarts)
            .finish_non_exhaustive()
    }
}
