//! What can keep a run from starting.

use sindex_model::ModelError;

/// Why a run could not start.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum OptimError {
    #[error(transparent)]
    Model(#[from] ModelError),
    #[error("the krylov engine needs a gradient that is linear in θ: the quadratic link with the correlation loss")]
    NotLinear,
    #[error("{what} must be a positive number, not {value}")]
    NotPositive { what: &'static str, value: f64 },
    #[error(
        "this needs steps of the form θ ← (1 − ηλ)·θ − η·g, and the rule takes others; correct its `eta_at` and \
         `weight_decay`, or declare a weaker class"
    )]
    WrongClass,
    #[error("{0} follows a single neuron; train a network by descent, SGD or the chain")]
    NotForNetworks(&'static str),
    #[error(
        "the chain needs d ≥ {needed} here: the indices, the neurons and the batch must fit in it; use stored rows"
    )]
    NoRoom { needed: u64 },
    #[error(transparent)]
    Network(#[from] sindex_network::NetworkError),
}

pub(crate) fn positive(what: &'static str, value: f64) -> Result<(), OptimError> {
    if value > 0.0 && value.is_finite() {
        Ok(())
    } else {
        Err(OptimError::NotPositive { what, value })
    }
}

/// False if the product ran out of its memory budget, which ends a trial but is no error.
pub(crate) fn within_budget(product: Result<(), ModelError>) -> Result<bool, OptimError> {
    match product {
        Ok(()) => Ok(true),
        Err(ModelError::Exhausted { .. }) => Ok(false),
        Err(error) => Err(error.into()),
    }
}
