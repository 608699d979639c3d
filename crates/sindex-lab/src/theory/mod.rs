//! Tables of theory, asked for by name.

mod catalogue;
mod inputs;
mod lists;
mod networks;
mod query;
mod rows;

pub use catalogue::{THEORY_TABLES, TheoryTable};
pub(crate) use lists::numbers;
pub use query::{TheoryQuery, TheoryRows};
