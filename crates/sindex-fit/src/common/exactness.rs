//! Whether a fit leaves only rounding.

/// A fit is exact up to this misfit, which the rounding of single-precision data explains.
pub const EXACT_MISFIT: f64 = 1e-6;

/// The larger of two measures, or infinity if either is NaN.
///
/// `relative` is the root mean square of the residuals, each over its row's signal, so that weak rows count too.
/// `unexplained` is their norm over that of the labels less their mean, so that no level or background passes for signal.
pub fn misfit(relative: f64, unexplained: f64) -> f64 {
    if relative.is_nan() || unexplained.is_nan() {
        return f64::INFINITY;
    }
    relative.max(unexplained)
}
