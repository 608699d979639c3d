//! A control for Figure 1: the fast design, which it runs on, beside exactly Gaussian ones.

use sindex_lab::{CellResults, DesignKind};
use sindex_report::{Color, Series, Table, significant};

use crate::error::FigureError;
use crate::paper::figure::Figure;
use crate::paper::panel::Panel;
use crate::paper::shared::provenance::provenance;
use crate::paper::shared::sphere::{against_delta, empty_overlap_plot, mean_overlap};
use crate::paper::sources::context::Context;
use crate::reduce::group::group_by;

pub(crate) const FIGURE: Figure = Figure::new("fig1-designs", draw).reading(&[EXPERIMENT]);

const EXPERIMENT: &str = "fig1-designs";
const COLUMNS: [&str; 6] = ["link", "d", "δ", "Gaussian", "fast", "gap in standard errors"];
const SETTINGS: &str = "The runs of Figure 1(a, b), with independent trials on each design. Lines are a Gaussian X, stored or \
    lazy, and points are the fast design.";

fn draw(context: &Context) -> Result<Panel, FigureError> {
    let results = context.results(EXPERIMENT)?;

    let mut plot = empty_overlap_plot("The fast design and a Gaussian X");
    let mut table = Table::new(COLUMNS);
    let mut gaps = Vec::new();
    let problems = group_by(&results.cells, |cell| (&cell.settings.link, cell.settings.d));
    for (index, ((link, d), cells)) in problems.into_iter().enumerate() {
        let (fast, exact): (Vec<&CellResults>, _) = cells
            .into_iter()
            .partition(|cell| cell.settings.design == DesignKind::Fast);
        let line = Series::curve(against_delta(&exact, mean_overlap)).labelled(format!("{link}, d = {d}, Gaussian"));
        plot.add(line.colored(Color::Category(2 * index)));
        let points = Series::points(against_delta(&fast, mean_overlap)).labelled(format!("{link}, d = {d}, fast"));
        plot.add(points.colored(Color::Category(2 * index + 1)));

        for (exact, fast) in exact.into_iter().zip(fast) {
            let Some([of_exact, of_fast, gap]) = compare(exact, fast) else {
                continue;
            };
            let numbers = [d as f64, fast.settings.delta, of_exact, of_fast, gap].map(|number| significant(number, 3));
            table.push([link.clone()].into_iter().chain(numbers));
            gaps.push(gap);
        }
    }

    let root_mean_square = (gaps.iter().map(|gap| gap * gap).sum::<f64>() / gaps.len().max(1) as f64).sqrt();
    let largest = gaps.iter().map(|gap| gap.abs()).fold(0.0, f64::max);
    Ok(Panel {
        title: "Figure 1, control: the fast design beside a Gaussian X".into(),
        plot: Some(plot),
        settings: format!("{SETTINGS} {}", provenance(&results)),
        paper: "Its X is Gaussian.".into(),
        measured: format!(
            "At {} points the fast design's mean overlap² is {root_mean_square:.2} standard errors from a Gaussian X's in \
             root mean square, where chance gives about 1, and at most {largest:.1}.",
            gaps.len()
        ),
        table: Some(table),
        ..Panel::default()
    })
}

/// Both means, and their difference in its standard errors.
fn compare(exact: &CellResults, fast: &CellResults) -> Option<[f64; 3]> {
    let (exact, fast) = (mean_overlap(exact)?, mean_overlap(fast)?);
    let error = exact.standard_error()?.hypot(fast.standard_error()?);
    Some([exact.value, fast.value, (fast.value - exact.value) / error])
}
