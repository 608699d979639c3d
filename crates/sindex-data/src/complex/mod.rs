//! The data of a complex fit: a complex X, masks with their frames, or a real X for a complex θ.

mod arrays;
mod camera;
mod measurements;
mod read;
mod shapes;

pub use measurements::{Measurements, Sensors};
pub use read::MeasurementFiles;
