//! Which line names the columns.

use std::collections::HashSet;
use std::ops::Range;

use super::content::{Content, complaint};
use super::delimiter::DELIMITERS;
use super::numerals;
use super::options::TextOptions;
use super::row::{BLANKS, Row, Splitter};
use crate::error::Fault;

/// In a shorter file, rows of words may be a title, names and units.
const FEWEST_WORDY_ROWS: usize = 8;

/// The places of the names and of any units under them, below the titles. `typical` shows what a sample looks like.
pub(super) fn find(rows: &[&Row], typical: &Row, options: TextOptions) -> Result<Range<usize>, Fault> {
    let fills_most = |row: &&Row| 2 * row.filled_cells().count() > typical.numbers();
    let names = match options.header {
        Some(is_present) => rows.iter().position(fills_most).filter(|_| is_present),
        None => guess(rows, typical),
    };
    let Some(names) = names else {
        // Only words are a title here: anything else may be a damaged row, and is reported as one.
        let lacks_value = |row: &Row| row.extent == typical.extent && row.words() < row.filled_cells().count();
        let is_title = |row: &Row| row.is_words() && !lacks_value(row);
        let titles = rows.iter().take_while(|row| is_title(row)).count();
        return Ok(titles..titles);
    };

    let units = rows[names + 1..].iter().take_while(|row| may_be_units(row, typical));
    let places = names..names + 1 + units.count();
    if options.header.is_none() {
        let plain_units = usize::from(places.len() == 2 && are_plainly_units(rows[names + 1]));
        check_guess(rows, &(names..places.end - plain_units), typical, options)?;
    }
    Ok(places)
}

/// The same for a table in which most rows have no number, so that only their width tells them from titles.
pub(super) fn of_words(rows: &[&Row], delimiter: u8, options: TextOptions) -> Option<Range<usize>> {
    let width = rows.get(rows.len() / 2)?.extent;
    let is_wordy = |row: &&&Row| row.extent == width && row.is_words();
    let is_table = width > 1
        && delimiter != BLANKS
        && 2 * rows.iter().filter(is_wordy).count() > rows.len().max(FEWEST_WORDY_ROWS);

    let first = rows.iter().position(|row| row.extent == width).filter(|_| is_table)?;
    Some(first..first + usize::from(options.header != Some(false)))
}

/// Numbers that are names above the first sample, or else the last row of words that could name the typical one.
fn guess(rows: &[&Row], typical: &Row) -> Option<usize> {
    let first_full = rows.iter().position(|row| row.is_full(typical))?;
    let above_typical = rows.partition_point(|row| row.line.number < typical.line.number);
    let numbers = (0..=first_full).rfind(|&at| numerals::are_names(rows[at], &rows[at + 1..], typical));
    let mut words = (0..above_typical).filter(|&at| are_words_names(rows[at], &rows[at + 1..], typical));
    let is_under_names = |at: usize| at > 0 && rows[at - 1].extent >= typical.extent && rows[at - 1].is_words();
    numbers.or_else(|| words.rfind(|&at| !are_plainly_units(rows[at]) || !is_under_names(at)))
}

/// Refuses a header that stands under samples, or next to a row that could be the header just as well.
fn check_guess(rows: &[&Row], places: &Range<usize>, typical: &Row, options: TextOptions) -> Result<(), Fault> {
    let skip = |row: &Row| format!("if it holds the names, give {}", options.skip_to(row.line.number));

    // A logger's settings may have as many numbers as a sample, but unlike the samples they start with a word.
    let is_setting = |row: &Row| row.starts_with_word() && !typical.starts_with_word();
    let (above, header) = (&rows[..places.start], rows[places.start]);
    if above.iter().any(|row| row.is_full(typical) && !is_setting(row)) {
        let word = header.words_above_numbers(typical).next().unwrap_or(header.cell(0));
        return Err(header.fault(complaint(word, options) + "; " + &skip(header)));
    }

    let is_rival = |(above, under): &(&&Row, &&Row)| {
        let is_close = above.line.number + 1 == under.line.number || under.cell(0).starts_with(char::is_numeric);
        is_close && [under.extent, typical.extent].contains(&above.extent) && above.words() >= under.words().max(1)
    };
    let rivals = above.iter().zip(&rows[1..]).rev().take_while(is_rival).count();
    let [upper, .., lower] = rows[places.start - rivals..places.end] else {
        return Ok(());
    };
    let (as_units, last) = (options.header_on(upper.line.number), lower.line.number);
    let mut remedies = format!("if line {last} holds units, give {as_units}; if it is a sample, correct it");
    if lower.words() == lower.filled_cells().count() {
        remedies += &format!("; {}", skip(lower));
    }
    Err(upper.fault(format!("and line {last} both look like a header; {remedies}")))
}

/// Whether `row` is words, and enough of them to be a header rather than a title.
fn are_words_names(row: &Row, below: &[&Row], typical: &Row) -> bool {
    let names_most = 2 * row.words() > typical.numbers() && row.words_above_numbers(typical).count() > 0;
    // Unquoted decimal commas double the cells of a row, and its header must not pass for a title then.
    let names_half = 2 * row.len() == typical.numbers() && typical.line.text.split(',').count() == typical.len();
    // R and pandas write one name above two columns, if the first names the rows.
    let is_series = typical.len() == 2 && may_have_row_names(&[typical]);
    let names_series = is_series && (omits_row_names(row, below, None) || (row.len() == 2 && row.cell(0).is_empty()));

    row.is_words() && (names_most || names_half || names_series)
}

/// Whether it has words, or a `-` or `1` for no unit, where a sample has numbers.
fn may_be_units(row: &Row, typical: &Row) -> bool {
    let is_unit = |cell| matches!(cell, "-" | "1") || Content::of(cell) == Content::Word;
    let units = row.words_above_numbers(typical).count() + row.cells().filter(|&cell| cell == "-").count();
    row.filled_cells().all(is_unit) && units >= row.numbers().max(1)
}

/// Whether it is in brackets, repeats a unit or has a `-` for none. One word throughout may mark a failed measurement.
fn are_plainly_units(row: &Row) -> bool {
    let distinct: HashSet<&str> = row.filled_cells().collect();
    let are_no_names = distinct.len() > 1 && (distinct.len() < row.words() || distinct.contains("-"));
    row.is_words() && (are_no_names || distinct.iter().all(|cell| cell.starts_with(['[', '('])))
}

/// `numpy.savetxt` writes its header as a comment, with whatever delimiter was typed.
pub(super) fn in_comments(top: &[Row], typical: &Row, delimiter: u8, options: TextOptions) -> Option<Row> {
    let has_y = |row: &Row| row.cells().any(|cell| cell.eq_ignore_ascii_case("y"));
    let fits = |row: &Row| row.extent == typical.extent || row.extent == typical.len();
    let is_header = |row: &Row| fits(row) && options.header.unwrap_or(row.is_words() || has_y(row));
    let mut splitters: Vec<_> = [delimiter].into_iter().chain(DELIMITERS).map(Splitter::new).collect();
    let as_header = |Row { line, .. }: &Row| {
        let (number, text) = (line.number, line.comment()?);
        let ways_to_cut = splitters.iter_mut().flat_map(|way| way.split(number, text.into()));
        ways_to_cut.map(std::mem::take).find(is_header)
    };

    let above = top.iter().take_while(|row| !row.is_filled() || row.is_words());
    // Names are shorter than a remark that happens to have as many words.
    above.filter_map(as_header).min_by_key(|row| row.line.text.len())
}

/// R's `write.table` gives its row names no place in the header. They are quoted, or words, or count the rows.
pub(super) fn omits_row_names(header: &Row, samples: &[&Row], has_header: Option<bool>) -> bool {
    let first = samples[0].line.text.trim();
    let start: Vec<&str> = samples.iter().take(2).map(|row| row.cell(0)).collect();
    // In `1,5` under one name, the comma may be a decimal mark.
    let counts = (header.len() > 1 || !first.contains(',')) && matches!(start[..], ["0", "1"] | ["1", "2"]);
    let is_named = first.starts_with('"') || samples[0].starts_with_word();
    let is_declared = has_header == Some(true) && may_have_row_names(samples);
    header.len() + 1 == samples[0].extent && (is_named || counts || is_declared)
}

/// Whether each row starts with a word or a whole number of its own.
pub(super) fn may_have_row_names(samples: &[&Row]) -> bool {
    let mut seen = HashSet::new();
    let is_name = |row: &Row| row.starts_with_word() || row.cell(0).parse::<u64>().is_ok();
    samples.iter().all(|row| is_name(row) && seen.insert(row.cell(0)))
}
