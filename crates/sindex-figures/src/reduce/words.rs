//! Keys and estimates, as a reader sees them.

use sindex_lab::stats::Estimate;
use sindex_report::{Datum, significant};

/// The name of a setting or a result in mathematics.
pub(crate) fn symbol(key: &str) -> &str {
    match key {
        "delta" => "δ",
        "eta" => "η",
        "overlap_sq" => "overlap²",
        "error_sq" => "error²",
        "hessian_overlap_sq" => "overlap² of the lowest vector",
        "hessian_lowest" => "lowest eigenvalue",
        "hessian_edge" => "edge of the bulk",
        "success" => "success fraction",
        other => other,
    }
}

/// The same for a setting, where a result has its name too.
pub(crate) fn setting_symbol(key: &str) -> &str {
    match key {
        "success" => "level of success",
        other => symbol(other),
    }
}

/// `value [low, high]`, with the usual 95% interval.
pub(crate) fn bracketed(estimate: Estimate) -> String {
    let estimate = estimate.with_usual_interval();
    let [value, low, high] = [estimate.value, estimate.low, estimate.high].map(number_or_unbounded);
    format!("{value} [{low}, {high}]")
}

fn number_or_unbounded(value: f64) -> String {
    if !value.is_finite() {
        return "unbounded".into();
    }
    significant(value, 3)
}

/// The largest difference between measured points and a prediction at the same δ, and where it is.
pub(crate) fn largest_gap(measured: &[Datum], predicted: &[Datum]) -> String {
    let pairs = measured.iter().zip(predicted);
    let gaps = pairs.map(|(measured, predicted)| Datum::new(measured.x, measured.y - predicted.y));
    match gaps.max_by(|a, b| a.y.abs().total_cmp(&b.y.abs())) {
        Some(gap) => format!("{:+.3} at δ = {}", gap.y, gap.x),
        None => String::new(),
    }
}
