//! Which lists of labels have failed only because their pixel gets no light.

use sindex_fit::Verdict;

use crate::fit::ComplexFit;
use crate::vector::quantile;

/// A pixel is dim if its labels vary by less than this share of what is usual, or by less than this many noises.
const DIM_SHARE: f64 = 0.25;
const DIM_NOISES: f64 = 2.0;

/// The standard deviation of the labels below which a pixel is dim, beside those that pass. `None` if none does.
pub(super) fn dim_limit<'a>(fits: impl Iterator<Item = &'a ComplexFit>) -> Option<f64> {
    let passing: Vec<&ComplexFit> = fits.filter(|fit| fit.verdict != Verdict::Failed).collect();
    let spread = quantile(passing.iter().map(|fit| fit.label_spread).collect(), 0.5);
    let noise = quantile(passing.iter().filter_map(|fit| fit.noise).collect(), 0.5);
    (!passing.is_empty()).then_some((DIM_SHARE * spread).max(DIM_NOISES * noise))
}

pub(crate) fn mark(fits: &mut [ComplexFit]) {
    let Some(limit) = dim_limit(fits.iter()) else {
        return;
    };
    for fit in fits {
        if fit.verdict == Verdict::Failed && fit.label_spread < limit {
            fit.fail_as_dark();
        }
    }
}
