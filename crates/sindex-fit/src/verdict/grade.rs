//! The three verdicts.

use serde::Serialize;
use strum::{Display, IntoStaticStr};

/// How far θ can be trusted.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Display, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Verdict {
    /// The fit is exact, and the rows determine θ to a relative error of 1e-6.
    Recovered,
    /// The fit predicts rows that it has not seen better than a constant does, and not by chance.
    Approximate,
    /// Anything else.
    Failed,
}

impl Verdict {
    /// The word used in results.
    pub fn name(self) -> &'static str {
        self.into()
    }
}
