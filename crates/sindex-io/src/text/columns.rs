//! Gathering samples into a table, within a limit on memory.

use super::content::{Content, complaint, is_none};
use super::layout::Layout;
use super::notation::Notation;
use super::row::Row;
use super::totals;
use crate::error::{Fault, excerpt};
use crate::memory::facts::EmptyRows;
use crate::memory::key::Key;
use crate::memory::table::{BadCell, Table, TextColumn, keep_columns};

/// What keeping a cell's text costs besides its letters: its place in a list that doubles, and an allocation.
const BYTES_PER_TEXT: u64 = 80;

pub(super) struct Columns<'a> {
    /// What faults call the table.
    name: &'a str,
    notation: Notation,
    /// The most bytes that `values` may take, less those of the texts that are kept.
    memory: u64,
    /// Row by row, with NaN for each bad cell.
    values: Vec<f64>,
    /// Each with whether it has a name or a filled cell.
    columns: Vec<(TextColumn, bool)>,
    /// As a table holds them.
    lines: Vec<(usize, usize)>,
}

impl<'a> Columns<'a> {
    pub(super) fn new(name: &'a str, layout: &Layout, notation: Notation, memory: u64) -> Self {
        let column = |place| TextColumn {
            place,
            ..TextColumn::default()
        };
        let has_name = |place: usize| layout.names.as_ref().is_some_and(|names| !names[place].is_empty());
        let columns = (0..layout.width).map(|place| (column(place), has_name(place)));
        Self {
            name,
            notation,
            memory,
            values: Vec::new(),
            columns: columns.collect(),
            lines: Vec::new(),
        }
    }

    /// The `empty_rows` above the sample are either missing samples or spacers.
    pub(super) fn push(&mut self, row: &Row, empty_rows: usize, layout: &mut Layout) -> Result<(), Fault> {
        let mut index = self.values.len() / layout.width;
        if layout.options.keeps_empty_rows {
            index += empty_rows;
        } else if empty_rows > 0 {
            let (next_row, next_line, count) = (index, row.line.number, empty_rows);
            layout.facts.spacers.push(EmptyRows {
                next_row,
                next_line,
                count,
            });
        }
        self.grow_to((index + 1).saturating_mul(layout.width))?;
        if self
            .lines
            .last()
            .is_none_or(|(first, line)| line + index - first != row.line.number)
        {
            self.lines.push((index, row.line.number));
        }

        for (value, (column, is_used)) in self.values[index * layout.width..].iter_mut().zip(&mut self.columns) {
            let cell = row.cell(column.place);
            *is_used |= !cell.is_empty();
            *value = self.notation.read(cell).unwrap_or(f64::NAN);
            let is_rounded = *value >= Key::FIRST_ROUNDED && cell.bytes().all(|byte| byte.is_ascii_digit());
            let is_padded = matches!(cell.as_bytes(), [b'0', b'0'..=b'9', ..]) && value.fract() == 0.0;
            if is_padded || (value.is_nan() && is_none(cell)) {
                column.spellings.push((index, Key::of_text(cell)));
                self.memory = self.memory.saturating_sub(BYTES_PER_TEXT);
            }
            if value.is_finite() && !is_rounded {
                continue;
            }

            let is_missing = Content::of(cell) == Content::Missing;
            if !is_missing {
                column.texts.push((index, Key::of_text(cell)));
                self.memory = self.memory.saturating_sub(BYTES_PER_TEXT + cell.len() as u64);
            }
            if !layout.options.keeps_captions && totals::is_caption(cell) {
                return Err(row.fault(format!("is a summary (`{}`), not a sample; delete it", excerpt(cell))));
            }
            // A bad cell is only remembered, since its column may turn out to be an index or remarks.
            let (missing, wrong) = (&mut column.first_missing_cell, &mut column.first_wrong_cell);
            let first = if is_missing { missing } else { wrong };
            if first.is_none() && !is_rounded {
                let problem = complaint(cell, layout.options);
                *first = Some(BadCell { row: index, problem });
            }
        }
        Ok(())
    }

    /// Appends NaN. Doubling stops at the limit, since `ulimit -v` counts spare room too.
    fn grow_to(&mut self, length: usize) -> Result<(), Fault> {
        let most = usize::try_from(self.memory / size_of::<f64>() as u64).unwrap_or(usize::MAX);
        let more = length.saturating_mul(2).min(most).saturating_sub(self.values.len());

        if length > most || (length > self.values.capacity() && self.values.try_reserve_exact(more).is_err()) {
            let (name, available) = (excerpt(self.name), self.memory);
            let needed = length as u128 * size_of::<f64>() as u128;
            return Err(Fault::TooLarge {
                name,
                needed,
                available,
            });
        }
        self.values.resize(length, f64::NAN);
        Ok(())
    }

    /// Leaves out the margin, and the spacers that a header shows. Any other empty column is missing data.
    pub(super) fn into_table(mut self, layout: Layout) -> Table {
        let margin = self.columns.iter().take_while(|(_, is_used)| !is_used).count();
        let is_kept = |(_, is_used): &(_, bool)| *is_used || layout.names.is_none();
        let kept = self.columns.into_iter().skip(margin).filter(is_kept);
        let (places, text_columns): (Vec<_>, _) = kept.map(|(column, _)| (column.place, column)).unzip();

        let rows = self.values.len() / layout.width;
        keep_columns(&mut self.values, layout.width, &places);
        self.values.shrink_to_fit();
        let kept_names = |names: Vec<String>| places.iter().map(|&at| names[at].clone()).collect();
        Table {
            rows,
            width: places.len(),
            values: self.values.into(),
            text_columns,
            names: layout.names.map(kept_names),
            notes: layout.notes,
            may_start_with_header: layout.may_start_with_header,
            facts: Some(layout.facts),
            lines: self.lines,
        }
    }
}
