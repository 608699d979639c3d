//! The engines, one in each file behind the trait [`Engine`], and the choice between them.

mod auto;
mod batched;
mod chain;
mod cost;
mod design;
mod engine;
mod krylov;
mod limit;
mod plain;
mod subspace;

pub(crate) use auto::{choose, choose_for_spectra, coarse_plan, engine_of, settle};
pub(crate) use cost::{Cost, F64_BYTES, likely_steps};
pub(crate) use engine::{Block, Engine, Samples};

/// Counts the changes to what the engines and designs compute, beyond rounding. Stored trials record it, so that those of
/// an earlier one are not taken for today's. Release 0.1.0 had 0.
pub const REVISION: u32 = 3;
