//! A formula, from its text.

use std::collections::BTreeSet;

use crate::error::{FormulaError, MAX_DEPTH, MAX_LENGTH};
use crate::expr::{Expr, Unary};
use crate::function::{self, Function};
use crate::multivariate::Multivariate;
use crate::{parse, stable};

/// A parsed formula.
#[derive(Debug, Clone, PartialEq)]
pub struct Formula(Expr);

impl Formula {
    /// Parses numbers, variables, `pi`, `+ - * / ^`, parentheses, `min`, `max` and the functions
    /// `abs ceil cos erf exp floor ln log log2 log10 logistic relu sign sin softplus sqrt tanh`.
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

    /// The same function, arranged so that logarithms and ratios of exponentials neither overflow nor lose their digits:
    /// `ln(1 + exp(a))` becomes `softplus(a)`, and `1/(1 + exp(-a))` becomes `logistic(a)`.
    pub fn stabilized(&self) -> Self {
        Self(stable::rearranged(&self.0))
    }

    /// The same, where a term counts as 0 if it has a factor of 0 that does not depend on `variable`, as y·ln s does at
    /// y = s = 0. Derivatives can then be taken in that variable only.
    pub fn with_zero_weights(&self, variable: &str) -> Self {
        Self(stable::with_zero_weights(&self.0, variable))
    }

    /// The same with `logistic(variable)` in the place of `variable`, which then stands for its own log odds.
    pub fn of_log_odds(&self, variable: &str) -> Self {
        Self(self.0.rewritten(&|expr| match &expr {
            Expr::Variable(name) if name == variable => Expr::unary(Unary::Logistic, expr),
            _ => expr,
        }))
    }

    /// The a of a formula that is `logistic(a)`.
    pub fn log_odds(&self) -> Option<Self> {
        match &self.0 {
            Expr::Unary(Unary::Logistic, a) => Some(Self((**a).clone())),
            _ => None,
        }
    }

    /// The value at the named variables.
    pub fn eval(&self, variables: &[(&str, f64)]) -> Result<f64, FormulaError> {
        self.0.eval(variables)
    }
}
