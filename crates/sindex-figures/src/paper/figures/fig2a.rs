//! Figure 2(a): the overlap of Euclidean descent against steps.

use crate::error::FigureError;
use crate::paper::figure::Figure;
use crate::paper::panel::Panel;
use crate::paper::shared::descent_paths::descent_paths;
use crate::paper::shared::descent_theory::{FOUND_OVERLAP_SQ, Followed};
use crate::paper::shared::passage::judge_steps_to;
use crate::paper::shared::provenance::provenance;
use crate::paper::sources::context::Context;

pub(crate) const FIGURE: Figure = Figure::new("fig2a", draw).reading(&[EXPERIMENT]);

const EXPERIMENT: &str = "fig2";

const SETTINGS: &str = "Link hard:8, squared loss, Euclidean, η = 0.1/M², start radius 1/d², δ = 10.";

fn draw(context: &Context) -> Result<Panel, FigureError> {
    let results = context.results(EXPERIMENT)?;
    let paths = descent_paths(&results, Followed::OverlapSq)?;
    Ok(Panel {
        title: "Figure 2(a): overlap against steps".into(),
        plot: Some(paths.plot),
        settings: format!("{SETTINGS} {} {}", provenance(&results), paths.note),
        paper: "The time to a non-trivial overlap increases with d.".into(),
        measured: judge_steps_to("Figure 2(a)", &results, "overlap²", FOUND_OVERLAP_SQ, |point| {
            point.overlap_sq
        }),
        ..Panel::default()
    })
}
