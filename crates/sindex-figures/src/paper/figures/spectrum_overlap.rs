//! The overlap of A*'s top eigenvector against δ, under the best that a spectral method can reach.

use sindex_report::{Axis, Color, Series};
use sindex_theory::LabelPosterior;

use crate::error::FigureError;
use crate::paper::figure::Figure;
use crate::paper::panel::Panel;
use crate::paper::shared::transition::{Quantity, TransitionPlot, fine_deltas};
use crate::paper::sources::context::Context;
use crate::paper::sources::spectra::Transition;
use crate::plots::spectrum::SpectrumField;
use crate::reduce::spectral::curve;

pub(crate) const FIGURE: Figure = Figure::new("spectrum-overlap", draw).keeping(Transition::tasks);

const OVERLAP: Quantity = Quantity {
    name: "v₁",
    measured: SpectrumField::OverlapSq,
    limit: |limit| limit.overlap_sq,
};
/// The straight pieces of the best method's curve: 0.1 of δ each.
const BEST_SEGMENTS: u32 = 95;

const PAPER: &str = "The limit is (C.14), which is the squared overlap although printed without the square.";

fn draw(context: &Context) -> Result<Panel, FigureError> {
    let y_axis = Axis::linear("overlap²").between(0.0, 1.0);
    let transition = Transition::measure(context)?;
    let mut drawing = TransitionPlot::new(&transition, "The top eigenvector of A*", y_axis)?;
    drawing.add(OVERLAP, Color::Category(0))?;

    let posterior = LabelPosterior::new(&*drawing.link)?;
    let best = curve(&fine_deltas(BEST_SEGMENTS), |delta| posterior.optimal_overlap_sq(delta))?;
    let best = Series::dashed(best).labelled("best spectral method");
    drawing.plot.add(best.colored(Color::Category(1)));

    Ok(drawing.finish(PAPER))
}
