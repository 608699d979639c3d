//! Phrases that summaries share.

use sindex_lab::Resolved;
use sindex_report::significant;

/// What a summary shows for a value that is unknown or not finite.
pub(crate) const NO_VALUE: &str = "–";

/// Significant digits of a measurement in a summary.
const DIGITS: usize = 4;

/// A measurement, rounded for reading.
pub(crate) fn rounded(value: Option<f64>) -> String {
    match value {
        Some(value) if value.is_finite() => significant(value, DIGITS),
        _ => NO_VALUE.into(),
    }
}

/// A number as a CSV cell that reads back exactly.
pub(crate) fn exact(value: Option<f64>) -> String {
    value.map(|value| format!("{value:?}")).unwrap_or_default()
}

/// The link and the size, as in `hard:8, d = 256, n = 2560`.
pub(crate) fn describe_problem(settings: &Resolved) -> String {
    let laws = [
        settings
            .has_wide_teacher()
            .then(|| format!(", {} teacher neurons", settings.teacher_width)),
        settings.covariance.as_ref().map(|name| format!(", covariance {name}")),
        (settings.inputs != "gaussian").then(|| format!(", inputs {}", settings.inputs)),
        settings
            .teacher_prior
            .contains(':')
            .then(|| format!(", θ* {}", settings.teacher_prior)),
    ];
    format!(
        "{}, {}{}",
        settings.link,
        settings.size_in_words(),
        String::from_iter(laws.into_iter().flatten())
    )
}
