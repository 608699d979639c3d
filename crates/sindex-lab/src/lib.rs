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

mod control;
mod data;
mod engines;
mod error;
mod fit;
mod format;
mod limit;
mod memory;
mod point;
mod problem;
mod run;
mod settings;
mod sweep;
mod tables;

pub use control::Control;
pub use data::{Annotation, Dataset, MeasurementFiles, Measurements, NewRows, ReadOptions};
pub use engines::REVISION;
pub use error::LabError;
pub use fit::{Fitted, Remarks, Retrieved};
pub use format::FORMAT;
pub use limit::{CurveEnd, Gain, GainSeries, GainStudy, MeanFieldPath, PathEnd};
pub use memory::{FreeMemory, available_memory, most_threads};
pub use point::{Field, Iterate, NetworkState, PathPoint};
pub use run::{Run, TrialResult};
pub use settings::{
    Decay, DesignKind, EngineKind as Engine, Goal, KEYS, Key, Loss, MatrixKind, Method, Readout, Registry, Resolved,
    Settings, Start,
};
pub use sindex_losses::Geometry;
pub use sindex_model::Precision;
pub use sindex_optim::{Stop, StopRule};
#[doc(hidden)]
pub use sweep::{AfterShard, Progress};
pub use sweep::{Cell, CellPlan, CellResults, Results, Scale, Shard, Sweep, Threshold};
pub use tables::{LowPair, Spectrum, SpectrumRequest, THEORY_TABLES, TheoryQuery, TheoryRows, TheoryTable, stats};
