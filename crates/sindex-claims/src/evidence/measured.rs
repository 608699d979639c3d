//! A number that knows whether anything was measured.

use std::ops::Neg;

/// The result of a measurement: a number, or nothing. NaN is nothing.
///
/// The worst case over an empty set is nothing too. As a float it would be −∞, which lies below every bound.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Measured(Option<f64>);

impl From<f64> for Measured {
    fn from(value: f64) -> Self {
        Self((!value.is_nan()).then_some(value))
    }
}

impl Measured {
    pub(crate) const NOTHING: Self = Self(None);

    /// Nothing if there are no values, or if any is NaN: the unknown one could be the largest.
    pub(crate) fn largest(values: impl IntoIterator<Item = f64>) -> Self {
        let mut largest = None;
        for value in values {
            if value.is_nan() {
                return Self::NOTHING;
            }
            if largest.is_none_or(|largest| value > largest) {
                largest = Some(value);
            }
        }
        Self(largest)
    }

    pub(crate) fn smallest(values: impl IntoIterator<Item = f64>) -> Self {
        -Self::largest(values.into_iter().map(Neg::neg))
    }

    pub(crate) fn map(self, f: impl FnOnce(f64) -> f64) -> Self {
        self.0.map_or(Self::NOTHING, |value| f(value).into())
    }

    /// Never NaN.
    pub(crate) fn value(self) -> Option<f64> {
        self.0
    }

    /// For further arithmetic, through which NaN carries the lack of a value.
    pub(crate) fn or_nan(self) -> f64 {
        self.0.unwrap_or(f64::NAN)
    }
}

impl Neg for Measured {
    type Output = Self;

    fn neg(self) -> Self {
        self.map(Neg::neg)
    }
}
