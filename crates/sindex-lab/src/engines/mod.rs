//! The engines, one in each file behind the trait [`Engine`], and the choice between them.

mod auto;
mod batched;
mod chain;
mod cost;
mod design;
mod engine;
mod krylov;
mod plain;
mod subspace;

pub(crate) use auto::{choose, choose_for_spectra, engine_of, settle};
pub(crate) use cost::{Cost, F64_BYTES, likely_steps};
pub(crate) use engine::{Block, Engine, Samples};
