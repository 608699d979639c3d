//! Columns that are those of a support, once each row's sign or phase is changed. No label can tell them apart.
//!
//! A change D takes the support's densest column to some other one, which fixes D. It then remains to see whether it
//! takes each column of the support to one of X. Columns are compared by their products with a random vector.

use num_complex::Complex64 as Complex;
use sindex_model::Stream;

use super::sensors::Parts;
use crate::operator::dense::Dense;
use crate::vector::sorted;

/// Numbers within this share of each other differ by rounding alone.
const ROUNDING: f64 = 1e-10;

pub(super) fn has_twin(a: &Dense, parts: Parts, support: &[usize]) -> bool {
    let (n, d) = (a.n() / parts.of_row, a.d() / parts.of_entry);
    let column = |entry: usize| {
        let part = |row: usize| a.row(row)[entry * parts.of_entry];
        let imaginary = |row: usize| if parts.of_row > 1 { part(2 * row + 1) } else { 0.0 };
        unit(
            (0..n)
                .map(|row| Complex::new(part(parts.of_row * row), imaginary(row)))
                .collect(),
        )
    };
    let mut stream = Stream::new("twin columns", &[]);
    let probe = unit((0..n).map(|_| Complex::new(stream.normal(), stream.normal())).collect());
    let mark_of =
        |entries: &mut dyn Iterator<Item = Complex>| entries.zip(&probe).map(|(x, p)| x * p).sum::<Complex>().norm();

    let marks = |entries: &mut dyn Iterator<Item = usize>| {
        sorted(entries.map(|entry| mark_of(&mut column(entry).into_iter())).collect())
    };
    let (of_all, of_support) = (marks(&mut (0..d)), marks(&mut support.iter().copied()));
    let own: Vec<Vec<Complex>> = support.iter().map(|&entry| column(entry)).collect();
    let nonzeros = |column: &&Vec<Complex>| column.iter().filter(|entry| entry.norm() > 0.0).count();
    let Some(densest) = own.iter().max_by_key(nonzeros) else {
        return false;
    };

    // A complex z also has the size of its conjugate.
    let moves_support = |target: &[Complex], turn: fn(Complex) -> Complex| {
        let change = |(from, to): (&Complex, &Complex)| {
            if from.norm() > 0.0 {
                to / turn(*from)
            } else {
                Complex::ONE
            }
        };
        let changes: Vec<Complex> = densest.iter().zip(target).map(change).collect();
        let moved =
            |column: &Vec<Complex>| mark_of(&mut column.iter().zip(&changes).map(|(x, change)| turn(*x) * change));
        own.iter().all(|column| is_among(moved(column), &of_all))
            && !own.iter().all(|column| is_among(moved(column), &of_support))
    };
    let has_its_sizes = |other: &Vec<Complex>| {
        densest
            .iter()
            .zip(other)
            .all(|(a, b)| (a.norm() - b.norm()).abs() < ROUNDING)
    };
    let mut targets = (0..d).map(column).filter(has_its_sizes);
    targets.any(|target| moves_support(&target, |x| x) || moves_support(&target, |x| x.conj()))
}

fn unit(mut column: Vec<Complex>) -> Vec<Complex> {
    let length = column
        .iter()
        .map(Complex::norm_sqr)
        .sum::<f64>()
        .sqrt()
        .max(f64::MIN_POSITIVE);
    column.iter_mut().for_each(|entry| *entry /= length);
    column
}

fn is_among(mark: f64, ordered: &[f64]) -> bool {
    let next = ordered.partition_point(|&other| other < mark - ROUNDING);
    ordered.get(next).is_some_and(|&other| other <= mark + ROUNDING)
}
