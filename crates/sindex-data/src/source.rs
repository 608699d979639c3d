//! One file, with its name on every fault.

use std::path::Path;

use sindex_io::{Archive, Array, Contents, Reader, Table, Values};
use sindex_model::Matrix;

use super::options::ReadOptions;
use super::per_file::{FileRole, ReadFile};
use crate::error::DataError;
use crate::memory::{available_memory, reading_error};

pub(super) const DROP_MISSING: &str = "⟦drop_missing⟧ leaves such rows out";

/// A file that data comes from.
#[derive(Clone, Copy)]
pub(super) struct Source<'a> {
    pub(super) path: &'a Path,
    pub(super) role: FileRole,
    pub(super) options: &'a ReadOptions,
    /// Whether other files are read with the same options.
    pub(super) is_among_others: bool,
}

/// What a file holds.
pub(super) enum Opened {
    /// Text, or a lone array.
    Table(Table),
    /// Named variables.
    Archive(Archive),
}

impl<'a> Source<'a> {
    /// Of a table that comes from no file.
    pub(super) fn in_memory(role: FileRole, options: &'a ReadOptions) -> Self {
        Self {
            path: Path::new("X"),
            role,
            options,
            is_among_others: false,
        }
    }

    pub(super) fn open(self) -> Result<Opened, DataError> {
        let mut reader = self
            .options
            .configure(Reader::new().with_memory(available_memory()), self.role);
        if self.is_among_others {
            reader = reader.among_others(self.role.scope());
        }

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

    /// What this file turned out to be.
    pub(super) fn as_read(self, opened: &Opened) -> ReadFile {
        ReadFile {
            role: self.role,
            is_text: matches!(opened, Opened::Table(table) if table.text_facts().is_some()),
        }
    }

    /// Whether rows with missing values are to be dropped, and these columns have no other fault.
    pub(super) fn allows_missing(self, table: &Table, columns: &[usize]) -> bool {
        self.options.drops_missing && table.check_present(columns).is_ok()
    }

    /// Refuses the first cell of these columns that is neither a finite number nor a missing value to be dropped.
    pub(super) fn check_cells(self, table: &Table, columns: &[usize]) -> Result<(), DataError> {
        if self.options.drops_missing {
            return table.check_present(columns).map_err(|fault| self.error(fault));
        }

        table.check(columns).map_err(|fault| {
            // A single row may be the labels, which are dropped one by one.
            let leaves_some = table.rows() == 1 || table.complete_rows(columns).contains(&true);
            if leaves_some && table.check_present(columns).is_ok() {
                return self.error(format!("{fault}; {DROP_MISSING}"));
            }
            self.error(fault)
        })
    }

    /// These columns, checked, in this order.
    pub(super) fn select(self, table: Table, columns: &[usize]) -> Result<Array, DataError> {
        table.into_array(columns).map_err(|fault| self.error(fault))
    }

    /// An array of this file as an X, in the same memory and precision.
    pub(super) fn matrix(self, array: Array) -> Result<Matrix<'static>, DataError> {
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

    pub(super) fn error(self, problem: impl ToString) -> DataError {
        DataError::File {
            path: self.path.into(),
            problem: problem.to_string(),
        }
    }
}
