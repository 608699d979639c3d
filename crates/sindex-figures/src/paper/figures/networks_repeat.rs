//! Using each sample twice learns He₃ from far fewer samples than using it once.

use sindex_lab::CellResults;
use sindex_report::{Axis, Color, Plot, Series, Table};

use crate::error::FigureError;
use crate::paper::figure::Figure;
use crate::paper::panel::Panel;
use crate::paper::shared::cell_table::cell_table;
use crate::paper::shared::dimensions::paper_d_axis;
use crate::paper::shared::passage::median_steps_to_overlap;
use crate::paper::sources::context::Context;
use crate::reduce::group::group_by;
use crate::reduce::law::Law;
use crate::reduce::log_fits::SortedPoints;
use crate::reduce::needed::NeededAt;
use crate::reduce::words::bracketed;

pub(crate) const FIGURE: Figure = Figure::new("networks-repeat", draw).reading(&[EXPERIMENT]);

const EXPERIMENT: &str = "networks-repeat";
const TARGET: f64 = 0.1;
const COLUMNS: [&str; 2] = ["series", "b, in n ∝ d^b"];

const SETTINGS: &str = "SGD on the sphere, one sample a step, correlation loss, link hermite:3, from the overlap 1/√d. \
    The median samples at which overlap² first reaches 0.1. Each point has the best of five step sizes, chosen on other \
    seeds: multiples of d^−1.5 for one use, and of 1/d for two.";
const PAPER: &str = "It cites Dandi et al. (2024) and Arnaboldi et al. (2024): one pass needs n ∝ d² on a link of \
    information exponent 3, and reusing each batch needs about d.";

fn draw(context: &Context) -> Result<Panel, FigureError> {
    let results = context.results(EXPERIMENT)?;
    let mut plot = Plot::new(
        "Samples needed for overlap² 0.1 on He₃",
        paper_d_axis(),
        Axis::log10("samples n"),
    );
    let mut table = Table::new(COLUMNS);
    let mut exponents = Vec::new();

    let series = group_by(&results.cells, |cell| cell.label.clone().unwrap_or_default());
    for (index, (label, cells)) in series.into_iter().enumerate() {
        let needed_at = |cell: &&CellResults| NeededAt {
            d: cell.settings.d,
            needed: median_steps_to_overlap(cell, TARGET),
        };
        let points: Vec<NeededAt> = cells.iter().map(needed_at).collect();
        let color = Color::Category(index);
        let points = SortedPoints::new(&points);
        let power = points.fit(Law::Power);
        points.draw(&mut plot, &label, color);

        if let Some(power) = power {
            plot.add(power.series().named(format!("fit, {label}")).colored(color));
        }
        let exponent = power.map_or("too few points".into(), |power| bracketed(power.line.slope));
        exponents.push(format!("{label}: {exponent}"));
        table.push([label, exponent]);
    }

    plot.add(Series::fitted([]).labelled("fit").colored(Color::Ink));

    Ok(Panel {
        title: "Reusing a sample, on a link of information exponent 3".into(),
        plot: Some(plot),
        settings: SETTINGS.into(),
        paper: PAPER.into(),
        measured: format!("The exponent b of n ∝ d^b is, for {}.", exponents.join("; for ")),
        table: Some(table),
        cells: Some(cell_table(&results.cells, TARGET)),
        ..Panel::default()
    })
}
