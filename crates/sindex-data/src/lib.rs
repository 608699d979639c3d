//! Someone's own X and y, from files or from arrays in memory.
//!
//! `sindex-io` turns bytes into tables and arrays. This crate decides what they mean: which columns or variables are
//! X, which is y, and which only identify the rows. Each guess becomes a note for the user. It knows no fitter
//! and no engine.
//!
//! ```
//! let folder = tempfile::tempdir()?;
//! let file = folder.path().join("table.csv");
//! std::fs::write(&file, "id,a,b,y\nfirst,1,0,4\nsecond,3,1,49\n")?;
//!
//! let data = sindex_data::Dataset::read(&file, None, None)?;
//! assert_eq!((data.x().d(), data.labels()), (2, &[4.0, 49.0][..]));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # The source
//!
//! | Part | Its job |
//! |---|---|
//! | `memory/` | the system's limits |
//! | `coding/` | words and dates as numbers |
//! | `complex/` | tensors, masks and frames |

mod advice;
mod annotations;
mod arrays;
mod choice;
mod coding;
mod columns;
mod complex;
mod dataset;
mod date_order;
mod directions;
mod error;
mod id_column;
mod identifiers;
mod labels;
mod matching;
mod memory;
mod missing;
mod names;
mod new_rows;
mod options;
mod origin;
mod per_file;
mod provenance;
mod read;
mod roles;
mod source;
mod variables;

pub use annotations::{Annotation, Annotations};
pub use complex::{MeasurementFiles, Measurements, Sensors};
pub use dataset::Dataset;
pub use date_order::DateOrder;
pub use error::{DataError, OutOfMemory};
pub use id_column::IdColumn;
pub use memory::{FreeMemory, available_memory, most_threads};
pub use new_rows::{Layout, NewRows};
pub use options::{ReadOptions, StoredOptions};
pub use provenance::{Provenance, write_sample};
