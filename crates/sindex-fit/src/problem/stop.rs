//! Why a solver ended.

/// Why a solver ended. It does not say whether θ can be trusted: the verdict does.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum StopReason {
    /// The labels are fitted to within rounding.
    Exact,
    /// More steps would not improve the fit.
    Converged,
    /// It took every step that it may.
    Steps,
    /// θ blew up.
    Diverged,
    /// θ lies on the link's plateau, where the gradient vanishes.
    Saturated,
}

impl StopReason {
    /// The word used in results.
    pub fn name(self) -> &'static str {
        match self {
            Self::Exact => "exact",
            Self::Converged => "converged",
            Self::Steps => "steps",
            Self::Diverged => "diverged",
            Self::Saturated => "saturated",
        }
    }
}

impl std::fmt::Display for StopReason {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.pad(self.name())
    }
}
