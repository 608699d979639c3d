//! Real formulas as papers write them.
//!
//! `^` (or `**`) is right-associative and binds tighter than a leading minus. Logarithms are natural.
//!
//! ```
//! use sindex_formula::Formula;
//!
//! let eta = Formula::parse("0.1/M^2")?;
//! assert_eq!(eta.eval(&[("M", 8.0)])?, 0.1 / 64.0);
//! # Ok::<(), sindex_formula::FormulaError>(())
//! ```

mod expr;
mod function;
mod parse;
mod shape;

use expr::Expr;
pub use function::Function;

/// The longest formula accepted, in characters.
const MAX_LENGTH: usize = 500;
/// The deepest nesting of parentheses accepted.
const MAX_DEPTH: usize = 32;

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

/// A parsed formula.
#[derive(Debug, Clone, PartialEq)]
pub struct Formula(Expr);

impl Formula {
    /// Parses numbers, variables, `pi`, `+ - * / ^`, parentheses, `min`, `max` and the functions
    /// `abs ceil cos exp floor ln log log2 log10 relu sign sin sqrt tanh`.
    pub fn parse(text: &str) -> Result<Self, FormulaError> {
        let depths = text.chars().scan(0usize, |depth, c| {
            *depth = (*depth + usize::from(c == '(')).saturating_sub(usize::from(c == ')'));
            Some(*depth)
        });
        if text.chars().count() > MAX_LENGTH || depths.max().unwrap_or(0) > MAX_DEPTH {
            return Err(FormulaError::TooLarge);
        }
        parse::formula(text).map(Self)
    }

    /// The formula as a function of `variable`, which must be the only one in it.
    pub fn function_of(&self, variable: &str) -> Result<Function, FormulaError> {
        function::Node::compile(&self.0, variable).map(Function::new)
    }

    /// The value at the named variables.
    pub fn eval(&self, variables: &[(&str, f64)]) -> Result<f64, FormulaError> {
        self.0.eval(variables)
    }
}
