//! Why no estimate was made.

/// A request that cannot be met. Data that the model does not explain is no error: it gets a
/// [`Verdict`](crate::Verdict).
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum FitError {
    #[error(transparent)]
    Link(#[from] sindex_links::LinkError),
    #[error(transparent)]
    Model(#[from] sindex_model::ModelError),
    #[error(transparent)]
    Optim(#[from] sindex_optim::OptimError),
    #[error(transparent)]
    Spectral(#[from] sindex_spectral::SpectralError),
    #[error("there is no solver `{0}`; use auto, gd, spectral, optimal-spectral or amplitude-flow")]
    UnknownSolver(String),
    #[error("the solver {solver} needs {needs}; use the solver auto")]
    Unsuited { solver: &'static str, needs: &'static str },
    #[error("{what} holds {value:e} in row {row} (counting from 1); values must be finite and below 1e100 in size")]
    Value { what: &'static str, row: usize, value: f64 },
    #[error("X has {d} columns, and at most {most} can be fitted; if it is transposed, pass one row for each sample")]
    TooWide { d: usize, most: usize },
    #[error("cancelled")]
    Cancelled,
}
