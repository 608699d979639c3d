//! A sensible picture of any sweep.
//!
//! A `request` is completed from the sweep's `grid` into a `layout`, which is drawn as `curves`, a `heat_map` or
//! `thresholds` of one `measure`. Its axes may be a `formula`, its curves may get `laws`, and it may be cut into `panels`.
//! A sweep with searches is drawn as what they have `found`.

mod axes;
mod bars;
mod caveats;
mod curves;
mod formula;
mod found;
mod grid;
mod heat_map;
mod laws;
mod layout;
mod limits;
mod marks;
mod measure;
mod neurons;
mod panels;
pub(crate) mod picture;
mod prediction;
pub(crate) mod request;
#[cfg(test)]
mod tests;
mod thresholds;
