//! The rising links of generalised linear models. Each is finite at every finite z.

use crate::Link;

/// e to a larger power is past the largest double.
const LARGEST_EXPONENT: f64 = 709.0;

/// σ(z) = z.
#[derive(Debug, Clone, Copy, Default)]
pub struct Linear;

impl Link for Linear {
    #[inline(always)]
    fn at(&self, z: f64) -> [f64; 3] {
        [z, 1.0, 0.0]
    }

    fn name(&self) -> String {
        "linear".into()
    }
}

/// σ(z) = eᶻ, held at its value at 709 beyond that.
#[derive(Debug, Clone, Copy, Default)]
pub struct Exp;

impl Link for Exp {
    fn at(&self, z: f64) -> [f64; 3] {
        [z.clamp(f64::NEG_INFINITY, LARGEST_EXPONENT).exp(); 3]
    }

    fn name(&self) -> String {
        "exp".into()
    }

    fn range(&self) -> (f64, f64) {
        (0.0, f64::INFINITY)
    }
}

/// σ(z) = ln(1 + eᶻ).
#[derive(Debug, Clone, Copy, Default)]
pub struct Softplus;

impl Link for Softplus {
    fn at(&self, z: f64) -> [f64; 3] {
        let [slope, second_derivative, _] = Logistic.at(z);
        [z.max(0.0) + (-z.abs()).exp().ln_1p(), slope, second_derivative]
    }

    fn name(&self) -> String {
        "softplus".into()
    }

    fn range(&self) -> (f64, f64) {
        (0.0, f64::INFINITY)
    }
}

/// σ(z) = 1/(1 + e⁻ᶻ).
#[derive(Debug, Clone, Copy, Default)]
pub struct Logistic;

impl Link for Logistic {
    fn at(&self, z: f64) -> [f64; 3] {
        // Both σ and 1 − σ keep their digits if neither is found by subtraction.
        let odds = (-z.abs()).exp();
        let (larger, smaller) = (1.0 / (1.0 + odds), odds / (1.0 + odds));
        let (value, complement) = std::hint::select_unpredictable(z >= 0.0, (larger, smaller), (smaller, larger));

        let slope = value * complement;
        [value, slope, slope * (complement - value)]
    }

    fn name(&self) -> String {
        "logistic".into()
    }

    fn range(&self) -> (f64, f64) {
        (0.0, 1.0)
    }

    fn log_odds(&self) -> Option<&dyn Link> {
        Some(&Linear)
    }
}
