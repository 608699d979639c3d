//! A laboratory for single-index learning, y = σ(⟨x, θ*⟩).
//!
//! [`commands`] is what the `sindex` program does, as typed requests and results, and `cli` (a default feature) is its
//! command line. A [`Registry`] brings your own links, losses and step rules to both. The libraries underneath are
//! re-exported, and each can be used alone.
//!
//! ```
//! use sindex::lab::{Control, Settings};
//!
//! let run = Settings::new().with("loss", "correlation")?.with("d", 32)?.with("steps", 300)?.resolve()?;
//! let trials = run.execute(&Control::new())?;
//! assert!(trials[0].overlap_sq.is_some_and(|overlap| overlap > 0.5));
//! # Ok::<(), sindex::lab::LabError>(())
//! ```

#[cfg(feature = "cli")]
pub mod cli;
pub mod commands;
mod experiments;

pub use experiments::EXPERIMENTS;
pub use sindex_lab::Registry;

pub use sindex_claims as claims;
pub use sindex_data as data;
pub use sindex_figures as figures;
pub use sindex_fit as fit;
pub use sindex_formula as formula;
pub use sindex_io as io;
pub use sindex_lab as lab;
pub use sindex_links as links;
pub use sindex_losses as losses;
pub use sindex_mean_field as mean_field;
pub use sindex_model as model;
pub use sindex_network as network;
pub use sindex_optim as optim;
pub use sindex_phase as phase;
pub use sindex_report as report;
pub use sindex_spectral as spectral;
pub use sindex_theory as theory;
