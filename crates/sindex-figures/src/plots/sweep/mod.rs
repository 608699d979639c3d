//! A sensible picture of any sweep.
//!
//! A `request` is completed from the sweep's `grid` into a `layout`, which is drawn as `curves`, a `heat_map` or
//! `thresholds` of one `measure`.

mod caveats;
mod curves;
mod grid;
mod heat_map;
mod layout;
mod limits;
mod marks;
mod measure;
mod neurons;
pub(crate) mod picture;
mod prediction;
pub(crate) mod request;
#[cfg(test)]
mod tests;
mod thresholds;
