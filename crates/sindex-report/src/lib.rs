//! Plots fit for a paper, tables, and a self-contained HTML page, from plain series and text.
//!
//! ```
//! use sindex_report::{Axis, Datum, Format, Plot, Series};
//!
//! let data = [Datum::new(1.0, 0.2).within(0.1, 0.3), Datum::new(2.0, 0.6).within(0.5, 0.7)];
//! let curve = Series::curve(data).labelled("d = 64");
//! let plot = Plot::new("Recovery", Axis::linear("δ"), Axis::linear("overlap²")).with(curve);
//! assert!(plot.render(Format::Svg)?.starts_with(b"<svg"));
//! # Ok::<(), sindex_report::ReportError>(())
//! ```
//!
//! SVG is always there. PNG and PDF need the Cargo features `png` and `pdf`, which are on by default, and
//! [`Format::available`] lists the formats of a build.
//!
//! # The source
//!
//! | Part | Its job |
//! |---|---|
//! | `draw/` | a plot's frame, series, marks and legend |
//! | `heat/` | heat maps |
//! | `arrange.rs` | lays either out on a sheet |
//! | `canvas.rs` | writes the SVG |

mod appearance;
mod arrange;
mod axis;
mod canvas;
mod chart;
mod draw;
mod error;
mod export;
mod glyphs;
mod heat;
mod off_scale;
mod page;
mod plot;
mod raster;
mod series;
mod sheet;
mod table;
mod text;
mod ticks;

pub use appearance::Appearance;
pub use axis::Axis;
pub use chart::Chart;
pub use error::ReportError;
pub use export::Format;
pub use heat::map::{HeatCell, HeatMap};
pub use page::{Section, page};
pub use plot::Plot;
pub use raster::Raster;
pub use series::{Color, Datum, Series};
pub use table::{Table, significant};
