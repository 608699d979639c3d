//! Figure 2(c) over a wider range of d.

use crate::error::FigureError;
use crate::paper::figure::Figure;
use crate::paper::panel::Panel;
use crate::paper::shared::dimensions::wide_d_axis;
use crate::paper::shared::provenance::provenance;
use crate::paper::shared::step_fits::step_fits;
use crate::paper::sources::context::Context;

pub(crate) const FIGURE: Figure = Figure::new("fig2c-wide", draw).reading(&[EXPERIMENT]);

const EXPERIMENT: &str = "separation-steps";

const SETTINGS: &str = "As Figure 2(c), with a lazy design above d = 512.";

fn draw(context: &Context) -> Result<Panel, FigureError> {
    let results = context.results(EXPERIMENT)?;
    let summary = step_fits(&results, wide_d_axis())?;
    Ok(Panel {
        title: "Figure 2(c), over a wider range of d".into(),
        plot: Some(summary.plot),
        settings: format!("{SETTINGS} {}", provenance(&results)),
        paper: "The steps needed are a straight line in log d.".into(),
        measured: summary.slopes,
        table: Some(summary.table),
        ..Panel::default()
    })
}
