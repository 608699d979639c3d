//! Figure 1(b): the final overlap against δ, with the truncated link.

use crate::error::FigureError;
use crate::paper::figure::Figure;
use crate::paper::panel::Panel;
use crate::paper::shared::sphere::{describe, overlap_plot, quote_overlaps};
use crate::paper::sources::context::Context;

pub(crate) const FIGURE: Figure = Figure::new("fig1b", draw).reading(&[EXPERIMENT]);

const EXPERIMENT: &str = "fig1b";

const PAPER: &str = "The curves of different d mostly collapse, except at small δ, which suggests a threshold that \
    does not grow with d.";

fn draw(context: &Context) -> Result<Panel, FigureError> {
    let results = context.results(EXPERIMENT)?;
    Ok(Panel {
        title: "Figure 1(b): overlap against δ, truncated link".into(),
        plot: Some(overlap_plot("Truncated link min(z², 8)", &results)),
        settings: describe(&results),
        paper: PAPER.into(),
        measured: quote_overlaps(&results),
        ..Panel::default()
    })
}
