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

/// `text` with each whole word that `replacement` knows replaced.
pub(crate) fn substituted(text: &str, replacement: impl Fn(&str) -> Option<String>) -> String {
    let is_in_word = |letter: &char| letter.is_alphanumeric() || "_.".contains(*letter);
    let letters: Vec<char> = text.chars().collect();
    let pieces = letters
        .chunk_by(|a, b| is_in_word(a) == is_in_word(b))
        .map(String::from_iter);
    pieces.map(|piece| replacement(&piece).unwrap_or(piece)).collect()
}

/// The spelling of a link, a loss, a rule or an observable, with the `variables` in it written out. The formula after a
/// colon becomes a number, unless it has other variables.
pub(super) fn with_numbers(spelling: &str, variables: Variables) -> String {
    let number = |word: &str| Some(variables.iter().find(|(name, _)| *name == word)?.1.to_string());
    let Some((name, parameter)) = spelling.split_once(':') else {
        // A name such as `my-d` reads as a formula too, but not as one of a field, a prediction or a label.
        let is_argument = |name: &&str| ["z", "z1", "s", "y"].contains(&name.to_lowercase().as_str());
        let is_function = Formula::parse(spelling).is_ok_and(|formula| formula.variables().iter().any(is_argument));
        return if is_function {
            substituted(spelling, number)
        } else {
            spelling.into()
        };
    };
    match Formula::parse(parameter).and_then(|formula| formula.eval(variables)) {
        Ok(value) => format!("{name}:{value}"),
        Err(_) => format!("{name}:{}", substituted(parameter, number)),
    }
}
