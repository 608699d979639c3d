//! When a run may end, and why it did.

/// When a run may end before its last step. A run that blows up always ends at once.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum StopRule {
    /// Take every step.
    Never,
    /// Stop once ‖gradient‖ ≤ 1e-9·‖θ‖ (3e-6 in single precision).
    Converged,
    /// Also stop once the means of overlap² over two successive windows are at least 0.3 and within 0.005, and
    /// those of ‖θ‖ within 0.5%. A window is 25/η steps, and at least 250. A trapped trial never settles.
    Settled,
}

impl std::fmt::Display for StopRule {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.pad(match self {
            Self::Never => "never",
            Self::Converged => "converged",
            Self::Settled => "settled",
        })
    }
}

/// Why a run ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stop {
    /// It took every step, or the flow reached its end time.
    Steps,
    /// The gradient became negligible beside ‖θ‖.
    Converged,
    /// The overlap is high and steady.
    Settled,
    /// The overlap reached its target.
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
}

impl std::fmt::Display for Stop {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.pad(self.name())
    }
}

impl Stop {
    const ALL: [Self; 9] = [
        Self::Steps,
        Self::Converged,
        Self::Settled,
        Self::Reached,
        Self::Diverged,
        Self::Saturated,
        Self::Stalled,
        Self::Memory,
        Self::Cancelled,
    ];

    /// The reason with this [`Stop::name`].
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|stop| stop.name() == name)
    }

    /// The word used in results.
    pub fn name(self) -> &'static str {
        match self {
            Self::Steps => "steps",
            Self::Converged => "converged",
            Self::Settled => "settled",
            Self::Reached => "reached",
            Self::Diverged => "diverged",
            Self::Saturated => "saturated",
            Self::Stalled => "stalled",
            Self::Memory => "memory",
            Self::Cancelled => "cancelled",
        }
    }
}
