//! Labels that lie apart from X, and whether they go with it.

use sindex_io::{Table, Variable};

use super::columns::Columns;
use super::source::{Opened, Source};
use super::variables::Variables;
use crate::LabError;

pub(super) struct Labels<'a> {
    source: Source<'a>,
    shape: Vec<usize>,
    values: Vec<f64>,
    row_keys: Option<Vec<f64>>,
    /// pandas heads an unnamed series with `0`, which only the number of rows tells from a label.
    may_start_with_header: bool,
}

impl<'a> Labels<'a> {
    pub(super) fn read(source: Source<'a>, target: Option<&str>, notes: &mut Vec<String>) -> Result<Self, LabError> {
        let mut own_notes = Vec::new();
        let labels = match source.open()? {
            Opened::Table(table) => Self::from_table(source, table, target, &mut own_notes),
            Opened::Archive(archive) => {
                let variables = Variables {
                    source,
                    archive: &archive,
                };
                Self::from_variable(source, &variables, variables.labels(target, None, &mut own_notes)?)
            }
        };
        notes.extend(own_notes.iter().map(|note| format!("{}: {note}", source.0.display())));
        labels
    }

    pub(super) fn from_variable(source: Source<'a>, variables: &Variables, y: &Variable) -> Result<Self, LabError> {
        let values = variables.load(y)?.into_values().into_f64();
        Ok(Self {
            source,
            shape: y.shape().into(),
            values,
            row_keys: None,
            may_start_with_header: false,
        })
    }

    fn from_table(
        source: Source<'a>,
        table: Table,
        target: Option<&str>,
        notes: &mut Vec<String>,
    ) -> Result<Self, LabError> {
        notes.extend_from_slice(table.notes());
        let columns = Columns::of(source, &table, target)?;
        let (row_keys, named) = (columns.row_keys(), columns.named_label(notes)?);
        let chosen = named.map_or_else(|| columns.kept.clone(), |column| vec![column]);
        if chosen.len() > 1 && table.rows() > 1 {
            return Err(source.fail(format!(
                "the labels must be one row or one column, but there are {} rows and {} columns; \
                 pick a column with --target, or if the numbers have decimal commas write them with points",
                table.rows(),
                chosen.len()
            )));
        }
        notes.extend(columns.index_note().filter(|_| named.is_none()));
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
        let (Some(own), Some(x_keys)) = (self.row_keys.as_deref(), x_keys) else {
            return Ok(());
        };
        let sorted = |keys: &[f64]| {
            let mut keys = keys.to_vec();
            keys.sort_by(f64::total_cmp);
            keys
        };
        if own != x_keys && sorted(own) == sorted(x_keys) {
            return Err(self
                .source
                .fail("the index lists X's rows in another order; sort both files by it"));
        }
        Ok(())
    }

    /// The values, if there is one for each row of an n × d matrix.
    pub(super) fn for_rows(self, [n, d]: [usize; 2], notes: &mut Vec<String>) -> Result<Vec<f64>, LabError> {
        let Self {
            source,
            shape,
            mut values,
            may_start_with_header,
            ..
        } = self;
        let is_vector = shape.iter().filter(|&&size| size > 1).count() <= 1;
        let remedy = match values.len() {
            count if is_vector && count == n => return Ok(values),
            count if may_start_with_header && count - 1 == n => {
                notes.push(format!(
                    "{}: took the 0 above the labels as pandas' header",
                    source.0.display()
                ));
                values.remove(0);
                return Ok(values);
            }
            count if is_vector && count == d => "X looks transposed, so save X.T",
            _ => "make the shapes agree",
        };
        Err(source.fail(format!(
            "y has shape {shape:?}, but X is {n} × {d} and needs one value for each of its {n} rows; {remedy}"
        )))
    }
}
