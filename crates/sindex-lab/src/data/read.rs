//! A data set from files.

use std::path::Path;

use sindex_io::{Archive, Table};
use sindex_model::vector::norm;

use super::columns::Columns;
use super::dataset::{Dataset, Origin};
use super::labels::Labels;
use super::roles::Roles;
use super::source::{Opened, Source};
use super::variables::{START, TEACHER, Variables};
use crate::error::LabError;

/// Where the labels of a data file are.
enum LabelsFrom<'a> {
    /// In the file itself, under the name or number that the user may have given.
    SameFile { target: Option<&'a str> },
    /// In a second file, which has been read.
    SecondFile(Labels<'a>),
}

impl Dataset {
    /// Reads X and y from `file`, or X from `file` and y from `labels`: text, `.npy`, `.npz` or MAT.
    ///
    /// `target` is the name of the labels' column or variable, or the column's number from 1. X stays in the precision
    /// that it was stored in.
    pub fn read(file: &Path, labels: Option<&Path>, target: Option<&str>) -> Result<Self, LabError> {
        let mut notes = Vec::new();

        // The labels are small, so their faults are found before the wait for X.
        let labels = match labels {
            Some(path) => LabelsFrom::SecondFile(Labels::read(Source::new(path), target, &mut notes)?),
            None => LabelsFrom::SameFile { target },
        };

        let source = Source::new(file);
        let data = match source.open()? {
            Opened::Table(table) => from_table(source, table, labels, &mut notes)?,
            Opened::Archive(archive) => from_archive(source, &archive, labels, &mut notes)?,
        };

        notes.extend(transposed_note(&data));
        Ok(Self { notes, ..data })
    }
}

/// A table with no header and its own labels has nothing but its shape to show which way it lies.
fn transposed_note(data: &Dataset) -> Option<String> {
    let (n, d) = (data.x.n(), data.x.d());
    let is_bare_table = data.origin.label_place.is_some() && data.origin.columns.is_none();

    (is_bare_table && d > n).then(|| format!("X is {n} × {d}; if each column is a sample, the file is transposed"))
}

fn from_table(source: Source, table: Table, labels: LabelsFrom, notes: &mut Vec<String>) -> Result<Dataset, LabError> {
    notes.extend_from_slice(table.notes());
    let columns = Columns { source, table: &table };
    let has_header = table.names().is_some();

    let (roles, labels, label_column) = match labels {
        LabelsFrom::SameFile { target } => {
            let mut roles = Roles::assign(columns, target)?;
            let label = roles.take_label(notes)?;
            // X and y together, so that the first bad cell of the file is the one named.
            source.check_cells(&table, &[&roles.kept[..], &[label.column]].concat())?;
            (roles, table.column(label.column).collect(), Some(label))
        }
        LabelsFrom::SecondFile(labels) => {
            let mut roles = Roles::assign(columns, None)?;
            labels.check_order(roles.row_keys().as_deref())?;
            let labels = labels.for_rows([table.rows(), roles.kept.len()], notes)?;
            roles.leave_out_copy_of(&labels, notes);
            (roles, labels, None)
        }
    };
    notes.extend(roles.left_out_note());
    notes.extend(roles.counters_note());

    let named_label = label_column.as_ref().filter(|_| has_header);
    let origin = Origin {
        variable: None,
        columns: has_header.then(|| columns.names(&roles.kept)),
        label_name: named_label.map(|label| columns.name(label.column).into()),
        label_place: label_column.map(|label| label.place),
        left_out: columns.names(&roles.left_out),
    };

    let kept = roles.kept;
    let x = source.matrix(source.select(table, &kept)?)?;
    Ok(Dataset {
        origin,
        ..Dataset::unchecked(x, labels)
    })
}

/// X is loaded last, once everything that is small has been found to go with it.
fn from_archive(
    source: Source,
    archive: &Archive,
    labels: LabelsFrom,
    notes: &mut Vec<String>,
) -> Result<Dataset, LabError> {
    let variables = Variables { source, archive };
    let x = variables.find_x(notes)?;
    let shape @ [_, d] = variables.shape_of_x(x)?;

    let labels = match labels {
        // A lone array, with the number of the labels' column, is a table.
        LabelsFrom::SameFile { target: Some(target) } if is_number(target) && variables.hold_one_array() => {
            return from_table(source, variables.load(x)?.into(), labels, notes);
        }
        LabelsFrom::SameFile { target } => {
            let y = variables.find_labels(target, Some(x), notes)?;
            Labels::from_variable(source, &variables, y)?
        }
        LabelsFrom::SecondFile(labels) => labels,
    };
    let labels = labels.for_rows(shape, notes)?;

    let teacher = variables.load_parameter(TEACHER, d)?;
    let start = variables.load_parameter(START, d)?;
    if teacher.as_deref().is_some_and(|teacher| norm(teacher) == 0.0) {
        return Err(source.error("theta_star is zero, so no overlap is defined; leave it out"));
    }

    let origin = Origin {
        variable: Some(x.name().into()),
        ..Origin::default()
    };
    let x = source.matrix(variables.load(x)?)?;
    Ok(Dataset {
        teacher,
        start,
        origin,
        ..Dataset::unchecked(x, labels)
    })
}

fn is_number(target: &str) -> bool {
    target.parse::<usize>().is_ok()
}
