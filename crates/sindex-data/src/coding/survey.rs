//! What each column of a table is: numbers, dates, a category, or text that is no data.

use std::collections::HashSet;

use sindex_io::{Cell, is_caption};

use super::column::{Coding, Recoded};
use super::dates::{self, Calendar};
use super::levels::Levels;
use crate::choice::{find_listed, spell_chosen};
use crate::columns::Columns;
use crate::error::DataError;
use crate::names::{is_one_of, listed};

/// Words with more levels than this are left out unless they are named as a category, which may have so many.
const MOST_LEVELS: usize = 200;
const MOST_NAMED_LEVELS: usize = 10_000;
/// Numbers among words are levels too if there are at most so many, as in 0, 1, 2 and 3+. So are amounts such as `5 mg`.
const MOST_NUMBERED_LEVELS: usize = 12;
/// A word among numbers is no slip if it comes this often.
const LEAST_REPEATS: usize = 3;
/// Whether a column holds dates is judged on so many of its words.
const TRIED_WORDS: usize = 100;
/// These captions are also usual levels.
const GRADES: &[&str] = &["average", "all"];

/// The columns of a fit that are no plain numbers.
#[derive(Default)]
pub(crate) struct Survey {
    pub(crate) recoded: Vec<Recoded>,
    /// Free text, identifiers, and columns with nothing in them.
    pub(crate) left_out: Vec<usize>,
    /// The words of the labels 0 and 1.
    pub(crate) outcomes: Option<Vec<String>>,
}

enum Kind {
    Numbers,
    Coded(Vec<f64>, Coding),
    Text,
    Blank,
}

impl Survey {
    /// Of the `kept` columns of X, and of any `label`.
    pub(crate) fn new(
        columns: Columns,
        kept: &[usize],
        label: Option<usize>,
        notes: &mut Vec<String>,
    ) -> Result<Self, DataError> {
        let mut survey = Self::default();
        if !columns.source.options.codes {
            return Ok(survey);
        }
        let named = find_listed(columns, &columns.source.options.categorical, "categorical")?;

        let (mut text, mut blank) = (Vec::new(), Vec::new());
        for &column in kept {
            match kind_of(columns, column, named.contains(&column), notes)? {
                Kind::Numbers => {}
                Kind::Coded(numbers, coding) => survey.recoded.push(Recoded {
                    column,
                    numbers,
                    coding,
                }),
                Kind::Text => text.push(column),
                Kind::Blank => blank.push(column),
            }
        }
        notes.extend(survey.notes(columns, &text, &blank));
        survey.left_out = [text, blank].concat();
        if let Some(label) = label.filter(|&label| columns.table.has_words(label)) {
            survey.take_label(columns, label, notes)?;
        }
        survey.check_captions(columns, &named)?;
        Ok(survey)
    }

    fn take_label(&mut self, columns: Columns, column: usize, notes: &mut Vec<String>) -> Result<(), DataError> {
        let name = columns.describe(column);
        let (numbers, coding) = match kind_of(columns, column, false, notes) {
            Ok(Kind::Coded(numbers, Coding::Levels(levels))) if levels.len() == 2 => {
                notes.push(format!("took `{}` in {name} as 1, and `{}` as 0", levels[1], levels[0]));
                self.outcomes = Some(levels.clone());
                (numbers, Coding::Levels(levels))
            }
            Ok(Kind::Coded(numbers, coding @ Coding::Date(_))) => (numbers, coding),
            Ok(_) => {
                let levels = Levels::of(&columns.table.cells(column)).names;
                let words = listed(levels.iter().map(|level| format!("`{}`", level.escape_debug())));
                return Err(columns.source.error(format!(
                    "the labels, {name}, are {words}; they must be numbers or two levels, so recode them or name others with ⟦target⟧"
                )));
            }
            // No option mends a stray word among the labels.
            Err(error) => {
                return Err(columns
                    .source
                    .check_cells(columns.table, &[column])
                    .err()
                    .unwrap_or(error));
            }
        };
        self.recoded.push(Recoded {
            column,
            numbers,
            coding,
        });
        Ok(())
    }

    /// A row that is captioned `Total` is no sample, whichever column says so.
    fn check_captions(&self, columns: Columns, named: &[usize]) -> Result<(), DataError> {
        let table = columns.table;
        for column in (0..table.width()).filter(|column| table.has_words(*column) && !named.contains(column)) {
            let is_category = self.recoded.iter().any(|recoded| recoded.column == column);
            let is_level = |word: &str| is_category && column > 0 && is_one_of(word, GRADES);
            let is_summary = |cell: &Cell| matches!(cell, Cell::Word(word) if is_caption(word) && !is_level(word));

            if let Some(row) = table.cells(column).iter().position(is_summary) {
                let as_level = format!(
                    ", or if that is a level, give ⟦categorical={}⟧",
                    spell_chosen(columns, &[column]).unwrap_or_default()
                );
                let remedy = if is_category { &as_level[..] } else { "" };
                return Err(columns.fault_at(
                    row,
                    column,
                    &format!("so it is a summary and no sample; delete it{remedy}"),
                ));
            }
        }
        Ok(())
    }

    fn notes(&self, columns: Columns, text: &[usize], blank: &[usize]) -> Vec<String> {
        let (mut categories, mut dates) = (Vec::new(), Vec::new());
        for Recoded { column, coding, .. } in &self.recoded {
            match coding {
                Coding::Levels(_) => categories.push(*column),
                _ => dates.push(*column),
            }
        }
        let note = |found: &[usize], before: &str, after: &str| {
            (!found.is_empty()).then(|| format!("{before} {}{after}", columns.list(found)))
        };
        let notes = [
            note(
                &categories,
                "took as categories, with a column of X for each level but the first:",
                "",
            ),
            note(&dates, "took as dates, in days since 1970:", ""),
            note(
                text,
                "left out as free text or identifiers:",
                "; ⟦categorical⟧ keeps one",
            ),
            note(blank, "left out, since they are empty or hold one word throughout:", ""),
        ];
        notes.into_iter().flatten().collect()
    }
}

fn kind_of(columns: Columns, column: usize, is_named: bool, notes: &mut Vec<String>) -> Result<Kind, DataError> {
    if !is_named && !columns.table.has_words(column) {
        let is_blank = !columns.has_numbers(column) && columns.table.names().is_some();
        return Ok(if is_blank { Kind::Blank } else { Kind::Numbers });
    }
    let cells = columns.table.cells(column);
    let is_garbled = |cell: &Cell| matches!(cell, Cell::Malformed(text) if text.contains(char::REPLACEMENT_CHARACTER));
    if let Some(row) = cells.iter().position(is_garbled) {
        let problem = "with bytes that are not UTF-8; name the file's encoding, as in ⟦encoding=windows-1252⟧";
        return Err(columns.fault_at(row, column, problem));
    }
    if !is_named && are_dates(&cells) {
        let (days, order) = dates::read(columns, column, None)?;
        return Ok(Kind::Coded(days, Coding::Date(order)));
    }

    let levels = Levels::of(&cells);
    let (count, present) = (
        levels.names.len(),
        levels.places.iter().filter(|place| !place.is_nan()).count(),
    );
    if is_named && count > MOST_NAMED_LEVELS {
        let name = columns.describe(column);
        return Err(columns.source.error(format!(
            "{name} has {count} levels, and ⟦categorical⟧ takes {MOST_NAMED_LEVELS}"
        )));
    }
    if !is_named && are_meant_as_numbers(&cells, &levels) {
        return Err(stray_word(columns, column));
    }
    if let Some([one, other]) = levels.twins() {
        notes.push(format!(
            "kept `{one}` and `{other}` apart in {}",
            columns.describe(column)
        ));
    }
    Ok(match count {
        0 | 1 => Kind::Blank,
        _ if !is_named && (count > MOST_LEVELS || (2 * count > present && count > 2)) => Kind::Text,
        _ => Kind::Coded(levels.places, Coding::Levels(levels.names)),
    })
}

fn words<'a>(cells: &'a [Cell]) -> impl Iterator<Item = &'a str> {
    cells.iter().filter_map(|cell| match cell {
        Cell::Word(word) => Some(*word),
        _ => None,
    })
}

fn are_dates(cells: &[Cell]) -> bool {
    let calendar = Calendar::new();
    let present = cells
        .iter()
        .filter(|cell| !matches!(cell, Cell::Missing | Cell::Nothing(_)));
    let is_date = |cell: &Cell| matches!(cell, Cell::Word(word) if calendar.read(word) != [None; 2]);
    let tried: Vec<bool> = present.take(TRIED_WORDS).map(is_date).collect();
    2 * tried.iter().filter(|&&is_date| is_date).count() > tried.len()
}

/// Whether a column with words is one of measurements all the same, so that its words are faults.
fn are_meant_as_numbers(cells: &[Cell], levels: &Levels) -> bool {
    let word_count = words(cells).count();
    let numbers = cells
        .iter()
        .filter(|cell| matches!(cell, Cell::Number(_) | Cell::Malformed(_)))
        .count();
    let is_few = levels.names.len() <= MOST_NUMBERED_LEVELS && 2 * levels.names.len() <= word_count + numbers;
    let is_whole = |cell: &Cell| !matches!(cell, Cell::Number(value) if value.fract() != 0.0);

    if numbers >= word_count {
        let distinct: HashSet<&str> = words(cells).collect();
        let repeats = |word: &&str| words(cells).filter(|other| other == word).count() >= LEAST_REPEATS;
        let is_sound = |cell: &Cell| is_whole(cell) && !matches!(cell, Cell::Malformed(_));
        return !(is_few && cells.iter().all(is_sound) && distinct.iter().all(repeats));
    }
    // Amounts such as `$1,200`, `12%` or `<0.5` share the marks around their digits.
    let marks: Vec<_> = words(cells).filter_map(marks_of_amount).collect();
    let kinds = marks.iter().collect::<HashSet<_>>().len();
    let has_measurements = !cells.iter().all(is_whole);
    !is_few && (has_measurements || (2 * marks.len() > word_count && kinds <= 2))
}

/// What stands before and after the digits of an amount. Letters in front make it a name, such as `A12`.
fn marks_of_amount(word: &str) -> Option<(&str, &str)> {
    let (first, last) = (
        word.find(|letter: char| letter.is_ascii_digit())?,
        word.rfind(|letter: char| letter.is_ascii_digit())?,
    );
    let (before, digits, after) = (&word[..first], &word[first..=last], &word[last + 1..]);
    let is_number = digits
        .chars()
        .all(|letter| letter.is_ascii_digit() || ".,' ".contains(letter));
    (is_number && !before.contains(|letter: char| letter.is_alphabetic() || letter == '#'))
        .then_some((before.trim_matches(['-', ' ']), after.trim()))
}

fn stray_word(columns: Columns, column: usize) -> DataError {
    let fault = columns
        .table
        .check_present(&[column])
        .err()
        .map(|fault| fault.to_string());
    let name = spell_chosen(columns, &[column]).unwrap_or_default();
    columns.source.error(format!(
        "{}; ⟦exclude={name}⟧ leaves the column out, and ⟦categorical={name}⟧ takes its values as levels",
        fault.unwrap_or_default()
    ))
}
