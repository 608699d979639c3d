//! What can be wrong with a link's spelling.

pub(crate) const SPELLINGS: &str = "quadratic, hard:M, smooth:M, abs, relu, gelu, tanh, erf, linear, exp, softplus, \
                                    logistic, hermite:k or a formula in z";

/// Why a link could not be made.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum LinkError {
    #[error("unknown link `{0}`; use {SPELLINGS}")]
    Unknown(String),
    #[error("the truncation level M must be a positive number, not `{0}`; write it as in hard:8")]
    Level(String),
    #[error("the degree k must be a whole number from 1 to 12, not `{0}`; write it as in hermite:3")]
    Degree(String),
    #[error(
        "`{0}` has several indices, which only the teacher of run, sweep, sample, spectrum and the theory tables \
         threshold, optimal-spectral and saad-solla may have; use a formula in z"
    )]
    SeveralIndices(String),
    #[error(transparent)]
    Formula(#[from] sindex_formula::FormulaError),
    #[error("the link `{name}` {problem}")]
    Unusable { name: String, problem: String },
}
