//! The top two eigenvalues of A* against δ.

use sindex_report::{Axis, Color};

use crate::error::FigureError;
use crate::paper::figure::Figure;
use crate::paper::panel::Panel;
use crate::paper::shared::transition::{Quantity, TransitionPlot};
use crate::paper::sources::context::Context;
use crate::paper::sources::spectra::Transition;
use crate::plots::spectrum::SpectrumField;

pub(crate) const FIGURE: Figure = Figure::new("spectrum-eigenvalues", draw).keeping(Transition::tasks);

const FIRST: Quantity = Quantity {
    name: "λ₁",
    measured: SpectrumField::Lambda1,
    limit: |limit| limit.lambda1,
};
const SECOND: Quantity = Quantity {
    name: "λ₂",
    measured: SpectrumField::Lambda2,
    limit: |limit| limit.lambda2,
};

fn draw(context: &Context) -> Result<Panel, FigureError> {
    let y_axis = Axis::linear("eigenvalue");
    let transition = Transition::measure(context)?;
    let mut drawing = TransitionPlot::new(&transition, "The top eigenvalues of A*", y_axis)?;
    drawing.add(FIRST, Color::Category(0))?;
    drawing.add(SECOND, Color::Category(1))?;
    Ok(drawing.finish("They tend to about 6 and 2 as δ grows (Proposition C.1)."))
}
