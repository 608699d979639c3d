//! The cells of a column that may hold words, and tables that are made of such columns in memory.

use super::key::Key;
use super::table::{BadCell, Table, TextColumn};
use crate::error::Fault;

/// What a cell holds.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Cell<'a> {
    /// A finite number.
    Number(f64),
    /// Text that is no number.
    Word(&'a str),
    /// What looks like a number and cannot be read as one, or text that could not be decoded.
    Malformed(&'a str),
    /// The word `none`, which is a missing value among numbers, and a word among words.
    Nothing(&'a str),
    /// An empty cell, a word such as `NA`, or a spreadsheet's error.
    Missing,
}

/// A column of a table in memory.
#[derive(Debug, Clone, PartialEq)]
pub enum Column {
    /// With NaN for a missing value.
    Numbers(Vec<f64>),
    /// Each row's place among the `words`; any other place is a missing value.
    Words {
        /// The distinct ones. Each is taken as it stands, unless it is a plain number.
        words: Vec<String>,
        /// For each row.
        places: Vec<i64>,
    },
}

impl Column {
    fn len(&self) -> usize {
        match self {
            Self::Numbers(values) => values.len(),
            Self::Words { places, .. } => places.len(),
        }
    }
}

impl Table {
    /// The table of these named columns, which must have one length.
    pub fn of_columns(columns: Vec<(String, Column)>) -> Result<Self, Fault> {
        let (rows, width) = (columns.first().map_or(0, |(_, column)| column.len()), columns.len());
        if let Some((_, other)) = columns.iter().find(|(_, column)| column.len() != rows) {
            let (shape, length) = (vec![rows], other.len());
            return Err(Fault::Shape { shape, length });
        }

        let (mut values, mut text_columns, mut names) = (vec![f64::NAN; rows * width], Vec::new(), Vec::new());
        for (place, (name, column)) in columns.into_iter().enumerate() {
            let mut text = TextColumn {
                place,
                ..TextColumn::default()
            };
            let slots = values.iter_mut().skip(place).step_by(width);
            match column {
                Column::Numbers(numbers) => slots.zip(numbers).for_each(|(slot, number)| *slot = number),
                Column::Words { words, places } => fill_with_words(slots, &mut text, &words, &places),
            }
            text_columns.push(text);
            names.push(name);
        }
        Ok(Self {
            rows,
            width,
            values: values.into(),
            text_columns,
            names: Some(names),
            ..Self::default()
        })
    }

    /// The same without its header.
    pub fn without_names(self) -> Self {
        Self { names: None, ..self }
    }

    /// Whether any cell of a column holds text that is no missing value and no number.
    pub fn has_words(&self, column: usize) -> bool {
        self.text_columns
            .get(column)
            .is_some_and(|column| column.first_wrong_cell.is_some())
    }

    /// The cells of a column as they were written, so that `007` keeps its zeros. A missing value is empty.
    pub fn spellings(&self, column: usize) -> Vec<String> {
        let of_number = |value: f64| {
            if value.is_nan() {
                String::new()
            } else {
                value.to_string()
            }
        };
        let mut spellings: Vec<String> = self.column(column).map(of_number).collect();
        self.written(column)
            .for_each(|(row, text)| spellings[row] = text.into());
        spellings
    }

    /// Puts `numbers` in the place of a column's cells, with NaN for a missing value.
    pub fn set_numbers(&mut self, column: usize, numbers: &[f64]) {
        let mut values = std::mem::take(&mut self.values).into_f64();
        let slots = values.iter_mut().skip(column).step_by(self.width.max(1));
        slots
            .zip(numbers)
            .filter(|_| column < self.width)
            .for_each(|(slot, &number)| *slot = number);
        self.values = values.into();

        if let Some(text) = self.text_columns.get_mut(column) {
            *text = TextColumn {
                place: text.place,
                ..TextColumn::default()
            };
        }
    }

    pub(crate) fn written(&self, column: usize) -> impl Iterator<Item = (usize, &str)> {
        let text = self.text_columns.get(column).into_iter();
        let keys = text.flat_map(|column| column.texts.iter().chain(&column.spellings));
        keys.filter_map(|(row, key)| Some((*row, key.text()?)))
    }
}

fn fill_with_words<'a>(
    slots: impl Iterator<Item = &'a mut f64>,
    text: &mut TextColumn,
    words: &[String],
    places: &[i64],
) {
    let number_of = |word: &str| word.parse().ok().filter(|number: &f64| number.is_finite());
    let known: Vec<(Key, Option<f64>)> = words
        .iter()
        .map(|word| (Key::of_text(word.trim()), number_of(word.trim())))
        .collect();

    for (row, (slot, &place)) in slots.zip(places).enumerate() {
        match usize::try_from(place).ok().and_then(|place| known.get(place)) {
            Some((key, Some(number))) if *number < Key::FIRST_ROUNDED => {
                *slot = *number;
                text.spellings.push((row, key.clone()));
            }
            Some((key, _)) if key.text() != Some("") => {
                text.texts.push((row, key.clone()));
                text.first_wrong_cell.get_or_insert_with(|| BadCell {
                    row,
                    problem: format!("holds `{key}`, which is not a number; correct it, or remove that row or column"),
                });
            }
            _ => {}
        }
    }
}
