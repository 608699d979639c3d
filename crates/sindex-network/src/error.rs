//! What can be wrong with a teacher or a network.

/// Why a teacher or overlaps could not be made.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum NetworkError {
    #[error(transparent)]
    Link(#[from] sindex_links::LinkError),
    #[error(transparent)]
    Formula(#[from] sindex_formula::FormulaError),
    #[error("the teacher `{name}` {problem}")]
    Teacher { name: String, problem: String },
    #[error("the shapes disagree: {0}")]
    Shape(&'static str),
}

pub(crate) fn require_shape(holds: bool, otherwise: &'static str) -> Result<(), NetworkError> {
    if holds {
        Ok(())
    } else {
        Err(NetworkError::Shape(otherwise))
    }
}
