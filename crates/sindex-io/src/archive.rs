//! A file of named arrays, listed first and loaded on demand.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use crate::binary::ByteOrder;
use crate::error::excerpt;
use crate::{Array, Fault, IoError, mat, npz};

pub(crate) const MOST_VARIABLES: usize = 10_000;
pub(crate) const TOO_MANY: Fault = Fault::Format {
    kind: "a file of more than 10,000 variables",
    remedy: "save only the ones that are needed",
};

/// An open `.npz` or MAT file.
#[derive(Debug)]
pub struct Archive {
    path: PathBuf,
    /// Loads take turns, since they share the file's position.
    file: Mutex<File>,
    format: Format,
    variables: Vec<Variable>,
    memory: u64,
}

#[derive(Debug)]
enum Format {
    Npz,
    Mat(ByteOrder),
}

/// What its header says about one variable of an [`Archive`]. It displays as its name and shape.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Variable {
    pub(crate) name: String,
    pub(crate) shape: Vec<usize>,
    pub(crate) is_real: bool,
    /// The index of a ZIP member, or the offset of a MAT element.
    pub(crate) place: u64,
}

impl Variable {
    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The size along each axis. Empty for a scalar, and for what is not an array.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// Whether it is dense, real and of at most two dimensions. Loading any other gives the cause and the remedy.
    pub fn is_real(&self) -> bool {
        self.is_real
    }
}

impl std::fmt::Display for Variable {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let sizes: Vec<String> = self.shape.iter().take(8).map(usize::to_string).collect();
        write!(out, "`{}`", excerpt(&self.name))?;
        if sizes.is_empty() {
            Ok(())
        } else {
            write!(out, " ({})", sizes.join(" × "))
        }
    }
}

impl Archive {
    pub(crate) fn npz(path: &Path, file: File, memory: u64) -> Result<Self, Fault> {
        let variables = npz::list(&file)?;
        Ok(Self {
            path: path.into(),
            file: file.into(),
            format: Format::Npz,
            variables,
            memory,
        })
    }

    pub(crate) fn mat(path: &Path, file: File, order: ByteOrder, memory: u64) -> Result<Self, Fault> {
        let variables = mat::list(&file, order)?;
        Ok(Self {
            path: path.into(),
            file: file.into(),
            format: Format::Mat(order),
            variables,
            memory,
        })
    }

    /// Every variable, in the file's order.
    pub fn variables(&self) -> &[Variable] {
        &self.variables
    }

    /// Reads one of this archive's variables.
    pub fn load(&self, variable: &Variable) -> Result<Array, IoError> {
        let file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        match self.format {
            Format::Npz => npz::load(&file, variable, self.memory),
            Format::Mat(order) => mat::load(&file, order, variable, self.memory),
        }
        .map_err(|fault| fault.at(&self.path))
    }
}
