//! Factors of small symmetric matrices, which may be singular.
//!
//! They are written out because a library of dense algebra would take far longer to build than all of the theory.

use crate::dense::{Dense, dot};

/// Jacobi's method converges quadratically, and needs about ten sweeps.
const MOST_SWEEPS: usize = 40;

/// A = Σᵢ valueᵢ·vᵢvᵢᵀ.
#[derive(Debug, Clone)]
pub struct Eigensystem {
    /// In no set order.
    pub values: Vec<f64>,
    /// Row i is vᵢ.
    pub vectors: Dense,
}

impl Eigensystem {
    /// By Jacobi's rotations.
    pub fn of(matrix: &Dense) -> Self {
        let order = matrix.rows();
        let (mut matrix, mut vectors) = (matrix.clone(), Dense::identity(order));
        let largest = matrix
            .entries()
            .iter()
            .fold(0.0, |largest, entry| entry.abs().max(largest));

        for _ in 0..MOST_SWEEPS {
            let mut is_diagonal = true;
            for p in 0..order {
                for q in p + 1..order {
                    if matrix[(p, q)].abs() > f64::EPSILON * largest {
                        annihilate(&mut matrix, &mut vectors, p, q);
                        is_diagonal = false;
                    }
                }
            }
            if is_diagonal {
                break;
            }
        }

        let values = (0..order).map(|index| matrix[(index, index)]).collect();
        Self { values, vectors }
    }

    /// The place of the largest eigenvalue.
    pub fn top(&self) -> usize {
        let places = 0..self.values.len();
        places
            .max_by(|&a, &b| self.values[a].total_cmp(&self.values[b]))
            .unwrap_or(0)
    }

    /// f(A).
    pub fn map(&self, f: impl Fn(f64) -> f64) -> Dense {
        let factors: Vec<f64> = self.values.iter().map(|&value| f(value)).collect();
        let mut scaled = self.vectors.transposed();
        scaled.scale_columns(&factors);
        scaled.times(&self.vectors)
    }
}

/// Turns the plane of axes p and q so that entry (p, q) vanishes.
fn annihilate(matrix: &mut Dense, vectors: &mut Dense, p: usize, q: usize) {
    let (first, second, coupling) = (matrix[(p, p)], matrix[(q, q)], matrix[(p, q)]);
    let cotangent_of_double = (second - first) / (2.0 * coupling);
    let tangent = cotangent_of_double.signum() / (cotangent_of_double.abs() + cotangent_of_double.hypot(1.0));
    let cos = tangent.hypot(1.0).recip();
    let sin = tangent * cos;

    for turned in [&mut *matrix, vectors] {
        let (row_p, row_q) = turned.two_rows_mut(p, q);
        for (a, b) in row_p.iter_mut().zip(row_q) {
            (*a, *b) = (cos * *a - sin * *b, sin * *a + cos * *b);
        }
    }

    (matrix[(p, p)], matrix[(q, q)]) = (first - tangent * coupling, second + tangent * coupling);
    (matrix[(p, q)], matrix[(q, p)]) = (0.0, 0.0);
    for other in 0..matrix.rows() {
        matrix[(other, p)] = matrix[(p, other)];
        matrix[(other, q)] = matrix[(q, other)];
    }
}

/// A Gram matrix as L·Lᵀ, by Cholesky's method with the longest remaining vector first.
pub(crate) struct Pivoted {
    /// L, with a column for each pivot.
    pub(crate) factor: Dense,
    /// The vectors that span all others. Their rows of L, in this order, are a lower triangle.
    pub(crate) pivots: Vec<usize>,
}

impl Pivoted {
    /// A vector counts as spanned once this share of its squared length is left.
    pub(crate) fn of(gram: &Dense, negligible: f64) -> Self {
        let order = gram.rows();
        let mut factor = Dense::zeros(order, order);
        let mut left: Vec<f64> = (0..order).map(|row| gram[(row, row)]).collect();
        let mut pivots = Vec::new();

        loop {
            let unspanned = (0..order).filter(|&row| left[row] > negligible * gram[(row, row)]);
            let Some(pivot) = unspanned.max_by(|&a, &b| left[a].total_cmp(&left[b])) else {
                break;
            };

            let (column, length) = (pivots.len(), left[pivot].sqrt());
            pivots.push(pivot);
            for row in (0..order).filter(|row| !pivots.contains(row)) {
                let known = dot(&factor.row(row)[..column], factor.row(pivot));
                factor[(row, column)] = (gram[(row, pivot)] - known) / length;
                left[row] -= factor[(row, column)].powi(2);
            }
            (factor[(pivot, column)], left[pivot]) = (length, 0.0);
        }

        let factor = Dense::from_fn(order, pivots.len(), |row, column| factor[(row, column)]);
        Self { factor, pivots }
    }

    /// The coordinates, along the axes of L, of a vector with these `products` with the Gram matrix's vectors.
    pub(crate) fn coordinates(&self, products: &[f64]) -> Vec<f64> {
        let mut coordinates = Vec::new();
        for (column, &pivot) in self.pivots.iter().enumerate() {
            let row = self.factor.row(pivot);
            coordinates.push((products[pivot] - dot(row, &coordinates)) / row[column]);
        }
        coordinates
    }
}
