//! What to fit, and how.

use std::ops::ControlFlow;
use std::sync::Arc;

use sindex_links::{Link, Quadratic};
use sindex_model::{Matrix, ModelError};

use crate::problem::Problem;
use crate::response::{Response, Shape};
use crate::search::{Effort, search};
use crate::{Fit, FitError};

/// Sees the share of the work that is done, and may cancel it.
pub type Observer<'a> = &'a (dyn Fn(f64) -> ControlFlow<()> + Sync);

/// The algorithm that finds θ.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[non_exhaustive]
pub enum Solver {
    /// Message passing with restarts, finished by least squares.
    #[default]
    Auto,
    /// The paper's gradient descent from a small random start, on labels truncated at 8 times their mean.
    Gd,
    /// The top eigenvector of A*, on the same truncated labels.
    Spectral,
    /// The top eigenvector under the label weights that are best as d → ∞.
    OptimalSpectral,
    /// Reweighted amplitude flow (Wang, Giannakis, Saad and Chen).
    AmplitudeFlow,
}

impl std::fmt::Display for Solver {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.pad(self.name())
    }
}

impl Solver {
    /// Every solver.
    pub const ALL: &[Self] = &[
        Self::Auto,
        Self::Gd,
        Self::Spectral,
        Self::OptimalSpectral,
        Self::AmplitudeFlow,
    ];

    /// The word used on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Gd => "gd",
            Self::Spectral => "spectral",
            Self::OptimalSpectral => "optimal-spectral",
            Self::AmplitudeFlow => "amplitude-flow",
        }
    }
}

impl std::str::FromStr for Solver {
    type Err = FitError;

    fn from_str(text: &str) -> Result<Self, FitError> {
        let word = text.trim().to_lowercase().replace('_', "-");
        let found = Self::ALL.iter().copied().find(|solver| solver.name() == word);
        found
            .or((word == "raf").then_some(Self::AmplitudeFlow))
            .ok_or_else(|| FitError::UnknownSolver(text.into()))
    }
}

/// A link, and the choices of a fit. None needs tuning.
#[derive(Clone)]
pub struct Estimator<'a> {
    pub(crate) response: Response,
    pub(crate) solver: Solver,
    pub(crate) seed: u64,
    pub(crate) restarts: Option<usize>,
    pub(crate) observer: Option<Observer<'a>>,
}

impl<'a> Estimator<'a> {
    const MOST_COLUMNS: usize = 30_000;

    /// Fits y ≈ σ(Xθ) for this link.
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
        if !link.replace(' ', "").eq_ignore_ascii_case("hard:auto") {
            return Ok(Self::new(sindex_links::parse(link)?));
        }
        let mut estimator = Self::new(Arc::new(Quadratic));
        estimator.response.fits_level = true;
        Ok(estimator)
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

    /// The most bytes that a fit takes besides X.
    pub fn memory(n: usize, d: usize) -> f64 {
        8.0 * (8.0 * (d as f64).powi(2) + 80.0 * n as f64)
    }

    /// θ, with an account of it.
    pub fn fit(&self, x: &Matrix, labels: &[f64]) -> Result<Fit, FitError> {
        crate::judge::fit(&self.problem(x, labels)?, labels)
    }

    /// θ alone, with none of the checks behind a verdict.
    pub fn estimate(&self, x: &Matrix, labels: &[f64]) -> Result<Vec<f64>, FitError> {
        let problem = self.problem(x, labels)?;
        Ok(problem.theta(&search(&problem, labels, Effort::until_exact(&problem))?.best))
    }

    fn problem<'b>(&'b self, x: &'b Matrix, labels: &[f64]) -> Result<Problem<'b>, FitError> {
        ModelError::check_length("y", labels.len(), x.n())?;
        check_values("y", labels.iter().copied().enumerate())?;
        let unsuited = |needs: &'static str| {
            Err(FitError::Unsuited {
                solver: self.solver.name(),
                needs,
            })
        };
        if x.d() > Self::MOST_COLUMNS {
            Err(FitError::TooWide {
                d: x.d(),
                most: Self::MOST_COLUMNS,
            })
        } else if self.solver != Solver::Auto && self.response.shape != Shape::Folded {
            unsuited("an even link that grows with |z|")
        } else if self.solver != Solver::Auto && self.response.extras() > 0 {
            unsuited("a known link and no offset")
        } else {
            Problem::new(self, x)
        }
    }
}

/// Refuses values whose squares could overflow a sum. Each comes with its row.
pub(crate) fn check_values(what: &'static str, mut values: impl Iterator<Item = (usize, f64)>) -> Result<(), FitError> {
    let found = values.find(|(_, value)| value.is_nan() || value.abs() >= 1e100);
    found.map_or(Ok(()), |(row, value)| {
        Err(FitError::Value {
            what,
            row: row + 1,
            value,
        })
    })
}
