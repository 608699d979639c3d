//! An entry in the list of an archive.

use std::fmt;

use crate::error::excerpt;
use crate::refusal::{COMPLEX, Refusal, TOO_MANY_AXES};

/// Each variable is opened to list it, so this bounds the time that a file can take.
pub(super) const MOST_VARIABLES: usize = 10_000;
pub(super) const TOO_MANY_VARIABLES: Refusal = Refusal::new(
    "a file of more than 10,000 variables",
    "save only the ones that are needed",
);

/// A header may claim thousands of axes, and a message has room for a few.
const MOST_AXES_SHOWN: usize = 8;

/// Only scalars, vectors and matrices are read as an `Array`.
const MOST_AXES: usize = 2;

/// What the entries of a dense array are.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Numbers {
    Real,
    Complex,
}

impl Numbers {
    /// Refuses what can only be read as a `Tensor`.
    pub(super) fn check_real_matrix(self, shape: &[usize]) -> Result<(), Refusal> {
        match self {
            Self::Complex => Err(COMPLEX),
            Self::Real if shape.len() > MOST_AXES => Err(TOO_MANY_AXES),
            Self::Real => Ok(()),
        }
    }
}

/// What its header says about one variable of an [`Archive`](crate::Archive). It displays as its name and shape.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Variable {
    pub(super) name: String,
    pub(super) shape: Vec<usize>,
    /// `None` if it is not a dense array of numbers.
    pub(super) numbers: Option<Numbers>,
    /// The index of a ZIP member, or the offset of a MAT element. HDF5 goes by the name.
    pub(super) place: u64,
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
        self.numbers
            .is_some_and(|numbers| numbers.check_real_matrix(&self.shape).is_ok())
    }

    /// Whether it is a dense array of complex numbers.
    pub fn is_complex(&self) -> bool {
        self.numbers == Some(Numbers::Complex)
    }

    /// Whether it is a dense array of numbers, of any kind and shape, which loads as a [`Tensor`](crate::Tensor).
    pub fn is_numeric(&self) -> bool {
        self.numbers.is_some()
    }
}

impl fmt::Display for Variable {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "`{}`", excerpt(&self.name))?;
        if self.shape.is_empty() {
            return Ok(());
        }

        let sizes: Vec<String> = self.shape.iter().take(MOST_AXES_SHOWN).map(usize::to_string).collect();
        write!(out, " ({})", sizes.join(" × "))
    }
}
