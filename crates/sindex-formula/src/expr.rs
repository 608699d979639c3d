//! The syntax tree and its value.

use crate::FormulaError;

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Expr {
    Number(f64),
    Variable(String),
    Unary(Unary, Box<Expr>),
    Binary(Binary, Box<Expr>, Box<Expr>),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Unary {
    Neg,
    Abs,
    Ceil,
    Cos,
    Erf,
    Exp,
    Floor,
    Ln,
    Log2,
    Log10,
    Relu,
    Sign,
    Sin,
    Sqrt,
    Tanh,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Binary {
    Add,
    Sub,
    Mul,
    Div,
    Pow,
    Min,
    Max,
}

impl Unary {
    pub(crate) fn named(name: &str) -> Option<Self> {
        Some(match name {
            "abs" => Self::Abs,
            "ceil" => Self::Ceil,
            "cos" => Self::Cos,
            "erf" => Self::Erf,
            "exp" => Self::Exp,
            "floor" => Self::Floor,
            "ln" | "log" => Self::Ln,
            "log2" => Self::Log2,
            "log10" => Self::Log10,
            "relu" => Self::Relu,
            "sign" => Self::Sign,
            "sin" => Self::Sin,
            "sqrt" => Self::Sqrt,
            "tanh" => Self::Tanh,
            _ => return None,
        })
    }

    #[inline(always)]
    pub(crate) fn value(self, a: f64) -> f64 {
        match self {
            Self::Neg => -a,
            Self::Abs => a.abs(),
            Self::Ceil => a.ceil(),
            Self::Cos => a.cos(),
            Self::Erf => libm::erf(a),
            Self::Exp => a.exp(),
            Self::Floor => a.floor(),
            Self::Ln => a.ln(),
            Self::Log2 => a.log2(),
            Self::Log10 => a.log10(),
            Self::Relu => Binary::Max.value(a, 0.0),
            Self::Sign => f64::from(i8::from(a > 0.0) - i8::from(a < 0.0)),
            Self::Sin => a.sin(),
            Self::Sqrt => a.sqrt(),
            Self::Tanh => a.tanh(),
        }
    }
}

impl Binary {
    #[inline(always)]
    pub(crate) fn value(self, a: f64, b: f64) -> f64 {
        match self {
            Self::Add => a + b,
            Self::Sub => a - b,
            Self::Mul => a * b,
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

    pub(crate) fn with_values(&self, values: &[(&str, f64)]) -> Self {
        match self {
            Self::Number(_) | Self::Variable(_) => self.eval(values).map_or_else(|_| self.clone(), Self::Number),
            Self::Unary(op, a) => Self::Unary(*op, Box::new(a.with_values(values))),
            Self::Binary(op, a, b) => Self::binary(*op, a.with_values(values), b.with_values(values)),
        }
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
