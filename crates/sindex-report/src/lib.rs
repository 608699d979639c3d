//! Plots fit for a paper, tables, and a self-contained HTML page, from plain series and text.
//!
//! ```
//! use sindex_report::{Axis, Datum, Format, Plot, Series};
//!
//! let data = [Datum::new(1.0, 0.2).within(0.1, 0.3), Datum::new(2.0, 0.6).within(0.5, 0.7)];
//! let plot = Plot::new("Recovery", Axis::linear("δ"), Axis::linear("overlap²")).with(Series::curve(data).labelled("d = 64"));
//! assert!(plot.render(Format::Svg)?.starts_with(b"<svg"));
//! # Ok::<(), sindex_report::ReportError>(())
//! ```

mod axis;
mod draw;
mod export;
mod heat;
mod page;
mod plot;
mod table;

pub use axis::Axis;
pub use export::{Format, ReportError};
pub use heat::HeatMap;
pub use page::{Section, page};
pub use plot::{Color, Datum, Plot, Series};
pub use table::{Table, significant};
