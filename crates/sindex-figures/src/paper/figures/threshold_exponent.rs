//! The local exponent of the gain, which is constant for a power law.

use std::f64::consts::LN_2;

use sindex_lab::GainSeries;
use sindex_report::{Axis, Datum, Plot, significant};

use crate::error::FigureError;
use crate::paper::figure::Figure;
use crate::paper::panel::Panel;
use crate::paper::sources::context::Context;
use crate::paper::sources::gains::PAPERS_PROBLEM;
use crate::plots::gain::with_curves;
use crate::reduce::growth_law::GrowthLaw;
use crate::reduce::points::datum;

pub(crate) const FIGURE: Figure = Figure::new("threshold-exponent", draw);

/// A logarithmic axis cannot show an interval that reaches 0, so bands end here.
const LEAST_SHOWN: f64 = 0.02;

fn draw(context: &Context) -> Result<Panel, FigureError> {
    let axes = (Axis::log2("steps t"), Axis::log10("local exponent log₂ G(t)/G(t/2)"));
    let plot = Plot::new("The local exponent of the gain, hard:8", axes.0, axes.1);

    Ok(Panel {
        title: "The local exponent of the gain".into(),
        plot: Some(with_curves(plot, context.gains()?, exponent)),
        settings: format!(
            "{} Bands end at {LEAST_SHOWN}.",
            PAPERS_PROBLEM.describe(context.scale())
        ),
        paper: "Its budget of 1000 ln²d steps is enough in every dimension only if ln G grows as fast as √t.".into(),
        measured: format!(
            "{} A power law is a level line here, ln G = √t has slope ½, and an exponential has slope 1.",
            describe(context.gains()?)
        ),
        ..Panel::default()
    })
}

fn exponent(series: &GainSeries, step: usize) -> Option<Datum> {
    let rise = series.log_ratio(step, step / 2).filter(|_| step.is_multiple_of(2))?;
    let exponent = rise.map(|rise| rise / LN_2);
    (exponent.value >= LEAST_SHOWN).then(|| datum(step as f64, exponent.map(|end| end.max(LEAST_SHOWN))))
}

fn describe(gains: &[GainSeries]) -> String {
    let laws: Vec<GrowthLaw> = gains.iter().filter_map(GrowthLaw::fit).collect();
    let at = |law: &GrowthLaw| format!("{} at δ = {}", significant(law.exponent().value, 2), law.delta);
    match &laws[..] {
        [first, .., last] => format!(
            "Over the last steps the exponent goes from {} to {}.",
            at(first),
            at(last)
        ),
        _ => "Too few δ have a gain that rises to compare their exponents.".into(),
    }
}
