//! Figures 1 and 2 as the paper sets them: three panels in a row, across a page.

use sindex_report::{Appearance, Chart};

use crate::error::FigureError;
use crate::paper::figure::Figure;
use crate::paper::figures::{fig1a, fig1b, fig1c, fig2a, fig2b, fig2c};
use crate::paper::panel::Panel;
use crate::paper::sources::context::Context;

pub(crate) const FIRST: Figure = Figure::new("fig1", |context| draw(context, &FIRST_ROW)).reading(&["fig1a", "fig1b"]);
pub(crate) const SECOND: Figure = Figure::new("fig2", |context| draw(context, &SECOND_ROW)).reading(&["fig2"]);

/// The width of a page's text, and the smallest font that journals take.
const INCHES: &str = "7x2.7";
const FONT_SIZE: f64 = 7.0;

struct Row {
    name: &'static str,
    panels: [(&'static str, Figure); 3],
    caption: &'static str,
}

const FIRST_ROW: Row = Row {
    name: "Figure 1",
    panels: [
        ("(a) Quadratic link", fig1a::FIGURE),
        ("(b) Truncated link", fig1b::FIGURE),
        ("(c) Samples needed in (a)", fig1c::FIGURE),
    ],
    caption: "The overlap that descent on the sphere reaches against δ, for two links, and the δ that the first needs.",
};
const SECOND_ROW: Row = Row {
    name: "Figure 2",
    panels: [
        ("(a) Direction", fig2a::FIGURE),
        ("(b) Norm", fig2b::FIGURE),
        ("(c) Steps needed in (a)", fig2c::FIGURE),
    ],
    caption: "The overlap and the norm along descent from a small start, and the steps that each overlap needs.",
};

fn draw(context: &Context, row: &Row) -> Result<Panel, FigureError> {
    let mut charts = Vec::new();
    for (title, figure) in &row.panels {
        let plot = figure.panel(context)?.plot;
        charts.extend(plot.map(|plot| (title.to_string(), Chart::from(plot))));
    }
    let appearance = Appearance::new().with("size", INCHES)?.with("font_size", FONT_SIZE)?;

    Ok(Panel {
        title: format!("{}, as the paper sets it", row.name),
        row: Some(Chart::of_panels(charts).styled(&appearance)?),
        settings: format!("The three panels that follow, at {INCHES} inches."),
        paper: format!("This is its {}.", row.name),
        measured: row.caption.into(),
        ..Panel::default()
    })
}
