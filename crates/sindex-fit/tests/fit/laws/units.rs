//! Units, levels and the order of the rows change no prediction, verdict or test.

use sindex_fit::{Fit, StopReason};
use sindex_model::Stream;

use super::models::{Freedom, Model, Table, check_every_model};
use crate::common::Case;

/// y ↦ scale·(y + shift).
#[derive(Clone, Copy)]
struct Relabelling {
    scale: f64,
    shift: f64,
}

fn moved(model: &Model, table: &Table, stream: &mut Stream) -> (Table, Relabelling) {
    let mut pick = |values: &[f64]| values[stream.index(values.len())];
    let relabelling = Relabelling {
        scale: if matches!(model.freedom, Freedom::Scale | Freedom::Both) {
            pick(&[1e-8, 1e8])
        } else {
            1.0
        },
        shift: if matches!(model.freedom, Freedom::Shift | Freedom::Both) {
            pick(&[-1e3, 1e7])
        } else {
            0.0
        },
    };

    let mut moved = table.clone();
    for label in &mut moved.labels {
        *label = relabelling.scale * (*label + relabelling.shift);
    }
    for column in 0..table.rows[0].len() {
        let scale = pick(&[1e-8, 1.0, 1e8]);
        let shift = if model.has_intercept { pick(&[0.0, 1e5]) } else { 0.0 };
        moved
            .rows
            .iter_mut()
            .for_each(|row| row[column] = scale * (row[column] + shift));
    }
    (moved, relabelling)
}

fn agrees(model: &Model, seed: u64) -> Result<(), String> {
    let mut stream = Stream::new("units", &[seed]).branch(model.name.len() as u64);
    let mut table = model.table_on(&Case::gaussian(90, 3, seed));
    match seed % 3 {
        1 => table.weights = Some((0..90).map(|_| 0.5 + stream.uniform()).collect()),
        2 => table.groups = Some((0..90).map(|row| row / 3).collect()),
        _ => {}
    }
    let (moved, Relabelling { scale, shift }) = moved(model, &table, &mut stream);
    let mut order: Vec<usize> = (0..90).collect();
    stream.shuffle(&mut order);

    let (fit, other) = (table.fit(&model.estimator), moved.picked(&order).fit(&model.estimator));
    let summary = |fit: &Fit| {
        (
            fit.verdict,
            fit.stop_reason() == StopReason::Exact,
            fit.spline.is_some(),
            fit.outliers.len(),
        )
    };
    if summary(&fit) != summary(&other) {
        return Err(format!("{fit:?} became {other:?}"));
    }

    // A learned link stops within a small share of its own error.
    let tolerance = if fit.spline.is_some() {
        0.05 * fit.noise.unwrap()
    } else {
        1e-4
    };
    let predictions = fit
        .predict(&table.x())
        .unwrap()
        .y
        .into_iter()
        .zip(other.predict(&moved.x()).unwrap().y);
    let gap = predictions
        .map(|(one, other)| (other / scale - shift - one).abs())
        .fold(0.0, f64::max);
    if gap > tolerance {
        return Err(format!("a prediction moved by {gap}"));
    }

    let mut tests = fit.p_values.iter().flatten().zip(other.p_values.iter().flatten());
    // A row that ends on a kink takes the slope of either side.
    let slack = if fit.link == "relu" { 0.5 } else { 0.1 };
    let is_same = |(one, other): (&f64, &f64)| one.max(*other) < 1e-9 || (one / other).ln().abs() < slack;
    if fit.p_values.is_none() || other.p_values.is_none() || !tests.all(is_same) {
        return Err(format!("the p-values {:?} became {:?}", fit.p_values, other.p_values));
    }
    Ok(())
}

#[test]
fn units_levels_and_order_change_nothing() {
    check_every_model(3, agrees);
}

#[test]
#[ignore = "takes a minute"]
fn units_levels_and_order_change_nothing_on_many_tables() {
    check_every_model(60, agrees);
}
