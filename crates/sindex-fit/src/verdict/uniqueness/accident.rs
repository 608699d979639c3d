//! Whether there are so few rows that some pattern of signs would fit them exactly by chance.

use sindex_model::Stream;

use crate::error::FitError;
use crate::operator::products::Products;
use crate::verdict::informative::InformativeRows;
use crate::verdict::reason::Ambiguity;

/// An exact fit counts only if chance would give one less often than once in 2 to this power.
const SAFETY_BITS: f64 = 30.0;
/// The same for the rows of one column.
const COLUMN_SAFETY_BITS: f64 = 20.0;
/// However small the misfit, this many rows must be left over to check the fit.
const LEAST_SPARE_ROWS: usize = 2;
/// Relative differences below this are rounding, so a smaller misfit is no stronger evidence.
pub(super) const ROUNDING: f64 = 1e-12;

pub(super) fn check(rows: &InformativeRows, misfit: f64) -> Result<Option<Ambiguity>, FitError> {
    // A fitted level is set by the saturated rows, which are not counted here.
    let unknowns = rows.problem.x.d() + usize::from(rows.problem.response.fits_offset);
    let needed = unknowns + spare_rows_needed(unknowns, misfit);
    let distinct = distinct_rows(rows)?;

    Ok((distinct < needed).then_some(Ambiguity::MayBeAccident {
        unknowns,
        rows: distinct,
        needed,
    }))
}

/// With u unknowns and s spare rows there are 2ᵘ⁺ˢ patterns of signs, and each meets each spare row with a chance of
/// about `misfit`. This is the least s for which 2ᵘ⁺ˢ·misfitˢ is safely small.
fn spare_rows_needed(unknowns: usize, misfit: f64) -> usize {
    let bits_matched = -misfit.max(ROUNDING).log2();
    let bits_per_spare_row = bits_matched - 1.0;
    let spare_rows = ((unknowns as f64 + SAFETY_BITS) / bits_per_spare_row).ceil();
    (spare_rows as usize).max(LEAST_SPARE_ROWS)
}

/// The number of rows without copies and multiples, which add nothing.
fn distinct_rows(rows: &InformativeRows) -> Result<usize, FitError> {
    let x = rows.problem.x;
    if x.d() == 1 {
        // All rows are multiples of one, and the only sign is that of θ.
        return Ok(rows.count());
    }
    // Once scaled, a multiple of another row has a projection of the same size on any direction.
    let direction = Stream::new("distinct rows", &[]).direction(x.d());
    let projections = x.design().forward(&direction)?;
    Ok(rows.distinct_sizes(&projections, ROUNDING))
}

/// One entry of θ can change alone, and flip the rows that see it, if those all happen to agree on the change. Each
/// beyond the first does so with about `chance_of_tie`.
pub(super) fn check_thin_columns(rows: &InformativeRows, chance_of_tie: f64) -> Option<Ambiguity> {
    let d = rows.problem.x.d();
    let mut row = vec![0.0; d];
    let mut counts = vec![0_usize; d];
    for index in rows.indices() {
        rows.read_row(index, &mut row);
        for (count, &entry) in counts.iter_mut().zip(&row) {
            *count += usize::from(entry != 0.0);
        }
    }

    let (column, rows) = counts.into_iter().enumerate().min_by_key(|&(_, count)| count)?;
    let bits = -chance_of_tie.log2() * rows.saturating_sub(1) as f64;
    (bits < COLUMN_SAFETY_BITS).then_some(Ambiguity::ThinColumn { column, rows })
}
