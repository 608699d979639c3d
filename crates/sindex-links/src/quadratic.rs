//! The quadratic link and its hard truncation.

use crate::{Link, LinkError};

/// σ(z) = z²: real phase retrieval.
#[derive(Debug, Clone, Copy, Default)]
pub struct Quadratic;

impl Link for Quadratic {
    #[inline(always)]
    fn at(&self, z: f64) -> [f64; 3] {
        [z * z, 2.0 * z, 2.0]
    }

    fn name(&self) -> String {
        "quadratic".into()
    }

    fn is_even(&self) -> bool {
        true
    }

    fn range(&self) -> (f64, f64) {
        (0.0, f64::INFINITY)
    }

    fn truncation(&self) -> Option<f64> {
        Some(f64::INFINITY)
    }
}

/// σ(z) = min(z², M), the paper's (4.4). On the kink σ′ = 2z.
#[derive(Debug, Clone, Copy)]
pub struct Hard {
    level: f64,
    kinks: [f64; 2],
}

impl Hard {
    /// The link truncated at M = `level`.
    pub fn new(level: f64) -> Result<Self, LinkError> {
        let edge = checked_level(level)?.sqrt();
        Ok(Self {
            level,
            kinks: [-edge, edge],
        })
    }
}

pub(crate) fn checked_level(level: f64) -> Result<f64, LinkError> {
    if level > 0.0 && level.is_finite() {
        Ok(level)
    } else {
        Err(LinkError::Level(level.to_string()))
    }
}

impl Link for Hard {
    #[inline(always)]
    fn at(&self, z: f64) -> [f64; 3] {
        if z * z > self.level {
            [self.level, 0.0, 0.0]
        } else {
            Quadratic.at(z)
        }
    }

    fn name(&self) -> String {
        format!("hard:{}", self.level)
    }

    fn kinks(&self) -> &[f64] {
        &self.kinks
    }

    fn is_even(&self) -> bool {
        true
    }

    fn range(&self) -> (f64, f64) {
        (0.0, self.level)
    }

    fn truncation(&self) -> Option<f64> {
        Some(self.level)
    }
}
