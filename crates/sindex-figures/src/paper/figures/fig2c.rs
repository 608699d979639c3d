//! Figure 2(c): the steps that Euclidean descent needs, against ln d.

use crate::error::FigureError;
use crate::paper::figure::Figure;
use crate::paper::panel::Panel;
use crate::paper::shared::dimensions::paper_d_axis;
use crate::paper::shared::step_fits::step_fits;
use crate::paper::shared::targets::judge_slopes;
use crate::paper::sources::context::Context;

pub(crate) const FIGURE: Figure = Figure::new("fig2c", draw).reading(&[EXPERIMENT]);

const EXPERIMENT: &str = "fig2";

const SETTINGS: &str = "The mean, over the trials of Figure 2(a), of the first step at which a target is reached. \
    Where a trial never reaches it, the point is a triangle and is kept out of the fit.";

fn draw(context: &Context) -> Result<Panel, FigureError> {
    let results = context.results(EXPERIMENT)?;
    let summary = step_fits(&results, paper_d_axis())?;
    Ok(Panel {
        title: "Figure 2(c): steps needed against ln d".into(),
        settings: SETTINGS.into(),
        paper: "The steps needed are a straight line in log d.".into(),
        measured: judge_slopes(
            "Figure 2(c), in which the steps that descent needs grow as ln d,",
            &summary,
        ),
        plot: Some(summary.plot),
        table: Some(summary.table),
        ..Panel::default()
    })
}
