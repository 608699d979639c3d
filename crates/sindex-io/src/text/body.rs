//! Gathering the rows of a text file.

use super::cells::{Cell, Delimiter};
use super::header::Heading;
use super::lines::Line;
use super::number::{Content, Notation, complaint, content};
use super::totals;
use crate::error::excerpt;
use crate::table::{Column, keep_columns};
use crate::{Fault, Table};

pub(super) struct Body<'a> {
    name: &'a str,
    heading: Heading,
    delimiter: Delimiter,
    notation: Notation,
    memory: u64,
    values: Vec<f64>,
    columns: Vec<Column>,
    /// For each column, whether any cell has something in it.
    filled: Vec<bool>,
    last_line: usize,
    /// Where lines of words began. They are a footer unless a row follows.
    words_from: Option<usize>,
}

impl<'a> Body<'a> {
    pub(super) fn new(name: &'a str, heading: Heading, delimiter: Delimiter, notation: Notation, memory: u64) -> Self {
        let columns = (0..heading.width).map(|place| Column { place, flaw: None }).collect();
        let (values, filled) = (Vec::new(), vec![false; heading.width]);
        Self {
            name,
            heading,
            delimiter,
            notation,
            memory,
            values,
            columns,
            filled,
            last_line: 0,
            words_from: None,
        }
    }

    pub(super) fn push(&mut self, line: &Line) -> Result<(), Fault> {
        if line.comment().is_some() {
            return Ok(());
        }
        let mut cells = Vec::with_capacity(self.heading.width);
        cells.extend(self.delimiter.split(&line.text));
        let extent = cells
            .iter()
            .rposition(|cell| !cell.text.is_empty())
            .map_or(0, |last| last + 1);
        // In a single column, `""` is pandas' missing value.
        if extent == 0 && self.heading.width > 1 {
            return Ok(());
        }
        if self.is_remark(&cells[..extent]) {
            self.words_from.get_or_insert(line.number);
            return Ok(());
        }
        if let Some(line) = self.words_from {
            return Err(Fault::Line {
                line,
                problem: "has words among the rows; delete it or start it with #".into(),
            });
        }
        if cells.len() < self.heading.extent || extent > self.heading.width {
            let (count, Heading { extent, model_line, .. }) = (cells.len(), &self.heading);
            return Err(line.fault(format!(
                "has {count} cells, but line {model_line} has {extent}; give every row the same columns, or delete this line"
            )));
        }
        if cells.first().is_some_and(|first| first.text == "y") && self.columns_are_only_numbered() {
            return Err(line.fault("is named `y`, so the table looks transposed; save it with one sample in each row"));
        }
        self.make_room()?;
        for (index, column) in self.columns.iter_mut().enumerate() {
            let text = cells.get(index).map_or("", |cell| cell.text);
            let value = self.notation.read(text);
            if value.is_none() && totals::is_caption(text) {
                return Err(line.fault(format!("is a summary (`{}`), not a sample; delete it", excerpt(text))));
            } else if value.is_none() {
                column.flaw.get_or_insert_with(|| (line.number, complaint(text)));
            }
            self.filled[index] |= !text.is_empty();
            self.values.push(value.unwrap_or(f64::NAN));
        }
        self.last_line = line.number;
        Ok(())
    }

    /// Whether these cells are a few words, rather than a row with bad cells.
    fn is_remark(&self, cells: &[Cell]) -> bool {
        let words = || cells.iter().filter(|cell| !cell.text.is_empty());
        let is_prose = self.delimiter == Delimiter::Blanks && cells.len() != self.heading.extent;
        // A row name followed by empty cells is a row whose values are missing.
        let has_room_for_values = cells.len() == 1 && self.columns[0].flaw.is_some() && self.filled[0];
        words().all(|cell| content(cell.text) == Content::Text)
            && (is_prose || 2 * words().count() <= self.heading.extent)
            && !cells.is_empty()
            && !has_room_for_values
    }

    /// Whether the names, if any, are the defaults of pandas or R.
    fn columns_are_only_numbered(&self) -> bool {
        self.heading
            .names
            .iter()
            .flatten()
            .all(|name| name.trim_start_matches('V').bytes().all(|byte| byte.is_ascii_digit()))
    }

    fn make_room(&mut self) -> Result<(), Fault> {
        let needed = (self.values.len() + self.heading.width) as u128 * size_of::<f64>() as u128;
        if needed > self.memory.into() || self.values.try_reserve(self.heading.width).is_err() {
            return Err(Fault::TooLarge {
                name: excerpt(self.name),
                needed,
                available: self.memory,
            });
        }
        Ok(())
    }

    pub(super) fn finish(self) -> Result<Table, Fault> {
        let kept = self.kept_columns();
        let Self {
            heading:
                Heading {
                    width,
                    names,
                    mut notes,
                    ..
                },
            mut values,
            mut columns,
            ..
        } = self;
        let rows = values.len() / width;
        keep_columns(&mut values, width, &kept);
        values.shrink_to_fit();
        if totals::ends_in_sums(&values, kept.len()) {
            let problem = "holds the sums of the rows above it, not a sample; delete it".into();
            return Err(Fault::Line {
                line: self.last_line,
                problem,
            });
        }
        notes.extend(
            self.words_from
                .map(|line| format!("skipped the footer from line {line} on")),
        );
        if names.is_none() && kept.last().is_some_and(|&last| last + 1 < width) {
            notes.push("left out the empty cells at the end of every row".into());
        }
        let names = names.map(|names| kept.iter().map(|&column| names[column].clone()).collect());
        let columns = kept
            .iter()
            .map(|&column| std::mem::take(&mut columns[column]))
            .collect();
        Ok(Table {
            rows,
            width: kept.len(),
            columns,
            values: values.into(),
            names,
            notes,
            may_start_with_header: false,
        })
    }

    /// All but the margins, and the spacers that a header shows. Any other empty column is missing data.
    fn kept_columns(&self) -> Vec<usize> {
        let first = self.filled.iter().position(|&filled| filled).unwrap_or(0);
        let last = self.filled.iter().rposition(|&filled| filled).unwrap_or(0);
        let is_kept = |&column: &usize| match &self.heading.names {
            Some(names) => self.filled[column] || !names[column].is_empty(),
            None => (first..=last).contains(&column),
        };
        (0..self.heading.width).filter(is_kept).collect()
    }
}
