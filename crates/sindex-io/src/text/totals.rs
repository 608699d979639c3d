//! Noticing a spreadsheet's row of totals, which would pass for a sample.

use crate::memory::table::Table;

const CAPTIONS: &str = "total,totals,subtotal,grand total,sum,all,mean,average,avg,median";
/// With the totals. In a shorter table the last row could be the sum of the others by chance.
const FEWEST_ROWS: usize = 5;
/// How far the rounding of displayed values may move a total, as a share of its column's Euclidean norm.
const ROUNDING: f64 = 0.01;
/// A total stands out if it is this many times the largest value above it.
const STANDS_OUT: f64 = 1.5;

/// Whether a cell announces a summary, as `Total` or `mean` does.
pub fn is_caption(cell: &str) -> bool {
    let word = cell.trim_end_matches(':');
    CAPTIONS.split(',').any(|caption| caption.eq_ignore_ascii_case(word))
}

/// Whether the last row is the sum of the others.
pub(super) fn ends_in_sums(table: &Table) -> bool {
    // A centred column sums to about nothing, which any small sample would match. So one total must stand out.
    let mut one_stands_out = false;
    for at in 0..table.width {
        let total = table.column(at).last().unwrap_or(f64::NAN);
        let above = || table.column(at).take(table.rows - 1).filter(|value| !value.is_nan());
        let norm = above().map(|value| value * value).sum::<f64>().sqrt();
        let may_be_index = at == 0 && table.width > 1;

        if (total - above().sum::<f64>()).abs() <= ROUNDING * norm {
            one_stands_out |= total != 0.0 && above().all(|value| total.abs() > STANDS_OUT * value.abs());
        } else if total.is_finite() && !may_be_index {
            return false;
        }
    }
    one_stands_out && table.rows >= FEWEST_ROWS
}
