//! The overlap that each solver of `sindex fit` reaches, against δ.

use std::ops::RangeInclusive;

use sindex_lab::stats::{Estimate, Sample};
use sindex_links::Quadratic;
use sindex_report::{Axis, Color, Plot, Series};
use sindex_theory::{LabelPosterior, StateEvolution, TheoryError};

use crate::error::FigureError;
use crate::paper::figure::Figure;
use crate::paper::panel::Panel;
use crate::paper::shared::solvers::{delta_axis, describe, label};
use crate::paper::sources::attempts::Attempt;
use crate::paper::sources::attempts::Recovery;
use crate::paper::sources::context::Context;
use crate::reduce::points::spaced;
use crate::reduce::spectral::curve;

pub(crate) const FIGURE: Figure = Figure::new("recovery-overlap", draw).keeping(Recovery::tasks);

/// A δ at which the solvers lie far apart.
const QUOTED_DELTA: f64 = 2.0;
/// The range that the solvers were tried on.
const DELTAS: RangeInclusive<f64> = 0.5..=6.0;
/// The straight pieces of a limit, which are equal on the logarithmic axis.
const LIMIT_SEGMENTS: u32 = 150;
/// The top of the vertical axis, which keeps a curve at 1 off the frame.
const TOP: f64 = 1.05;
/// The colour of that solver, which its theory takes too.
const OPTIMAL_SPECTRAL: usize = 3;

const CAVEAT: &str = "Just above δ = 1 the default solver lies far under state evolution: it ends with least squares, \
    not at the posterior mean.";

fn draw(context: &Context) -> Result<Panel, FigureError> {
    let recovery = &Recovery::measure(context)?;

    let y_axis = Axis::linear("overlap²").between(0.0, TOP);
    let mut plot = Plot::new(
        format!("Overlap with θ*, d = {}", recovery.size.d),
        delta_axis(),
        y_axis,
    );
    let mut quotes = Vec::new();
    for (index, attempts) in recovery.solvers.iter().enumerate() {
        let solver = label(attempts.solver);
        let means = attempts.against_delta(mean_overlap);
        if let Some(mean) = means.iter().find(|mean| mean.x == QUOTED_DELTA) {
            quotes.push(format!("{:.2} for {solver}", mean.y));
        }
        plot.add(Series::curve(means).labelled(solver).colored(Color::Category(index)));
    }
    add_limits(&mut plot)?;

    Ok(Panel {
        title: "The overlap that each solver reaches".into(),
        plot: Some(plot),
        settings: format!("{} {CAVEAT}", describe(recovery.size)),
        paper: "Section 3 measures weak recovery by this overlap.".into(),
        measured: format!("At δ = {QUOTED_DELTA} the mean overlap² is {}.", quotes.join(", ")),
        ..Panel::default()
    })
}

fn mean_overlap(attempts: &[Attempt]) -> Option<Estimate> {
    let overlaps = attempts.iter().map(|attempt| attempt.overlap_sq);
    Sample::independent(overlaps).fractions().mean()
}

/// Adds what message passing and the best spectral method reach as d → ∞.
fn add_limits(plot: &mut Plot) -> Result<(), TheoryError> {
    let log_deltas = spaced(DELTAS.start().ln(), DELTAS.end().ln(), LIMIT_SEGMENTS);
    let deltas: Vec<f64> = log_deltas.into_iter().map(f64::exp).collect();

    let evolution = StateEvolution::new(&Quadratic)?;
    let message_passing = Series::dashed(curve(&deltas, |delta| evolution.overlap_sq(delta))?);
    plot.add(message_passing.labelled("state evolution").colored(Color::Ink));

    let posterior = LabelPosterior::new(&Quadratic)?;
    let spectral = Series::dashed(curve(&deltas, |delta| posterior.optimal_overlap_sq(delta))?);
    plot.add(
        spectral
            .labelled("best spectral, d → ∞")
            .colored(Color::Category(OPTIMAL_SPECTRAL)),
    );
    Ok(())
}
