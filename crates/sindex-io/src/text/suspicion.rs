//! Signs that a first row of numbers is a header, which are too weak to act on.

use super::names::counts_columns;
use super::number::Readings;
use super::row::Row;

/// A number is unlike those below it if it is this many times the largest of them.
const OUTLYING_FACTOR: f64 = 10.0;
/// It takes this many rows to show how large their numbers are, or that a column has no whole ones.
const FEWEST_ROWS_BELOW: usize = 3;
/// Fewer numbers could be evenly spaced by chance.
const FEWEST_SPACED_NUMBERS: usize = 3;
/// How far the rounding of names may change a step between them, as a share of it.
const SPACING_TOLERANCE: f64 = 0.01;

/// Why a first row that has numbers, and was not found to be a header, may still be one.
pub(super) enum Suspicion {
    /// It has words where the next sample has numbers.
    Words,
    /// Its numbers are in order, and far larger than those below.
    Outlying,
    /// Its numbers are evenly spaced, or in order and the only whole ones in their columns.
    Regular,
}

pub(super) fn suspicion(row: &Row, below: &[Row]) -> Option<Suspicion> {
    // A row of units may stand between the names and the first sample.
    let first_sample = below.iter().find(|next| next.numbers > 0);
    if row.numbers > 0 && row.has_word_above_number(first_sample) {
        return Some(Suspicion::Words);
    }

    let numbers: Vec<(usize, f64)> = (0..row.cells.len())
        .filter_map(|at| Some((at, value_at(row, at)?)))
        .collect();
    if below.is_empty() || numbers.len() < 2 {
        return None;
    }
    let column = |at: usize| below.iter().filter_map(move |row| value_at(row, at));
    let has_enough_rows = below.len() >= FEWEST_ROWS_BELOW;

    // The labels may be named by a number that is out of line, such as pandas' 0.
    let is_outlying =
        |&&(at, value): &&(usize, f64)| column(at).all(|other| value.abs() > OUTLYING_FACTOR * other.abs());
    let outlying: Vec<f64> = numbers.iter().filter(is_outlying).map(|&(_, value)| value).collect();
    let look_like_names = are_in_order(&outlying) && (are_whole(&outlying) || are_evenly_spaced(&outlying));
    if has_enough_rows && outlying.len() + 1 >= numbers.len() && look_like_names {
        return Some(Suspicion::Outlying);
    }

    let values: Vec<f64> = numbers.iter().map(|&(_, value)| value).collect();
    let is_only_whole = |&(at, _): &(usize, f64)| column(at).all(|other| other.fract() != 0.0);
    let are_only_whole = has_enough_rows && are_whole(&values) && numbers.iter().all(is_only_whole);
    let is_regular = are_in_order(&values) && (are_only_whole || are_evenly_spaced(&values));
    (counts_columns(row) || is_regular).then_some(Suspicion::Regular)
}

/// Under either decimal mark, since the file's own is not yet known.
fn value_at(row: &Row, place: usize) -> Option<f64> {
    let readings = Readings::of(row.cells.get(place)?.text);
    readings.with_point.or(readings.with_comma).map(|reading| reading.value)
}

/// Whether there are several, and they only rise or only fall.
fn are_in_order(values: &[f64]) -> bool {
    values.len() > 1
        && (values.is_sorted_by(|left, right| left < right) || values.is_sorted_by(|left, right| left > right))
}

fn are_whole(values: &[f64]) -> bool {
    values.iter().all(|value| value.fract() == 0.0)
}

fn are_evenly_spaced(values: &[f64]) -> bool {
    if values.len() < FEWEST_SPACED_NUMBERS {
        return false;
    }

    let step = values[1] - values[0];
    let mut steps = values.windows(2).map(|pair| pair[1] - pair[0]);
    steps.all(|other| (other - step).abs() <= SPACING_TOLERANCE * step.abs())
}
