//! Experiments: one [`Settings`] type, runs, durable sweeps over grids, and their statistics.
//!
//! ```
//! use sindex_lab::{Control, Settings, Stop};
//!
//! let run = Settings::new().with("d", 32)?.with("eta", "1/M^2")?.with("trials", 2)?.resolve()?;
//! let trials = run.execute(&Control::new())?;
//! assert_eq!(trials[0].stop_reason(), Some(Stop::Converged));
//! assert!(trials[0].error_sq.is_some_and(|error_sq| error_sq < 1e-12));
//! # Ok::<(), sindex_lab::LabError>(())
//! ```
//!
//! # The source
//!
//! | Part | Its job |
//! |---|---|
//! | `settings/` | the table of keys, the defaults that follow from the problem, and the registry |
//! | `observe/` | an observable a file |
//! | `problem/` | X, labels and starts |
//! | `engines/` | an engine a file, and the choice among them |
//! | `run/` | jobs and results |
//! | `stats/`, `theory/`, `spectra/` | what is computed beside training |
//! | `limit/` | gains with errors, and the mean of repeats at d = ∞ |
//! | `sweep/` | the grid, searches, shards and the folder |

mod control;
mod engines;
mod error;
mod format;
mod limit;
mod observe;
mod point;
mod problem;
mod run;
mod settings;
mod spectra;
pub mod stats;
mod sweep;
mod theory;

pub use control::Control;
pub use engines::REVISION;
pub use error::LabError;
pub use format::{FORMAT, csv_number, write_json};
pub use limit::{CurveEnd, Gain, GainSeries, GainStudy, MeanFieldPath, MeanFieldQuery, PathEnd, PathKind};
pub use observe::{HessianLaw, Needs, NoLimit, Observable, View};
pub use point::{Field, Iterate, NetworkState, PathPoint};
pub use run::{Run, TrialResult};
pub use settings::{
    Decay, DesignKind, EngineKind as Engine, Goal, KEYS, Key, Loss, MatrixKind, Method, OptionsSet, OwnStart, Readout,
    Registry, Resolved, Settings, Start, StartView,
};
pub use sindex_losses::Geometry;
pub use sindex_model::Precision;
pub use sindex_optim::{Stop, StopRule};
pub use spectra::{LowPair, Spectrum, SpectrumQuery};
pub use sweep::{AfterShard, Cell, CellPlan, CellResults, Progress, Results, Scale, Shard, Sweep, Threshold};
pub use theory::{THEORY_TABLES, TheoryQuery, TheoryRows, TheoryTable};
