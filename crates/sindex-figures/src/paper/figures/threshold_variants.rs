//! How the end of the power law moves with the step, the level and the smooth link.

use sindex_lab::GainSeries;
use sindex_report::{Axis, Color, Plot, Series, Table};

use crate::error::FigureError;
use crate::paper::figure::Figure;
use crate::paper::panel::Panel;
use crate::paper::sources::context::Context;
use crate::paper::sources::gains::{PAPERS_PROBLEM, Problem, VARIANTS};
use crate::reduce::growth_law::{GrowthLaw, PowerLawEnd};
use crate::reduce::points::datum;
use crate::reduce::words::bracketed;

pub(crate) const FIGURE: Figure = Figure::new("threshold-variants", draw);

const COLUMNS: [&str; 6] = [
    "problem",
    "steps",
    "most rows",
    "trials",
    "the power law ends",
    "exponent at δ = 4",
];
/// The δ at which all problems are compared.
const COMPARED_DELTA: f64 = 4.0;

const SETTINGS: &str = "Descent on the sphere at d = ∞, correlation loss. The gain's local exponent is fitted as a·t^β \
    over the last fifteen sixteenths of the steps. The power law has ended where β's interval lies above 0.";

fn draw(context: &Context) -> Result<Panel, FigureError> {
    let mut problems: Vec<(Problem, Vec<GainSeries>)> = vec![(PAPERS_PROBLEM, context.gains()?.to_vec())];
    for variant in VARIANTS {
        problems.push((variant, variant.gains(context.scale(), context.control)?));
    }

    let y_axis = Axis::linear("β (0: a power, 1: an exponential)");
    let mut plot = Plot::new("Where the power law ends", Axis::log2("δ = n/d"), y_axis);
    let mut table = Table::new(COLUMNS);
    let mut ends = Vec::new();
    for (index, (problem, gains)) in problems.iter().enumerate() {
        let laws: Vec<GrowthLaw> = gains.iter().filter_map(GrowthLaw::fit).collect();
        let (end, effort) = (PowerLawEnd::of(&laws), problem.effort(context.scale()));
        let compared = laws.iter().find(|law| law.delta == COMPARED_DELTA);
        table.push([
            problem.name(),
            effort.steps.to_string(),
            effort.most_rows.to_string(),
            effort.trials.to_string(),
            end.to_string(),
            compared.map(|law| bracketed(law.exponent())).unwrap_or_default(),
        ]);
        ends.push(format!("{end} for {}", problem.name()));

        // Six bands would hide each other, so the intervals are bars.
        let color = Color::Category(index);
        let points = laws.iter().map(|law| datum(law.delta, law.stretch));
        plot.add(Series::curve(points).labelled(problem.name()).colored(color));
    }
    plot.mark_y(0.0, "power law");

    Ok(Panel {
        title: "The end of the power law, for other steps and links".into(),
        plot: Some(plot),
        settings: SETTINGS.into(),
        paper: "Theorem 3.2 is about the flow on the smooth link; Figure 1(b) takes steps of 0.1.".into(),
        measured: format!("The power law ends {}.", ends.join("; ")),
        table: Some(table),
        ..Panel::default()
    })
}
