//! What the panels of Figure 1 share: the final overlap of spherical descent on the correlation loss, against δ.

use sindex_lab::stats::{Estimate, Line, Quantity};
use sindex_lab::{CellResults, Results};
use sindex_report::{Axis, Datum, Plot};

use crate::paper::shared::dimensions::{Dimension, by_dimension, from_first_to_last};
use crate::paper::shared::provenance::{listed, provenance};
use crate::reduce::needed::{Needed, NeededAt};
use crate::reduce::points::with_error;

/// The δ at which the text quotes the curves of a truncated link: low on their rise, high on it, and past it.
const QUOTED_DELTAS: [f64; 3] = [2.0, 4.0, 8.0];

/// A statistic of a cell.
type Statistic = fn(&CellResults) -> Option<Estimate>;

/// What was run, in words.
pub(crate) fn describe(results: &Results) -> String {
    let link = listed(results, |settings| settings.link.clone());
    let provenance = provenance(results);
    format!("Link {link}, correlation loss, sphere, η = 0.1, T = 1000 ln²d steps. {provenance}")
}

/// The mean final overlap² of the trials that did not diverge.
pub(crate) fn mean_overlap(cell: &CellResults) -> Option<Estimate> {
    let overlaps = cell.statistics().sample(Quantity::OverlapSq, |trial| trial.overlap_sq);
    overlaps.mean()
}

/// The slope in ln d of the mean overlap² at one δ, over the dimensions that `is_used`.
pub(crate) fn overlap_slope(results: &Results, delta: f64, is_used: impl Fn(usize) -> bool) -> Option<Estimate> {
    let cells = results
        .cells
        .iter()
        .filter(|cell| cell.settings.delta == delta && is_used(cell.settings.d));
    let point = |cell: &CellResults| Some(((cell.settings.d as f64).ln(), mean_overlap(cell)?));
    Some(Line::fit(&Vec::from_iter(cells.filter_map(point)))?.slope)
}

pub(crate) fn empty_overlap_plot(title: &str) -> Plot {
    let y_axis = Axis::linear("overlap²").between(0.0, 1.0);
    Plot::new(title, Axis::linear("δ = n/d"), y_axis)
}

/// Mean overlap² against δ, with a curve for each d.
pub(crate) fn overlap_plot(title: &str, results: &Results) -> Plot {
    let mut plot = empty_overlap_plot(title);
    for dimension in by_dimension(results) {
        plot.add(dimension.curve(against_delta(&dimension.cells, mean_overlap)));
    }
    plot
}

/// Some values of [`overlap_plot`], in words.
pub(crate) fn quote_overlaps(results: &Results) -> String {
    let at_each = QUOTED_DELTAS.map(|delta| format!("{} at δ = {delta}", quote_at(delta, results, mean_overlap)));
    format!("The mean final overlap² goes {}.", at_each.join("; "))
}

/// The δ at which the mean overlap² reaches `target`.
pub(crate) fn delta_needed(dimension: &Dimension, target: f64) -> Option<NeededAt> {
    let point = |cell: &&CellResults| Some((cell.settings.delta, mean_overlap(cell)?));
    let means: Vec<_> = dimension.cells.iter().filter_map(point).collect();
    Some(NeededAt {
        d: dimension.d,
        needed: Needed::crossing(&means, target)?,
    })
}

pub(crate) fn against_delta(cells: &[&CellResults], statistic: Statistic) -> Vec<Datum> {
    let point = |cell: &&CellResults| Some(with_error(cell.settings.delta, statistic(cell)?));
    cells.iter().filter_map(point).collect()
}

/// How `statistic` at one δ changes from the least d to the largest.
pub(crate) fn quote_at(delta: f64, results: &Results, statistic: Statistic) -> String {
    let quote = |cell: &CellResults| Some((cell.settings.d, format!("{:.2}", statistic(cell)?.value)));
    let cells = results.cells.iter().filter(|cell| cell.settings.delta == delta);
    from_first_to_last(&cells.filter_map(quote).collect::<Vec<_>>())
}
