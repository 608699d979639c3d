//! Whether the starts of a search have ended at the same θ.

/// Two starts agree if their z differ by no more than this share of the norm.
pub const AGREEING_DISTANCE: f64 = 0.1;
/// The best start agrees with itself, which shows nothing.
pub const LEAST_AGREEING: usize = 2;
/// One start in this many must agree with the best. Among many starts, a wrong minimum too is found twice.
const STARTS_PER_AGREEING: usize = 4;

/// A count of the starts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Agreement {
    /// The starts that were tried.
    pub starts: usize,
    /// How many of them ended where the best did, itself among them.
    pub agreeing: usize,
}

impl Agreement {
    /// Whether so many agree that the best is unlikely to be a chance minimum.
    pub fn has_quorum(self) -> bool {
        self.agreeing >= (self.starts / STARTS_PER_AGREEING).max(LEAST_AGREEING)
    }
}
