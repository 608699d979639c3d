//! A data set from files.

mod arrays;
mod columns;
mod labels;
mod new_rows;
mod source;
mod variables;

use std::path::Path;

use sha2::{Digest, Sha256};
use sindex_io::{Archive, Array, Table, Values};
use sindex_model::vector::norm;
use sindex_model::{Matrix, Precision};

use crate::LabError;
use columns::Columns;
use labels::Labels;
use source::{Opened, Source};
use variables::Variables;

/// An X with its labels.
pub struct Dataset {
    pub(crate) x: Matrix<'static>,
    pub(crate) labels: Vec<f64>,
    pub(crate) teacher: Option<Vec<f64>>,
    pub(crate) start: Option<Vec<f64>>,
    origin: Origin,
    notes: Vec<String>,
}

/// How X lay in its file, so that new rows can be matched with it.
#[derive(Default)]
struct Origin {
    variable: Option<String>,
    columns: Option<Vec<String>>,
    label_name: Option<String>,
    /// How many of X's columns came before the labels, if they shared a table.
    label_place: Option<usize>,
    /// The names of the columns that were left out. They are empty if there was no header.
    left_out: Vec<String>,
}

impl Dataset {
    /// Reads X and y from `file`, or X from `file` and y from `labels`: text, `.npy`, `.npz` or MAT.
    ///
    /// `target` is the name of the labels' column or variable, or the column's number from 1. X stays in the precision
    /// that it was stored in.
    pub fn read(file: &Path, labels: Option<&Path>, target: Option<&str>) -> Result<Self, LabError> {
        let mut notes = Vec::new();
        // The labels are small, so their faults are found before the wait for X.
        let labels = labels
            .map(|path| Labels::read(Source(path), target, &mut notes))
            .transpose()?;
        let (source, target) = (Source(file), target.filter(|_| labels.is_none()));
        let mut data = match source.open()? {
            Opened::Table(table) => Self::from_table(source, table, labels, target, notes),
            Opened::Archive(archive) => Self::from_archive(source, &archive, labels, target, notes),
        }?;
        let (n, d) = (data.x.n(), data.x.d());
        if d > n && data.origin.label_place.is_some() && data.origin.columns.is_none() {
            data.notes.push(format!(
                "X is {n} × {d}; if each column is a sample, the file is transposed"
            ));
        }
        Ok(data)
    }

    /// The samples, one in each row.
    pub fn x(&self) -> &Matrix<'static> {
        &self.x
    }

    /// y, one value for each row of X.
    pub fn labels(&self) -> &[f64] {
        &self.labels
    }

    /// The file's `theta_star`.
    pub fn teacher(&self) -> Option<&[f64]> {
        self.teacher.as_deref()
    }

    /// The names of X's columns, if the file had a header.
    pub fn columns(&self) -> Option<&[String]> {
        self.origin.columns.as_deref()
    }

    /// The choices made in reading the files that their owner should see.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// Reads more rows with this data set's columns, from a file of any kind.
    ///
    /// If both files have a header, columns are matched by name. A column of labels is ignored.
    pub fn read_new_rows(&self, file: &Path) -> Result<Matrix<'static>, LabError> {
        let source = Source(file);
        matrix(source, new_rows::read(source, &self.origin, self.x.d())?)
    }

    fn from_table(
        source: Source,
        table: Table,
        given: Option<Labels>,
        target: Option<&str>,
        mut notes: Vec<String>,
    ) -> Result<Self, LabError> {
        notes.extend_from_slice(table.notes());
        let mut columns = Columns::of(source, &table, target)?;
        let mut origin = Origin::default();
        let labels = match given {
            Some(given) => {
                given.check_order(columns.row_keys().as_deref())?;
                let labels = given.for_rows([table.rows(), columns.kept.len()], &mut notes)?;
                columns.leave_out_copy_of(&labels, &mut notes);
                labels
            }
            None => {
                let (place, column) = columns.take_label(&mut notes)?;
                origin.label_place = Some(place);
                origin.label_name = table.names().map(|names| names[column].clone());
                // Together, so that the first bad cell of the file is the one named.
                source.check(&table, &[&columns.kept[..], &[column]].concat())?;
                table.column(column).collect()
            }
        };
        notes.extend(columns.notes());
        origin.columns = table
            .names()
            .map(|_| columns.kept.iter().map(|&kept| columns.name(kept).into()).collect());
        origin.left_out = columns
            .left_out
            .iter()
            .map(|&column| columns.name(column).into())
            .collect();
        let kept = columns.kept;
        let x = matrix(source, source.select(table, &kept)?)?;
        Ok(Self {
            x,
            labels,
            teacher: None,
            start: None,
            origin,
            notes,
        })
    }

    fn from_archive(
        source: Source,
        archive: &Archive,
        given: Option<Labels>,
        target: Option<&str>,
        mut notes: Vec<String>,
    ) -> Result<Self, LabError> {
        let variables = Variables { source, archive };
        let x = variables.matrix(&mut notes)?;
        let shape @ [_, d] = variables.shape_of_matrix(x)?;
        let labels = match given {
            Some(given) => given,
            None if variables.only_real().is_some() && target.is_some_and(|name| name.parse::<usize>().is_ok()) => {
                return Self::from_table(source, variables.load(x)?.into(), None, target, notes);
            }
            None => Labels::from_variable(source, &variables, variables.labels(target, Some(x), &mut notes)?)?,
        };
        let labels = labels.for_rows(shape, &mut notes)?;
        let (teacher, start) = (variables.parameter("theta_star", d)?, variables.parameter("theta0", d)?);
        if teacher.as_deref().is_some_and(|teacher| norm(teacher) == 0.0) {
            return Err(source.fail("theta_star is zero, so no overlap is defined; leave it out"));
        }
        let origin = Origin {
            variable: Some(x.name().into()),
            ..Origin::default()
        };
        Ok(Self {
            x: matrix(source, variables.load(x)?)?,
            labels,
            teacher,
            start,
            origin,
            notes,
        })
    }

    /// A digest of the numbers, so that a sweep notices when its file has changed.
    pub(crate) fn fingerprint(&self) -> Vec<u8> {
        let (mut hash, mut row) = (Sha256::new(), vec![0.0; self.x.d()]);
        let mut absorb = |values: &[f64]| {
            hash.update(
                values
                    .iter()
                    .flat_map(|value| value.to_le_bytes())
                    .chain([0])
                    .collect::<Vec<u8>>(),
            )
        };
        for index in 0..self.x.n() {
            self.x.read_row(index, &mut row);
            absorb(&row);
        }
        [Some(&self.labels), self.teacher.as_ref(), self.start.as_ref()]
            .into_iter()
            .for_each(|values| absorb(values.map_or(&[], |values| values)));
        hash.finalize().to_vec()
    }

    /// The same with X in the precision of a run.
    pub(crate) fn in_precision(self, precision: Precision) -> Result<Self, LabError> {
        if self.x.precision() == precision {
            return Ok(self);
        }
        let mut row = vec![0.0; self.x.d()];
        let is_too_large = |index| {
            self.x.read_row(index, &mut row);
            row.iter().any(|value| value.abs() > 1e18)
        };
        if precision == Precision::F32 && (0..self.x.n()).any(is_too_large) {
            return Err(LabError::setting(
                "precision",
                "X has entries too large for single precision; use f64",
            ));
        }
        Ok(Self {
            x: self.x.with_precision(precision),
            ..self
        })
    }
}

fn matrix(source: Source, array: Array) -> Result<Matrix<'static>, LabError> {
    let &[n @ (1..), d @ (1..)] = array.shape() else {
        return Err(source.fail(format!(
            "X has shape {:?}; it needs at least one row and one column",
            array.shape()
        )));
    };
    Ok(match array.into_values() {
        Values::F32(values) => Matrix::from_f32(n, d, values),
        values => Matrix::from_f64(n, d, values.into_f64()),
    }?)
}
