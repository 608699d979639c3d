//! A committee of two neurons waits on a plateau, and then specialises.

use sindex_lab::stats::{Quantity, Sample};
use sindex_lab::{CellResults, MeanFieldPath, MeanFieldQuery, NetworkState, PathPoint, Registry, TrialResult};
use sindex_report::{Axis, Color, Datum, Plot, Series, Table, significant};

use crate::error::FigureError;
use crate::paper::figure::Figure;
use crate::paper::panel::Panel;
use crate::paper::shared::provenance::provenance;
use crate::paper::sources::context::Context;
use crate::plots::trajectory::SAAD_SOLLA;
use crate::reduce::points::with_error;
use crate::reduce::words::bracketed;

pub(crate) const FIGURE: Figure = Figure::new("networks-committee", draw).reading(&[EXPERIMENT]);

const EXPERIMENT: &str = "networks-committee";
const COLUMNS: [&str; 4] = ["d", "trials", "distance from the limit", "the same times √d"];

type Value = fn(&PathPoint, &NetworkState) -> Option<f64>;

const LINES: [(&str, Value); 5] = [
    ("M₁₁", |_, state| Some(state.m.first()?[0])),
    ("M₁₂", |_, state| state.m.first()?.get(1).copied()),
    ("Q₁₁", |_, state| Some(state.q.first()?[0])),
    ("Q₁₂", |_, state| state.q.first()?.get(1).copied()),
    ("√risk", |point, _| Some(point.risk?.sqrt())),
];

const PAPER: &str = "Several indices are its last open problem. Saad and Solla (1995) find a symmetric plateau, on \
    which each neuron overlaps all directions alike, and then specialisation.";

fn draw(context: &Context) -> Result<Panel, FigureError> {
    let results = context.results(EXPERIMENT)?;
    let y_axis = Axis::linear("overlaps, and √risk");
    let mut plot = Plot::new(
        "A committee of two: plateau and specialisation",
        Axis::linear("n/d"),
        y_axis,
    );
    let mut table = Table::new(COLUMNS);
    let mut distances = Vec::new();

    for (place, cell) in results.cells.iter().enumerate() {
        let Some(first) = cell.trials.first() else {
            continue;
        };
        let limit = MeanFieldQuery::new(&cell.settings, &Registry::builtin()).follow(first, first, context.control)?;
        if place + 1 == results.cells.len() {
            add_lines(&mut plot, cell, &limit);
        }

        let d = cell.settings.d as f64;
        let sample = cell
            .statistics()
            .sample(Quantity::Other, |trial| distance(trial, &limit));
        if let Some(mean) = sample.mean() {
            let scaled = bracketed(mean.map(|distance| distance * d.sqrt()));
            table.push([d.to_string(), cell.trials.len().to_string(), bracketed(mean), scaled]);
            distances.push(format!("{} at d = {d}", significant(mean.value, 2)));
        }
    }

    Ok(Panel {
        title: "A committee's plateau and specialisation".into(),
        plot: Some(plot),
        settings: format!(
            "One-pass SGD with η = 1/d, for a teacher and a student of two neurons erf(z/√2), from length 0.03 and \
             overlap 0.1. The plot has the means at the largest d, ± one standard error. A trial's distance is the root \
             mean square of its M less the limit's, over entries and time. {}",
            provenance(&results)
        ),
        paper: PAPER.into(),
        measured: format!("The mean distance from the limit is {}.", distances.join(", ")),
        table: Some(table),
        ..Panel::default()
    })
}

fn add_lines(plot: &mut Plot, cell: &CellResults, limit: &MeanFieldPath) {
    let time = |point: &PathPoint| point.step as f64 / cell.settings.d as f64;
    for (index, (label, value)) in LINES.into_iter().enumerate() {
        let mean_at = |(place, point): (usize, &PathPoint)| {
            let of_trial = |trial: &TrialResult| {
                Some((
                    trial.trial,
                    value(trial.path.get(place)?, trial.network_path.get(place)?)?,
                ))
            };
            let mean = Sample::in_blocks(cell.trials.iter().filter_map(of_trial)).mean()?;
            Some(with_error(time(point), mean))
        };
        let means = cell.trials[0].path.iter().enumerate().filter_map(mean_at);
        plot.add(Series::curve(means).labelled(label).colored(Color::Category(index)));
    }

    for (label, value) in LINES {
        let states = limit.points.iter().zip(&limit.network_path);
        let line = states.filter_map(|(point, state)| Some(Datum::new(time(point), value(point, state)?)));
        plot.add(
            Series::dashed(line)
                .named(format!("{SAAD_SOLLA}, {label}"))
                .colored(Color::Ink),
        );
    }
    plot.add(Series::dashed([]).labelled(SAAD_SOLLA).colored(Color::Ink));
}

/// Over the steps that both have.
fn distance(trial: &TrialResult, limit: &MeanFieldPath) -> Option<f64> {
    let mut squares = Vec::new();
    for (point, state) in trial.path.iter().zip(&trial.network_path) {
        if let Ok(place) = limit.points.binary_search_by_key(&point.step, |point| point.step) {
            let pairs = state
                .m
                .iter()
                .flatten()
                .zip(limit.network_path[place].m.iter().flatten());
            squares.extend(pairs.map(|(measured, predicted)| (measured - predicted).powi(2)));
        }
    }
    (!squares.is_empty()).then(|| (squares.iter().sum::<f64>() / squares.len() as f64).sqrt())
}
