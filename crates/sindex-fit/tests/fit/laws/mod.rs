//! What every fit obeys, whatever its link, family and flags.

mod choice;
mod folds;
mod models;
mod regression;
mod repeats;
mod units;
