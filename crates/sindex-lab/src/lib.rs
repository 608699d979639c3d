//! Experiments: one [`Settings`] type, runs, durable sweeps over grids, and their statistics.
//!
//! ```
//! use sindex_lab::{Control, Settings};
//!
//! let run = Settings::new().with("d", 32)?.with("eta", "1/M^2")?.with("trials", 2)?.resolve()?;
//! let trials = run.execute(&Control::new())?;
//! assert!(trials.iter().all(|trial| trial.stop == "converged" && trial.error_sq < Some(1e-12)));
//! # Ok::<(), sindex_lab::LabError>(())
//! ```

mod choices;
mod contest;
mod control;
mod cost;
mod data;
mod engines;
mod error;
mod fit;
mod grid;
mod keys;
mod problem;
mod record;
mod resolve;
mod results;
mod run;
mod schedule;
mod settings;
mod spectrum;
mod start;
pub mod stats;
mod store;
mod sweep;
mod sweep_work;
mod theory;
mod theory_query;
mod train;

pub use choices::{DesignKind, Engine, Loss, MatrixKind, Method};
pub use control::Control;
pub use cost::available_memory;
pub use data::Dataset;
pub use error::LabError;
pub use fit::Fitted;
pub use grid::Scale;
pub use keys::{KEYS, Key};
use problem::Problem;
pub use record::{Field, PathPoint, TrialResult};
pub use results::{CellResults, Results};
pub use run::Run;
pub use settings::{Resolved, Settings};
pub use sindex_losses::Geometry;
pub use sindex_model::Precision;
pub use sindex_optim::StopRule;
pub use spectrum::{Spectrum, SpectrumRequest};
pub use start::Start;
pub use sweep::{Cell, Sweep};
pub use sweep_work::{CellPlan, Shard};
pub use theory::{THEORY_TABLES, TheoryTable};
pub use theory_query::{TheoryQuery, TheoryRows};

/// The format version of every JSON value and stored folder.
pub const FORMAT: u32 = 1;
