//! Pictures of results, and the figures of the paper.
//!
//! Anyone's results are drawn by [`SweepView`] (a sweep), [`trajectory_plot`], [`spectrum_plot`], [`theory_plot`],
//! [`network_plot`] and [`gain_plot`]. A figure of the paper is some sweep files, a reduction of their
//! results, and what theory says about them; [`Reproduction`] makes those.
//!
//! ```
//! use sindex_figures::Reproduction;
//! use sindex_lab::Control;
//!
//! let experiments = [("fig2", "d = [16, 32]\ntrials = 4\nsteps = 3000\nrecord_every = 100")];
//! let folder = tempfile::tempdir()?;
//! Reproduction::new(&experiments, folder.path()).make(&["fig2a"], &Control::new())?;
//! assert!(folder.path().join("fig2a.svg").exists());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Without the Cargo features `png` and `pdf`, which are on by default, pictures are written only as SVG.
//!
//! # The source
//!
//! | Part | Its job |
//! |---|---|
//! | `reduce/` | means, crossings and fits in ln d, as points to plot |
//! | `plots/` | pictures of anyone's sweep, run, spectrum, fit or table of theory |
//! | `paper/` | a figure a file, what they draw from, and their catalogue |

// `paper` builds on `plots`, and both on `reduce`.
mod error;
mod paper;
mod plots;
mod reduce;
#[cfg(test)]
mod testing;

pub use error::FigureError;
pub use paper::catalogue::figure_names;
pub use paper::reproduction::Reproduction;
pub use paper::sources::experiments::StoredSweep;
pub use plots::files::{PlotFiles, font_warning, write_plot};
pub use plots::gain::gain_plot;
pub use plots::network::{NetworkQuantity, network_plot};
pub use plots::spectrum::spectrum_plot;
pub use plots::sweep::picture::{LawOfCurve, Picture};
pub use plots::sweep::request::SweepView;
pub use plots::theory::theory_plot;
pub use plots::trajectory::{trajectory_plot, usual_results};
pub use reduce::points::{Extent, spaced};
