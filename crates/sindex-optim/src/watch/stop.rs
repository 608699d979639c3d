//! When a run may end, and why it did.

use strum::{Display, EnumString, IntoStaticStr};

/// When a run may end before its last step. A run that blows up always ends at once.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Display)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum StopRule {
    /// Take every step.
    Never,
    /// Stop once ‖gradient‖ ≤ 1e-9·K·‖θ‖ (3e-6 in single precision). K = |L(θ) − L(0)|/‖θ‖² carries the units of the
    /// problem, and counts as 1 from 1/16 to 16.
    Converged,
    /// Also stop once the means of overlap² over two successive windows are at least 0.3 and within 0.005, and
    /// those of ‖θ‖ within 0.5%. A window is 25/η steps in ordinary units, and at least 250; under a schedule
    /// each step counts by its size. A trapped trial never settles.
    Settled,
}

/// Why a run ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Display, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Stop {
    /// It took every step, or the flow reached its end time.
    Steps,
    /// The gradient became negligible, at a θ where the loss is not flat.
    Converged,
    /// The overlap is high and steady.
    Settled,
    /// It reached its target.
    Reached,
    /// θ blew up, or descent ended at twice the loss of its start and of θ = 0.
    Diverged,
    /// θ lies on a bounded link's plateau, where the gradient vanishes and nothing is learned.
    Saturated,
    /// The flow's solver cannot reach the end time within its budget.
    Stalled,
    /// The design's memory budget ran out.
    Memory,
    /// The observer asked to stop.
    Cancelled,
    /// The loss does not respond to θ, as with the student sign(z), so there is no gradient to follow.
    Flat,
}

impl Stop {
    /// The reason with this [`Stop::name`].
    pub fn from_name(name: &str) -> Option<Self> {
        name.parse().ok()
    }

    /// Whether it tells of no failure, and so may hide one.
    pub(crate) fn is_quiet(self) -> bool {
        matches!(self, Self::Steps | Self::Converged | Self::Settled)
    }

    /// The word used in results.
    pub fn name(self) -> &'static str {
        self.into()
    }
}
