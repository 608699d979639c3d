//! Numbers in the summary of a finding.

use std::ops::Range;

use sindex_lab::stats::Estimate;

/// Sizes that are written without an exponent.
const PLAIN_SIZES: Range<f64> = 0.01..1e6;
const SIGNIFICANT_DIGITS: f64 = 3.0;

/// Three significant digits, or two with an exponent.
pub(crate) fn short(value: f64) -> String {
    if value == 0.0 {
        return "0".into();
    }
    if !PLAIN_SIZES.contains(&value.abs()) {
        return format!("{value:.1e}");
    }

    let whole_digits = value.abs().log10().floor() + 1.0;
    let decimals = (SIGNIFICANT_DIGITS - whole_digits).max(0.0) as usize;
    format!("{value:.decimals$}")
}

/// A value with its interval in brackets.
pub(super) fn bracketed(estimate: Estimate) -> String {
    let [value, low, high] = [estimate.value, estimate.low, estimate.high].map(short);
    format!("{value} [{low}, {high}]")
}
