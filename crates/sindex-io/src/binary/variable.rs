//! An entry in the list of an archive.

use std::fmt;

use crate::error::excerpt;
use crate::refusal::Refusal;

/// Each variable is opened to list it, so this bounds the time that a file can take.
pub(super) const MOST_VARIABLES: usize = 10_000;
pub(super) const TOO_MANY_VARIABLES: Refusal = Refusal::new(
    "a file of more than 10,000 variables",
    "save only the ones that are needed",
);

/// A header may claim thousands of axes, and a message has room for a few.
const MOST_AXES_SHOWN: usize = 8;

/// What its header says about one variable of an [`Archive`](crate::Archive). It displays as its name and shape.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Variable {
    pub(super) name: String,
    pub(super) shape: Vec<usize>,
    pub(super) is_real: bool,
    /// The index of a ZIP member, or the offset of a MAT element.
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
        self.is_real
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
