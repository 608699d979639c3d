//! What to fit, and how.

use std::sync::Arc;

use sindex_links::{Link, Quadratic};
use sindex_model::Matrix;

use crate::error::FitError;
use crate::fit::Fit;
use crate::observation::family::Family;
use crate::observation::response::Response;
use crate::observation::spline::Spline;
use crate::penalty::Penalty;
use crate::progress::{Progress, ProgressObserver};
use crate::samples::given::Samples;
use crate::samples::pooling::Pool;
use crate::solve::most_default_starts;
use crate::solve::solver::Solver;
use crate::steps::appraisal::Appraisal;
use crate::steps::penalising::fit_and_choose;
use crate::steps::pipeline::Pipeline;
use crate::steps::request::{Intercept, LinkChoice, Request};

/// With this many columns, each d × d matrix takes 7 GB.
const MOST_COLUMNS: usize = 30_000;
/// A bound on the d × d matrices that a fit holds at once: Gram matrices, their factors and eigenvectors.
const MATRICES_HELD: f64 = 8.0;
/// An allowance for its vectors of length n: candidates, messages and weights.
const VECTORS_HELD: f64 = 80.0;
/// The copies of X in double precision that it holds: four fifths for a fold, and half of that again in single.
const COPIES_HELD: f64 = 1.2;
/// A learned link or a penalty adds a whitened X and its Jacobian, and a robust fit the rows that it keeps, with those of a fold.
const COPIES_OF_LEARNED: f64 = 2.0;
const COPIES_OF_ROBUST: f64 = 2.0;

/// A link, and the choices of a fit. None needs tuning.
///
/// The [default](Estimator::default) names no link. It takes the labels as intensities or learns their link, whichever
/// suits them; binomial labels get `logistic`.
#[derive(Clone)]
pub struct Estimator<'a> {
    request: Request,
    observer: Option<ProgressObserver<'a>>,
}

impl Default for Estimator<'_> {
    fn default() -> Self {
        Self::of(LinkChoice::open())
    }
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
            Spline::NAME => Ok(Self::learning()),
            "hard:auto" => {
                let mut response = Response::new(Arc::new(Quadratic));
                response.fits_level = true;
                Ok(Self::of(LinkChoice::Known(response)))
            }
            _ => Ok(Self::new(sindex_links::parse(link)?)),
        }
    }

    /// Learns the link, as `auto` does.
    pub fn learning() -> Self {
        Self::of(LinkChoice::Learned)
    }

    fn of(link: LinkChoice) -> Self {
        Self {
            request: Request::new(link),
            observer: None,
        }
    }

    /// Sets whether a constant background b is fitted too: y ≈ σ(Xθ) + b. A learned link has one of its own.
    pub fn with_offset(mut self, offset: bool) -> Self {
        if let LinkChoice::Known(response) | LinkChoice::Open(response) = &mut self.request.link {
            response.fits_offset = offset;
        }
        self
    }

    /// Sets whether an intercept c is fitted too: y ≈ σ(Xθ + c). A learned link has one of its own. By default
    /// `linear`, `exp`, `softplus` and `logistic` get one, unless the offset or X's columns are the same thing.
    pub fn with_intercept(mut self, intercept: bool) -> Self {
        self.request.intercept = if intercept { Intercept::With } else { Intercept::Without };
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

    /// Sets what is assumed of θ where the rows alone do not determine it.
    pub fn with_penalty(mut self, penalty: Penalty) -> Self {
        self.request.penalty = penalty;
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
    pub fn with_observer(self, observer: ProgressObserver<'a>) -> Self {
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
        let request = &self.request.resolved();
        let starts = request.restarts.unwrap_or_else(|| most_default_starts(n, d));
        let more_copies = match request.link {
            LinkChoice::Learned | LinkChoice::Open(_) => COPIES_OF_LEARNED,
            LinkChoice::Known(_) if request.is_penalised() || request.with_ridge().is_some() => COPIES_OF_LEARNED,
            LinkChoice::Known(_) => f64::from(request.intercept != Intercept::Without),
        } + COPIES_OF_ROBUST * f64::from(request.is_robust);
        bytes_held(n, d, starts) + more_copies * bytes_of_copy(n, d)
    }

    /// θ, with a verdict and diagnostics.
    pub fn fit(&self, x: &Matrix, labels: &[f64]) -> Result<Fit, FitError> {
        self.fit_samples(Samples::new(x, labels))
    }

    /// The same for rows that may have weights, counts and groups.
    pub fn fit_samples(&self, samples: Samples) -> Result<Fit, FitError> {
        let (request, pool) = self.prepare(samples)?;
        let pipeline = Pipeline {
            request: &request,
            progress: &Progress::new(self.observer),
        };
        let chosen = fit_and_choose(&pipeline, pool.samples())?;
        let appraisal = Appraisal::new(&request, pool.samples(), &chosen.report)?;
        Ok(Fit::new(&request, samples.x, &pool, chosen, appraisal))
    }

    /// θ alone. With a link that is named, there are none of the checks behind a verdict, and no reweighting for
    /// uneven noise.
    pub fn estimate(&self, x: &Matrix, labels: &[f64]) -> Result<Vec<f64>, FitError> {
        if matches!(self.request.link, LinkChoice::Open(_)) {
            return Ok(self.fit(x, labels)?.theta);
        }
        let (mut request, pool) = self.prepare(Samples::new(x, labels))?;
        request.reweights = false;
        let pipeline = Pipeline {
            request: &request,
            progress: &Progress::new(self.observer),
        };
        Ok(pipeline.estimate(pool.samples())?.predictor.theta)
    }

    /// Refuses what can be refused before any fit, settles the defaults, and pools the rows.
    fn prepare<'s>(&self, samples: Samples<'s>) -> Result<(Request, Pool<'s>), FitError> {
        let request = self.request.resolved();
        samples.check(request.family)?;
        if samples.x.d() > MOST_COLUMNS {
            return Err(FitError::TooWide {
                d: samples.x.d(),
                most: MOST_COLUMNS,
            });
        }

        let pool = Pool::new(samples, request.family)?;
        request.check(pool.samples().precisions.is_some())?;
        Ok((request, pool))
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
        let response = request.link.response();
        f.debug_struct("Estimator")
            .field("link", &request.link_name())
            .field("fits_offset", &response.is_some_and(|response| response.fits_offset))
            .field("fits_level", &response.is_some_and(|response| response.fits_level))
            .field("intercept", &request.intercept)
            .field("family", &request.family)
            .field("is_robust", &request.is_robust)
            .field("penalty", &request.penalty)
            .field("solver", &request.solver)
            .field("seed", &request.seed)
            .field("restarts", &request.restarts)
            .finish_non_exhaustive()
    }
}
