//! Figure 1(b) with the smooth link, which is the one that Theorem 3.2 is about.

use std::ops::RangeInclusive;

use sindex_report::{Color, Series};

use crate::error::FigureError;
use crate::paper::figure::Figure;
use crate::paper::panel::Panel;
use crate::paper::shared::link::built_in_link;
use crate::paper::shared::sphere::{describe, overlap_plot, quote_overlaps};
use crate::paper::sources::context::Context;
use crate::reduce::points::spaced;
use crate::reduce::spectral::limit_curve;

pub(crate) const FIGURE: Figure = Figure::new("fig1b-smooth", draw).reading(&[EXPERIMENT]);

const EXPERIMENT: &str = "fig1b-smooth";
/// The range of δ in Figure 1(b).
const DELTAS: RangeInclusive<f64> = 0.5..=12.0;
/// The straight pieces of the limit: 0.1 of δ each.
const LIMIT_SEGMENTS: u32 = 115;

const DRAWING: &str = "The dashed line is the overlap² of A*'s top eigenvector, which is not where descent ends.";
const PAPER: &str = "Theorem 3.2 is about this link's flow, at δ ≥ CM⁴. The paper plots only the hard link.";

fn draw(context: &Context) -> Result<Panel, FigureError> {
    let results = context.results(EXPERIMENT)?;
    let mut plot = overlap_plot("Smooth link, M = 8", &results);

    let link = built_in_link(&results.cells[0].settings.link)?;
    let deltas = spaced(*DELTAS.start(), *DELTAS.end(), LIMIT_SEGMENTS);
    let limit = limit_curve(&*link, &deltas, |limit| limit.overlap_sq)?;
    plot.add(Series::dashed(limit).labelled("v₁(A*), d → ∞").colored(Color::Ink));

    Ok(Panel {
        title: "Figure 1(b) with the smooth link".into(),
        plot: Some(plot),
        settings: format!("{} {DRAWING}", describe(&results)),
        paper: PAPER.into(),
        measured: quote_overlaps(&results),
        ..Panel::default()
    })
}
