//! What can be wrong with a formula.

/// The longest formula accepted, in characters.
pub(crate) const MAX_LENGTH: usize = 500;
/// The deepest nesting of parentheses accepted.
pub(crate) const MAX_DEPTH: usize = 32;

/// Why a formula has no value.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum FormulaError {
    #[error("the formula `{text}` does not parse at character {position}: expected {expected}")]
    Syntax {
        text: String,
        position: usize,
        expected: String,
    },
    #[error("the formula is too large: keep it within {MAX_LENGTH} characters and {MAX_DEPTH} nested parentheses")]
    TooLarge,
    #[error("the formula uses `{name}`, which has no value here; it may use {known}")]
    UnknownVariable { name: String, known: String },
}

impl FormulaError {
    pub(crate) fn unknown_variable(name: &str, known: &[&str]) -> Self {
        Self::UnknownVariable {
            name: name.into(),
            known: if known.is_empty() {
                "numbers only".into()
            } else {
                known.join(", ")
            },
        }
    }
}
