//! The share of problems that each solver of `sindex fit` solves exactly, against δ.

use sindex_lab::stats::{Estimate, Sample};
use sindex_links::Quadratic;
use sindex_report::{Color, Plot, Series};
use sindex_theory::StateEvolution;

use crate::error::FigureError;
use crate::paper::figure::Figure;
use crate::paper::panel::Panel;
use crate::paper::shared::solvers::{RECOVERED, Tally, delta_axis, describe, label, share_axis};
use crate::paper::sources::attempts::Attempt;
use crate::paper::sources::attempts::Recovery;
use crate::paper::sources::context::Context;

pub(crate) const FIGURE: Figure = Figure::new("recovery", draw).keeping(Recovery::tasks);

const PAPER: &str = "Theorem 4.1 gives exact recovery by gradient descent at δ ≥ CM⁴, without a value of C.";

fn draw(context: &Context) -> Result<Panel, FigureError> {
    let recovery = &Recovery::measure(context)?;

    let mut plot = Plot::new(
        format!("Exact recovery, d = {}", recovery.size.d),
        delta_axis(),
        share_axis(),
    );
    let mut tally = Tally::new();
    for (index, attempts) in recovery.solvers.iter().enumerate() {
        let solver = label(attempts.solver);
        let shares = attempts.against_delta(recovered_share);
        tally.add(solver, &shares);
        plot.add(Series::curve(shares).labelled(solver).colored(Color::Category(index)));
    }
    let limits = mark_limits(&mut plot)?;

    Ok(Panel {
        title: "Rows needed to recover θ* exactly".into(),
        plot: Some(plot),
        settings: format!("{} {limits}", describe(recovery.size)),
        paper: PAPER.into(),
        measured: format!("{} A spectral estimate is never exact.", tally.sentence()),
        table: Some(tally.table),
        ..Panel::default()
    })
}

fn recovered_share(attempts: &[Attempt]) -> Option<Estimate> {
    let recovered = attempts.iter().map(|attempt| f64::from(attempt.error < RECOVERED));
    Sample::independent(recovered).fractions().mean()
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
