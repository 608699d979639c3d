//! The constant of Theorem 4.1: the samples that exact recovery needs, against the truncation level M.

use sindex_lab::Threshold;
use sindex_report::{Axis, Plot, Table, significant};

use crate::error::FigureError;
use crate::paper::figure::Figure;
use crate::paper::panel::Panel;
use crate::paper::shared::cell_table::cell_table;
use crate::paper::shared::link::built_in_link;
use crate::paper::shared::passage::needed_in_words;
use crate::paper::shared::provenance::listed;
use crate::paper::shared::searches::curve_for_each_d;
use crate::paper::sources::context::Context;
use crate::reduce::needed::Needed;

pub(crate) const FIGURE: Figure = Figure::new("threshold-level", draw).reading(&[EXPERIMENT]);

const EXPERIMENT: &str = "threshold-level";

const PAPER: &str =
    "Theorem 4.1 proves exact recovery for δ ≥ C·M⁴ and η ≤ c/M², with M large enough, and gives no constant.";

fn draw(context: &Context) -> Result<Panel, FigureError> {
    let results = context.results(EXPERIMENT)?;
    let exact = results.cells[0].settings.success;

    let (x_axis, y_axis) = (Axis::log2("truncation level M"), Axis::linear("δ = n/d").with_zero());
    let mut plot = Plot::new("Samples needed for exact recovery", x_axis, y_axis);
    curve_for_each_d(&mut plot, &results.thresholds, level);

    let mut table = Table::new(["M", "d", "δ", "δ/M⁴"]);
    for search in &results.thresholds {
        let constant = match Needed::found_by(search) {
            Some(Needed::Measured(delta)) => significant(delta.value / level(search).powi(4), 2),
            _ => String::new(),
        };
        table.push([
            level(search).to_string(),
            search.point.settings.d.to_string(),
            in_words(search),
            constant,
        ]);
    }

    let largest_d = results
        .thresholds
        .iter()
        .map(|search| search.point.settings.d)
        .max()
        .unwrap_or(0);
    let of_largest = results
        .thresholds
        .iter()
        .filter(|search| search.point.settings.d == largest_d);
    let quotes: Vec<String> = of_largest
        .map(|search| format!("{} at M = {}", in_words(search), level(search)))
        .collect();

    Ok(Panel {
        title: "Theorem 4.1: the samples needed against M".into(),
        plot: Some(plot),
        settings: format!(
            "Link hard:M, squared loss, Euclidean, start radius 1/d², design {}, up to {} steps of η = {}. Each point is the δ \
             at which half of the trials reach overlap² {exact}, with its 95% interval.",
            listed(&results, |settings| settings.design),
            listed(&results, |settings| settings.steps),
            listed(&results, |settings| settings.eta.unwrap_or_default()),
        ),
        paper: PAPER.into(),
        measured: format!(
            "Where Theorem 4.1 asks for δ ≥ C·M⁴, the δ for exact recovery at d = {largest_d} is {}.",
            quotes.join(", ")
        ),
        table: Some(table),
        cells: Some(cell_table(&results.cells, exact)),
        ..Panel::default()
    })
}

fn level(search: &Threshold) -> f64 {
    let link = built_in_link(&search.point.settings.link).ok();
    link.and_then(|link| link.truncation()).unwrap_or(f64::NAN)
}

fn in_words(search: &Threshold) -> String {
    Needed::found_by(search).map_or("not found".into(), needed_in_words)
}
