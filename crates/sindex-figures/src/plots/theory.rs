//! The picture of a table of theory.

use serde_json::{Map, Value};
use sindex_lab::TheoryRows;
use sindex_report::{Axis, Color, Datum, Plot, Series};

use crate::reduce::group::group_by;
use crate::reduce::words::symbol;

type Row = Map<String, Value>;

/// Numeric inputs, in the order in which they are preferred as the horizontal axis.
const INPUTS: [&str; 16] = [
    "step",
    "time",
    "z",
    "eigenvalue",
    "delta",
    "angle",
    "norm",
    "d",
    "eta",
    "r0",
    "noise",
    "M",
    "width",
    "eta_readout",
    "init_radius",
    "overlap",
];
/// The main result of each table.
const RESULTS: [&str; 8] = [
    "risk",
    "overlap_sq",
    "sigma",
    "density",
    "delta_c",
    "loss",
    "t_angle_sharp",
    "c1",
];
/// With more, each colour would be used over twice.
const MOST_CURVES: usize = 16;

/// A table's main result against an input that varies, with a curve for each value of the others; `None` if no input
/// varies or the curves would be too many.
pub fn theory_plot(title: &str, table: &TheoryRows) -> Option<Plot> {
    let rows = &table.rows;
    let first = rows.first()?;
    let x = INPUTS.into_iter().find(|key| varies(rows, key))?;
    let y = match RESULTS.into_iter().find(|&key| first.contains_key(key))? {
        // Several indices have only the other threshold.
        "delta_c" if rows.iter().all(|row| number(row, "delta_c").is_nan()) => "delta_weak",
        main => main,
    };

    let curve_keys = curve_keys(rows, x);
    let curves = group_by(rows, |row| curve_name(row, &curve_keys));
    if curves.len() > MOST_CURVES {
        return None;
    }

    let title = format!("Theory: {title}");
    let y_axis = if y == "risk" {
        Axis::log10(y)
    } else {
        Axis::linear(symbol(y))
    };
    let mut plot = Plot::new(title, Axis::linear(symbol(x)), y_axis);
    for (index, (name, rows)) in curves.into_iter().enumerate() {
        let data = rows.iter().map(|row| Datum::new(number(row, x), number(row, y)));
        let curve = Series::dashed(data).colored(Color::Category(index));
        plot.add(if name.is_empty() { curve } else { curve.labelled(name) });
    }
    Some(plot)
}

fn varies(rows: &[Row], key: &str) -> bool {
    rows.windows(2).any(|pair| pair[0].get(key) != pair[1].get(key))
}

/// The inputs besides `x` that vary, and so tell curves apart.
fn curve_keys(rows: &[Row], x: &str) -> Vec<&'static str> {
    // Along a descent, norm and angle are results.
    let is_result = |key: &str| x == "step" && matches!(key, "norm" | "angle");
    let inputs = ["link"].into_iter().chain(INPUTS);
    inputs
        .filter(|&key| key != x && !is_result(key) && varies(rows, key))
        .collect()
}

fn curve_name(row: &Row, keys: &[&str]) -> String {
    let part = |&key: &&str| match row.get(key)? {
        Value::String(text) => Some(text.clone()),
        number => Some(format!("{} = {}", symbol(key), number.as_f64()?)),
    };
    let parts: Vec<String> = keys.iter().filter_map(part).collect();
    parts.join(", ")
}

/// NaN, which breaks a curve, where the row has no such number.
fn number(row: &Row, key: &str) -> f64 {
    row.get(key).and_then(Value::as_f64).unwrap_or(f64::NAN)
}
