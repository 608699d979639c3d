//! The syntax tree and its value.

use crate::FormulaError;
use crate::sigmoids::{ERF, tanh};

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Expr {
    Number(f64),
    Variable(String),
    Unary(Unary, Box<Expr>),
    Binary(Binary, Box<Expr>, Box<Expr>),
}

#[derive(Debug, Clone, Copy, PartialEq, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Unary {
    #[strum(disabled)]
    Neg,
    Abs,
    Ceil,
    Cos,
    Erf,
    Exp,
    Floor,
    #[strum(serialize = "ln", serialize = "log")]
    Ln,
    Log2,
    Log10,
    Logistic,
    Relu,
    Sign,
    Sin,
    Softplus,
    Sqrt,
    Tanh,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Binary {
    Add,
    Sub,
    Mul,
    /// A product that is 0 wherever its first factor is, whatever the second: 0·ln 0 = 0.
    Weigh,
    Div,
    Pow,
    Min,
    Max,
}

impl Unary {
    #[inline(always)]
    pub(crate) fn value(self, a: f64) -> f64 {
        match self {
            Self::Neg => -a,
            Self::Abs => a.abs(),
            Self::Ceil => a.ceil(),
            Self::Cos => a.cos(),
            Self::Erf => ERF.at(a),
            Self::Exp => a.exp(),
            Self::Floor => a.floor(),
            Self::Ln => a.ln(),
            Self::Log2 => a.log2(),
            Self::Log10 => a.log10(),
            Self::Logistic => logistic_and_complement(a).0,
            Self::Relu => Binary::Max.value(a, 0.0),
            Self::Sign => f64::from(i8::from(a > 0.0) - i8::from(a < 0.0)),
            Self::Sin => a.sin(),
            Self::Softplus => a.max(0.0) + (-a.abs()).exp().ln_1p(),
            Self::Sqrt => a.sqrt(),
            Self::Tanh => tanh(a),
        }
    }
}

/// 1/(1 + e⁻ᵃ) and 1 less that. Both keep their digits, since neither is found by subtraction.
#[inline(always)]
pub(crate) fn logistic_and_complement(a: f64) -> (f64, f64) {
    let odds = (-a.abs()).exp();
    let (larger, smaller) = (1.0 / (1.0 + odds), odds / (1.0 + odds));
    if a >= 0.0 { (larger, smaller) } else { (smaller, larger) }
}

impl Binary {
    #[inline(always)]
    pub(crate) fn value(self, a: f64, b: f64) -> f64 {
        match self {
            Self::Add => a + b,
            Self::Sub => a - b,
            Self::Weigh if a == 0.0 => 0.0,
            Self::Mul | Self::Weigh => a * b,
            Self::Div => a / b,
            Self::Pow => a.powf(b),
            // `f64::min` would hide an undefined operand.
            Self::Min | Self::Max if a.is_nan() || b.is_nan() => f64::NAN,
            Self::Min => a.min(b),
            Self::Max => a.max(b),
        }
    }
}

impl Expr {
    pub(crate) fn unary(op: Unary, a: Self) -> Self {
        Self::Unary(op, Box::new(a))
    }

    pub(crate) fn binary(op: Binary, a: Self, b: Self) -> Self {
        Self::Binary(op, Box::new(a), Box::new(b))
    }

    /// Shows `visit` this expression and each within it.
    pub(crate) fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        visit(self);
        match self {
            Self::Number(_) | Self::Variable(_) => {}
            Self::Unary(_, a) => a.walk(visit),
            Self::Binary(_, a, b) => {
                a.walk(visit);
                b.walk(visit);
            }
        }
    }

    /// Passes each expression within it through `change`, from the leaves up.
    pub(crate) fn rewritten(&self, change: &impl Fn(Self) -> Self) -> Self {
        change(match self {
            Self::Number(_) | Self::Variable(_) => self.clone(),
            Self::Unary(op, a) => Self::unary(*op, a.rewritten(change)),
            Self::Binary(op, a, b) => Self::binary(*op, a.rewritten(change), b.rewritten(change)),
        })
    }

    pub(crate) fn with_values(&self, values: &[(&str, f64)]) -> Self {
        self.rewritten(&|expr| match expr {
            Self::Variable(_) => expr.eval(values).map_or(expr, Self::Number),
            _ => expr,
        })
    }

    pub(crate) fn eval(&self, variables: &[(&str, f64)]) -> Result<f64, FormulaError> {
        Ok(match self {
            Self::Number(value) => *value,
            Self::Variable(name) => match variables.iter().find(|(known, _)| known == name) {
                Some(&(_, value)) => value,
                None => {
                    let names: Vec<&str> = variables.iter().map(|(known, _)| *known).collect();
                    return Err(FormulaError::unknown_variable(name, &names));
                }
            },
            Self::Unary(op, a) => op.value(a.eval(variables)?),
            Self::Binary(op, a, b) => op.value(a.eval(variables)?, b.eval(variables)?),
        })
    }
}
