//! A sweep as the x at which a result reaches a level, against d.

use sindex_lab::CellResults;
use sindex_report::{Axis, Plot};

use crate::error::FigureError;
use crate::plots::sweep::grid::varying_keys;
use crate::plots::sweep::layout::{Layout, Placed};
use crate::plots::sweep::measure::Measure;
use crate::plots::sweep::picture::Picture;
use crate::reduce::group::group_by;
use crate::reduce::log_fits::LogFits;
use crate::reduce::needed::{Needed, NeededAt};
use crate::reduce::words::symbol;

pub(super) fn draw(mut layout: Layout, measure: Measure, level: f64) -> Result<Picture, FigureError> {
    // d runs along the axis here, so it tells no curves apart.
    layout.curve_keys.retain(|key| key != "d");

    let x_key = layout.x.key();
    let is_varied = varying_keys(layout.results).iter().any(|key| key == x_key);
    if !is_varied || x_key == "d" {
        let problem = "the sweep needs an axis besides d, such as delta, along which the level is reached";
        return Err(FigureError::refusal("threshold", problem));
    }

    let title = format!("The {} at which {} reaches {level}", symbol(x_key), measure.symbol());
    let plot = Plot::new(&title, Axis::log2("d (logarithmic)"), Axis::linear(symbol(x_key)));
    let mut fits = LogFits::new(plot);
    for group in layout.groups() {
        let points = crossings(&layout, group.cells, measure, level);
        let label = if group.name.is_empty() { "measured" } else { &group.name };
        fits.add(label, group.color, &points);
    }

    let summary = fits.finish();
    Ok(Picture::of_plot(summary.plot, format!("{title}. {}", summary.slopes)))
}

/// The crossing in each dimension that has finished trials, in increasing d.
fn crossings<'a>(layout: &Layout<'a>, cells: Vec<&'a CellResults>, measure: Measure, level: f64) -> Vec<NeededAt> {
    let mut points = Vec::new();
    for (d, cells) in group_by(cells, |cell| cell.settings.d) {
        let mut placed = layout.along_x(&cells);
        placed.retain(|placed| !placed.cell.trials.is_empty());
        if !placed.is_empty() {
            let needed = crossing(&placed, measure, level);
            points.push(NeededAt { d, needed });
        }
    }
    points.sort_by_key(|point| point.d);
    points
}

fn crossing(cells: &[Placed], measure: Measure, level: f64) -> Needed {
    // A crossing is sought on a rising curve.
    let sign = if measure.falls() { -1.0 } else { 1.0 };
    let rising_values = |placed: &Placed| measure.values(placed.cell).iter().map(|value| sign * value).collect();

    let xs: Vec<f64> = cells.iter().map(|placed| placed.x).collect();
    let groups: Vec<Vec<f64>> = cells.iter().map(rising_values).collect();
    Needed::crossing(&xs, &groups, sign * level)
}
