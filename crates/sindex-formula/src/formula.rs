//! A formula, from its text.

use std::collections::BTreeSet;

use crate::error::{FormulaError, MAX_DEPTH, MAX_LENGTH};
use crate::expr::Expr;
use crate::function::{self, Function};
use crate::multivariate::Multivariate;
use crate::parse;

/// A parsed formula.
#[derive(Debug, Clone, PartialEq)]
pub struct Formula(Expr);

impl Formula {
    /// Parses numbers, variables, `pi`, `+ - * / ^`, parentheses, `min`, `max` and the functions
    /// `abs ceil cos erf exp floor ln log log2 log10 relu sign sin sqrt tanh`.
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
        function::Node::compile(&self.0, &[variable]).map(Function::new)
    }

    /// The formula as a function of `variables`, in that order, which must be the only ones in it.
    pub fn function_of_several(&self, variables: &[&str]) -> Result<Multivariate, FormulaError> {
        let root = function::Node::compile(&self.0, variables)?;
        Ok(Multivariate::new(Function::new(root)))
    }

    /// The names of its variables, in alphabetical order.
    pub fn variables(&self) -> Vec<&str> {
        let mut names = BTreeSet::new();
        self.0.walk(&mut |expr| {
            if let Expr::Variable(name) = expr {
                names.insert(name.as_str());
            }
        });
        names.into_iter().collect()
    }

    /// The same with these numbers in the place of some variables.
    pub fn with_values(&self, values: &[(&str, f64)]) -> Self {
        Self(self.0.with_values(values))
    }

    /// The value at the named variables.
    pub fn eval(&self, variables: &[(&str, f64)]) -> Result<f64, FormulaError> {
        self.0.eval(variables)
    }
}
