//! What theory predicts of A*'s top eigenpairs, against δ.

use rayon::prelude::*;
use sindex_links::Link;
use sindex_report::Datum;
use sindex_theory::{Bbp, LabelLaw, TheoryError, finite_bbp};

/// Reads one number from a prediction.
pub(crate) type BbpField = fn(&Bbp) -> f64;

/// The limit d → ∞ of `field`, at each of `deltas`.
pub(crate) fn limit_curve(link: &dyn Link, deltas: &[f64], field: BbpField) -> Result<Vec<Datum>, TheoryError> {
    let law = LabelLaw::new(link)?;
    curve(deltas, |delta| Ok(field(&law.bbp(delta)?)))
}

/// The overlap² of the top eigenvector in dimension `d`, at each of `deltas`.
pub(crate) fn finite_overlap_curve(link: &dyn Link, d: usize, deltas: &[f64]) -> Result<Vec<Datum>, TheoryError> {
    curve(deltas, |delta| Ok(finite_bbp(link, d as f64, delta)?.overlap_sq))
}

/// A prediction at each of `xs`, computed in parallel.
pub(crate) fn curve(
    xs: &[f64],
    predict: impl Fn(f64) -> Result<f64, TheoryError> + Sync,
) -> Result<Vec<Datum>, TheoryError> {
    xs.par_iter().map(|&x| Ok(Datum::new(x, predict(x)?))).collect()
}
