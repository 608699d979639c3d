//! The files of a fit. Real and complex fits share their list, so that each clears what the other left in a folder.

use std::path::Path;

use sindex_io::{Look, Outputs};

pub(super) const THETA_COLUMNS: [&str; 3] = ["column", "theta", "standard_error"];
pub(super) const PREDICTION_COLUMNS: [&str; 2] = ["z", "y"];

pub(super) fn outputs(folder: &Path) -> Outputs {
    Outputs::new(folder, "fit")
        .with_witness("fit.json", Look::json("theta"))
        .with_file("theta.csv", Look::columns(&THETA_COLUMNS))
        .with_file("theta.npy", Look::Npy)
        .with_file("predictions.csv", Look::columns(&PREDICTION_COLUMNS))
        .with_file("predictions.npy", Look::NONE)
}
