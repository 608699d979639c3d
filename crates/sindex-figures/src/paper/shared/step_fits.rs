//! What Figure 2(c) shares with its wider form: the steps to each target against d.

use sindex_lab::{CellResults, Results};
use sindex_report::{Axis, Color, Datum, Plot, Series};

use crate::error::FigureError;
use crate::paper::shared::descent_theory::DescentTheory;
use crate::paper::shared::passage::mean_steps_of_search;
use crate::paper::shared::targets::targets;
use crate::reduce::log_fits::{FitSummary, LogFits};
use crate::reduce::needed::NeededAt;

/// The mean steps to each target, with their fits and what the linear phase predicts.
pub(crate) fn step_fits(results: &Results, d_axis: Axis) -> Result<FitSummary, FigureError> {
    let theory = DescentTheory::new(&results.cells[0].settings)?;
    let mut fits = LogFits::new(Plot::new("Steps needed", d_axis, Axis::linear("steps")));

    for target in targets() {
        let measure = |cell: &CellResults| NeededAt {
            d: cell.settings.d,
            needed: mean_steps_of_search(cell, target.overlap_sq, |point| point.overlap_sq),
        };
        let points: Vec<NeededAt> = results.cells.iter().map(measure).collect();
        fits.add(&target.label, target.color, &points);

        let predict = |d: usize| Datum::new(d as f64, theory.steps_to_overlap(d, target.overlap_sq));
        let predicted = Series::dashed(points.iter().map(|point| predict(point.d)));
        let name = format!("theory, {}", target.label);
        fits.plot.add(predicted.named(name).colored(target.color));
    }

    fits.plot.add(Series::dashed([]).labelled("theory").colored(Color::Ink));
    Ok(fits.finish())
}
