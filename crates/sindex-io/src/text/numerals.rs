//! Whether a first row that holds numbers names the columns.

use super::notation::parse_with_either_mark;
use super::row::Row;

/// A number is unlike those below it if it is this many times the largest of them.
const OUTLYING_FACTOR: f64 = 10.0;
/// It takes this many rows to show what their numbers are like.
const FEWEST_ROWS_BELOW: usize = 3;
/// How far the rounding of names may change a step between them, as a share of it.
const SPACING_TOLERANCE: f64 = 0.01;

/// Whether `row` has numbers beside a `y`, or a run of whole numbers that is too long to be a sample by chance.
pub(super) fn are_names(row: &Row, below: &[&Row], typical: &Row) -> bool {
    let words: Vec<&str> = row.words_above_numbers(typical).collect();
    let has_names = !words.is_empty() || (row.cell(0).is_empty() && !typical.cell(0).is_empty());

    let numbers: Result<Vec<u32>, _> = row.numerals().map(str::parse).collect();
    let count_up = |numbers: &[u32]| numbers.is_sorted_by(|a, b| b.checked_sub(*a) == Some(1));
    let is_run = numbers.is_ok_and(|numbers| match numbers[..] {
        // pandas numbers a series 0 again, on whichever side it is joined to a frame.
        [0, 1, 2, .., 0] => count_up(&numbers[..numbers.len() - 1]),
        [0, 0, 1, 2, ..] => count_up(&numbers[1..]),
        [_, _, _, _, _, ..] if has_names => numbers.is_sorted_by(|a, b| a < b),
        [0, ..] | [1, 2, ..] if has_names => count_up(&numbers),
        [0, 1, 2, 3, ..] | [1, 2, 3, 4, 5, ..] => count_up(&numbers),
        [0, 1] | [0, 1, 2] => below.iter().any(|row| has_fraction(row)),
        _ => false,
    });
    (is_run && !below.is_empty()) || (row.numbers() > 0 && words.iter().any(|word| word.eq_ignore_ascii_case("y")))
}

/// Whether it has words above numbers, or numbers in order that are far larger than those below.
pub(super) fn may_be_names(row: &Row, below: &[&Row], typical: &Row) -> bool {
    let value = |row: &Row, at| parse_with_either_mark(row.cell(at));
    let column = |at| below.iter().filter_map(move |row| value(row, at));
    let is_outlying = |at, top: f64| column(at).all(|under| top.abs() > OUTLYING_FACTOR * under.abs());
    let if_outlying = |at| value(row, at).filter(|&top| is_outlying(at, top));

    let outlying: Vec<f64> = (0..row.extent).filter_map(if_outlying).collect();
    // The labels may be named by a number that is out of line, such as pandas' 0.
    let are_outlying = below.len() >= FEWEST_ROWS_BELOW && outlying.len() + 1 >= row.numbers();
    (are_outlying && are_in_order(&outlying)) || row.words_above_numbers(typical).count() > 0
}

/// Whether its numbers are evenly spaced, or in order and whole above fractions.
pub(super) fn are_regular(row: &Row, below: &[&Row]) -> bool {
    let values: Vec<f64> = row.cells().filter_map(parse_with_either_mark).collect();
    let steps: Vec<f64> = values.windows(2).map(|pair| pair[1] - pair[0]).collect();
    let is_like_first = |step: &f64| (step / steps[0] - 1.0).abs() <= SPACING_TOLERANCE;
    let are_even = (steps.len() > 1 || steps == [1.0]) && steps.iter().all(is_like_first);
    let are_only_whole = !has_fraction(row) && below.iter().all(|row| has_fraction(row));
    !below.is_empty() && are_in_order(&values) && (are_even || are_only_whole)
}

fn has_fraction(row: &Row) -> bool {
    row.numerals().any(|numeral| numeral.parse::<i64>().is_err())
}

/// Whether there are several, and they only rise or only fall.
fn are_in_order(values: &[f64]) -> bool {
    values.len() > 1 && (values.is_sorted_by(|a, b| a < b) || values.is_sorted_by(|a, b| a > b))
}
