//! Which of the first rows is the header, which give units, and which is the model of a sample.

use super::cells::Delimiter;
use super::names::{Model, is_header_of_numbers, is_header_of_words};
use super::options::TextOptions;
use super::row::Row;
use super::units::{are_surely_units, could_be_names, may_be_units};
use crate::error::Fault;

/// A single cell of text above a header is a title, and not a second header.
const FEWEST_NAMES_IN_SECOND_HEADER: usize = 2;

/// Places among the rows of the preview.
pub(super) struct Places {
    pub(super) header: Option<usize>,
    /// How many rows under the header give units.
    pub(super) units: usize,
    pub(super) model: usize,
}

impl Places {
    /// `None` if no row holds a number.
    pub(super) fn find(rows: &[Row], delimiter: Delimiter, options: TextOptions) -> Result<Option<Self>, Fault> {
        let start = end_of_preamble(rows, delimiter);
        let Some(model) = first_full_row(rows, start) else {
            return Ok(None);
        };

        match options.header {
            Some(true) => Ok(Self::declared(rows, model)),
            Some(false) => Ok(Some(Self::without_header(model))),
            None => Self::guessed(rows, model, delimiter, options).map(Some),
        }
    }

    pub(super) fn without_header(model: usize) -> Self {
        Self {
            header: None,
            units: 0,
            model,
        }
    }

    /// The header is the first row that fills most columns, whatever it holds.
    fn declared(rows: &[Row], full_row: usize) -> Option<Self> {
        let fills_most = |row: &Row| 2 * (row.numbers + row.texts) > rows[full_row].numbers;
        let header = rows.iter().position(fills_most)?;

        let sample = first_full_row(rows, header + 1)?;
        let units = count_units(rows, header, sample.max(full_row));
        Some(Self {
            header: Some(header),
            units,
            model: first_full_row(rows, header + 1 + units)?,
        })
    }

    fn guessed(rows: &[Row], full_row: usize, delimiter: Delimiter, options: TextOptions) -> Result<Self, Fault> {
        let is_of_numbers = |at: usize| is_header_of_numbers(&rows[at], &rows[at + 1..]);
        let model = full_row + usize::from(is_of_numbers(full_row));

        let is_header =
            |at: usize| is_of_numbers(at) || is_header_of_words(&rows[at], Model::at(rows, model), delimiter);
        let Some(lowest) = (0..model).rfind(|&at| is_header(at) && !(at > 0 && is_damaged_number(&rows[at]))) else {
            return Ok(Self::without_header(model));
        };

        // The rows from `top` to `bottom` all look like names or units.
        let rivals = (1..=lowest)
            .rev()
            .take_while(|&at| is_rival(&rows[at - 1], &rows[at], &rows[model]));
        let top = lowest - rivals.count();
        let bottom = lowest + count_units(rows, lowest, model);
        let places = |header: usize, units: usize| Self {
            header: Some(header),
            units,
            model,
        };

        match &rows[top..=bottom] {
            [_] => Ok(places(top, 0)),
            [names, units] if could_be_names(names) && are_surely_units(units) => Ok(places(top, 1)),
            // Names of groups repeat, or leave cells empty.
            [groups, names] if bottom == lowest && !could_be_names(groups) && could_be_names(names) => {
                Ok(places(bottom, 0))
            }
            [_, dashes] if dashes.texts == 0 && options.keeps_empty_rows => Ok(places(top, 0)),
            _ => Err(two_headers(&rows[top], &rows[bottom], bottom == lowest, options)),
        }
    }
}

/// A logger writes its settings as a word and then values, which may be as many as in a sample. They are a preamble
/// if a header follows, and under it samples that do not start with a word.
fn end_of_preamble(rows: &[Row], delimiter: Delimiter) -> usize {
    let is_plain = |row: &Row| row.numbers > 0 && !row.starts_with_word();
    let Some(first @ 1..) = rows.iter().position(is_plain) else {
        return 0;
    };

    let has_header = is_header_of_words(&rows[first - 1], Model::at(rows, first), delimiter);
    let plain_rows = rows[first..].iter().filter(|row| is_plain(row)).count();
    let are_most_plain = 2 * plain_rows > rows.len() - first;
    if has_header && are_most_plain { first } else { 0 }
}

/// The first row from `start` on that has more than half the usual count of numbers.
fn first_full_row(rows: &[Row], start: usize) -> Option<usize> {
    let rows = rows.get(start..)?;

    let mut counts: Vec<usize> = rows.iter().map(|row| row.numbers).filter(|&count| count > 0).collect();
    counts.sort_unstable();
    let &median = counts.get(counts.len() / 2)?;

    let place = rows.iter().position(|row| 2 * row.numbers > median)?;
    Some(start + place)
}

/// The rows right under the header that may give units, judged by the last row from `model` on that has numbers.
fn count_units(rows: &[Row], header: usize, model: usize) -> usize {
    let mut samples = rows[model..].iter().filter(|row| row.numbers > 0);
    let first = samples.next();
    // The first may itself be units, with a 1 for a pure number.
    let Some(sample) = first.filter(|row| row.texts == 0).or(samples.next()).or(first) else {
        return 0;
    };

    rows[header + 1..]
        .iter()
        .take_while(|row| may_be_units(row, sample))
        .count()
}

/// In a single column any text passes for a name, but under another line `about 1.5` is likelier the first value.
fn is_damaged_number(row: &Row) -> bool {
    let [cell] = &row.cells[..] else { return false };
    let letters: Vec<char> = cell.text.chars().collect();

    let has_fraction =
        |three: &[char]| matches!(*three, [left, '.' | ',', right] if left.is_numeric() && right.is_numeric());
    let is_all_figures = cell.text.contains(char::is_numeric) && !cell.text.contains(char::is_alphabetic);
    row.is_words() && (is_all_figures || letters.windows(3).any(has_fraction))
}

/// Whether the row right above a header could be the header just as well.
fn is_rival(above: &Row, header: &Row, model: &Row) -> bool {
    let is_adjacent = above.line.number + 1 == header.line.number;
    let has_as_many_names = above.texts >= header.texts.max(FEWEST_NAMES_IN_SECOND_HEADER);
    let has_its_shape = above.extent == header.extent || (above.extent == model.extent && above.is_words());

    is_adjacent && has_as_many_names && has_its_shape
}

fn two_headers(upper: &Row, lower: &Row, may_lower_be_names: bool, options: TextOptions) -> Fault {
    let (first, last) = (upper.line.number, lower.line.number);
    let as_units = format!(
        "if line {first} holds the names and line {last} units, give {}",
        options.header_on_flags(first)
    );

    if may_lower_be_names {
        let skip = options.skip_to_flag(last);
        let problem = format!("and line {last} both look like a header; {as_units}; if line {last} holds them, {skip}");
        return upper.line.fault(problem);
    }
    lower.line.fault(format!(
        "could be units, or a sample that lacks its numbers; {as_units}; or else correct or delete it"
    ))
}
