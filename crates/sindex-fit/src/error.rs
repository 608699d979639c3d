//! Why no estimate was made.

use sindex_model::Matrix;

/// Values must be smaller than this, so that sums of their squares cannot overflow.
pub(crate) const VALUE_LIMIT: f64 = 1e100;

/// A request that cannot be met. Data that the model does not explain is no error: it gets a verdict.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum FitError {
    /// The link could not be made.
    #[error(transparent)]
    Link(#[from] sindex_links::LinkError),
    /// Shapes do not agree, or a product failed.
    #[error(transparent)]
    Model(#[from] sindex_model::ModelError),
    /// Gradient descent could not start.
    #[error(transparent)]
    Optim(#[from] sindex_optim::OptimError),
    /// An eigenvalue problem could not be solved.
    #[error(transparent)]
    Spectral(#[from] sindex_spectral::SpectralError),
    /// No solver has this name.
    #[error("there is no solver `{0}`; use auto, gd, spectral, optimal-spectral or amplitude-flow")]
    UnknownSolver(String),
    /// The solver cannot fit this model.
    #[error("the solver {solver} needs {needs}; use the solver auto")]
    Unsuited {
        /// The solver's name.
        solver: &'static str,
        /// What the model lacks.
        needs: &'static str,
    },
    /// A value is NaN, or too large to be squared and summed.
    #[error("{what} holds {value:e} in row {row} (counting from 1); values must be finite and below 1e100 in size")]
    Value {
        /// The array that holds it.
        what: &'static str,
        /// Its row, counting from 1.
        row: usize,
        /// The value.
        value: f64,
    },
    /// The d × d matrices of a fit would be too large.
    #[error("X has {d} columns, and at most {most} can be fitted; if it is transposed, pass one row for each sample")]
    TooWide {
        /// The number of columns.
        d: usize,
        /// The most that can be fitted.
        most: usize,
    },
    /// No family has this name.
    #[error("there is no family `{0}`; use gaussian, poisson or binomial")]
    UnknownFamily(String),
    /// No penalty has this name.
    #[error("there is no penalty `{0}`; use auto, none, ridge or sparse")]
    UnknownPenalty(String),
    /// A ridge was asked of a model that has none.
    #[error(
        "a ridge needs a link that only rises or falls, or a learned one, and no offset; change ⟦link⟧ or ⟦penalty⟧"
    )]
    NoRidge,
    /// A label or a weight is outside the values that it may take.
    #[error("{what} holds {value} in row {row} (counting from 1); {remedy}")]
    OutOfRange {
        /// The array that holds it.
        what: &'static str,
        /// Its row, counting from 1.
        row: usize,
        /// The value.
        value: f64,
        /// What is allowed.
        remedy: &'static str,
    },
    /// No row has any weight.
    #[error("the weights or counts are all zero; give some row a positive weight")]
    ZeroWeights,
    /// The link cannot give the means of this family.
    #[error("the family binomial needs a link with values from 0 to 1, which `{0}` is not; use logistic or auto")]
    NotProbabilities(String),
    /// The numbers of a stored spline do not describe one.
    #[error("a spline needs four finite coefficients or more, and a low end below its high one; fit again")]
    BadSpline,
    /// The observer asked to stop.
    #[error("cancelled")]
    Cancelled,
}

/// Refuses a value that is NaN or reaches [`VALUE_LIMIT`]. `index` is its row, counting from 0.
pub(crate) fn check_value(what: &'static str, index: usize, value: f64) -> Result<(), FitError> {
    if value.abs() < VALUE_LIMIT {
        return Ok(());
    }
    Err(FitError::Value {
        what,
        row: index + 1,
        value,
    })
}

/// [`check_value`] for the entries of row `index` of X.
pub(crate) fn check_row(index: usize, row: &[f64]) -> Result<(), FitError> {
    // Without an early exit the loop becomes vector instructions.
    if row.iter().fold(true, |all, value| all & (value.abs() < VALUE_LIMIT)) {
        return Ok(());
    }
    row.iter().try_for_each(|&value| check_value("X", index, value))
}

/// [`check_value`] for these `rows` of X.
pub(crate) fn check_entries(x: &Matrix, rows: impl IntoIterator<Item = usize>) -> Result<(), FitError> {
    let mut row = vec![0.0; x.d()];
    for index in rows {
        x.read_row(index, &mut row);
        check_row(index, &row)?;
    }
    Ok(())
}

/// [`check_value`] for a vector with one entry for each row.
pub(crate) fn check_column(what: &'static str, values: &[f64]) -> Result<(), FitError> {
    for (index, &value) in values.iter().enumerate() {
        check_value(what, index, value)?;
    }
    Ok(())
}
