//! A formula compiled for forward-mode derivatives in one variable.

use std::cell::RefCell;
use std::f64::consts::{LN_2, LN_10};

use crate::FormulaError;
use crate::expr::{Binary, Expr, Unary, logistic_and_complement};
use crate::sigmoids::{ERF, erf_slope};

/// A function of one operand. Constants are folded into these, which spares a pass over a block.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Map {
    Named(Unary),
    Affine { scale: f64, shift: f64 },
    Square,
    Cube,
    Power(f64),
    Min(f64),
    Max(f64),
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Node {
    Variable,
    /// One of the other variables, by its place among them.
    Parameter(usize),
    Constant(f64),
    Map(Map, Box<Node>),
    Binary(Binary, Box<Node>, Box<Node>),
}

impl Map {
    /// The value and two derivatives at `a`.
    #[inline(always)]
    fn jet(self, a: f64) -> [f64; 3] {
        let power = |p: f64| if p.fract() == 0.0 { a.powi(p as i32) } else { a.powf(p) };
        match self {
            Self::Affine { scale, shift } => [scale * a + shift, scale, 0.0],
            Self::Square => [a * a, 2.0 * a, 2.0],
            Self::Cube => [a * a * a, 3.0 * a * a, 6.0 * a],
            Self::Power(p) => [power(p), p * power(p - 1.0), p * (p - 1.0) * power(p - 2.0)],
            Self::Min(level) => {
                if a > level {
                    [level, 0.0, 0.0]
                } else {
                    [a, 1.0, 0.0]
                }
            }
            Self::Max(level) => {
                if a <= level {
                    [level, 0.0, 0.0]
                } else {
                    [a, 1.0, 0.0]
                }
            }
            Self::Named(op) => {
                let value = op.value(a);
                let logarithm = |base: f64| [value, (a * base).recip(), -(a * a * base).recip()];
                match op {
                    Unary::Neg => [value, -1.0, 0.0],
                    Unary::Abs => [value, Unary::Sign.value(a), 0.0],
                    Unary::Relu => [value, f64::from(a > 0.0), 0.0],
                    Unary::Ceil | Unary::Floor | Unary::Sign => [value, 0.0, 0.0],
                    Unary::Cos => [value, -a.sin(), -value],
                    Unary::Sin => [value, a.cos(), -value],
                    Unary::Erf => {
                        let slope = erf_slope(a);
                        [value, slope, -2.0 * a * slope]
                    }
                    Unary::Exp => [value; 3],
                    Unary::Ln => logarithm(1.0),
                    Unary::Log2 => logarithm(LN_2),
                    Unary::Log10 => logarithm(LN_10),
                    Unary::Logistic => {
                        let (_, complement) = logistic_and_complement(a);
                        let slope = value * complement;
                        [value, slope, slope * (complement - value)]
                    }
                    Unary::Softplus => {
                        let (slope, complement) = logistic_and_complement(a);
                        [value, slope, slope * complement]
                    }
                    Unary::Sqrt => [value, 0.5 / value, -0.25 / (a * value)],
                    Unary::Tanh => [value, 1.0 - value * value, -2.0 * value * (1.0 - value * value)],
                }
            }
        }
    }
}

/// The chain rule's product. Where the inner function is flat, the outer may have an infinite slope.
#[inline(always)]
fn chained(outer: f64, inner: f64) -> f64 {
    if inner == 0.0 { 0.0 } else { outer * inner }
}

#[inline(always)]
fn combined(op: Binary, a: [f64; 3], b: [f64; 3]) -> [f64; 3] {
    match op {
        Binary::Add => [a[0] + b[0], a[1] + b[1], a[2] + b[2]],
        Binary::Sub => [a[0] - b[0], a[1] - b[1], a[2] - b[2]],
        Binary::Mul => [
            a[0] * b[0],
            a[1] * b[0] + a[0] * b[1],
            a[2] * b[0] + 2.0 * a[1] * b[1] + a[0] * b[2],
        ],
        Binary::Weigh => b.map(|entry| chained(entry, a[0])),
        Binary::Div => {
            let value = a[0] / b[0];
            let slope = (a[1] - value * b[1]) / b[0];
            [value, slope, (a[2] - 2.0 * slope * b[1] - value * b[2]) / b[0]]
        }
        Binary::Pow => {
            let (value, ratio) = (a[0].powf(b[0]), a[1] / a[0]);
            let [_, first, second] = combined(Binary::Mul, [a[0].ln(), ratio, a[2] / a[0] - ratio * ratio], b);
            [value, value * first, value * (second + first * first)]
        }
        Binary::Min => {
            if a[0] > b[0] || b[0].is_nan() {
                b
            } else {
                a
            }
        }
        Binary::Max => {
            if a[0] < b[0] || b[0].is_nan() {
                b
            } else {
                a
            }
        }
    }
}

#[inline(always)]
fn vectorized(work: impl FnOnce()) {
    pulp::Arch::new().dispatch(work);
}

/// Matches `$value` outside the loop `$body`, so that each listed case gets its own vector loop.
macro_rules! specialised {
    ($value:ident: $($case:pat),+ => $body:expr) => {
        match $value {
            $($case => vectorized(#[inline(always)] || {
                // Read through the closure's reference, it would be matched again at each entry.
                let $value = $value;
                if let $case = $value { $body }
            }),)+
            _ => $body,
        }
    };
}

impl Node {
    /// Derivatives are taken in the first of `variables`.
    pub(crate) fn compile(expr: &Expr, variables: &[&str]) -> Result<Self, FormulaError> {
        let map = |map: Map, operand: Self| Self::Map(map, Box::new(operand));
        let affine = |scale: f64, shift: f64, operand: Self| map(Map::Affine { scale, shift }, operand);
        Ok(match expr {
            Expr::Number(value) => Self::Constant(*value),
            Expr::Variable(name) => match variables.iter().position(|known| known == name) {
                Some(0) => Self::Variable,
                Some(place) => Self::Parameter(place - 1),
                None => return Err(FormulaError::unknown_variable(name, variables)),
            },
            Expr::Unary(op, a) => match (op, Self::compile(a, variables)?) {
                (_, Self::Constant(a)) => Self::Constant(op.value(a)),
                (Unary::Neg, a) => affine(-1.0, 0.0, a),
                (Unary::Relu, a) => map(Map::Max(0.0), a),
                (_, a) => map(Map::Named(*op), a),
            },
            Expr::Binary(op, a, b) => match (*op, Self::compile(a, variables)?, Self::compile(b, variables)?) {
                (_, Self::Constant(a), Self::Constant(b)) => Self::Constant(op.value(a, b)),
                (_, Self::Constant(c), _) | (_, _, Self::Constant(c)) if c.is_nan() => Self::Constant(c),
                (Binary::Add, a, Self::Constant(c)) | (Binary::Add, Self::Constant(c), a) => affine(1.0, c, a),
                (Binary::Mul, a, Self::Constant(c)) | (Binary::Mul, Self::Constant(c), a) => affine(c, 0.0, a),
                (Binary::Min, a, Self::Constant(c)) | (Binary::Min, Self::Constant(c), a) => map(Map::Min(c), a),
                (Binary::Max, a, Self::Constant(c)) | (Binary::Max, Self::Constant(c), a) => map(Map::Max(c), a),
                (Binary::Sub, a, Self::Constant(c)) => affine(1.0, -c, a),
                (Binary::Sub, Self::Constant(c), a) => affine(-1.0, c, a),
                (Binary::Div, a, Self::Constant(c)) => affine(c.recip(), 0.0, a),
                (Binary::Pow, _, Self::Constant(0.0)) => Self::Constant(1.0),
                (Binary::Pow, a, Self::Constant(1.0)) => a,
                (Binary::Pow, a, Self::Constant(2.0)) => map(Map::Square, a),
                (Binary::Pow, a, Self::Constant(3.0)) => map(Map::Cube, a),
                (Binary::Pow, a, Self::Constant(4.0)) => map(Map::Square, map(Map::Square, a)),
                (Binary::Pow, a, Self::Constant(p)) => map(Map::Power(p), a),
                (op, a, b) => Self::Binary(op, Box::new(a), Box::new(b)),
            },
        })
    }

    pub(crate) fn jet(&self, z: f64) -> [f64; 3] {
        self.jet_with(z, &[])
    }

    pub(crate) fn jet_with(&self, z: f64, parameters: &[f64]) -> [f64; 3] {
        match self {
            Self::Variable => [z, 1.0, 0.0],
            Self::Parameter(place) => [parameters.get(*place).copied().unwrap_or(f64::NAN), 0.0, 0.0],
            Self::Constant(value) => [*value, 0.0, 0.0],
            Self::Map(map, a) => {
                let a = a.jet_with(z, parameters);
                let [value, slope, bend] = map.jet(a[0]);
                [
                    value,
                    chained(slope, a[1]),
                    chained(bend, a[1] * a[1]) + chained(slope, a[2]),
                ]
            }
            Self::Binary(op, a, b) => combined(*op, a.jet_with(z, parameters), b.jet_with(z, parameters)),
        }
    }

    /// How many blocks of values and slopes wait at once.
    fn depth(&self) -> usize {
        match self {
            Self::Variable | Self::Parameter(_) | Self::Constant(_) => 0,
            Self::Map(_, a) => a.depth(),
            Self::Binary(_, a, b) => a.depth().max(b.depth() + 1),
        }
    }

    fn block(&self, z: &[f64], parameters: &[&[f64]], values: &mut [f64], slopes: &mut [f64], scratch: &mut [f64]) {
        match self {
            Self::Variable => {
                values.copy_from_slice(z);
                slopes.fill(1.0);
            }
            Self::Parameter(place) => {
                match parameters.get(*place).and_then(|column| column.get(..z.len())) {
                    Some(column) => values.copy_from_slice(column),
                    None => values.fill(f64::NAN),
                }
                slopes.fill(0.0);
            }
            Self::Constant(value) => {
                values.fill(*value);
                slopes.fill(0.0);
            }
            Self::Map(Map::Named(Unary::Erf), a) => {
                a.block(z, parameters, values, slopes, scratch);
                vectorized(
                    #[inline(always)]
                    || {
                        for (&value, slope) in values.iter().zip(slopes) {
                            *slope = chained(erf_slope(value), *slope);
                        }
                        ERF.apply(values);
                    },
                );
            }
            &Self::Map(map, ref a) if **a == Self::Variable => specialised! {
                map: Map::Square, Map::Cube, Map::Affine { .. }, Map::Min(_), Map::Max(_), Map::Named(Unary::Abs),
                    Map::Named(Unary::Tanh) =>
                for ((value, slope), &z) in values.iter_mut().zip(slopes).zip(z) {
                    [*value, *slope, _] = map.jet(z);
                }
            },
            &Self::Map(map, ref a) => {
                a.block(z, parameters, values, slopes, scratch);
                specialised! {
                    map: Map::Square, Map::Cube, Map::Affine { .. }, Map::Min(_), Map::Max(_), Map::Named(Unary::Abs),
                        Map::Named(Unary::Tanh) =>
                    for (value, slope) in values.iter_mut().zip(slopes) {
                        let [outer, outer_slope, _] = map.jet(*value);
                        (*value, *slope) = (outer, chained(outer_slope, *slope));
                    }
                }
            }
            &Self::Binary(op, ref a, ref b) => {
                a.block(z, parameters, values, slopes, scratch);
                let (other, scratch) = scratch.split_at_mut(2 * z.len());
                let (other_values, other_slopes) = other.split_at_mut(z.len());
                b.block(z, parameters, other_values, other_slopes, scratch);
                specialised! {
                    op: Binary::Add, Binary::Sub, Binary::Mul, Binary::Weigh, Binary::Div, Binary::Min, Binary::Max =>
                    for ((value, slope), (other, other_slope)) in values.iter_mut().zip(slopes).zip(other_values.iter().zip(&*other_slopes)) {
                        [*value, *slope, _] = combined(op, [*value, *slope, 0.0], [*other, *other_slope, 0.0]);
                    }
                }
            }
        }
    }
}

/// A formula as a function of one variable, with exact derivatives.
#[derive(Debug, Clone, PartialEq)]
pub struct Function {
    pub(crate) root: Node,
    depth: usize,
}

impl Function {
    pub(crate) fn new(root: Node) -> Self {
        Self {
            depth: root.depth(),
            root,
        }
    }

    /// The value and the first two derivatives. On a kink, those of one side.
    pub fn at(&self, z: f64) -> [f64; 3] {
        self.root.jet(z)
    }

    /// Writes the value and the slope at each `z`, as far as the shortest slice goes.
    pub fn block(&self, z: &[f64], values: &mut [f64], slopes: &mut [f64]) {
        self.block_with(z, &[], values, slopes);
    }

    pub(crate) fn block_with(&self, z: &[f64], parameters: &[&[f64]], values: &mut [f64], slopes: &mut [f64]) {
        thread_local!(static SCRATCH: RefCell<Vec<f64>> = const { RefCell::new(Vec::new()) });
        let length = z.len().min(values.len()).min(slopes.len());
        SCRATCH.with_borrow_mut(|scratch| {
            scratch.resize(scratch.len().max(2 * self.depth * length), 0.0);
            self.root.block(
                &z[..length],
                parameters,
                &mut values[..length],
                &mut slopes[..length],
                scratch,
            );
        });
    }
}
