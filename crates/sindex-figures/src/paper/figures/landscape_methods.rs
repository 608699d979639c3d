//! Descent, SGD and Langevin from one warm start: overlap and two-time correlation, under their limits.

use sindex_lab::CellResults;
use sindex_report::{Axis, Color, Plot, Series, Table, significant};

use crate::error::FigureError;
use crate::paper::figure::Figure;
use crate::paper::panel::Panel;
use crate::paper::shared::provenance::provenance;
use crate::paper::sources::context::Context;
use crate::reduce::group::group_by;
use crate::reduce::paths::mean_path_of;
use crate::reduce::points::with_error;
use crate::reduce::words::bracketed;

pub(crate) const FIGURE: Figure = Figure::new("landscape-methods", draw).reading(&[EXPERIMENT]);

const EXPERIMENT: &str = "landscape-methods";
const RESULTS: [&str; 2] = ["overlap_sq", "correlation_40"];
const COLUMNS: [&str; 4] = ["method", "d", "last overlap²", "last cosine with θ at step 40"];
/// The top of the vertical axis, which keeps a curve at 1 off the frame.
const TOP: f64 = 1.02;

fn draw(context: &Context) -> Result<Panel, FigureError> {
    let results = context.results(EXPERIMENT)?;
    let y_axis = Axis::linear("overlap², and cosine with θ₄₀").between(0.0, TOP);
    let mut plot = Plot::new("Three ways down, from one start", Axis::linear("steps"), y_axis);
    let mut table = Table::new(COLUMNS);
    let mut endings = Vec::new();

    for (place, (method, cells)) in group_by(&results.cells, |cell| method_of(cell)).into_iter().enumerate() {
        for cell in cells {
            add_curves(&mut plot, cell, method, Color::Category(place));

            let [overlap_sq, cosine] = RESULTS.map(|result| cell.statistics().sample_of(result).mean());
            let d = if cell.settings.is_limit() {
                "∞".into()
            } else {
                cell.settings.d.to_string()
            };
            let [first, second] = [overlap_sq, cosine].map(|mean| mean.map(bracketed).unwrap_or_default());
            table.push([method.into(), d, first, second]);
            if let Some((overlap_sq, cosine)) = overlap_sq.zip(cosine).filter(|_| cell.settings.is_limit()) {
                let [overlap_sq, cosine] = [overlap_sq, cosine].map(|mean| significant(mean.value, 2));
                endings.push(format!("{overlap_sq} and {cosine} under {method}"));
            }
        }
    }
    plot.add(Series::dashed([]).labelled("d = ∞").colored(Color::Ink));

    Ok(Panel {
        title: "Descent, SGD and Langevin from one warm start".into(),
        plot: Some(plot),
        settings: format!(
            "Link smooth:8, correlation loss on the sphere, η = 0.02, δ = 4, from the overlap 0.2. SGD has batches of n/20, \
             and Langevin the temperature 0.5/d. The lower curves are overlap². Bands are ± one standard error. {}",
            provenance(&results)
        ),
        paper: "It compares descent with one pass of SGD only.".into(),
        measured: format!(
            "At d = ∞ the last overlap², and the cosine with θ at step 40, are {}.",
            endings.join(", ")
        ),
        table: Some(table),
        ..Panel::default()
    })
}

/// A series' label, up to any comma.
fn method_of(cell: &CellResults) -> &str {
    let label = cell.label.as_deref().unwrap_or_default();
    label.split(',').next().unwrap_or(label)
}

fn add_curves(plot: &mut Plot, cell: &CellResults, method: &str, color: Color) {
    for result in RESULTS {
        let means = mean_path_of(cell, result)
            .into_iter()
            .map(|at| with_error(at.step, at.mean));
        plot.add(match (cell.settings.is_limit(), result == RESULTS[0]) {
            (true, _) => Series::dashed(means)
                .named(format!("{method}, {result}, d = ∞"))
                .colored(Color::Ink),
            (false, true) => Series::curve(means).labelled(method).colored(color),
            (false, false) => Series::curve(means).named(format!("{method}, {result}")).colored(color),
        });
    }
}
