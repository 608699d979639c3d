//! The size of a sweep's experiments.

use serde::Deserialize;
use sindex_lab::{LabError, Scale};

/// Which of a sweep file's tables is laid over its other keys.
#[derive(Debug, Clone, Copy, Default, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default, deny_unknown_fields)]
pub struct ScaleRequest {
    /// Smaller dimensions and fewer trials, for a first look
    #[cfg_attr(feature = "cli", arg(long, conflicts_with = "full"))]
    pub quick: bool,

    /// Larger dimensions and more trials
    #[cfg_attr(feature = "cli", arg(long))]
    pub full: bool,
}

impl ScaleRequest {
    pub(crate) fn scale(self) -> Result<Scale, LabError> {
        match (self.quick, self.full) {
            (true, true) => Err(LabError::setting("quick", "give ⟦quick⟧ or ⟦full⟧, not both")),
            (true, false) => Ok(Scale::Quick),
            (false, true) => Ok(Scale::Full),
            (false, false) => Ok(Scale::Standard),
        }
    }
}
