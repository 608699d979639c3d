//! The picture of the gain.

use sindex_lab::GainSeries;
use sindex_report::{Axis, Color, Datum, Plot, Series};

use crate::reduce::points::datum;

/// A longer legend would not fit beside the plot.
const MOST_LABELS: usize = 16;
/// An axis that reaches no further has too few powers of 10 for its ticks.
const MOST_IN_OCTAVES: f64 = 1000.0;

/// |G| against the steps, on logarithmic axes, where a power law is a straight line.
pub fn gain_plot(title: &str, series: &[GainSeries]) -> Plot {
    let mut gains = series.iter().flat_map(GainSeries::table).map(|row| row.gain.abs());
    let label = "gain G = m(t)/m(0)";
    let y_axis = if gains.any(|gain| gain > MOST_IN_OCTAVES) {
        Axis::log10(label)
    } else {
        Axis::log2(label)
    };

    let plot = Plot::new(title, Axis::log2("steps t"), y_axis);
    with_curves(plot, series, |series, step| Some(datum(step as f64, series.at(step)?)))
}

/// Adds a curve for each δ through the `point` of each listed step, and rings those that end in a breakdown.
pub(crate) fn with_curves(
    mut plot: Plot,
    all: &[GainSeries],
    point: impl Fn(&GainSeries, usize) -> Option<Datum>,
) -> Plot {
    let label_every = all.len().div_ceil(MOST_LABELS);
    let mut early_ends = Vec::new();
    for (index, series) in all.iter().enumerate() {
        let data: Vec<Datum> = series
            .table()
            .iter()
            .filter_map(|row| point(series, row.step))
            .collect();
        early_ends.extend(series.end.and(data.last().copied()));

        let (curve, label) = (Series::curve(data), format!("δ = {}", series.delta));
        let curve = if index % label_every == 0 {
            curve.labelled(label)
        } else {
            curve.named(label)
        };
        plot.add(curve.colored(Color::Ordered(index, all.len())));
    }

    if !early_ends.is_empty() {
        plot.add(Series::rings(early_ends).labelled("estimate ends").colored(Color::Ink));
    }
    plot
}
