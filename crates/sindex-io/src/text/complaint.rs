//! Why a cell was not read, and what to do about it.

use super::number::{Content, Readings, is_word_for_nothing};
use super::options::TextOptions;
use crate::error::excerpt;

const FILL_IN: &str = "remove that row or fill the value in";

/// Completes “line 3, column 2 …”.
pub(super) fn complaint(text: &str, options: TextOptions) -> String {
    if text.is_empty() {
        return format!("is empty; {FILL_IN}");
    }

    let problem = match Content::of(text) {
        Content::Missing if is_word_for_nothing(text) => format!("a missing value; {FILL_IN}"),
        Content::Missing => format!("which is not a number but a spreadsheet's mark for a failed cell; {FILL_IN}"),
        Content::Number => problem_with_number(text),
        Content::Text if text.contains(char::REPLACEMENT_CHARACTER) => format!("with {}", options.undecoded_bytes()),
        Content::Text if is_complex(text) => "which is complex, and text is read as real numbers only; \
             save complex data as .npy, .npz or MAT, from which `fit` reads it"
            .into(),
        Content::Text => "which is not a number; correct it, or remove that row or column".into(),
    };
    format!("holds `{}`, {problem}", excerpt(text))
}

fn problem_with_number(text: &str) -> String {
    if text.parse::<f64>().is_ok_and(|value| !value.is_finite()) {
        return format!("which is not finite; {FILL_IN}");
    }

    let readings = Readings::of(text);
    match (readings.with_point, readings.with_comma) {
        (Some(with_point), Some(with_comma)) => format!(
            "which could be {} or {}; \
             write the numbers with decimal points, no thousands separators and commas between",
            with_point.value, with_comma.value
        ),
        _ => "whose decimal mark differs from that of other cells; use one mark throughout".into(),
    }
}

/// Such as MATLAB's `1+2i` or NumPy's `(1+2j)`.
fn is_complex(text: &str) -> bool {
    let before_unit = text.trim_end_matches(')').strip_suffix(['i', 'j']);
    before_unit.is_some_and(|number| number.ends_with(|last: char| last.is_ascii_digit()))
}
