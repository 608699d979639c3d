//! The two laws that are fitted to points: both are straight lines against ln x.

use std::str::FromStr;

use sindex_lab::stats::{Estimate, Line};
use sindex_report::{Datum, Series};

use crate::error::FigureError;
use crate::reduce::points::{Extent, datum, spaced};

/// The straight pieces of a law that is drawn, which may be on linear axes.
const PIECES: u32 = 40;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(crate) enum Law {
    /// y = a + b·ln x.
    #[default]
    Log,
    /// y = a·x^b.
    Power,
}

impl FromStr for Law {
    type Err = FigureError;

    fn from_str(name: &str) -> Result<Self, FigureError> {
        match name.trim().to_lowercase().as_str() {
            "log" => Ok(Self::Log),
            "power" => Ok(Self::Power),
            _ => Err(FigureError::refusal(
                "fit",
                format!("must be power or log, not `{name}`"),
            )),
        }
    }
}

/// A law through some points.
#[derive(Debug, Clone, Copy)]
pub(crate) struct FittedLaw {
    law: Law,
    /// Of y or ln y, against ln x.
    pub(crate) line: Line,
    log_x: Extent,
}

impl Law {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Log => "log",
            Self::Power => "power",
        }
    }

    /// What b is, for an x of this name.
    pub(crate) fn coefficient(self, x: &str) -> String {
        let is_one_word = x.chars().all(char::is_alphanumeric);
        let x = if is_one_word { x.to_string() } else { format!("({x})") };
        match self {
            Self::Log => format!("slope b of a + b·ln {x}"),
            Self::Power => format!("exponent b of a·{x}^b"),
        }
    }

    /// Whether a point has the logarithms that the law needs.
    pub(crate) fn can_use(self, x: f64, y: Estimate) -> bool {
        x > 0.0 && (self == Self::Log || y.value > 0.0)
    }

    /// `None` unless it can use two points with different x.
    pub(crate) fn fit(self, points: &[(f64, Estimate)]) -> Option<FittedLaw> {
        let straightened = |&(x, y): &(f64, Estimate)| match self {
            Self::Log => (x.ln(), y),
            Self::Power => (x.ln(), y.map(|y| y.max(0.0).ln())),
        };
        let points: Vec<(f64, Estimate)> = points
            .iter()
            .filter(|&&(x, y)| self.can_use(x, y))
            .map(straightened)
            .collect();

        Some(FittedLaw {
            law: self,
            line: Line::fit(&points)?,
            log_x: Extent::of(points.iter().map(|&(log_x, _)| log_x)),
        })
    }
}

impl FittedLaw {
    pub(crate) fn at(&self, x: f64) -> Datum {
        let on_line = self.line.at(x.ln());
        datum(
            x,
            if self.law == Law::Power {
                on_line.map(f64::exp)
            } else {
                on_line
            },
        )
    }

    /// The law over the range of its points.
    pub(crate) fn series(&self) -> Series {
        Series::fitted(
            spaced(self.log_x.low, self.log_x.high, PIECES)
                .into_iter()
                .map(|log_x| self.at(log_x.exp())),
        )
    }
}
