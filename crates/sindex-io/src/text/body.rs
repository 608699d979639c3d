//! Gathering the rows of a text file.

use super::cells::{Cell, Delimiter, extent};
use super::complaint::complaint;
use super::heading::Heading;
use super::lines::Line;
use super::notation::Notation;
use super::number::Content;
use super::options::TextOptions;
use super::shape::Shape;
use super::totals;
use crate::error::{Fault, excerpt};
use crate::memory::facts::{EmptyRows, TextFacts};
use crate::memory::key::Key;
use crate::memory::table::{BadCell, Table, TextColumn, keep_columns};

/// The comments with which Octave's own text format announces a variable.
const OCTAVE_VARIABLES: [&str; 2] = ["type: matrix", "type: scalar"];
const APPENDED: &str = "if a second array was appended, as by Octave's save -append, give each a file of its own";
/// What keeping a cell's text costs besides its letters: its place in a list that doubles, and an allocation.
const BYTES_PER_TEXT: u64 = 80;

/// The rows so far.
pub(super) struct Body<'a> {
    /// What faults call the table.
    name: &'a str,
    heading: Heading,
    delimiter: Delimiter,
    notation: Notation,
    /// The most bytes that `values` may take, less those of the texts that are kept.
    memory: u64,
    options: TextOptions,

    /// Row by row, with NaN for each bad cell.
    values: Vec<f64>,
    columns: Vec<ColumnSoFar>,
    /// The number of the line that gave the last row.
    last_row_line: usize,
    /// The number of the line where words began. They are a footer unless a row follows.
    footer_line: Option<usize>,
    /// The empty rows since the last row. They are a margin unless a row follows.
    empty_rows: usize,
    spacers: Vec<EmptyRows>,
    /// The numbers of the comments that have the shape of a row.
    commented_rows: Vec<usize>,
}

#[derive(Clone, Default)]
struct ColumnSoFar {
    /// Whether any cell has something in it.
    is_filled: bool,
    first_missing_cell: Option<BadCell>,
    first_wrong_cell: Option<BadCell>,
    texts: Vec<(usize, Key)>,
}

impl<'a> Body<'a> {
    pub(super) fn new(
        name: &'a str,
        heading: Heading,
        delimiter: Delimiter,
        notation: Notation,
        memory: u64,
        options: TextOptions,
    ) -> Self {
        Self {
            name,
            columns: vec![ColumnSoFar::default(); heading.width],
            heading,
            delimiter,
            notation,
            memory,
            options,
            values: Vec::new(),
            last_row_line: 0,
            footer_line: None,
            empty_rows: 0,
            spacers: Vec::new(),
            commented_rows: Vec::new(),
        }
    }

    /// Takes the next line: a row, or something to skip.
    pub(super) fn push(&mut self, line: &Line) -> Result<(), Fault> {
        self.empty_rows += self.blank_rows_above(line);

        let mut cells = Vec::with_capacity(self.heading.width);
        cells.extend(self.delimiter.split(&line.text));
        let filled_part = &cells[..extent(&cells)];

        if let Some(comment) = line.comment() {
            if !(line.may_be_failed_row() && self.shape().is_failed_row(&cells)) {
                return self.skip_comment(line, comment);
            }
        } else if filled_part.is_empty() && self.heading.width > 1 {
            // In a single column, `""` is pandas' missing value.
            self.empty_rows += 1;
            return Ok(());
        } else if self.is_remark(filled_part) {
            self.footer_line.get_or_insert(line.number);
            return Ok(());
        }

        self.check_row(line, &cells)?;
        self.settle_empty_rows(line)?;
        self.reserve_row()?;
        self.read_row(line, &cells)
    }

    /// The blank lines that a spreadsheet would have saved for empty rows of this table.
    fn blank_rows_above(&self, line: &Line) -> usize {
        let has_begun = self.heading.names.is_some() || !self.values.is_empty();
        match self.delimiter {
            Delimiter::Absent if has_begun => line.blanks_above.all,
            Delimiter::Mark('\t') => line.blanks_above.with_tabs,
            _ => 0,
        }
    }

    /// The empty rows lie above `line`, so they are either spacers or missing samples.
    fn settle_empty_rows(&mut self, line: &Line) -> Result<(), Fault> {
        let count = std::mem::take(&mut self.empty_rows);

        if self.options.keeps_empty_rows {
            for _ in 0..count {
                self.reserve_row()?;
                self.values.resize(self.values.len() + self.heading.width, f64::NAN);
            }
        } else if count > 0 {
            self.spacers.push(EmptyRows {
                next_row: self.values.len() / self.heading.width,
                next_line: line.number,
                count,
            });
        }
        Ok(())
    }

    fn shape(&self) -> Shape {
        Shape {
            delimiter: self.delimiter,
            extent: self.heading.extent,
            width: self.heading.width,
        }
    }

    fn skip_comment(&mut self, line: &Line, comment: &str) -> Result<(), Fault> {
        if !self.values.is_empty() && OCTAVE_VARIABLES.contains(&comment) {
            return Err(line.fault(format!(
                "starts another variable in Octave's own text format; {APPENDED}"
            )));
        }

        let cells: Vec<Cell> = self.delimiter.split(comment).collect();
        let is_sentence =
            self.delimiter == Delimiter::Blanks && cells.iter().any(|cell| cell.content() == Content::Text);
        if self.shape().is_like_sample(&cells) && !is_sentence {
            self.commented_rows.push(line.number);
        }
        Ok(())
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
        first.is_some_and(|first| first.is_filled && first.first_wrong_cell.is_some())
    }

    fn check_row(&self, line: &Line, cells: &[Cell]) -> Result<(), Fault> {
        if let Some(footer_line) = self.footer_line {
            let problem = "has words among the rows; delete it or start it with #";
            return Err(Fault::on_line(footer_line, problem));
        }

        let heading = &self.heading;
        if !self.shape().fits(cells) {
            // Labels that follow X are a column, or a row with a value for each sample; and so is X after them.
            let rows = self.values.len() / heading.width;
            let may_be_appended =
                heading.names.is_none() && (cells.len() == 1 || cells.len() == rows || heading.extent == 1);
            let aside = if may_be_appended {
                format!("; {APPENDED}")
            } else {
                String::new()
            };
            return Err(line.fault(format!(
                "has {} cells, but line {} has {}; give every row the same columns, or delete this line{aside}",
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
        let row = self.values.len() / self.heading.width;
        let mut keep_text = |column: &mut ColumnSoFar, text: &str| {
            column.texts.push((row, Key::of_text(text)));
            self.memory = self.memory.saturating_sub(BYTES_PER_TEXT + text.len() as u64);
        };

        for (index, column) in self.columns.iter_mut().enumerate() {
            let text = cells.get(index).map_or("", |cell| cell.text);
            column.is_filled |= !text.is_empty();

            if let Some(value) = self.notation.read(text) {
                self.values.push(value);
                if value >= Key::FIRST_ROUNDED && text.bytes().all(|byte| byte.is_ascii_digit()) {
                    keep_text(column, text);
                }
                continue;
            }

            if totals::is_caption(text) {
                return Err(line.fault(format!("is a summary (`{}`), not a sample; delete it", excerpt(text))));
            }
            self.values.push(f64::NAN);

            let first_of_its_kind = match Content::of(text) {
                Content::Missing => &mut column.first_missing_cell,
                Content::Number | Content::Text => {
                    keep_text(column, text);
                    &mut column.first_wrong_cell
                }
            };
            first_of_its_kind.get_or_insert_with(|| BadCell {
                line: line.number,
                problem: complaint(text, self.options),
            });
        }

        self.last_row_line = line.number;
        Ok(())
    }

    /// `last_skipped` is the last line that the user had skipped.
    pub(super) fn finish(mut self, last_skipped: Option<&Line>) -> Result<Table, Fault> {
        let rows = self.values.len() / self.heading.width;
        let kept = self.kept_columns();
        keep_columns(&mut self.values, self.heading.width, &kept);
        self.values.shrink_to_fit();

        if totals::ends_in_sums(&self.values, kept.len()) {
            let problem = "holds the sums of the rows above it, not a sample; delete it";
            return Err(Fault::on_line(self.last_row_line, problem));
        }

        let is_sample = |line: &&Line| {
            self.shape()
                .is_like_sample(&self.delimiter.split(&line.text).collect::<Vec<_>>())
        };
        let skipped_sample = last_skipped.filter(is_sample).map(|line| line.number);
        let notes = self.notes(&kept, skipped_sample);
        self.suggest_header();

        let kept_names = |names: Vec<String>| kept.iter().map(|&place| names[place].clone()).collect();
        let text_column = |&place: &usize| TextColumn {
            place,
            first_missing_cell: self.columns[place].first_missing_cell.take(),
            first_wrong_cell: self.columns[place].first_wrong_cell.take(),
            texts: std::mem::take(&mut self.columns[place].texts),
        };
        Ok(Table {
            rows,
            width: kept.len(),
            text_columns: kept.iter().map(text_column).collect(),
            values: self.values.into(),
            names: self.heading.names.map(kept_names),
            notes,
            may_start_with_header: false,
            facts: Some(TextFacts {
                has_row_names: self.heading.has_row_names,
                garbled_names: self.heading.garbled_names,
                skipped_sample,
                spacers: self.spacers,
            }),
        })
    }

    /// Words in the first row are no fault if that is a header.
    fn suggest_header(&mut self) {
        let Some(line) = self.heading.possible_header else {
            return;
        };
        let flags = self.options.header_on_flags(line);

        let wrong_cells = self
            .columns
            .iter_mut()
            .filter_map(|column| column.first_wrong_cell.as_mut());
        for cell in wrong_cells.filter(|cell| cell.line == line) {
            cell.problem += &format!("; if line {line} names the columns, give {flags}");
        }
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

    fn notes(&self, kept: &[usize], skipped_sample: Option<usize>) -> Vec<String> {
        let mut notes = self.heading.notes.clone();

        if let Some(line) = skipped_sample {
            notes.push(format!("skipped line {line} as asked, though it looks like a sample"));
        }
        match self.commented_rows[..] {
            [] => {}
            [line] => notes.push(format!(
                "skipped line {line} as a comment, though it looks like a sample"
            )),
            [line, ..] => notes.push(format!(
                "skipped {} lines as comments, from line {line} on, though they look like samples",
                self.commented_rows.len()
            )),
        }
        if let Some(line) = self.footer_line {
            notes.push(format!("skipped the footer from line {line} on"));
        }
        // With no header to say so, the margin could be labels that are all missing.
        let had_right_margin = kept.last().is_some_and(|&last| last + 1 < self.heading.width);
        if had_right_margin && self.heading.names.is_none() {
            let note = "left out the empty cells at the end of every row; if the labels belong there, they are missing";
            notes.push(note.into());
        }
        notes
    }
}
