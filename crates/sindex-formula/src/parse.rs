//! The grammar.

use winnow::ascii::{float, multispace0};
use winnow::combinator::{Infix, Prefix, alt, cut_err, delimited, dispatch, eof, expression, fail, opt, peek};
use winnow::combinator::{preceded, terminated};
use winnow::error::{StrContext, StrContextValue};
use winnow::prelude::*;
use winnow::token::{any, one_of, take_while};

use crate::FormulaError;
use crate::expr::{Binary, Expr, Unary};

pub(crate) fn formula(text: &str) -> Result<Expr, FormulaError> {
    terminated(sum, eof.context(expected("an operator (+ - * / ^) or the end")))
        .parse(text)
        .map_err(|error| {
            let expected = error.inner().context().find_map(|context| match context {
                StrContext::Expected(what) => Some(what.to_string()),
                _ => None,
            });
            FormulaError::Syntax {
                text: text.into(),
                position: text[..error.offset()].chars().count() + 1,
                expected: expected.unwrap_or_else(|| OPERAND.into()),
            }
        })
}

const OPERAND: &str = "a number, a name or `(`";

fn expected(what: &'static str) -> StrContext {
    StrContext::Expected(StrContextValue::Description(what))
}

fn sum(input: &mut &str) -> ModalResult<Expr> {
    expression(delimited(multispace0, operand, multispace0))
        .prefix(dispatch! {preceded(multispace0, any);
            '-' | '−' => Prefix(5, |_, a| Ok(Expr::Unary(Unary::Neg, Box::new(a)))),
            '+' => Prefix(5, |_, a| Ok(a)),
            _ => fail,
        })
        .infix(dispatch! {alt(("**".value('^'), any));
            '+' => Infix::Left(1, |_, a, b| Ok(Expr::binary(Binary::Add, a, b))),
            '-' | '−' => Infix::Left(1, |_, a, b| Ok(Expr::binary(Binary::Sub, a, b))),
            '*' => Infix::Left(3, |_, a, b| Ok(Expr::binary(Binary::Mul, a, b))),
            '/' => Infix::Left(3, |_, a, b| Ok(Expr::binary(Binary::Div, a, b))),
            '^' => Infix::Right(7, |_, a, b| Ok(Expr::binary(Binary::Pow, a, b))),
            _ => fail,
        })
        .parse_next(input)
}

fn operand(input: &mut &str) -> ModalResult<Expr> {
    alt((
        preceded(peek(one_of(('0'..='9', '.'))), float).map(Expr::Number),
        delimited('(', cut_err(sum), close),
        name_or_call,
        fail.context(expected(OPERAND)),
    ))
    .parse_next(input)
}

fn close(input: &mut &str) -> ModalResult<char> {
    cut_err(')').context(expected("`)`")).parse_next(input)
}

fn name_or_call(input: &mut &str) -> ModalResult<Expr> {
    let rest = take_while(0.., |c: char| c.is_alphanumeric() || c == '_');
    let name: &str = (one_of(char::is_alphabetic), rest).take().parse_next(input)?;
    if opt((multispace0, '(')).parse_next(input)?.is_none() {
        return Ok(if name == "pi" {
            Expr::Number(std::f64::consts::PI)
        } else {
            Expr::Variable(name.into())
        });
    }
    let call = if let Ok(op) = name.parse::<Unary>() {
        Expr::Unary(op, Box::new(cut_err(sum).parse_next(input)?))
    } else if name == "min" || name == "max" {
        let comma = ','.context(expected("`,` and a second argument"));
        let (a, _, b) = cut_err((sum, comma, sum)).parse_next(input)?;
        Expr::binary(if name == "min" { Binary::Min } else { Binary::Max }, a, b)
    } else {
        let known = "a known function before `(`: abs ceil cos erf exp floor ln log2 log10 logistic max min relu sign \
                     sin softplus sqrt tanh";
        return cut_err(fail.context(expected(known))).parse_next(input);
    };
    close(input)?;
    Ok(call)
}
