//! Whether a row names the columns of those below it.

use std::collections::HashSet;

use super::cells::{Cell, Delimiter};
use super::number::Content;
use super::row::Row;

/// The first row of data, which shows what a row looks like, and the row after it.
#[derive(Clone, Copy)]
pub(super) struct Model<'a> {
    pub(super) row: &'a Row<'a>,
    pub(super) next: Option<&'a Row<'a>>,
}

impl<'a> Model<'a> {
    pub(super) fn at(rows: &'a [Row<'a>], place: usize) -> Self {
        Self {
            row: &rows[place],
            next: rows.get(place + 1),
        }
    }
}

/// A run of numbers that could be the names of columns.
#[derive(Clone, Copy, PartialEq)]
enum Sequence {
    /// 0, 1, 2, …, as in pandas' default names.
    FromZero,
    /// 1, 2, 3, ….
    FromOne,
    /// Any other whole numbers that rise, such as wavelengths.
    Rising,
}

/// What else suggests that a row of numbers is a header.
#[derive(Clone, Copy)]
enum Support {
    /// It has a name above a number, or an empty corner above an index.
    Names,
    /// The rows below hold fractions.
    Fractions,
    Nothing,
}

/// How many numbers it takes to make a header. The longer the sequence, the less likely that it is a sample.
fn fewest_numbers(sequence: Sequence, support: Support) -> Option<usize> {
    match (sequence, support) {
        (Sequence::FromZero, Support::Names) => Some(1),
        (Sequence::FromZero, Support::Fractions) => Some(2),
        (Sequence::FromZero, Support::Nothing) => Some(4),
        (Sequence::FromOne, Support::Names) => Some(2),
        (Sequence::FromOne, _) => Some(5),
        (Sequence::Rising, Support::Names) => Some(5),
        (Sequence::Rising, _) => None,
    }
}

/// Whether `row` names the columns of the rows `below`, although it has numbers in it.
pub(super) fn is_header_of_numbers(row: &Row, below: &[Row]) -> bool {
    let Some(next) = below.first().filter(|_| row.numbers > 0) else {
        return false;
    };
    if row.words_above_numbers(next).any(|word| word.eq_ignore_ascii_case("y")) {
        return true;
    }

    let Some(sequence) = sequence_in(row) else {
        return false;
    };
    let fewest = fewest_numbers(sequence, support(row, next, below));
    fewest.is_some_and(|fewest| row.numbers >= fewest)
}

/// Whether its numbers count up from 0 or 1.
pub(super) fn counts_columns(row: &Row) -> bool {
    matches!(sequence_in(row), Some(Sequence::FromZero | Sequence::FromOne))
}

fn sequence_in(row: &Row) -> Option<Sequence> {
    let numbers: Vec<u64> = row.numerals().map(|text| text.parse().ok()).collect::<Option<_>>()?;
    let counts_from = |first: u64, numbers: &[u64]| numbers.iter().zip(first..).all(|(&found, count)| found == count);

    match numbers[..] {
        [] => None,
        // A series that is joined to a frame, on either side, is numbered 0 again.
        [0, 1, 2, .., 0] if counts_from(0, &numbers[..numbers.len() - 1]) => Some(Sequence::FromZero),
        [0, 0, 1, 2, ..] if counts_from(0, &numbers[1..]) => Some(Sequence::FromZero),
        _ if counts_from(0, &numbers) => Some(Sequence::FromZero),
        _ if counts_from(1, &numbers) => Some(Sequence::FromOne),
        _ if numbers.is_sorted_by(|left, right| left < right) => Some(Sequence::Rising),
        _ => None,
    }
}

fn support(row: &Row, next: &Row, below: &[Row]) -> Support {
    let corner = row.cells.first().zip(next.cells.first());
    let has_empty_corner = corner.is_some_and(|(above, under)| above.is_empty() && !under.is_empty());
    if has_empty_corner || row.has_word_above_number(Some(next)) {
        return Support::Names;
    }

    if below.iter().any(Row::has_fraction) {
        return Support::Fractions;
    }
    Support::Nothing
}

/// Whether `row` is words, and enough of them to be a header rather than a title.
pub(super) fn is_header_of_words(row: &Row, model: Model, delimiter: Delimiter) -> bool {
    let names_most_columns = 2 * row.texts > model.row.numbers;
    // Unquoted decimal commas double the cells of a row, and its header must not pass for a title then.
    let names_half = delimiter == Delimiter::COMMA && 2 * row.cells.len() == model.row.numbers;

    row.is_words() && (names_most_columns || names_half || omits_row_names(row, model) || heads_series(row, model))
}

/// pandas writes a named series as an empty corner and the name, above whole numbers and the values.
fn heads_series(header: &Row, model: Model) -> bool {
    let is_entry = |row: &Row| matches!(&row.cells[..], [index, _] if index.text.parse::<u64>().is_ok());
    let has_empty_corner = matches!(&header.cells[..], [corner, _] if corner.is_empty());

    has_empty_corner && is_entry(model.row) && model.next.is_none_or(is_entry)
}

/// R's `write.table` gives its row names no place in the header.
pub(super) fn omits_row_names(header: &Row, model: Model) -> bool {
    if header.cells.len() + 1 != model.row.extent {
        return false;
    }

    let first = model.row.cells.first();
    let starts_with_name = first.is_some_and(|first| first.is_quoted || first.content() == Content::Text);
    // In `1,5` under one name, the comma may be a decimal mark.
    let may_be_one_number = header.cells.len() == 1 && model.row.line.text.contains(',');

    starts_with_name || (starts_counting_rows(model) && !may_be_one_number)
}

/// Without quotes, the row names of a part of R's table are any whole numbers that differ, as data can be.
pub(super) fn could_omit_row_names(header: &Row, rows: &[Row]) -> bool {
    let mut seen = HashSet::new();
    let mut is_new_name = |row: &Row| row.cells[0].text.parse::<u64>().is_ok_and(|name| seen.insert(name));

    let lacks_one_name = rows.first().is_some_and(|row| header.cells.len() + 1 == row.extent);
    lacks_one_name && rows.iter().filter(|row| row.numbers > 0).all(&mut is_new_name)
}

/// R quotes its row names and no number, which marks them even where `col.names = FALSE` leaves no header.
pub(super) fn starts_with_quoted_names(rows: &[Row]) -> bool {
    // A number with a comma is quoted only to keep it in one piece.
    let is_name = |cell: &Cell| cell.is_quoted && (cell.text.parse::<u64>().is_ok() || cell.content() == Content::Text);

    let starts_with_name = |row: &Row| match &row.cells[..] {
        [first, second, ..] => is_name(first) && !second.is_quoted,
        _ => false,
    };
    let mut seen = HashSet::new();
    rows.iter()
        .all(|row| starts_with_name(row) && seen.insert(row.cells[0].text))
}

/// Whether the first column opens with 0, 1 or with 1, 2.
fn starts_counting_rows(model: Model) -> bool {
    let first_number = |row: &Row| row.cells.first()?.text.parse::<u8>().ok();
    let Some(first @ (0 | 1)) = first_number(model.row) else {
        return false;
    };

    match model.next {
        Some(next) => first_number(next) == Some(first + 1),
        None => true,
    }
}
