//! Figure 1(a): the final overlap against δ, with the quadratic link.

use sindex_lab::Results;
use sindex_lab::stats::Estimate;
use sindex_report::Datum;

use crate::error::FigureError;
use crate::paper::figure::Figure;
use crate::paper::panel::Panel;
use crate::paper::shared::dimensions::{Dimension, by_dimension, outermost_theory_key};
use crate::paper::shared::link::built_in_link;
use crate::paper::shared::sphere::{
    against_delta, describe, empty_overlap_plot, mean_overlap, overlap_slope, quote_at,
};
use crate::paper::shared::verdict::Reproduced;
use crate::paper::sources::context::Context;
use crate::reduce::group::distinct;
use crate::reduce::spectral::finite_overlap_curve;
use crate::reduce::words::largest_gap;

pub(crate) const FIGURE: Figure = Figure::new("fig1a", draw).reading(&[EXPERIMENT]);

const EXPERIMENT: &str = "fig1a";
/// The δ at which the text quotes the curves, midway up their rise.
const QUOTED_DELTA: f64 = 4.0;

const DRAWING: &str = "Dashed lines are Appendix C’s equations, averaged over samples of n labels, at the least and the \
    largest d. The CSV file has them at every d. The figure reproduces if the mean overlap² clearly falls with ln d at every δ.";
const PAPER: &str = "A larger d needs a larger δ for weak recovery, so no finite δ serves every d (Theorem 3.1).";

fn draw(context: &Context) -> Result<Panel, FigureError> {
    let results = context.results(EXPERIMENT)?;

    let mut plot = empty_overlap_plot("Quadratic link");
    let mut gaps = Vec::new();
    for dimension in by_dimension(&results) {
        let means = against_delta(&dimension.cells, mean_overlap);
        let theory = theory_at(&means, &dimension)?;
        gaps.push(format!("{} for d = {}", largest_gap(&means, &theory), dimension.d));
        plot.add(dimension.curve(means));
        dimension.add_theory(&mut plot, "theory", theory);
    }
    plot.add(outermost_theory_key());

    let quoted = quote_at(QUOTED_DELTA, &results, mean_overlap);
    let gaps = gaps.join(", ");
    Ok(Panel {
        title: "Figure 1(a): overlap against δ, quadratic link".into(),
        plot: Some(plot),
        settings: format!("{} {DRAWING}", describe(&results)),
        paper: PAPER.into(),
        measured: format!(
            "Figure 1(a), in which the quadratic link learns less at each δ as d grows, {}: at δ = {QUOTED_DELTA} the mean \
             final overlap² goes {quoted}. Its largest gap to the theory is {gaps}.",
            judge(&results)
        ),
        ..Panel::default()
    })
}

fn judge(results: &Results) -> Reproduced {
    let deltas = distinct(results.cells.iter().map(|cell| cell.settings.delta));
    let fall = |delta: f64| overlap_slope(results, delta, |_| true).map(Estimate::negated);
    Reproduced::if_positive(deltas.into_iter().map(fall))
}

/// The predicted overlap² at the δ of each mean.
fn theory_at(means: &[Datum], dimension: &Dimension) -> Result<Vec<Datum>, FigureError> {
    let link = built_in_link(&dimension.cells[0].settings.link)?;
    let deltas: Vec<f64> = means.iter().map(|mean| mean.x).collect();
    Ok(finite_overlap_curve(&*link, dimension.d, &deltas)?)
}
