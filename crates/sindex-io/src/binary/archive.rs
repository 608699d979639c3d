//! A file of named arrays, listed first and loaded on demand.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::scalar::ByteOrder;
use super::variable::Variable;
use super::{mat, npy, npz};
use crate::error::{Fault, IoError};
use crate::memory::array::Array;
use crate::memory::tensor::Tensor;

/// An open `.npz` or MAT file.
#[derive(Debug)]
pub struct Archive {
    path: PathBuf,
    /// Loads take turns, since they share the file's position.
    file: Mutex<File>,
    format: Format,
    variables: Vec<Variable>,
    /// The most bytes that one array may take.
    memory: u64,
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Format {
    Npz,
    Mat(ByteOrder),
    MatHdf5,
}

impl Archive {
    /// Reads the header of every variable, and none of their numbers.
    pub(crate) fn list(path: &Path, file: File, format: Format, memory: u64) -> Result<Self, Fault> {
        let variables = match format {
            Format::Npz => npz::list(&file)?,
            Format::Mat(order) => mat::list(&file, order)?,
            Format::MatHdf5 => mat::hdf5::list(&file, memory)?,
        };

        Ok(Self {
            path: path.into(),
            file: Mutex::new(file),
            format,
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

        let array = match self.format {
            Format::Npz => npz::load(&file, variable, self.memory, npy::read),
            Format::Mat(order) => mat::load(&file, order, variable, self.memory),
            Format::MatHdf5 => mat::hdf5::load(&file, variable, self.memory),
        };
        array.map_err(|fault| fault.in_file(&self.path))
    }

    /// Reads a variable that may be complex, or have more than two axes.
    pub fn load_tensor(&self, variable: &Variable) -> Result<Tensor, IoError> {
        let file = self.file.lock().unwrap_or_else(PoisonError::into_inner);

        let tensor = match self.format {
            Format::Npz => npz::load(&file, variable, self.memory, npy::read_tensor),
            Format::Mat(order) => mat::load_tensor(&file, order, variable, self.memory),
            Format::MatHdf5 => mat::hdf5::load_tensor(&file, variable, self.memory),
        };
        tensor.map_err(|fault| fault.in_file(&self.path))
    }

    /// Reads a variable of an `.npz` file that is one string. `None` for any other.
    pub fn load_text(&self, variable: &Variable) -> Result<Option<String>, IoError> {
        let file = self.file.lock().unwrap_or_else(PoisonError::into_inner);

        match self.format {
            Format::Npz => npz::load_text(&file, variable).map_err(|fault| fault.in_file(&self.path)),
            Format::Mat(_) | Format::MatHdf5 => Ok(None),
        }
    }
}
