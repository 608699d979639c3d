//! Which columns of a table are X, which is y, and which only identify the rows.

use sindex_io::Table;

use super::source::{Source, is_label_name, listed, named};
use crate::LabError;

const INDEX_NAMES: [&str; 13] = [
    "id",
    "index",
    "idx",
    "row",
    "rowid",
    "rownames",
    "row.names",
    "sample",
    "name",
    "no",
    "no.",
    "obs",
    "#",
];
const REMARK_NAMES: [&str; 7] = [
    "remark",
    "remarks",
    "note",
    "notes",
    "comment",
    "comments",
    "description",
];
/// Fewer rows could count up by chance.
const FEWEST_COUNTED_ROWS: usize = 4;

pub(super) struct Columns<'a> {
    source: Source<'a>,
    table: &'a Table,
    target: Option<usize>,
    pub(super) kept: Vec<usize>,
    pub(super) left_out: Vec<usize>,
}

impl<'a> Columns<'a> {
    /// Finds `target`, and leaves out the columns that identify rows.
    pub(super) fn of(source: Source<'a>, table: &'a Table, target: Option<&str>) -> Result<Self, LabError> {
        let mut columns = Self {
            source,
            table,
            target: None,
            kept: Vec::new(),
            left_out: Vec::new(),
        };
        columns.target = target.map(|target| columns.find(target.trim())).transpose()?;
        for column in 0..table.width() {
            let is_leading = columns.kept.is_empty();
            let is_index = columns.has_index_name(column, is_leading) || (is_leading && columns.counts_rows(column));
            let is_label = columns.target == Some(column) || columns.is_named_as_label(column);
            if (is_index || columns.holds_remarks(column)) && !is_label && table.width() > 1 {
                columns.check_index(column)?;
                columns.left_out.push(column);
            } else {
                columns.kept.push(column);
            }
        }
        Ok(columns)
    }

    /// Empty if there is none.
    pub(super) fn name(&self, column: usize) -> &'a str {
        self.table.names().map_or("", |names| &names[column])
    }

    pub(super) fn is_named_as_label(&self, column: usize) -> bool {
        self.name(column).eq_ignore_ascii_case("y") || is_label_name(self.name(column))
    }

    fn find(&self, target: &str) -> Result<usize, LabError> {
        let (all, width) = (0..self.table.width(), self.table.width());
        let found = named(all.clone().map(|column| (column, self.name(column))), target);
        if let Some(column) = self
            .at_most_one(&found)?
            .or_else(|| self.table.numbered(target.parse().ok()?))
        {
            return Ok(column);
        }
        Err(self.source.fail(match self.table.names() {
            Some(_) => format!(
                "no column is named `{target}`; there are {}",
                self.list(&Vec::from_iter(all))
            ),
            None => format!("there is no header, so the target must be a number from 1 to {width}, not `{target}`"),
        }))
    }

    pub(super) fn list(&self, columns: &[usize]) -> String {
        listed(columns.iter().map(|&column| self.table.describe(column)))
    }

    fn at_most_one(&self, found: &[usize]) -> Result<Option<usize>, LabError> {
        if found.len() > 1 {
            let problem = format!(
                "{} could each be the labels; give one's number as --target",
                self.list(found)
            );
            return Err(self.source.fail(problem));
        }
        Ok(found.first().copied())
    }

    /// pandas and R leave an index unnamed, and name it so when they read it back.
    fn has_index_name(&self, column: usize, is_leading: bool) -> bool {
        let name = self.name(column).to_lowercase();
        if name.is_empty() || name.starts_with("unnamed: 0") || name == "...1" {
            return self.table.names().is_some() && (is_leading || self.counts_rows(column));
        }
        // Measurements can have such a name too, as a refractive index does, but they are not all whole.
        (INDEX_NAMES.contains(&name.as_str()) || ["_id", " id", ".id"].iter().any(|ending| name.ends_with(ending)))
            && self
                .table
                .column(column)
                .all(|value| value.is_nan() || value.fract() == 0.0)
    }

    /// Any other column of words may be a feature that has to be coded, so it is a fault.
    fn holds_remarks(&self, column: usize) -> bool {
        REMARK_NAMES
            .iter()
            .any(|name| name.eq_ignore_ascii_case(self.name(column)))
            && self.table.column(column).all(f64::is_nan)
    }

    fn counts_rows(&self, column: usize) -> bool {
        let first = self.table.column(column).next().unwrap_or(f64::NAN);
        self.table.rows() >= FEWEST_COUNTED_ROWS
            && first.fract() == 0.0
            && self
                .table
                .column(column)
                .enumerate()
                .all(|(row, value)| value - first == row as f64)
    }

    /// An index of numbers that ends in something else marks a summary row, in whatever language.
    fn check_index(&self, column: usize) -> Result<(), LabError> {
        match self.table.column(column).position(f64::is_nan) {
            Some(row) if row > 1 && row + 1 == self.table.rows() => self.source.check(self.table, &[column]),
            _ => Ok(()),
        }
    }

    /// The numbers that identify the rows, if there are any.
    pub(super) fn row_keys(&self) -> Option<Vec<f64>> {
        let keys: Vec<f64> = self.table.column(*self.left_out.first()?).collect();
        keys.iter().all(|key| key.is_finite()).then_some(keys)
    }

    /// The column that the target or its own name marks as the labels.
    pub(super) fn named_label(&self, notes: &mut Vec<String>) -> Result<Option<usize>, LabError> {
        if let Some(target) = self.target {
            // The name wins over the number, and pandas' names start at 0.
            if self.name(target).parse::<usize>().is_ok() {
                notes.push(format!("took {} as the labels", self.table.describe(target)));
            }
            return Ok(self.target);
        }
        let candidates: Vec<usize> = self
            .kept
            .iter()
            .copied()
            .filter(|&kept| self.is_named_as_label(kept))
            .collect();
        let ys = named(candidates.iter().map(|&column| (column, self.name(column))), "y");
        let label = self.at_most_one(if ys.is_empty() { &candidates } else { &ys })?;
        // Beside a column x, y may be a coordinate.
        let has_x = self.kept.len() > 2 && self.kept.iter().any(|&kept| self.name(kept).eq_ignore_ascii_case("x"));
        if let Some(label) = label.filter(|_| ys.is_empty() || candidates.len() > 1 || has_x) {
            notes.push(format!(
                "took {} as the labels; --target picks another",
                self.table.describe(label)
            ));
        }
        Ok(label)
    }

    /// Removes the labels from the kept columns. Returns how many of those precede it, and the column.
    pub(super) fn take_label(&mut self, notes: &mut Vec<String>) -> Result<(usize, usize), LabError> {
        let &[_, .., last] = &self.kept[..] else {
            self.source.check(self.table, &self.kept)?;
            let beside = self.index_note().map_or_else(String::new, |note| format!(" ({note})"));
            return Err(self.source.fail(format!(
                "there is only one column of data{beside}; give X and y as columns of one table, or y in a second file"
            )));
        };
        let label = self.named_label(notes)?.unwrap_or_else(|| {
            let column = self.table.describe(last);
            notes.push(format!(
                "took the last column as the labels, {column}; --target picks another"
            ));
            last
        });
        let place = self.kept.partition_point(|&column| column < label);
        self.kept.remove(place);
        if self.target.is_none() && self.counts_rows(label) {
            notes.push(format!(
                "the labels, {}, only count the rows",
                self.table.describe(label)
            ));
        }
        Ok((place, label))
    }

    /// Keeps labels that came from another file out of X.
    pub(super) fn leave_out_copy_of(&mut self, labels: &[f64], notes: &mut Vec<String>) {
        let is_copy = |&column: &usize| self.table.column(column).eq(labels.iter().copied());
        if let Some(place) = self
            .kept
            .iter()
            .rposition(is_copy)
            .filter(|_| self.kept.len() > 1 && labels.len() > 1)
        {
            notes.push(format!(
                "left out {}, which repeats the labels",
                self.table.describe(self.kept.remove(place))
            ));
        }
        for &column in self.kept.iter().filter(|&&column| self.is_named_as_label(column)) {
            notes.push(format!(
                "kept {} in X, since the labels come from another file",
                self.table.describe(column)
            ));
        }
    }

    pub(super) fn index_note(&self) -> Option<String> {
        (!self.left_out.is_empty()).then(|| format!("left out as an index or remarks: {}", self.list(&self.left_out)))
    }

    /// What was left out, and what perhaps should have been.
    pub(super) fn notes(&self) -> Vec<String> {
        let counters: Vec<usize> = self
            .kept
            .iter()
            .copied()
            .filter(|&column| self.counts_rows(column))
            .collect();
        let kept = (!counters.is_empty()).then(|| {
            format!(
                "kept {} in X, though it only counts the rows; delete an index",
                self.list(&counters)
            )
        });
        self.index_note().into_iter().chain(kept).collect()
    }
}
