//! Labels that lie apart from X, and whether they go with it.

use sindex_io::{EmptyRows, Table, Variable};

use super::columns::Columns;
use super::identifiers::{Identifier, disagreement};
use super::per_file::{FileRole, ReadFile};
use super::provenance::Provenance;
use super::roles::Roles;
use super::source::{Opened, Source};
use super::variables::{Form, Variables};
use crate::error::DataError;

const EMPTY_ROWS_REMEDY: &str = "delete the empty rows, or if they are missing samples give ⟦drop_missing⟧";

/// Labels from a file or a variable of their own, not yet compared with X.
pub(super) struct Labels<'a> {
    source: Source<'a>,
    shape: Vec<usize>,
    /// With NaN for those whose rows are to be dropped.
    values: Vec<f64>,
    /// The name of their column or variable.
    pub(super) name: Option<String>,
    /// The columns beside them that identify the rows.
    identifiers: Vec<Identifier>,
    /// pandas heads an unnamed series with `0`, which only the number of rows tells from a label.
    may_start_with_header: bool,
    is_text: bool,
    /// The empty rows that were skipped among them.
    spacers: Vec<EmptyRows>,
    pub(super) provenance: Option<Provenance>,
}

impl<'a> Labels<'a> {
    /// Reads the labels' own file.
    pub(super) fn read(
        source: Source<'a>,
        target: Option<&str>,
        files: &mut Vec<ReadFile>,
        notes: &mut Vec<String>,
    ) -> Result<Self, DataError> {
        let opened = source.open()?;
        files.push(source.as_read(&opened));

        let mut own_notes = Vec::new();
        let labels = match opened {
            Opened::Table(table) => Self::from_table(source, &table, target, &mut own_notes)?,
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

    pub(super) fn from_variable(source: Source<'a>, variables: &Variables, y: &Variable) -> Result<Self, DataError> {
        let table = Table::from(variables.load_samples(y)?);
        let all: Vec<usize> = (0..table.width()).collect();
        source.check_cells(&table, &all)?;

        // A sample's link says nothing about a variable that was added to its file.
        let provenance = Provenance::read(variables)?.filter(|_| y.name() == "y");
        Ok(Self {
            source,
            shape: y.shape().into(),
            values: values_in(&table, &all),
            name: Some(y.name().into()),
            identifiers: Vec::new(),
            may_start_with_header: false,
            is_text: false,
            spacers: Vec::new(),
            provenance,
        })
    }

    /// The marked column, or else all the data if that is one row or one column.
    fn from_table(
        source: Source<'a>,
        table: &Table,
        target: Option<&str>,
        notes: &mut Vec<String>,
    ) -> Result<Self, DataError> {
        notes.extend_from_slice(table.notes());
        let roles = Roles::assign(Columns { source, table }, target, &[])?;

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
                 pick a column with ⟦target⟧, or if the numbers have decimal commas write them with points"
            )));
        }

        source.check_cells(table, &chosen)?;
        let values = values_in(table, &chosen);
        Ok(Self {
            source,
            shape: vec![values.len()],
            values,
            name: roles.columns.sole_name(&chosen),
            identifiers: roles.identifiers(),
            may_start_with_header: table.may_start_with_header(),
            is_text: table.text_facts().is_some(),
            spacers: spacers_of(table).into(),
            provenance: None,
        })
    }

    /// Refuses labels whose identifiers are not those of X's rows, in the same order.
    pub(super) fn check_order(&self, of_x: &[Identifier]) -> Result<(), DataError> {
        disagreement(&self.identifiers, of_x).map_or(Ok(()), |problem| Err(self.source.error(problem)))
    }

    /// The identifiers that have an entry for each of X's rows.
    pub(super) fn take_identifiers(&mut self, rows: usize) -> Vec<Identifier> {
        self.identifiers.retain(|identifier| identifier.keys.len() == rows);
        std::mem::take(&mut self.identifiers)
    }

    /// Refuses empty rows that would shift the labels against the rows of `x`, or that alone make their counts differ.
    pub(super) fn check_spacers(&self, x: &Table) -> Result<(), DataError> {
        let (own, x_spacers) = (&self.spacers[..], spacers_of(x));
        let places = |spacers: &[EmptyRows]| spacers.iter().map(|empty| empty.next_row).collect::<Vec<_>>();
        let total = |spacers: &[EmptyRows]| spacers.iter().map(|empty| empty.count).sum::<usize>();

        let (count, rows) = (self.values.len(), x.rows());
        let problem = if count == rows {
            let do_disagree = !own.is_empty() && !x_spacers.is_empty() && places(own) != places(x_spacers);
            do_disagree.then(|| "the labels and X have empty rows in different places".to_string())
        } else {
            let are_the_cause = count + total(own) == rows + total(x_spacers);
            are_the_cause.then(|| format!("there are {count} labels for {rows} rows, without the empty rows"))
        };
        problem.map_or(Ok(()), |problem| {
            Err(self.source.error(format!("{problem}; {EMPTY_ROWS_REMEDY}")))
        })
    }

    /// Refuses counts that differ while both files are text, and share flags that only one of them may need.
    pub(super) fn check_shared_flags(&self, x: &Table) -> Result<(), DataError> {
        let (count, rows) = (self.values.len(), x.rows());
        let do_agree = count == rows || (self.may_start_with_header && count == rows + 1);
        if do_agree || !self.is_text || x.text_facts().is_none() {
            return Ok(());
        }

        let shorter = if count < rows { FileRole::Labels } else { FileRole::Data };
        let Some(flags) = self.source.options.exemption(shorter) else {
            return Ok(());
        };
        Err(self.source.error(format!(
            "there are {count} labels for {rows} rows; if the options are meant for one of the files only, add {flags}"
        )))
    }

    /// The values, if there is one for each row of an n × d matrix.
    pub(super) fn for_rows(mut self, [n, d]: [usize; 2], notes: &mut Vec<String>) -> Result<Vec<f64>, DataError> {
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
        } else if !is_vector && self.shape.first() == Some(&n) {
            "save one column, or to fit a complex θ to each, give ⟦complex⟧"
        } else {
            "make the shapes agree"
        };
        Err(self.source.error(format!(
            "y has shape {:?}, but X is {n} × {d} and needs one value for each of its {n} rows; {remedy}",
            self.shape
        )))
    }
}

/// Column by column, which for one row or one column is the file's order.
fn values_in(table: &Table, columns: &[usize]) -> Vec<f64> {
    columns.iter().flat_map(|&column| table.column(column)).collect()
}

fn spacers_of(table: &Table) -> &[EmptyRows] {
    table.text_facts().map_or(&[], |facts| &facts.spacers)
}
