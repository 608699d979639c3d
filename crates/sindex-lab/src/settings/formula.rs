//! A setting's value, written as a formula.

use sindex_formula::Formula;

use crate::error::LabError;

/// Named values that a formula may use.
pub(super) type Variables<'a> = &'a [(&'a str, f64)];

/// The finite value of the formula `text`, which is given for `key`.
pub(super) fn evaluate(key: &'static str, text: &str, variables: Variables) -> Result<f64, LabError> {
    let value = Formula::parse(text)
        .and_then(|formula| formula.eval(variables))
        .map_err(|error| LabError::setting(key, error))?;
    if !value.is_finite() {
        let problem = format!("`{text}` is {value}; it must be finite");
        return Err(LabError::setting(key, problem));
    }
    Ok(value)
}
