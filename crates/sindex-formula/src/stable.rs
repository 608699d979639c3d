//! Identities that keep a formula finite and accurate where its exponentials are very large or very small.
//!
//! ```text
//! ln(eᵃ + eᵇ) = a + softplus(b − a)      eᵃ/(eᵃ + eᵇ) = logistic(a − b)
//! ln logistic(a) = −softplus(−a)         1 − logistic(a) = logistic(−a)
//! ```

use std::f64::consts::{LN_2, LN_10};

use crate::expr::Binary::{Add, Div, Mul, Pow, Sub, Weigh};
use crate::expr::Expr;
use crate::expr::Unary::{Exp, Ln, Log2, Log10, Logistic, Neg, Softplus};

/// A sum repeats the logarithm of its first term, so nested sums could grow without bound.
const MOST_NODES: usize = 2000;

pub(crate) fn rearranged(expr: &Expr) -> Expr {
    expr.rewritten(&|expr| {
        let stable = stable_form(&expr).filter(is_small);
        stable.unwrap_or(expr)
    })
}

pub(crate) fn with_zero_weights(expr: &Expr, variable: &str) -> Expr {
    let is_weight = |factor: &Expr| {
        let is_varying = holds(factor, |expr| matches!(expr, Expr::Variable(name) if name == variable));
        !is_varying && factor.eval(&[]).is_err()
    };
    expr.rewritten(&|expr| match expr {
        Expr::Binary(Mul, a, b) if is_weight(&a) => Expr::Binary(Weigh, a, b),
        Expr::Binary(Mul, a, b) if is_weight(&b) => Expr::Binary(Weigh, b, a),
        expr => expr,
    })
}

/// Another form of `expr`, whose operands are stable already.
fn stable_form(expr: &Expr) -> Option<Expr> {
    if !holds(expr, is_exponential) {
        return None;
    }
    let in_base = |a: &Expr, ln_base: f64| Some(Expr::binary(Div, logarithm(a)?, Expr::Number(ln_base)));
    match expr {
        Expr::Unary(Ln, a) => logarithm(a),
        Expr::Unary(Log2, a) => in_base(a, LN_2),
        Expr::Unary(Log10, a) => in_base(a, LN_10),
        Expr::Binary(Div, numerator, denominator) => share_of_sum(numerator, denominator),
        Expr::Binary(Sub, one, other) => match (&**one, &**other) {
            (Expr::Number(1.0), Expr::Unary(Logistic, a)) => Some(Expr::unary(Logistic, negated(a))),
            _ => None,
        },
        _ => None,
    }
}

/// ln `expr`, if its form shows that it is positive.
fn logarithm(expr: &Expr) -> Option<Expr> {
    let logarithm = match expr {
        Expr::Number(value) if *value > 0.0 => Expr::Number(value.ln()),
        Expr::Unary(Exp, a) => (**a).clone(),
        Expr::Unary(Logistic, a) => negated(&Expr::unary(Softplus, negated(a))),
        Expr::Binary(Mul, a, b) => Expr::binary(Add, logarithm(a)?, logarithm(b)?),
        Expr::Binary(Div, a, b) => difference(logarithm(a)?, logarithm(b)?),
        Expr::Binary(Pow, base, power) => Expr::binary(Mul, (**power).clone(), logarithm(base)?),
        Expr::Binary(Add, a, b) => {
            let (first, second) = constant_first(a, b);
            let first = logarithm(first)?;
            let excess = Expr::unary(Softplus, difference(logarithm(second)?, first.clone()));
            Expr::binary(Add, first, excess)
        }
        _ => return None,
    };
    Some(logarithm).filter(is_small)
}

/// x/(p + q) for positive p and q, as (x/p)·logistic(ln p − ln q), where p is x or a constant.
fn share_of_sum(numerator: &Expr, denominator: &Expr) -> Option<Expr> {
    let Expr::Binary(Add, a, b) = denominator else {
        return None;
    };
    let share = |p: &Expr, q: &Expr| Some(Expr::unary(Logistic, difference(logarithm(p)?, logarithm(q)?)));

    match constant_first(a, b) {
        (p, q) | (q, p) if p == numerator => share(p, q),
        (p @ Expr::Number(_), q) => {
            let factor = Expr::binary(Div, numerator.clone(), p.clone());
            Some(Expr::binary(Mul, factor, share(p, q)?))
        }
        _ => None,
    }
}

fn constant_first<'a>(a: &'a Expr, b: &'a Expr) -> (&'a Expr, &'a Expr) {
    if matches!(b, Expr::Number(_)) { (b, a) } else { (a, b) }
}

fn difference(a: Expr, b: Expr) -> Expr {
    match (a, b) {
        (a, Expr::Number(0.0)) => a,
        (Expr::Number(0.0), b) => negated(&b),
        (a, b) => Expr::binary(Sub, a, b),
    }
}

fn negated(expr: &Expr) -> Expr {
    match expr {
        Expr::Unary(Neg, a) => (**a).clone(),
        _ => Expr::unary(Neg, expr.clone()),
    }
}

fn is_exponential(expr: &Expr) -> bool {
    match expr {
        Expr::Unary(op, _) => matches!(op, Exp | Logistic),
        Expr::Binary(Pow, base, _) => matches!(**base, Expr::Number(_)),
        _ => false,
    }
}

fn holds(expr: &Expr, is_sought: impl Fn(&Expr) -> bool) -> bool {
    let mut is_found = false;
    expr.walk(&mut |inner| is_found |= is_sought(inner));
    is_found
}

fn is_small(expr: &Expr) -> bool {
    let mut nodes = 0;
    expr.walk(&mut |_| nodes += 1);
    nodes <= MOST_NODES
}
