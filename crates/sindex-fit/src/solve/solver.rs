//! The list of solvers: their names, what they need, and where each is implemented.

use strum::{Display, IntoStaticStr, VariantArray};

use crate::error::FitError;
use crate::observation::response::Response;
use crate::observation::shape::Shape;
use crate::operator::factored::Factored;
use crate::problem::candidate::Candidate;
use crate::problem::instance::Problem;
use crate::solve::{amplitude_flow, auto, classical, descent, spectral};

/// The algorithm that finds θ.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Display, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case")]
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

impl Solver {
    /// Every solver.
    pub const ALL: &[Self] = Self::VARIANTS;

    /// The word used on the command line.
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// Refuses a model of the labels that this solver cannot fit.
    pub(crate) fn check_suits(self, response: &Response) -> Result<(), FitError> {
        if response.shape != Shape::Folded {
            return self.refuse_unless_auto("an even link that grows with |z|");
        }
        if response.fitted_extras() > 0 {
            return self.refuse_unless_auto("a known link and no offset");
        }
        Ok(())
    }

    /// For a model that lacks what the classical solvers `need`.
    pub(crate) fn refuse_unless_auto(self, needs: &'static str) -> Result<(), FitError> {
        match self {
            Self::Auto => Ok(()),
            _ => Err(FitError::Unsuited {
                solver: self.name(),
                needs,
            }),
        }
    }

    /// Whether it ends at a minimum of the squared residuals, or of the deviance.
    pub(crate) fn ends_at_an_optimum(self) -> bool {
        self == Self::Auto
    }

    /// The most starts, unless the user sets them.
    pub(crate) fn default_starts(self, x: &Factored, response: &Response) -> usize {
        if x.fits_any_z() {
            // No start can be told from a better one.
            return 1;
        }
        match self {
            Self::Auto => auto::default_starts(x, response),
            _ => classical::DEFAULT_STARTS,
        }
    }

    /// Runs start number `index`, which may learn from the `best` of those before it.
    pub(super) fn run(self, problem: &Problem, index: usize, best: Option<&Candidate>) -> Result<Candidate, FitError> {
        match self {
            Self::Auto => auto::run(problem, index, best),
            Self::Gd => classical::run(problem, index, descent::solve),
            Self::Spectral => classical::run(problem, index, spectral::solve_truncated),
            Self::OptimalSpectral => classical::run(problem, index, spectral::solve_optimal),
            Self::AmplitudeFlow => classical::run(problem, index, amplitude_flow::solve),
        }
    }
}

impl std::str::FromStr for Solver {
    type Err = FitError;

    fn from_str(text: &str) -> Result<Self, FitError> {
        let word = text.trim().to_lowercase().replace('_', "-");
        let named = Self::ALL.iter().copied().find(|solver| solver.name() == word);
        named.ok_or_else(|| FitError::UnknownSolver(text.into()))
    }
}
