//! Estimates with 95% intervals.
//!
//! [`Trials`] gives those of a run or a cell: it knows which trials share an X, and which never arrived. It builds on
//! [`Sample`], which takes any values in blocks. The functions [`mean`], [`median`], [`fraction`], [`bootstrap`] and
//! [`crossing`] are the textbook intervals, for independent values only. A [`Search`] finds the value at which half
//! of the trials succeed.

mod arrival;
mod estimate;
mod limit;
mod line;
mod quantity;
mod sample;
mod search;
mod spline;
mod trials;

pub use arrival::{Arrival, Steps};
pub(crate) use estimate::NORMAL_QUANTILE;
pub use estimate::{Estimate, bootstrap, fraction, mean, median};
pub use line::Line;
pub use quantity::Quantity;
pub use sample::Sample;
pub use search::{Finding, Probe, Search, Trend, Within};
pub use spline::{MonotoneSpline, crossing, crossing_of_band};
pub use trials::Trials;
