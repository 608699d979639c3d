//! Figure 1(c): the δ that the quadratic link needs, against ln d.

use sindex_report::{Axis, Plot};

use crate::error::FigureError;
use crate::paper::figure::Figure;
use crate::paper::panel::Panel;
use crate::paper::shared::dimensions::{by_dimension, paper_d_axis};
use crate::paper::shared::sphere::delta_needed;
use crate::paper::shared::targets::{judge_slopes, targets};
use crate::paper::sources::context::Context;
use crate::reduce::log_fits::LogFits;
use crate::reduce::needed::NeededAt;

pub(crate) const FIGURE: Figure = Figure::new("fig1c", draw).reading(&[EXPERIMENT]);

const EXPERIMENT: &str = "fig1a";

const SETTINGS: &str = "Where each curve of Figure 1(a), as a monotone spline, crosses a target, with a 95% interval. A target \
    outside the grid is drawn as a triangle and kept out of the fit.";

fn draw(context: &Context) -> Result<Panel, FigureError> {
    let results = context.results(EXPERIMENT)?;
    let dimensions = by_dimension(&results);

    let y_axis = Axis::linear("δ needed");
    let mut fits = LogFits::new(Plot::new("Samples needed, quadratic link", paper_d_axis(), y_axis));
    for target in targets() {
        let needed = |dimension| delta_needed(dimension, target.overlap_sq);
        let points: Vec<NeededAt> = dimensions.iter().filter_map(needed).collect();
        fits.add(&target.label, target.color, &points);
    }

    let summary = fits.finish();
    Ok(Panel {
        title: "Figure 1(c): the δ needed against ln d, quadratic link".into(),
        settings: SETTINGS.into(),
        paper: "The δ needed is a straight line in log d.".into(),
        measured: judge_slopes(
            "Figure 1(c), in which the δ that the quadratic link needs grows as ln d,",
            &summary,
        ),
        plot: Some(summary.plot),
        table: Some(summary.table),
        ..Panel::default()
    })
}
