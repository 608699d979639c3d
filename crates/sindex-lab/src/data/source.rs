//! One file, with its name on every fault.

use std::path::Path;

use sindex_io::{Archive, Array, Contents, Reader, Table, Values};
use sindex_model::Matrix;

use crate::error::LabError;
use crate::memory::{available_memory, reading_error};

/// A file that data comes from.
#[derive(Clone, Copy)]
pub(super) struct Source<'a> {
    path: &'a Path,
}

/// What a file holds.
pub(super) enum Opened {
    /// Text, or a lone array.
    Table(Table),
    /// Named variables.
    Archive(Archive),
}

impl<'a> Source<'a> {
    pub(super) fn new(path: &'a Path) -> Self {
        Self { path }
    }

    pub(super) fn open(self) -> Result<Opened, LabError> {
        let reader = Reader::new().with_memory(available_memory());

        match reader.open(self.path).map_err(reading_error)? {
            Contents::Table(table) => Ok(Opened::Table(table)),
            Contents::Archive(archive) => Ok(Opened::Archive(archive)),
            Contents::Array(array) if array.shape().contains(&0) => {
                let shape = array.shape();
                Err(self.error(format!("the array has shape {shape:?}, so it is empty; save it again")))
            }
            Contents::Array(array) => Ok(Opened::Table(array.into())),
            _ => Err(self.error("this holds neither a table nor arrays")),
        }
    }

    /// Refuses the first cell of these columns that is not a finite number.
    pub(super) fn check_cells(self, table: &Table, columns: &[usize]) -> Result<(), LabError> {
        table.check(columns).map_err(|fault| self.error(fault))
    }

    /// These columns, checked, in this order.
    pub(super) fn select(self, table: Table, columns: &[usize]) -> Result<Array, LabError> {
        table.into_array(columns).map_err(|fault| self.error(fault))
    }

    /// An array of this file as an X, in the same memory and precision.
    pub(super) fn matrix(self, array: Array) -> Result<Matrix<'static>, LabError> {
        let &[n @ (1..), d @ (1..)] = array.shape() else {
            let shape = array.shape();
            let problem = format!("X has shape {shape:?}; it needs at least one row and one column");
            return Err(self.error(problem));
        };

        let matrix = match array.into_values() {
            Values::F32(values) => Matrix::from_f32(n, d, values)?,
            values => Matrix::from_f64(n, d, values.into_f64())?,
        };
        Ok(matrix)
    }

    /// A note that says which file it is about.
    pub(super) fn note(self, note: &str) -> String {
        format!("{}: {note}", self.path.display())
    }

    pub(super) fn error(self, problem: impl ToString) -> LabError {
        LabError::Data {
            path: self.path.into(),
            problem: problem.to_string(),
        }
    }
}
