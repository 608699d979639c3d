//! What the bars and bands of a sweep's curves show.

use std::str::FromStr;

use sindex_lab::stats::Estimate;
use sindex_report::Datum;

use crate::error::FigureError;
use crate::reduce::points::{datum, with_error};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(super) enum Bars {
    #[default]
    StandardError,
    Interval,
    Quartiles,
    None,
}

impl FromStr for Bars {
    type Err = FigureError;

    fn from_str(name: &str) -> Result<Self, FigureError> {
        match name.trim().to_lowercase().as_str() {
            "se" => Ok(Self::StandardError),
            "interval" => Ok(Self::Interval),
            "quartiles" => Ok(Self::Quartiles),
            "none" => Ok(Self::None),
            _ => Err(FigureError::refusal(
                "bars",
                format!("must be se, interval, quartiles or none, not `{name}`"),
            )),
        }
    }
}

impl Bars {
    pub(super) fn datum(self, x: f64, estimate: Estimate) -> Datum {
        let bare = Datum::new(x, estimate.value);
        match self {
            Self::StandardError => with_error(x, estimate),
            Self::Interval => datum(x, estimate),
            Self::Quartiles => estimate
                .within_quartiles()
                .map_or(bare, |quartiles| datum(x, quartiles)),
            Self::None => bare,
        }
    }

    /// Ends a caption's first sentence.
    pub(super) fn in_words(self) -> &'static str {
        match self {
            Self::StandardError => "; bars and bands are ± one standard error",
            Self::Interval => "; bars and bands are 95% intervals",
            Self::Quartiles => "; bars and bands span the quartiles of the trials",
            Self::None => "",
        }
    }
}
