//! The fraction of Figure 1(b)'s trials that escaped from overlap 0.

use sindex_lab::CellResults;
use sindex_lab::stats::Estimate;
use sindex_report::{Axis, Plot};

use crate::error::FigureError;
use crate::paper::figure::Figure;
use crate::paper::panel::Panel;
use crate::paper::shared::dimensions::by_dimension;
use crate::paper::shared::sphere::{against_delta, quote_at};
use crate::paper::sources::context::Context;

pub(crate) const FIGURE: Figure = Figure::new("fig1b-escaped", draw).reading(&[EXPERIMENT]);

const EXPERIMENT: &str = "fig1b";
/// The overlap² from which a trial counts as escaped, as it does for the stop rule `settled`.
const ESCAPED: f64 = 0.3;
/// A δ at which some trials escape and others do not.
const QUOTED_DELTA: f64 = 3.0;
/// The top of the vertical axis, which keeps a curve at 1 off the frame.
const TOP: f64 = 1.02;

const SETTINGS: &str = "The trials of Figure 1(b). A mean overlap hides that some trials \
    escape and others stay near 0.";

fn draw(context: &Context) -> Result<Panel, FigureError> {
    let results = context.results(EXPERIMENT)?;

    let y_axis = Axis::linear(format!("fraction with overlap² ≥ {ESCAPED}")).between(0.0, TOP);
    let mut plot = Plot::new("Truncated link: trials that escaped", Axis::linear("δ = n/d"), y_axis);
    for dimension in by_dimension(&results) {
        plot.add(dimension.curve(against_delta(&dimension.cells, escaped_fraction)));
    }

    let quoted = quote_at(QUOTED_DELTA, &results, escaped_fraction);
    Ok(Panel {
        title: "Figure 1(b), continued: the fraction of trials that escaped".into(),
        plot: Some(plot),
        settings: SETTINGS.into(),
        paper: "It plots the overlap only.".into(),
        measured: format!("At δ = {QUOTED_DELTA} the fraction that ends with overlap² ≥ {ESCAPED} goes {quoted}."),
        ..Panel::default()
    })
}

fn escaped_fraction(cell: &CellResults) -> Option<Estimate> {
    cell.statistics().share_reaching(ESCAPED)
}
