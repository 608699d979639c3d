//! Which columns of a table are X, which is y, and which only identify the rows.

use std::collections::HashSet;

use super::annotations::{Annotation, RawAnnotations};
use super::choice::{find_chosen, find_listed};
use super::coding::Survey;
use super::columns::Columns;
use super::identifiers::Identifier;
use super::names::matching;
use super::per_file::FileRole;
use crate::error::DataError;

/// A table's columns, sorted into data and the rest.
pub(super) struct Roles<'a> {
    pub(super) columns: Columns<'a>,
    /// The column that the user chose as the labels.
    pub(super) target: Option<usize>,
    /// The columns that the user chose as X, in that order; or none.
    pub(super) chosen: Vec<usize>,
    is_chosen: HashSet<usize>,
    /// X's columns, and the labels' until that is taken.
    pub(super) kept: Vec<usize>,
    /// Indices and remarks.
    pub(super) left_out: Vec<usize>,
    /// The columns of weights, counts and groups, once those are taken.
    pub(super) annotating: Vec<usize>,
    /// Those that the user left out, and then those of free text.
    pub(super) excluded: Vec<usize>,
}

/// Where the labels lie in a table that also holds X.
pub(super) struct LabelColumn {
    pub(super) column: usize,
    /// How many of X's columns come before it.
    pub(super) place: usize,
}

impl<'a> Roles<'a> {
    /// Finds `target` and the `chosen` columns, and leaves out those that are not data.
    pub(super) fn assign(columns: Columns<'a>, target: Option<&str>, chosen: &[String]) -> Result<Self, DataError> {
        let target = target.map(|target| columns.find_target(target.trim())).transpose()?;
        let chosen = find_chosen(columns, chosen)?;
        let of_data = |items: &[String], key| match columns.source.role {
            FileRole::Data => find_listed(columns, items, key),
            _ => Ok(Vec::new()),
        };
        let options = columns.source.options;
        let (excluded, categorical) = (
            of_data(&options.excluded, "exclude")?,
            of_data(&options.categorical, "categorical")?,
        );
        if let Some(target) = target.filter(|target| excluded.contains(target)) {
            let problem = format!(
                "{} holds the labels; leave it out of ⟦exclude⟧",
                columns.describe(target)
            );
            return Err(columns.source.error(problem));
        }
        let mut roles = Self {
            columns,
            target,
            excluded,
            is_chosen: chosen.iter().copied().collect(),
            chosen,
            kept: Vec::new(),
            left_out: Vec::new(),
            annotating: Vec::new(),
        };

        let is_excluded: HashSet<usize> = roles.excluded.iter().copied().collect();
        for column in (0..columns.table.width()).filter(|column| !is_excluded.contains(column)) {
            if categorical.contains(&column) || roles.is_data(column) {
                roles.kept.push(column);
            } else {
                columns.check_no_summary(column)?;
                roles.left_out.push(column);
            }
        }
        Ok(roles)
    }

    /// Judges the next column, given those to its left.
    fn is_data(&self, column: usize) -> bool {
        let columns = self.columns;
        let is_label = self.target == Some(column) || columns.has_label_name(column);
        if is_label || self.is_chosen.contains(&column) || columns.table.width() == 1 {
            return true;
        }

        let is_index = if self.kept.is_empty() {
            columns.is_leading_index(column)
        } else {
            columns.is_index(column)
        };
        !is_index && !columns.holds_remarks(column)
    }

    pub(super) fn kept_where(&self, is_wanted: impl Fn(usize) -> bool) -> Vec<usize> {
        self.kept.iter().copied().filter(|&column| is_wanted(column)).collect()
    }

    /// Those of `columns` that the user did not choose for X, unless that leaves none.
    fn unchosen_first(&self, columns: Vec<usize>) -> Vec<usize> {
        let unchosen: Vec<usize> = columns
            .iter()
            .copied()
            .filter(|column| !self.is_chosen.contains(column))
            .collect();
        if unchosen.is_empty() { columns } else { unchosen }
    }

    /// The columns that identify the rows.
    pub(super) fn identifiers(&self) -> Vec<Identifier> {
        let identifier = |&column: &usize| self.columns.identifier(column);
        self.left_out.iter().filter_map(identifier).collect()
    }

    /// The column that the target or its own name marks as the labels.
    pub(super) fn marked_label(&self, notes: &mut Vec<String>) -> Result<Option<usize>, DataError> {
        let columns = self.columns;
        let Some(target) = self.target else {
            return self.label_by_name(notes);
        };

        // A name wins over a number, and pandas' names start at 0, so the user may have meant the next column.
        if columns.name(target).parse::<usize>().is_ok() {
            notes.push(format!("took {} as the labels", columns.describe(target)));
        }
        Ok(Some(target))
    }

    /// The column `y`, or else the one with another name for the labels.
    fn label_by_name(&self, notes: &mut Vec<String>) -> Result<Option<usize>, DataError> {
        let columns = self.columns;
        let candidates = self.unchosen_first(self.kept_where(|column| columns.has_label_name(column)));
        let named_y = matching(candidates.iter().copied(), |column| columns.name(column), "y");

        let preferred = if named_y.is_empty() { &candidates } else { &named_y };
        let Some(label) = columns.sole_label(preferred)? else {
            return Ok(None);
        };

        let is_obvious = !named_y.is_empty() && candidates.len() == 1 && !self.may_hold_coordinates();
        if !is_obvious {
            let label = columns.describe(label);
            notes.push(format!("took {label} as the labels; ⟦target⟧ picks another"));
        }
        Ok(Some(label))
    }

    /// With a column x and a third beside it, y may be a coordinate.
    fn may_hold_coordinates(&self) -> bool {
        let is_x = |&column: &usize| self.columns.name(column).eq_ignore_ascii_case("x");
        self.kept.len() > 2 && self.kept.iter().any(is_x)
    }

    /// Reads the columns of weights, counts and groups, and keeps each out of X unless the user chose it for that too.
    pub(super) fn take_annotations(&mut self) -> Result<RawAnnotations, DataError> {
        let columns = self.columns;
        let mut annotations = RawAnnotations::new();

        for (annotation, name) in columns.source.options.annotations() {
            let column = columns.find_annotation(annotation, name)?;
            self.check_is_no_label(annotation, column)?;
            annotations.insert(annotation, columns.read_annotation(annotation, column)?);

            self.annotating.push(column);
            self.left_out.retain(|&other| other != column);
            if !self.is_chosen.contains(&column) {
                self.kept.retain(|&other| other != column);
            }
        }
        Ok(annotations)
    }

    fn check_is_no_label(&self, annotation: Annotation, column: usize) -> Result<(), DataError> {
        let is_label = match self.target {
            Some(target) => target == column,
            None => self.columns.name(column).eq_ignore_ascii_case("y"),
        };
        if !is_label {
            return Ok(());
        }

        Err(self.columns.source.error(format!(
            "{} holds the labels; give ⟦{}⟧ another column, or name the labels with ⟦target⟧",
            self.columns.describe(column),
            annotation.name()
        )))
    }

    /// Removes the labels from the kept columns: those that are marked, or else the last.
    pub(super) fn take_label(&mut self, notes: &mut Vec<String>) -> Result<LabelColumn, DataError> {
        let columns = self.columns;
        let (&[_, _, ..], Some(last)) = (&self.kept[..], self.last_for_labels()) else {
            // A bad cell is the likelier cause, as when the delimiter is unknown.
            columns.source.check_cells(columns.table, &self.kept)?;
            return Err(self.single_column_error());
        };

        let column = self.marked_label(notes)?.unwrap_or_else(|| {
            let name = columns.describe(last);
            let which = if self.chosen.is_empty() { "" } else { " that is left" };
            notes.push(format!(
                "took the last column{which} as the labels, {name}; ⟦target⟧ picks another"
            ));
            last
        });
        if self.target.is_none() && columns.counts_rows(column) {
            notes.push(format!("the labels, {}, only count the rows", columns.describe(column)));
        }

        let place = self.kept.partition_point(|&kept| kept < column);
        self.kept.remove(place);
        Ok(LabelColumn { column, place })
    }

    /// The last column of data. Once X is chosen, it is the last of the others that may hold numbers.
    fn last_for_labels(&self) -> Option<usize> {
        if self.chosen.is_empty() {
            return self.kept.last().copied();
        }
        let candidates = self.kept_where(|column| !self.columns.holds_words(column));
        self.unchosen_first(candidates).last().or(self.kept.last()).copied()
    }

    /// Narrows X to the chosen columns, if there are any. The labels are never among them.
    pub(super) fn keep_chosen(&mut self) -> Result<(), DataError> {
        if self.chosen.is_empty() {
            return Ok(());
        }

        let is_kept = |column: &usize| self.kept.binary_search(column).is_ok();
        self.kept = self.chosen.iter().copied().filter(is_kept).collect();
        if self.kept.is_empty() {
            return Err(self
                .columns
                .source
                .error("⟦columns⟧ lists only the labels; list X's columns"));
        }
        Ok(())
    }

    /// Finds the columns that are no plain numbers, and leaves out those that are no data.
    pub(super) fn survey(&mut self, label: Option<usize>, notes: &mut Vec<String>) -> Result<Survey, DataError> {
        let survey = Survey::new(self.columns, &self.kept, label, notes)?;
        self.kept.retain(|column| !survey.left_out.contains(column));
        self.excluded.extend(&survey.left_out);
        if self.kept.is_empty() {
            let left_out = self.columns.list(&self.excluded);
            let problem = format!("no column is left for X without {left_out}; ⟦categorical⟧ keeps one of text");
            return Err(self.columns.source.error(problem));
        }
        Ok(survey)
    }

    fn single_column_error(&self) -> DataError {
        let aside = self.left_out_note().map(|note| format!(" ({note})"));
        self.columns.source.error(format!(
            "there is only one column of data{}; give X and y as columns of one table, or y in a second file",
            aside.unwrap_or_default()
        ))
    }

    /// Keeps labels that came from another file out of X.
    pub(super) fn leave_out_copy_of(&mut self, labels: &[f64], notes: &mut Vec<String>) {
        let columns = self.columns;

        if let Some(place) = self.place_of_copy(labels) {
            let copy = columns.describe(self.kept.remove(place));
            notes.push(format!("left out {copy}, which repeats the labels"));
        }
        for column in self.kept_where(|column| columns.has_label_name(column)) {
            let column = columns.describe(column);
            notes.push(format!("kept {column} in X, since the labels come from another file"));
        }
    }

    fn place_of_copy(&self, labels: &[f64]) -> Option<usize> {
        // X must keep a column, and a single value may agree by chance.
        if self.kept.len() <= 1 || labels.len() <= 1 {
            return None;
        }

        let is_copy = |&column: &usize| {
            let is_same = |(value, &label): (f64, &f64)| value == label || (value.is_nan() && label.is_nan());
            self.columns.table.column(column).zip(labels).all(is_same)
        };
        self.kept.iter().rposition(is_copy)
    }

    pub(super) fn left_out_note(&self) -> Option<String> {
        if self.left_out.is_empty() || !self.chosen.is_empty() {
            return None;
        }
        let left_out = self.columns.list(&self.left_out);
        Some(format!("left out as an index or remarks: {left_out}"))
    }
}
