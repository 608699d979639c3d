//! What is assumed of θ where the rows alone do not determine it.

use serde::Serialize;
use strum::{Display, IntoStaticStr, VariantArray};

use crate::error::FitError;

/// A preference among the θ that fit.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Display, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Penalty {
    /// A ridge where the data is wide, collinear or separated, and otherwise none.
    #[default]
    Auto,
    /// None, so such data fails.
    None,
    /// Small entries in standard units, with the strength that predicts held-out rows best.
    Ridge,
    /// Few entries that are not 0, with their share learned.
    Sparse,
}

impl std::str::FromStr for Penalty {
    type Err = FitError;

    fn from_str(text: &str) -> Result<Self, FitError> {
        let is_named = |penalty: &&Self| <&str>::from(**penalty).eq_ignore_ascii_case(text.trim());
        let named = Self::VARIANTS.iter().find(is_named).copied();
        named.ok_or_else(|| FitError::UnknownPenalty(text.into()))
    }
}
