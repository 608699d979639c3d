//! The Hessian's lowest eigenvalue along descent, under its limit and the edge of its bulk.

use sindex_lab::CellResults;
use sindex_report::{Axis, Color, Datum, Plot, Series, Table, significant};

use crate::error::FigureError;
use crate::paper::figure::Figure;
use crate::paper::panel::Panel;
use crate::paper::shared::dimensions::color_of;
use crate::paper::shared::provenance::provenance;
use crate::paper::sources::context::Context;
use crate::reduce::paths::mean_path_of;
use crate::reduce::points::with_error;

pub(crate) const FIGURE: Figure = Figure::new("landscape-hessian", draw).reading(&[EXPERIMENT]);

const EXPERIMENT: &str = "landscape-hessian";
const LOWEST: &str = "hessian_lowest";

const PAPER: &str = "Its proof follows the top eigenvector of A(θ) along the path, and needs that eigenvalue to stand clear \
    of the bulk. It does not plot a spectrum along the path.";

fn draw(context: &Context) -> Result<Panel, FigureError> {
    let results = context.results(EXPERIMENT)?;
    let (limits, runs): (Vec<_>, Vec<_>) = results.cells.iter().partition(|cell| cell.settings.is_limit());
    let of_limit = |result| Vec::from_iter(limits.iter().flat_map(|cell| curve(cell, result)));
    let (lowest, edge) = (of_limit(LOWEST), of_limit("hessian_edge"));

    let mut plot = Plot::new(
        "The Hessian along descent",
        Axis::log2("steps"),
        Axis::linear("eigenvalue"),
    );
    let mut table = Table::new(["d", "largest gap to the limit"]);
    let mut gaps = Vec::new();
    for cell in runs {
        let (d, measured) = (cell.settings.d, curve(cell, LOWEST));
        let gap = measured.iter().zip(&lowest).map(|(run, limit)| (run.y - limit.y).abs());
        let gap = significant(gap.fold(0.0, f64::max), 2);
        gaps.push(format!("{gap} at d = {d}"));
        table.push([d.to_string(), gap]);
        plot.add(
            Series::curve(measured)
                .labelled(format!("lowest, d = {d}"))
                .colored(color_of(d)),
        );
    }

    let outlier = outlier_in_words(&lowest, &edge);
    plot.add(Series::dashed(lowest).labelled("lowest, d = ∞").colored(Color::Ink));
    plot.add(
        Series::dotted(edge)
            .labelled("edge of the bulk, d = ∞")
            .colored(Color::Ink),
    );
    Ok(Panel {
        title: "The Hessian's lowest eigenvalue along descent".into(),
        plot: Some(plot),
        settings: format!(
            "Link smooth:8, correlation loss on the sphere, η = 0.1, δ = 6, from the overlap 0.05. Runs are solved by \
             Lanczos. Bands are ± one standard error. {}",
            provenance(&results)
        ),
        paper: PAPER.into(),
        measured: format!(
            "{outlier} The runs' mean is within {} of the limit.",
            gaps.join(", and ")
        ),
        table: Some(table),
        ..Panel::default()
    })
}

/// The start has no place on the logarithmic axis.
fn curve(cell: &CellResults, result: &str) -> Vec<Datum> {
    let means = mean_path_of(cell, result).into_iter().filter(|at| at.step > 0.0);
    means.map(|at| with_error(at.step, at.mean)).collect()
}

fn outlier_in_words(lowest: &[Datum], edge: &[Datum]) -> String {
    let apart = lowest
        .iter()
        .zip(edge)
        .take_while(|(lowest, edge)| lowest.high < edge.low);
    match apart.last() {
        Some((last, _)) => format!(
            "At d = ∞ the lowest eigenvalue stands clear of the bulk up to step {}.",
            last.x
        ),
        None => "At d = ∞ the lowest eigenvalue does not stand clear of the bulk after the first step.".into(),
    }
}
