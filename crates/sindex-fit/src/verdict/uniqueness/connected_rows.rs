//! Rows that the hat matrix H does not tie to the others can change sign together.
//!
//! That covers rows of leverage 1 and groups of columns that share no row, also when copies of rows or a change of
//! basis hide them.

use sindex_model::Stream;

use crate::error::FitError;
use crate::verdict::informative::InformativeRows;
use crate::verdict::reason::{Ambiguity, RowGroup};

/// An entry of a projection that is smaller than this may be rounding.
const LEAST_TIE: f64 = 1e-9;
/// A row has leverage 1 if projecting changes its entry of a standard normal vector by less than this.
const LEVERAGE_TOLERANCE: f64 = 1e-8;

/// The obstacle, and a group of rows that can change sign.
pub(super) fn check(rows: &InformativeRows, tolerance: f64) -> Result<Option<(Ambiguity, Vec<bool>)>, FitError> {
    let Some(first) = rows.indices().next() else {
        return Ok(None);
    };
    let is_reached = reachable_from(rows, first, tolerance)?;

    let (reached, unreached): (Vec<usize>, Vec<usize>) = rows.indices().partition(|&row| is_reached[row]);
    if unreached.is_empty() {
        return Ok(None);
    }
    let samples = rows.problem.samples;
    if let Some(row) = row_of_full_leverage(rows)? {
        let number = samples.number_of(row);
        return Ok(Some((Ambiguity::FullLeverage { number }, is_reached)));
    }

    let group = |rows: &[usize]| RowGroup {
        first_number: samples.number_of(rows[0]),
        others: rows.len() - 1,
    };
    Ok(Some((
        Ambiguity::SeparateRows(group(&reached), group(&unreached)),
        is_reached,
    )))
}

/// A breadth-first search in the graph of H's nonzero entries, with one projection for each level.
fn reachable_from(rows: &InformativeRows, first: usize, tolerance: f64) -> Result<Vec<bool>, FitError> {
    let total = rows.count();
    // Entries of H shrink as rows are added, and the projection's rounding error does not.
    let least_tie = (tolerance / (total as f64).sqrt()).max(LEAST_TIE);
    let mut stream = Stream::new("linked rows", &[]);

    let mut is_reached = vec![false; rows.problem.x.n()];
    is_reached[first] = true;
    let mut reached = 1;
    while reached < total {
        // Random weights keep the ties to several rows from cancelling.
        let weight = |&is_reached: &bool| if is_reached { 1.0 + stream.uniform() } else { 0.0 };
        let weights: Vec<f64> = is_reached.iter().map(weight).collect();
        for (is_reached, tie) in is_reached.iter_mut().zip(rows.project(&weights)?) {
            *is_reached |= tie.abs() > least_tie;
        }

        let now_reached = is_reached.iter().filter(|&&is_reached| is_reached).count();
        if now_reached == reached {
            break;
        }
        reached = now_reached;
    }
    Ok(is_reached)
}

/// The first row whose entry of every vector is left as it is by H.
fn row_of_full_leverage(rows: &InformativeRows) -> Result<Option<usize>, FitError> {
    let mut probe = vec![0.0; rows.problem.x.n()];
    Stream::new("leverage", &[]).fill_normal(&mut probe);
    let projected = rows.project(&probe)?;

    let is_unchanged = |&row: &usize| (probe[row] - projected[row]).abs() < LEVERAGE_TOLERANCE;
    Ok(rows.indices().find(is_unchanged))
}
