//! The picture of a table of theory.

use serde_json::{Map, Value};
use sindex_lab::TheoryRows;
use sindex_report::{Axis, Color, Datum, Plot, Series};

use crate::axes::symbol;
use crate::reduce::group_by;

/// Inputs, in the order in which they are preferred as the horizontal axis.
const INPUTS: [&str; 11] = [
    "step",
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
];
/// The main result of each table.
const RESULTS: [&str; 7] = [
    "overlap_sq",
    "sigma",
    "density",
    "delta_c",
    "loss",
    "t_angle_sharp",
    "c1",
];
const MOST_CURVES: usize = 16;

/// A table's main result against an input that varies, with a curve for each value of the others; `None` if no input
/// varies or the curves would be too many.
pub fn theory_plot(title: &str, table: &TheoryRows) -> Option<Plot> {
    let first = table.rows.first()?;
    let varies = |key: &&str| table.rows.iter().any(|row| row.get(*key) != first.get(*key));
    let (x, y) = (
        INPUTS.into_iter().find(varies)?,
        RESULTS.into_iter().find(|&key| first.contains_key(key))?,
    );
    // Along a descent, norm and angle are results.
    let is_other = |key: &&str| *key != x && !(x == "step" && matches!(*key, "norm" | "angle"));
    let others: Vec<&str> = ["link"]
        .into_iter()
        .chain(INPUTS)
        .filter(is_other)
        .filter(varies)
        .collect();
    let name = |row: &&Map<String, Value>| {
        let part = |&key: &&str| match row.get(key)? {
            Value::String(text) => Some(text.clone()),
            number => Some(format!("{} = {}", symbol(key), number.as_f64()?)),
        };
        others.iter().filter_map(part).collect::<Vec<_>>().join(", ")
    };
    let curves = Some(group_by(&table.rows, name)).filter(|curves| curves.len() <= MOST_CURVES)?;
    let mut plot = Plot::new(
        format!("Theory: {title}"),
        Axis::linear(symbol(x)),
        Axis::linear(symbol(y)),
    );
    for (index, (name, rows)) in curves.into_iter().enumerate() {
        let number = |row: &Map<String, Value>, key: &str| row.get(key).and_then(Value::as_f64).unwrap_or(f64::NAN);
        let curve = Series::curve(rows.iter().map(|row| Datum::new(number(row, x), number(row, y))));
        plot.add(if name.is_empty() { curve } else { curve.labelled(name) }.colored(Color::Category(index)));
    }
    Some(plot)
}
