//! The plane through the labels, against which other models are measured.

use crate::error::FitError;
use crate::learned::evidence::straight_r_squared;
use crate::learned::white::White;
use crate::samples::pooled::Pooled;
use crate::verdict::trend::Trend;

/// What least squares with an intercept explains.
pub(super) fn trend_of_plane(samples: Pooled) -> Result<Trend, FitError> {
    let white = White::new(samples)?;
    Ok(Trend {
        r_squared: straight_r_squared(&white, samples),
        slopes: white.rank() as f64,
    })
}
