//! What every fit obeys, whatever its link, family and flags.

#[path = "../common/mod.rs"]
mod common;

mod choice;
mod folds;
mod models;
mod regression;
mod repeats;
mod units;
