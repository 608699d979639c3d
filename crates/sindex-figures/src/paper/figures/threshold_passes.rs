//! Between the two methods of the paper's title: the samples that SGD needs, against its passes over them.

use sindex_lab::Threshold;
use sindex_lab::stats::Estimate;
use sindex_report::{Axis, Plot, Table};

use crate::error::FigureError;
use crate::paper::figure::Figure;
use crate::paper::panel::Panel;
use crate::paper::shared::cell_table::cell_table;
use crate::paper::shared::passage::needed_in_words;
use crate::paper::shared::samples_needed::found_by;
use crate::paper::shared::searches::curve_for_each_d;
use crate::paper::sources::context::Context;
use crate::reduce::group::group_by;
use crate::reduce::log_fits::slope_in_log_d;
use crate::reduce::words::bracketed;

pub(crate) const FIGURE: Figure = Figure::new("threshold-passes", draw).reading(&[EXPERIMENT]);

const EXPERIMENT: &str = "threshold-passes";
const TARGET: f64 = 0.5;
/// The logarithm counts as removed where the slope in ln d is clearly below this share of one pass's.
const REMOVED: f64 = 0.25;

const SETTINGS: &str = "Link hard:8, correlation loss, sphere, one row a step, exactly Gaussian data. Each point is the δ \
    at which half of the trials reach overlap² ½, with its 95% interval, at the best of three step sizes, chosen on other \
    seeds. The logarithm counts as removed where the slope in ln d is clearly below a quarter of one pass's.";
const PAPER: &str = "It compares one pass with full batch, and nothing between them.";

fn draw(context: &Context) -> Result<Panel, FigureError> {
    let results = context.results(EXPERIMENT)?;
    let passes_of = |search: &Threshold| search.point.settings.passes.unwrap_or(1);

    let y_axis = Axis::linear("δ = n/d").with_zero();
    let mut plot = Plot::new("Samples needed by SGD, hard:8", Axis::log2("passes"), y_axis);
    curve_for_each_d(&mut plot, &results.thresholds, |search| passes_of(search) as f64);

    let mut table = Table::new(["passes", "δ at each d", "best η at each d", "slope in ln d"]);
    let mut slopes = Vec::new();
    for (passes, searches) in group_by(&results.thresholds, |search| passes_of(search)) {
        let points = found_by(searches.iter().copied());
        let deltas: Vec<String> = points.iter().map(|point| needed_in_words(point.needed)).collect();
        let steps: Vec<&str> = searches
            .iter()
            .filter_map(|search| Some(search.tuned.as_ref()?.1.as_str()))
            .collect();

        let slope = slope_in_log_d(&points);
        table.push([
            passes.to_string(),
            deltas.join("; "),
            steps.join("; "),
            slope.map(bracketed).unwrap_or_default(),
        ]);
        slopes.push((passes, slope));
    }

    Ok(Panel {
        title: "The samples needed, against the passes of SGD".into(),
        plot: Some(plot),
        settings: SETTINGS.into(),
        paper: PAPER.into(),
        measured: describe(&slopes),
        table: Some(table),
        cells: Some(cell_table(&results.cells, TARGET)),
        ..Panel::default()
    })
}

/// `slopes` are in increasing passes, from one.
fn describe(slopes: &[(u64, Option<Estimate>)]) -> String {
    let Some(&(_, Some(of_one_pass))) = slopes.first() else {
        return "Too few dimensions gave a threshold to say how it grows.".into();
    };
    let removed = |&(passes, slope): &(u64, Option<Estimate>)| {
        Some((passes, slope.filter(|slope| slope.high < REMOVED * of_one_pass.value)?))
    };

    let opening = format!(
        "With one pass the δ needed has the slope {} in ln d",
        bracketed(of_one_pass)
    );
    match slopes.iter().rev().map_while(removed).last() {
        Some((passes, slope)) => format!(
            "{opening}, and from {passes} passes on clearly less than a quarter of that: {} at {passes}.",
            bracketed(slope)
        ),
        None => format!("{opening}, and the most passes do not clearly cut that to a quarter."),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_logarithm_is_removed_only_from_where_every_slope_is_clearly_small() {
        let with = |slopes: [f64; 4]| {
            let slopes = slopes.map(|slope| Some(Estimate::around(slope, 0.1)));
            describe(&Vec::from_iter([1, 4, 16, 64].into_iter().zip(slopes)))
        };
        assert!(with([1.2, 0.5, 0.1, 0.0]).contains("from 16 passes"));
        assert!(with([1.2, 0.1, 0.25, 0.0]).contains("from 64 passes"));
        assert!(with([1.2, 0.1, 0.1, 0.25]).contains("do not clearly"));
    }
}
