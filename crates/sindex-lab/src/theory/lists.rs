//! Parameters given as lists and ranges.

use sindex_formula::Formula;

use crate::error::LabError;

pub(super) const MAX_ROWS: usize = 100_000;
/// The share of a step by which rounding may carry a range's last value past its end.
const END_ROUNDING: f64 = 1e-9;

/// Splits at the commas that are outside parentheses.
pub(super) fn items(text: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    text.split(move |c| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        c == ',' && depth == 0
    })
}

/// The numbers of a list whose items are formulas or ranges `first:last:step`.
pub(crate) fn numbers(key: &'static str, text: &str, variables: &[(&str, f64)]) -> Result<Vec<f64>, LabError> {
    let mut values = Vec::new();
    for item in items(text) {
        let parts = item.split(':').map(|part| Formula::parse(part)?.eval(variables));
        let parts: Vec<f64> = parts
            .collect::<Result<_, _>>()
            .map_err(|error| LabError::setting(key, error))?;

        let more = match parts[..] {
            [value] if value.is_finite() => Some(vec![value]),
            [first, last, step] => range(first, last, step, MAX_ROWS.saturating_sub(values.len())),
            _ => None,
        };
        values.extend(more.ok_or_else(|| {
            let range = format!("a range first:last:step of at most {MAX_ROWS} values");
            LabError::setting(key, format!("`{item}` is neither a finite number nor {range}"))
        })?);
    }
    Ok(values)
}

/// `None` if it runs the wrong way, or has more than `most` values.
fn range(first: f64, last: f64, step: f64, most: usize) -> Option<Vec<f64>> {
    let steps = (last - first) / step;
    if !step.is_finite() || !(0.0..most as f64).contains(&steps) {
        return None;
    }

    // Rounding keeps 0.1 + 0.2 from showing as 0.30000000000000004.
    let tidy = |value: f64| format!("{value:.13e}").parse().unwrap_or(value);
    let indices = 0..=(steps + END_ROUNDING) as u32;
    Some(indices.map(|index| tidy(first + step * f64::from(index))).collect())
}
