//! Why a solver ended.

use strum::{Display, IntoStaticStr};

/// Why a solver ended. It does not say whether θ can be trusted: the verdict does.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Display, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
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
        self.into()
    }
}
