//! The upper triangular R of Q̃ = QR, which turns stored directions Q̃ into an orthonormal basis Q.

use crate::vector::{axpy, dot};

#[derive(Default)]
pub(super) struct Factor {
    /// Each down to the diagonal.
    columns: Vec<Vec<f64>>,
}

impl Factor {
    pub(super) fn push(&mut self, column: Vec<f64>) {
        self.columns.push(column);
    }

    /// Qᵀx from Q̃ᵀx.
    pub(super) fn coordinates(&self, products: &[f64]) -> Vec<f64> {
        let mut coordinates = Vec::with_capacity(products.len() + 1);
        for (column, product) in self.columns.iter().zip(products) {
            coordinates.push((product - dot(column, &coordinates)) / column[coordinates.len()]);
        }
        coordinates
    }

    /// The coefficients on Q̃ of Q·`coordinates`.
    pub(super) fn coefficients(&self, mut coordinates: Vec<f64>) -> Vec<f64> {
        for (index, column) in self.columns.iter().enumerate().rev() {
            coordinates[index] /= column[index];
            axpy(-coordinates[index], column, &mut coordinates[..index]);
        }
        coordinates
    }
}
