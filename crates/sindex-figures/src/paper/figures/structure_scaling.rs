//! A scaling law: the risk against samples, under a teacher with power-law weights.

use sindex_lab::CellResults;
use sindex_lab::stats::Estimate;
use sindex_report::{Axis, Color, Datum, Plot, Series, Table, significant};

use crate::error::FigureError;
use crate::paper::figure::Figure;
use crate::paper::panel::Panel;
use crate::paper::shared::provenance::provenance;
use crate::paper::sources::context::Context;
use crate::reduce::law::Law;
use crate::reduce::paths::mean_path_of;
use crate::reduce::points::with_error;

pub(crate) const FIGURE: Figure = Figure::new("structure-scaling", draw).reading(&[EXPERIMENT]);

const EXPERIMENT: &str = "structure-scaling";
/// The β of the sweep file's weights j^−β.
const DECAY: f64 = 0.8;
const PREDICTED_SLOPE: f64 = (1.0 - 2.0 * DECAY) / DECAY;
/// The slope is fitted from where this many directions are learned, until half as many as the student has neurons are.
const FIRST_FITTED: usize = 2;

const PAPER: &str = "Nothing. Ren et al. (2025) have direction j learned at a time in proportion to 1/aⱼ, so that the risk \
    falls as n^((1 − 2β)/β).";

fn draw(context: &Context) -> Result<Panel, FigureError> {
    let results = context.results(EXPERIMENT)?;
    let mut plot = Plot::new("A scaling law", Axis::log10("samples n"), Axis::log10("risk"));
    let mut table = Table::new(["neurons", "last risk", "floor"]);
    let mut excesses = Vec::new();

    for (place, cell) in results.cells.iter().enumerate() {
        let (width, risks) = (cell.settings.width, risks(cell));
        let (color, floor) = (Color::Ordered(place, results.cells.len()), floor(cell, width));
        let data = risks.iter().map(|&(samples, risk)| with_error(samples, risk));
        plot.add(Series::curve(data).labelled(format!("{width} neurons")).colored(color));

        let Some(&(end, last)) = risks.last().filter(|_| floor > 0.0) else {
            continue;
        };
        let level = [end / 8.0, end].map(|samples| Datum::new(samples, floor));
        plot.add(
            Series::dotted(level)
                .named(format!("floor, {width} neurons"))
                .colored(color),
        );
        table.push([width.to_string(), significant(last.value, 3), significant(floor, 3)]);
        excesses.push(format!(
            "{} times its floor with {width} neurons",
            significant(last.value / floor, 3)
        ));
    }
    plot.add(Series::dotted([]).labelled("floor").colored(Color::Ink));
    let slope = results
        .cells
        .last()
        .and_then(|widest| add_predicted_slope(&mut plot, widest));

    Ok(Panel {
        title: "The risk against samples, under a wide teacher".into(),
        plot: Some(plot),
        settings: format!(
            "One pass of SGD on the sphere, with a trained readout, and a step that falls to 0 over the second half. The teacher has the link He₂/√2 and the weights \
             aⱼ = j^−{DECAY}. The floor of K neurons is ½·Σ aⱼ² over j > K. {}",
            provenance(&results)
        ),
        paper: PAPER.into(),
        measured: format!(
            "The widest student's risk falls with the slope {}, where {PREDICTED_SLOPE:.2} is predicted. The last risk is {}.",
            slope.map_or("unmeasured".into(), |slope| significant(slope, 2)),
            excesses.join(", ")
        ),
        table: Some(table),
        ..Panel::default()
    })
}

/// The mean risk after each number of samples.
fn risks(cell: &CellResults) -> Vec<(f64, Estimate)> {
    let batch = cell.settings.batch.unwrap_or(1) as f64;
    let means = mean_path_of(cell, "risk").into_iter().filter(|at| at.step > 0.0);
    means.map(|at| (at.step * batch, at.mean)).collect()
}

/// The risk that is left once so many directions are `learned`.
fn floor(cell: &CellResults, learned: usize) -> f64 {
    let left = learned + 1..=cell.settings.teacher_width;
    0.5 * left.map(|rank| (rank as f64).powf(-2.0 * DECAY)).sum::<f64>()
}

/// Draws the prediction from the first fitted point, and returns the slope that was measured. The points of one path are
/// not independent, so that has no interval.
fn add_predicted_slope(plot: &mut Plot, cell: &CellResults) -> Option<f64> {
    let fitted = floor(cell, cell.settings.width / 2)..=floor(cell, FIRST_FITTED);
    let mut points = risks(cell);
    points.retain(|(_, risk)| fitted.contains(&risk.value));

    let (&(first, risk), &(last, _)) = points.first().zip(points.last())?;
    let line = [first, last].map(|samples| Datum::new(samples, risk.value * (samples / first).powf(PREDICTED_SLOPE)));
    plot.add(Series::dashed(line).labelled("predicted slope").colored(Color::Ink));

    let unweighted = points
        .iter()
        .map(|&(samples, risk)| (samples, Estimate::around(risk.value, 0.0)));
    Some(Law::Power.fit(&Vec::from_iter(unweighted))?.line.slope.value)
}
