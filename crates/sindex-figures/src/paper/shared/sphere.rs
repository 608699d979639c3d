//! What the panels of Figure 1 share: the final overlap of spherical descent on the correlation loss, against δ.

use sindex_lab::stats::{Estimate, Quantity};
use sindex_lab::{CellResults, Results};
use sindex_report::{Axis, Datum, Plot};

use crate::paper::shared::dimensions::by_dimension;
use crate::paper::shared::provenance::{listed, provenance};
use crate::reduce::points::datum;
use crate::reduce::words::bracketed;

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
    let sentences = QUOTED_DELTAS.map(|delta| quote_at(delta, results, mean_overlap));
    format!("The mean final overlap². {}", sentences.join(" "))
}

pub(crate) fn against_delta(cells: &[&CellResults], statistic: Statistic) -> Vec<Datum> {
    let point = |cell: &&CellResults| Some(datum(cell.settings.delta, statistic(cell)?));
    cells.iter().filter_map(point).collect()
}

/// A sentence that gives `statistic` at one δ for every d.
pub(crate) fn quote_at(delta: f64, results: &Results, statistic: Statistic) -> String {
    let quote = |cell: &CellResults| Some(format!("{} at d = {}", bracketed(statistic(cell)?), cell.settings.d));
    let cells = results.cells.iter().filter(|cell| cell.settings.delta == delta);
    let values: Vec<String> = cells.filter_map(quote).collect();
    format!("At δ = {delta} it is {}.", values.join(", "))
}
