//! The figures: each is some sweep files, a reduction of their results, and what theory says about them.
//!
//! ```
//! use sindex_figures::Reproduction;
//! use sindex_lab::Control;
//!
//! let experiments = [("fig2", "d = [16, 32]\ntrials = 4\nsteps = 3000\nrecord_every = 100")];
//! let folder = tempfile::tempdir()?;
//! Reproduction::new(&experiments, folder.path()).make(&["fig2a"], &Control::new())?;
//! assert!(folder.path().join("fig2a.png").exists());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod axes;
mod catalogue;
mod claims;
mod error;
mod figure1;
mod figure2;
mod fit;
mod overlay;
mod panel;
mod recovery;
mod reduce;
mod reproduction;
mod search;
mod separation;
mod spectrum;
mod sweep_layout;
mod sweep_plot;
mod theory;
mod theory_plot;
mod trajectory;

pub use catalogue::figure_names;
pub use error::FigureError;
pub use fit::{fit_account, fit_page, fit_plot, fit_table};
pub use reproduction::Reproduction;
pub use spectrum::spectrum_plot;
pub use sweep_plot::{Picture, PlotRequest};
pub use theory_plot::theory_plot;
pub use trajectory::trajectory_plot;
