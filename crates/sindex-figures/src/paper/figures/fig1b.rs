//! Figure 1(b): the final overlap against δ, with the truncated link.

use sindex_lab::Results;
use sindex_lab::stats::Estimate;

use crate::error::FigureError;
use crate::paper::figure::Figure;
use crate::paper::panel::Panel;
use crate::paper::shared::dimensions::{by_dimension, from_first_to_last};
use crate::paper::shared::sphere::{delta_needed, describe, overlap_plot, quote_overlaps};
use crate::paper::shared::verdict::Reproduced;
use crate::paper::sources::context::Context;
use crate::reduce::law::Law;
use crate::reduce::log_fits::SortedPoints;
use crate::reduce::needed::{Needed, NeededAt};
use crate::reduce::words::bracketed;

pub(crate) const FIGURE: Figure = Figure::new("fig1b", draw).reading(&[EXPERIMENT]);

const EXPERIMENT: &str = "fig1b";
/// The curves are compared by the δ at which they reach this overlap².
const TARGET: f64 = 0.5;
/// They collapse if that δ grows by less than this share for each doubling of d. With the quadratic link it grows by 6%,
/// so those curves would not pass.
const MOST_GROWTH: f64 = 0.05;

const PAPER: &str = "The curves of different d mostly collapse, except at small δ, which suggests a threshold that \
    does not grow with d.";

fn draw(context: &Context) -> Result<Panel, FigureError> {
    let results = context.results(EXPERIMENT)?;
    Ok(Panel {
        title: "Figure 1(b): overlap against δ, truncated link".into(),
        plot: Some(overlap_plot("Truncated link min(z², 8)", &results)),
        settings: format!(
            "{} It counts as reproduced if the δ for overlap² ½ clearly grows by less than {:.0}% for each doubling of d.",
            describe(&results),
            100.0 * MOST_GROWTH
        ),
        paper: PAPER.into(),
        measured: format!("{} {}", judge(&results), quote_overlaps(&results)),
        ..Panel::default()
    })
}

fn judge(results: &Results) -> String {
    let needed: Vec<NeededAt> = by_dimension(results)
        .iter()
        .filter_map(|dimension| delta_needed(dimension, TARGET))
        .collect();
    let exponent = SortedPoints::new(&needed)
        .fit(Law::Power)
        .map(|fitted| fitted.line.slope);
    let growth = exponent.map(|exponent| exponent.map(|exponent| exponent.exp2() - 1.0));
    let margin = growth.map(|growth| Estimate::negated(growth).map(|fall| fall + MOST_GROWTH));

    let in_words = |point: &NeededAt| match point.needed {
        Needed::Measured(delta) => Some((point.d, bracketed(delta))),
        Needed::AtLeast(_) | Needed::AtMost(_) => None,
    };
    let in_percent = |growth: Estimate| {
        let [value, low, high] = [growth.value, growth.low, growth.high].map(|share| 100.0 * share);
        format!(", which is {value:+.0}% [{low:+.0}%, {high:+.0}%] for each doubling")
    };
    format!(
        "Figure 1(b), in which the truncated link needs about the same δ in every dimension, {}: the δ for overlap² ½ goes {}{}.",
        Reproduced::if_positive([margin].into_iter()),
        from_first_to_last(&needed.iter().filter_map(in_words).collect::<Vec<_>>()),
        growth.map(in_percent).unwrap_or_default(),
    )
}
