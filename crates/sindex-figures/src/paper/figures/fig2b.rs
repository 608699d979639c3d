//! Figure 2(b): the norm of Euclidean descent against steps.

use crate::error::FigureError;
use crate::paper::figure::Figure;
use crate::paper::panel::Panel;
use crate::paper::shared::descent_paths::descent_paths;
use crate::paper::shared::descent_theory::{Followed, GROWN_NORM};
use crate::paper::shared::passage::judge_steps_to;
use crate::paper::sources::context::Context;

pub(crate) const FIGURE: Figure = Figure::new("fig2b", draw).reading(&[EXPERIMENT]);

const EXPERIMENT: &str = "fig2";

fn draw(context: &Context) -> Result<Panel, FigureError> {
    let results = context.results(EXPERIMENT)?;
    let paths = descent_paths(&results, Followed::Norm)?;
    Ok(Panel {
        title: "Figure 2(b): norm against steps".into(),
        plot: Some(paths.plot),
        settings: "The trials and predictions of Figure 2(a).".into(),
        paper: "The time for the norm to grow increases with d.".into(),
        measured: judge_steps_to("Figure 2(b)", &results, "the norm", GROWN_NORM, |point| point.norm),
        ..Panel::default()
    })
}
