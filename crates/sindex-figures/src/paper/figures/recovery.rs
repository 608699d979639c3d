//! The share of problems that each solver of `sindex fit` solves exactly, against δ.

use sindex_lab::stats::{Estimate, Sample};
use sindex_links::Quadratic;
use sindex_report::{Axis, Color, Datum, Plot, Series, Table};
use sindex_theory::StateEvolution;

use crate::error::FigureError;
use crate::paper::figure::Figure;
use crate::paper::panel::Panel;
use crate::paper::shared::solvers::{delta_axis, describe, label};
use crate::paper::sources::attempts::Attempt;
use crate::paper::sources::context::Context;

pub(crate) const FIGURE: Figure = Figure::new("recovery", draw);

/// The error below which θ* counts as recovered.
const RECOVERED: f64 = 1e-6;
/// The shares of trials for which the table gives the δ needed.
const HALF: f64 = 0.5;
const MOST: f64 = 0.9;

const PAPER: &str = "Theorem 4.1 gives exact recovery by gradient descent at δ ≥ CM⁴, without a value of C.";

fn draw(context: &Context) -> Result<Panel, FigureError> {
    let recovery = context.recovery()?;

    // The axis keeps curves at 0 off the frame, and leaves room above 1 for the names of the limits.
    let y_axis = Axis::linear("share of trials with error below 10⁻⁶").between(-0.02, 1.1);
    let mut plot = Plot::new(format!("Exact recovery, d = {}", recovery.size.d), delta_axis(), y_axis);
    let mut table = Table::new(["solver", "δ for 50%", "δ for 90%"]);
    let mut successes = Vec::new();
    for (index, attempts) in recovery.solvers.iter().enumerate() {
        let solver = label(attempts.solver);
        let shares = attempts.against_delta(recovered_share);

        let for_half = delta_from_which(&shares, HALF);
        let for_most = delta_from_which(&shares, MOST);
        table.push([solver.into(), delta_or_none(for_half), delta_or_none(for_most)]);
        if let Some(delta) = for_most {
            successes.push(format!("{solver} from δ = {delta}"));
        }

        plot.add(Series::curve(shares).labelled(solver).colored(Color::Category(index)));
    }
    let limits = mark_limits(&mut plot)?;

    let successes = successes.join(", ");
    Ok(Panel {
        title: "Rows needed to recover θ* exactly".into(),
        plot: Some(plot),
        settings: format!("{} {limits}", describe(recovery.size)),
        paper: PAPER.into(),
        measured: format!("Nine trials in ten succeed for {successes}. A spectral estimate is never exact."),
        table: Some(table),
        ..Panel::default()
    })
}

fn recovered_share(attempts: &[Attempt]) -> Option<Estimate> {
    let recovered = attempts.iter().map(|attempt| f64::from(attempt.error < RECOVERED));
    Sample::independent(recovered).fractions().mean()
}

/// The least δ from which the share stays at or above `level`.
fn delta_from_which(shares: &[Datum], level: f64) -> Option<f64> {
    let downwards = shares.iter().rev().take_while(|share| share.y >= level);
    downwards.last().map(|share| share.x)
}

fn delta_or_none(delta: Option<f64>) -> String {
    delta.map_or("none".into(), |delta| delta.to_string())
}

/// Marks the thresholds for d → ∞, and returns a sentence that explains them.
fn mark_limits(plot: &mut Plot) -> Result<String, FigureError> {
    let message_passing = StateEvolution::new(&Quadratic)?.exact_threshold().unwrap_or(f64::NAN);
    plot.mark_x(0.5, "½: weak recovery");
    plot.mark_x(1.0, "1");
    plot.mark_x(message_passing, format!("{message_passing:.3}: AMP"));
    plot.mark_x(2.0, "2: injective");

    Ok(format!(
        "Lines mark limits for d → ∞: no estimate overlaps θ* below δ = ½, the labels determine it above 1, message \
         passing finds it above {message_passing:.3}, and above 2 they determine every θ* at once."
    ))
}
