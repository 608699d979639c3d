//! Why no estimate was made.

use sindex_fit::FitError;

/// Values must be smaller than this, so that sums of their squares cannot overflow.
const VALUE_LIMIT: f64 = 1e100;

/// A request that cannot be met. Data that the model does not explain is no error: it gets a verdict.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message shows what its fields are")]
pub enum PhaseError {
    /// Shapes do not agree.
    #[error(transparent)]
    Model(#[from] sindex_model::ModelError),
    /// The link is not one of those that complex data can have.
    #[error("a complex fit takes the link quadratic (intensities), abs (amplitudes), hard:M or hard:auto, not `{0}`")]
    Link(String),
    /// The family is not one of those that complex data can have.
    #[error("a complex fit takes the family gaussian or poisson, not {0}")]
    Family(sindex_fit::Family),
    /// A value is outside those that it may take. Entries count from 1.
    #[error("{what} holds {value:e} in entry {entry} (counting from 1); {remedy}")]
    Value {
        what: &'static str,
        entry: usize,
        value: f64,
        remedy: &'static str,
    },
    /// The frames cannot be those of the masks.
    #[error(
        "frames of {} × {} cannot be those of masks of {} × {}; give frames of at least the masks' size, \
         with at most 4·10⁹ pixels in all",
        frame[0], frame[1], mask[0], mask[1]
    )]
    Frame { frame: [usize; 2], mask: [usize; 2] },
    /// X measures nothing.
    #[error("X is zero, so the labels say nothing about θ; check the matrix, the masks or the operator")]
    ZeroOperator,
    /// No row has any weight.
    #[error("every row has a weight or a count of zero; give some row a positive one")]
    ZeroWeights,
    /// Nothing is complex.
    #[error("X has no imaginary part and θ is real, so nothing is complex; save X as real numbers, and fit that")]
    NothingComplex,
    /// The d × d matrices of a stored X would be too large.
    #[error("X has {d} columns, and at most {most} can be stored; give masks or an operator in its place")]
    TooWide { d: usize, most: usize },
    /// A sparse fit needs the entries of an operator.
    #[error(
        "a sparse fit stores an operator, and {n} × {d} is more than {most} entries; give masks as masks, or fit without the penalty"
    )]
    TooLargeForSparse { n: usize, d: usize, most: usize },
    /// The support of a sparse θ could not be sought.
    #[error("the nonzero entries could not be sought: {0}")]
    Selection(String),
    /// The two products of an [`Operator`](crate::Operator) do not belong together.
    #[error(
        "the adjoint is not that of the forward product: for random v and w, ⟨w, Xv⟩ is {forward:.4} and ⟨Xᴴw, v⟩ is \
         {adjoint:.4}; {remedy}"
    )]
    Adjoint {
        forward: num_complex::Complex64,
        adjoint: num_complex::Complex64,
        remedy: &'static str,
    },
    /// An operator's product is not linear over the complex numbers.
    #[error("the forward product is not linear in a complex θ; keep its imaginary part, or say that θ is real")]
    NotLinear,
    /// The eigenvalues of XᴴX were not found.
    #[error("XᴴX could not be factored; check that X is finite, and scale it")]
    Factorisation,
    /// The observer asked to stop.
    #[error("cancelled")]
    Cancelled,
}

impl From<FitError> for PhaseError {
    fn from(error: FitError) -> Self {
        match error {
            FitError::Cancelled => Self::Cancelled,
            FitError::Model(error) => Self::Model(error),
            other => Self::Selection(other.to_string()),
        }
    }
}

/// Refuses the first of `values` that `is_allowed` does not.
pub(crate) fn check_each(
    what: &'static str,
    values: impl Iterator<Item = f64>,
    is_allowed: fn(f64) -> bool,
    remedy: &'static str,
) -> Result<(), PhaseError> {
    match (1..).zip(values).find(|&(_, value)| !is_allowed(value)) {
        Some((entry, value)) => Err(PhaseError::Value {
            what,
            entry,
            value,
            remedy,
        }),
        None => Ok(()),
    }
}

/// Refuses a value that is NaN, or too large to be squared and summed.
pub(crate) fn check_finite(what: &'static str, values: impl Iterator<Item = f64>) -> Result<(), PhaseError> {
    let remedy = "values must be finite and below 1e100 in size";
    check_each(what, values, |value| value.abs() < VALUE_LIMIT, remedy)
}
