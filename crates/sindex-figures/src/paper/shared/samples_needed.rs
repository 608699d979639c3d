//! The δ that one-pass SGD and full-batch descent need to reach a target.

use sindex_lab::{CellResults, Threshold};
use sindex_report::Color;

use crate::paper::shared::passage::median_steps_to_overlap;
use crate::reduce::needed::{Needed, NeededAt};

/// Methods that need δ ≳ log d are warm, and the other is cool.
pub(crate) const ONE_PASS_COLOR: Color = Color::Category(1);
pub(crate) const QUADRATIC_COLOR: Color = Color::Category(3);
pub(crate) const TRUNCATED_COLOR: Color = Color::Category(0);

/// The δ at which half of a cell's trials of one-pass SGD reach the overlap² `target`. Each step takes one sample, so
/// that is the median steps over d.
pub(crate) fn delta_of_one_pass(cell: &CellResults, target: f64) -> NeededAt {
    let d = cell.settings.d;
    let needed = median_steps_to_overlap(cell, target).scaled((d as f64).recip());
    NeededAt { d, needed }
}

/// What some searches have found, against d. One that gave neither a value nor a bound is left out.
pub(crate) fn found_by<'a>(searches: impl IntoIterator<Item = &'a Threshold>) -> Vec<NeededAt> {
    let found = |search: &Threshold| {
        Some(NeededAt {
            d: search.point.settings.d,
            needed: Needed::found_by(search)?,
        })
    };
    searches.into_iter().filter_map(found).collect()
}
