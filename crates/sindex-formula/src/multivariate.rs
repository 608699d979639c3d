//! A formula in several variables.

use crate::Function;

/// A formula as a function of several variables, with exact derivatives in the first. A variable that is not given
/// counts as NaN.
#[derive(Debug, Clone, PartialEq)]
pub struct Multivariate(Function);

impl Multivariate {
    pub(crate) fn new(function: Function) -> Self {
        Self(function)
    }

    /// The value, and its two derivatives in the `first` variable.
    pub fn at(&self, first: f64, others: &[f64]) -> [f64; 3] {
        self.0.root.jet_with(first, others)
    }

    /// Writes the value and the slope at many points, given a column for each variable.
    pub fn block(&self, first: &[f64], others: &[&[f64]], values: &mut [f64], slopes: &mut [f64]) {
        self.0.block_with(first, others, values, slopes);
    }

    /// Whether it is free of operations such as `abs` and `min`, which have kinks.
    pub fn is_smooth(&self) -> bool {
        !self.0.root.may_kink()
    }
}
