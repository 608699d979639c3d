//! Arithmetic on vectors long enough to share between threads. Pieces are cut by length alone and summed in order.

use rayon::prelude::*;

use crate::vector;

/// The entries that one task takes.
pub(crate) const PIECE: usize = 1 << 15;

pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    if a.len() <= PIECE {
        return vector::dot(a, b);
    }
    let pieces = a.par_chunks(PIECE).zip(b.par_chunks(PIECE));
    let products: Vec<f64> = pieces.map(|(a, b)| vector::dot(a, b)).collect();
    vector::sum(&products)
}

pub(crate) fn norm(a: &[f64]) -> f64 {
    if a.len() <= PIECE {
        return vector::norm(a);
    }
    let norms: Vec<f64> = a.par_chunks(PIECE).map(vector::norm).collect();
    vector::norm(&norms)
}
