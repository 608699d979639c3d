//! A laboratory for single-index learning, y = σ(⟨x, θ*⟩). This crate is the `sindex` program, and re-exports the
//! libraries under it, each of which can be used alone. Items that the documentation hides are plumbing between
//! these crates, and may change.
//!
//! ```
//! use sindex::lab::{Control, Settings};
//!
//! let run = Settings::new().with("loss", "correlation")?.with("d", 32)?.with("steps", 300)?.resolve()?;
//! assert!(run.execute(&Control::new())?[0].overlap_sq > Some(0.5));
//! # Ok::<(), sindex::lab::LabError>(())
//! ```

#[cfg(feature = "cli")]
pub mod cli;

pub use sindex_claims as claims;
pub use sindex_figures as figures;
pub use sindex_fit as fit;
pub use sindex_formula as formula;
pub use sindex_io as io;
pub use sindex_lab as lab;
pub use sindex_links as links;
pub use sindex_losses as losses;
pub use sindex_model as model;
pub use sindex_optim as optim;
pub use sindex_report as report;
pub use sindex_spectral as spectral;
pub use sindex_theory as theory;

macro_rules! experiments {
    ($($name:literal),+ $(,)?) => {
        &[$(($name, include_str!(concat!("../../../data/experiments/", $name, ".toml")))),+]
    };
}

/// The name and text of each sweep file that the figures read.
pub const EXPERIMENTS: &[(&str, &str)] = experiments![
    "fig1a",
    "fig1b",
    "fig1b-every-step",
    "fig1b-smooth",
    "fig2",
    "separation-sgd",
    "separation-quadratic",
    "separation-truncated",
    "separation-steps",
    "escape"
];
