//! What can keep a limit from being computed.

use sindex_model::ModelError;

/// Why a limit was not computed.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum MeanFieldError {
    #[error(transparent)]
    Model(#[from] ModelError),
    #[error("{what} must be {allowed}, not {value}")]
    OutOfRange {
        what: &'static str,
        allowed: &'static str,
        value: f64,
    },
    #[error(
        "the gain is defined for even links, and {link} is not one: its gradient pulls on the overlap even where that \
         is 0, so m(t) is not proportional to m(0); use an even link, or follow a path from a given overlap"
    )]
    NotEven { link: String },
    #[error("the gain needs a step rule that commutes with rotations and draws no noise; use plain descent")]
    NotIsotropic,
}

impl MeanFieldError {
    pub(crate) fn unless(holds: bool, what: &'static str, allowed: &'static str, value: f64) -> Result<(), Self> {
        if holds {
            Ok(())
        } else {
            Err(Self::OutOfRange { what, allowed, value })
        }
    }
}
