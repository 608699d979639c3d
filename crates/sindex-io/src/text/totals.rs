//! Noticing a spreadsheet's row of totals, which would pass for a sample.

const CAPTIONS: [&str; 10] = [
    "total",
    "totals",
    "subtotal",
    "grand total",
    "sum",
    "all",
    "mean",
    "average",
    "avg",
    "median",
];

/// Whether a cell announces a summary.
pub(super) fn is_caption(text: &str) -> bool {
    CAPTIONS
        .iter()
        .any(|caption| caption.eq_ignore_ascii_case(text.trim_end_matches(':')))
}

/// Whether the last row is the sum of the others, up to the rounding of displayed values.
pub(super) fn ends_in_sums(values: &[f64], width: usize) -> bool {
    if width == 0 || values.len() < 5 * width {
        return false;
    }
    let (above, last) = values.split_at(values.len() - width);
    let mut stands_out = false;
    for (column, &total) in last.iter().enumerate().filter(|(_, total)| total.is_finite()) {
        let (mut sum, mut squares, mut largest) = (0.0, 0.0, 0.0f64);
        for &value in above[column..].iter().step_by(width) {
            (sum, squares, largest) = (sum + value, squares + value * value, largest.max(value.abs()));
        }
        if (total - sum).abs() <= 0.01 * squares.sqrt() {
            // A centred column sums to about nothing, which any small sample would match.
            stands_out |= total.abs() > 1.5 * largest;
        } else if column > 0 || width == 1 {
            // Only the first column is excused, since it may be an index.
            return false;
        }
    }
    stands_out
}
