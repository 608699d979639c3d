//! The gain of a vanishing overlap against the steps, and the law that it follows at each δ.

use sindex_report::Table;

use crate::error::FigureError;
use crate::paper::figure::Figure;
use crate::paper::panel::Panel;
use crate::paper::sources::context::Context;
use crate::paper::sources::gains::PAPERS_PROBLEM;
use crate::plots::gain::gain_plot;
use crate::reduce::growth_law::{GrowthLaw, PowerLawEnd};
use crate::reduce::words::bracketed;

pub(crate) const FIGURE: Figure = Figure::new("threshold-gain", draw);

const COLUMNS: [&str; 6] = ["δ", "last step t", "G(t)", "exponent from t/4 to t", "β", "law"];
const METHOD: &str = "The local exponent is fitted as a·t^β from t/16 to t: β = 0 is a power of t, and β = 1 an \
    exponential.";

fn draw(context: &Context) -> Result<Panel, FigureError> {
    let gains = context.gains()?;
    let laws: Vec<GrowthLaw> = gains.iter().filter_map(GrowthLaw::fit).collect();

    let mut table = Table::new(COLUMNS);
    for law in &laws {
        table.push([
            law.delta.to_string(),
            law.last_step.to_string(),
            bracketed(law.log_gain.map(f64::exp)),
            bracketed(law.exponent()),
            bracketed(law.stretch),
            law.shape().to_string(),
        ]);
    }

    Ok(Panel {
        title: "The gain of a vanishing overlap".into(),
        plot: Some(gain_plot("The gain at d = ∞, hard:8, η = 0.1", gains)),
        settings: format!("{} {METHOD}", PAPERS_PROBLEM.describe(context.scale())),
        paper: "It leaves the running time on the sphere open, and points to dynamical mean-field theory.".into(),
        measured: format!(
            "Over these steps the power law ends {}. Where G = t^α, escape takes d^(1/2α) steps.",
            PowerLawEnd::of(&laws)
        ),
        table: Some(table),
        ..Panel::default()
    })
}
