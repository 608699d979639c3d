//! The law of an entry of X.

use crate::Stream;

/// Entries are independent, and before any covariance have the mean 0 and the variance 1.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
#[non_exhaustive]
pub enum Inputs {
    /// Standard normal.
    #[default]
    Gaussian,
    /// ±1.
    Rademacher,
    /// Student's t with these degrees of freedom, which must be above 2, scaled to the variance 1.
    Student(f64),
}

impl Inputs {
    pub(crate) fn fill(self, stream: &mut Stream, row: &mut [f64]) {
        match self {
            Self::Gaussian => stream.fill_normal(row),
            Self::Rademacher => stream.fill_signs(row),
            Self::Student(degrees) => stream.fill_student(degrees, row),
        }
    }
}

impl std::fmt::Display for Inputs {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Gaussian => f.write_str("gaussian"),
            Self::Rademacher => f.write_str("rademacher"),
            Self::Student(degrees) => write!(f, "student:{degrees}"),
        }
    }
}
