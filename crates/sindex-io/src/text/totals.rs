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

/// With the totals. In a shorter table the last row could be the sum of the others by chance.
const FEWEST_ROWS: usize = 5;
/// How far the rounding of displayed values may move a total, as a share of its column's Euclidean norm.
const ROUNDING: f64 = 0.01;
/// A total stands out if it is this many times the largest value above it.
const STANDS_OUT: f64 = 1.5;

/// Whether a cell announces a summary.
pub(super) fn is_caption(text: &str) -> bool {
    let word = text.trim_end_matches(':');
    CAPTIONS.iter().any(|caption| caption.eq_ignore_ascii_case(word))
}

/// Whether the last row is the sum of the others.
pub(super) fn ends_in_sums(values: &[f64], width: usize) -> bool {
    if width == 0 || values.len() < FEWEST_ROWS * width {
        return false;
    }
    let (above, last_row) = values.split_at(values.len() - width);

    // A centred column sums to about nothing, which any small sample would match. So one total must stand out.
    let mut one_stands_out = false;
    for (column, &total) in last_row.iter().enumerate().filter(|(_, total)| total.is_finite()) {
        let summary = Summary::of(above[column..].iter().step_by(width));
        let may_be_index = column == 0 && width > 1;

        if summary.adds_up_to(total) {
            one_stands_out |= total.abs() > STANDS_OUT * summary.largest;
        } else if !may_be_index {
            return false;
        }
    }
    one_stands_out
}

#[derive(Default)]
struct Summary {
    sum: f64,
    sum_of_squares: f64,
    /// In absolute value.
    largest: f64,
}

impl Summary {
    /// A spreadsheet's sum passes over empty cells.
    fn of<'a>(column: impl Iterator<Item = &'a f64>) -> Self {
        let mut summary = Self::default();
        for value in column.filter(|value| !value.is_nan()) {
            summary.sum += value;
            summary.sum_of_squares += value * value;
            summary.largest = summary.largest.max(value.abs());
        }
        summary
    }

    fn adds_up_to(&self, total: f64) -> bool {
        (total - self.sum).abs() <= ROUNDING * self.sum_of_squares.sqrt()
    }
}
