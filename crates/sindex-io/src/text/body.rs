//! Gathering the rows of a text file.

use super::cells::{Cell, Delimiter, extent};
use super::complaint::complaint;
use super::heading::Heading;
use super::lines::Line;
use super::notation::Notation;
use super::number::Content;
use super::totals;
use crate::error::{Fault, excerpt};
use crate::memory::table::{BadCell, Table, TextColumn, keep_columns};

/// The rows so far.
pub(super) struct Body<'a> {
    /// What faults call the table.
    name: &'a str,
    heading: Heading,
    delimiter: Delimiter,
    notation: Notation,
    /// The most bytes that `values` may take.
    memory: u64,

    /// Row by row, with NaN for each bad cell.
    values: Vec<f64>,
    columns: Vec<ColumnSoFar>,
    /// The number of the line that gave the last row.
    last_row_line: usize,
    /// The number of the line where words began. They are a footer unless a row follows.
    footer_line: Option<usize>,
}

#[derive(Clone, Default)]
struct ColumnSoFar {
    /// Whether any cell has something in it.
    is_filled: bool,
    first_bad_cell: Option<BadCell>,
}

impl<'a> Body<'a> {
    pub(super) fn new(name: &'a str, heading: Heading, delimiter: Delimiter, notation: Notation, memory: u64) -> Self {
        Self {
            name,
            columns: vec![ColumnSoFar::default(); heading.width],
            heading,
            delimiter,
            notation,
            memory,
            values: Vec::new(),
            last_row_line: 0,
            footer_line: None,
        }
    }

    /// Takes the next line: a row, or something to skip.
    pub(super) fn push(&mut self, line: &Line) -> Result<(), Fault> {
        if line.is_comment() {
            return Ok(());
        }

        let mut cells = Vec::with_capacity(self.heading.width);
        cells.extend(self.delimiter.split(&line.text));
        let filled_part = &cells[..extent(&cells)];

        // An empty row is skipped, but in a single column `""` is pandas' missing value.
        if filled_part.is_empty() && self.heading.width > 1 {
            return Ok(());
        }
        if self.is_remark(filled_part) {
            self.footer_line.get_or_insert(line.number);
            return Ok(());
        }

        self.check_row(line, &cells)?;
        self.reserve_row()?;
        self.read_row(line, &cells)
    }

    /// Whether these cells, of which the last is filled, are a few words rather than a row with bad cells.
    fn is_remark(&self, cells: &[Cell]) -> bool {
        let words = || cells.iter().filter(|cell| !cell.is_empty());
        if cells.is_empty() || words().any(|cell| cell.content() != Content::Text) {
            return false;
        }

        // A row name followed by empty cells is a row whose values are missing.
        if cells.len() == 1 && self.has_row_names() {
            return false;
        }

        let is_sentence = self.delimiter == Delimiter::Blanks && cells.len() != self.heading.extent;
        let fills_at_most_half = 2 * words().count() <= self.heading.extent;
        is_sentence || fills_at_most_half
    }

    fn has_row_names(&self) -> bool {
        let first = self.columns.first();
        first.is_some_and(|first| first.is_filled && first.first_bad_cell.is_some())
    }

    fn check_row(&self, line: &Line, cells: &[Cell]) -> Result<(), Fault> {
        if let Some(footer_line) = self.footer_line {
            let problem = "has words among the rows; delete it or start it with #";
            return Err(Fault::on_line(footer_line, problem));
        }

        let heading = &self.heading;
        if cells.len() < heading.extent || extent(cells) > heading.width {
            return Err(line.fault(format!(
                "has {} cells, but line {} has {}; give every row the same columns, or delete this line",
                cells.len(),
                heading.model_line,
                heading.extent
            )));
        }

        let is_named_y = cells.first().is_some_and(|first| first.text == "y");
        if is_named_y && self.columns_are_only_numbered() {
            return Err(line.fault("is named `y`, so the table looks transposed; save it with one sample in each row"));
        }
        Ok(())
    }

    /// Whether the names, if any, are the defaults of pandas (`0`, `1`, …) or R (`V1`, `V2`, …).
    fn columns_are_only_numbered(&self) -> bool {
        let is_default = |name: &String| name.trim_start_matches('V').bytes().all(|byte| byte.is_ascii_digit());
        self.heading.names.iter().flatten().all(is_default)
    }

    fn reserve_row(&mut self) -> Result<(), Fault> {
        let count = self.values.len() + self.heading.width;
        let needed = count as u128 * size_of::<f64>() as u128;

        // Doubling stops at the limit, since `ulimit -v` counts spare room too.
        let most = usize::try_from(self.memory / size_of::<f64>() as u64).unwrap_or(usize::MAX);
        let more = count.saturating_mul(2).min(most).saturating_sub(self.values.len());
        if count > most || (count > self.values.capacity() && self.values.try_reserve_exact(more).is_err()) {
            return Err(Fault::TooLarge {
                name: excerpt(self.name),
                needed,
                available: self.memory,
            });
        }
        Ok(())
    }

    /// A bad cell is only remembered, since its column may turn out to be an index or remarks.
    fn read_row(&mut self, line: &Line, cells: &[Cell]) -> Result<(), Fault> {
        for (index, column) in self.columns.iter_mut().enumerate() {
            let text = cells.get(index).map_or("", |cell| cell.text);
            column.is_filled |= !text.is_empty();

            if let Some(value) = self.notation.read(text) {
                self.values.push(value);
                continue;
            }

            if totals::is_caption(text) {
                return Err(line.fault(format!("is a summary (`{}`), not a sample; delete it", excerpt(text))));
            }
            self.values.push(f64::NAN);
            column.first_bad_cell.get_or_insert_with(|| BadCell {
                line: line.number,
                problem: complaint(text),
            });
        }

        self.last_row_line = line.number;
        Ok(())
    }

    pub(super) fn finish(mut self) -> Result<Table, Fault> {
        let rows = self.values.len() / self.heading.width;
        let kept = self.kept_columns();
        keep_columns(&mut self.values, self.heading.width, &kept);
        self.values.shrink_to_fit();

        if totals::ends_in_sums(&self.values, kept.len()) {
            let problem = "holds the sums of the rows above it, not a sample; delete it";
            return Err(Fault::on_line(self.last_row_line, problem));
        }

        let notes = self.notes(&kept);
        let kept_names = |names: Vec<String>| kept.iter().map(|&place| names[place].clone()).collect();
        let text_column = |&place: &usize| TextColumn {
            place,
            first_bad_cell: self.columns[place].first_bad_cell.take(),
        };
        Ok(Table {
            rows,
            width: kept.len(),
            text_columns: kept.iter().map(text_column).collect(),
            values: self.values.into(),
            names: self.heading.names.map(kept_names),
            notes,
            may_start_with_header: false,
        })
    }

    /// All but the margins, and the spacers that a header shows. Any other empty column is missing data.
    fn kept_columns(&self) -> Vec<usize> {
        let is_filled = |&place: &usize| self.columns[place].is_filled;
        let all = 0..self.heading.width;

        if let Some(names) = &self.heading.names {
            return all
                .filter(|place| is_filled(place) || !names[*place].is_empty())
                .collect();
        }
        let first = all.clone().find(is_filled).unwrap_or(0);
        let last = all.clone().rfind(is_filled).unwrap_or(0);
        (first..=last).collect()
    }

    fn notes(&self, kept: &[usize]) -> Vec<String> {
        let mut notes = self.heading.notes.clone();

        if let Some(line) = self.footer_line {
            notes.push(format!("skipped the footer from line {line} on"));
        }
        // With no header to say so, the margin could be labels that are all missing.
        let had_right_margin = kept.last().is_some_and(|&last| last + 1 < self.heading.width);
        if had_right_margin && self.heading.names.is_none() {
            notes.push("left out the empty cells at the end of every row".into());
        }
        notes
    }
}
