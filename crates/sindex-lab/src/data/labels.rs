//! Labels that lie apart from X, and whether they go with it.

use sindex_io::{Table, Variable};

use super::columns::Columns;
use super::roles::Roles;
use super::source::{Opened, Source};
use super::variables::{Form, Variables};
use crate::error::LabError;

/// Labels from a file or a variable of their own, not yet compared with X.
pub(super) struct Labels<'a> {
    source: Source<'a>,
    shape: Vec<usize>,
    values: Vec<f64>,
    /// The index beside them, if there is one.
    row_keys: Option<Vec<f64>>,
    /// pandas heads an unnamed series with `0`, which only the number of rows tells from a label.
    may_start_with_header: bool,
}

impl<'a> Labels<'a> {
    /// Reads the labels' own file.
    pub(super) fn read(source: Source<'a>, target: Option<&str>, notes: &mut Vec<String>) -> Result<Self, LabError> {
        let mut own_notes = Vec::new();
        let labels = match source.open()? {
            Opened::Table(table) => Self::from_table(source, table, target, &mut own_notes)?,
            Opened::Archive(archive) => {
                let archive = &archive;
                let variables = Variables { source, archive };
                let y = variables.find_labels(target, None, &mut own_notes)?;
                Self::from_variable(source, &variables, y)?
            }
        };

        notes.extend(own_notes.iter().map(|note| source.note(note)));
        Ok(labels)
    }

    pub(super) fn from_variable(source: Source<'a>, variables: &Variables, y: &Variable) -> Result<Self, LabError> {
        Ok(Self {
            source,
            shape: y.shape().into(),
            values: variables.load(y)?.into_values().into_f64(),
            row_keys: None,
            may_start_with_header: false,
        })
    }

    /// The marked column, or else all the data if that is one row or one column.
    fn from_table(
        source: Source<'a>,
        table: Table,
        target: Option<&str>,
        notes: &mut Vec<String>,
    ) -> Result<Self, LabError> {
        notes.extend_from_slice(table.notes());
        let roles = Roles::assign(Columns { source, table: &table }, target)?;

        let chosen = match roles.marked_label(notes)? {
            Some(column) => vec![column],
            None => {
                notes.extend(roles.left_out_note());
                roles.kept.clone()
            }
        };
        let (rows, columns) = (table.rows(), chosen.len());
        if rows > 1 && columns > 1 {
            return Err(source.error(format!(
                "the labels must be one row or one column, but there are {rows} rows and {columns} columns; \
                 pick a column with --target, or if the numbers have decimal commas write them with points"
            )));
        }

        let row_keys = roles.row_keys();
        let may_start_with_header = table.may_start_with_header();
        let values = source.select(table, &chosen)?.into_values().into_f64();
        Ok(Self {
            source,
            shape: vec![values.len()],
            values,
            row_keys,
            may_start_with_header,
        })
    }

    /// Refuses labels whose index lists X's rows in another order.
    pub(super) fn check_order(&self, x_keys: Option<&[f64]>) -> Result<(), LabError> {
        let (Some(own_keys), Some(x_keys)) = (self.row_keys.as_deref(), x_keys) else {
            return Ok(());
        };

        if own_keys != x_keys && sorted(own_keys) == sorted(x_keys) {
            let problem = "the index lists X's rows in another order; sort both files by it";
            return Err(self.source.error(problem));
        }
        Ok(())
    }

    /// The values, if there is one for each row of an n × d matrix.
    pub(super) fn for_rows(mut self, [n, d]: [usize; 2], notes: &mut Vec<String>) -> Result<Vec<f64>, LabError> {
        let count = self.values.len();
        let is_vector = Form::of(&self.shape) != Form::Matrix;
        if is_vector && count == n {
            return Ok(self.values);
        }
        if self.may_start_with_header && count.checked_sub(1) == Some(n) {
            notes.push(self.source.note("took the 0 above the labels as pandas' header"));
            self.values.remove(0);
            return Ok(self.values);
        }

        let remedy = if is_vector && count == d {
            "X looks transposed, so save X.T"
        } else {
            "make the shapes agree"
        };
        Err(self.source.error(format!(
            "y has shape {:?}, but X is {n} × {d} and needs one value for each of its {n} rows; {remedy}",
            self.shape
        )))
    }
}

fn sorted(keys: &[f64]) -> Vec<f64> {
    let mut keys = keys.to_vec();
    keys.sort_by(f64::total_cmp);
    keys
}
