//! The data of a complex fit: a complex X, masks with their frames, or a real X for a complex θ.

mod arrays;
mod measurements;
mod read;

pub use measurements::{Measurements, Sensors};
pub use read::MeasurementFiles;
