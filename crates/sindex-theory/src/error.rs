//! Parameters outside a formula's domain.

/// Why a formula has no value.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum TheoryError {
    #[error("this is known for at most eight indices")]
    TooManyIndices,
    #[error("the density must be from 0.0001 to 1, not {0}")]
    Density(f64),
    #[error("{what} must be {domain}, not {value}")]
    Domain {
        what: &'static str,
        domain: &'static str,
        value: f64,
    },
    #[error(
        "the labels are unbounded, so the limit d → ∞ degenerates: λ₁ diverges and its eigenvector's overlap vanishes at every δ"
    )]
    Unbounded,
    #[error("the link is never positive, so A* has no positive eigenvalue; change its sign")]
    NeverPositive,
    #[error(
        "the link has no finite Gaussian moments; use one that is finite everywhere and grows at most exponentially"
    )]
    NotIntegrable,
    #[error("the link {problem}")]
    Unresolved { problem: &'static str },
    #[error(transparent)]
    Network(sindex_network::NetworkError),
}

impl TheoryError {
    pub(crate) const TOO_MANY_BRANCHES: Self = Self::Unresolved {
        problem: "turns or jumps too often for its labels to be integrated over; use one with fewer branches",
    };
}

pub(crate) const LARGEST_DELTA: f64 = 1e12;

pub(crate) fn require(holds: bool, what: &'static str, domain: &'static str, value: f64) -> Result<(), TheoryError> {
    if holds {
        Ok(())
    } else {
        Err(TheoryError::Domain { what, domain, value })
    }
}

pub(crate) fn positive(what: &'static str, value: f64) -> Result<(), TheoryError> {
    require(value > 0.0 && value.is_finite(), what, "positive and finite", value)
}

pub(crate) fn check_delta(delta: f64) -> Result<(), TheoryError> {
    require(
        (1e-9..=LARGEST_DELTA).contains(&delta),
        "delta",
        "positive, from 1e-9 to 1e12",
        delta,
    )
}
