//! Figure 1(c) over a wider range of d, where a whole grid of δ would cost too much.

use sindex_report::{Axis, Plot};

use crate::error::FigureError;
use crate::paper::figure::Figure;
use crate::paper::panel::Panel;
use crate::paper::shared::dimensions::wide_d_axis;
use crate::paper::shared::passage::final_overlap;
use crate::paper::shared::targets::targets;
use crate::paper::sources::context::Context;
use crate::paper::sources::ladder::Ladder;
use crate::reduce::log_fits::LogFits;

pub(crate) const FIGURE: Figure = Figure::new("fig1c-wide", draw).searching(&[EXPERIMENT]);

const EXPERIMENT: &str = "separation-quadratic";

fn draw(context: &Context) -> Result<Panel, FigureError> {
    let mut ladders = Ladder::all(context, EXPERIMENT)?;

    let y_axis = Axis::linear("δ needed").with_zero();
    let mut fits = LogFits::new(Plot::new("Samples needed, quadratic link", wide_d_axis(), y_axis));
    for target in targets() {
        let mut points = Vec::new();
        for ladder in &mut ladders {
            points.push(ladder.needed(target.overlap_sq, &final_overlap)?);
        }
        fits.add(&target.label, target.color, &points);
    }

    let summary = fits.finish();
    Ok(Panel {
        title: "Figure 1(c), over a wider range of d".into(),
        plot: Some(summary.plot),
        settings: "As Figure 1(c), with δ found by bisection, and a lazy design above d = 512.".into(),
        paper: "The δ needed is a straight line in log d.".into(),
        measured: summary.slopes,
        table: Some(summary.table),
        ..Panel::default()
    })
}
