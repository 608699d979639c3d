//! R·X·C, for diagonal R and C that give all rows one length and each column a mean square of 1. X is not copied.
//!
//! If z = Xθ, the scaled matrix takes C⁻¹θ to Rz. These are called the scaled θ and the scaled z.

use sindex_model::{Design, Matrix, ModelError, Precision, RowMap};

use crate::error::FitError;
use crate::operator::balance::{Scales, balance};
use crate::vector::entrywise;

pub(crate) struct Scaled<'a> {
    x: &'a Matrix<'a>,
    scales: Scales,
}

impl<'a> Scaled<'a> {
    pub(crate) fn new(x: &'a Matrix<'a>) -> Result<Self, FitError> {
        let scales = balance(x)?;
        Ok(Self { x, scales })
    }

    pub(crate) fn n(&self) -> usize {
        self.scales.rows.len()
    }

    pub(crate) fn d(&self) -> usize {
        self.scales.columns.len()
    }

    /// R. A row of zeros has 0.
    pub(crate) fn row_scales(&self) -> &[f64] {
        &self.scales.rows
    }

    /// C. A column of zeros has 0.
    pub(crate) fn column_scales(&self) -> &[f64] {
        &self.scales.columns
    }

    /// 1/R, the strength of a row as it was given. A row of zeros has 0.
    pub(crate) fn gain(&self, index: usize) -> f64 {
        let scale = self.scales.rows[index];
        if scale > 0.0 { scale.recip() } else { 0.0 }
    }

    /// Rz, from the z of the rows as they were given.
    pub(crate) fn scale_z(&self, z: &[f64]) -> Vec<f64> {
        entrywise(z, &self.scales.rows)
    }

    /// θ for the columns as they were given, from the scaled θ.
    pub(crate) fn unscale_theta(&self, theta: &[f64]) -> Vec<f64> {
        entrywise(theta, &self.scales.columns)
    }

    /// Writes the scaled row `index`, times `factor`.
    pub(crate) fn read_row(&self, index: usize, factor: f64, row: &mut [f64]) {
        self.x.read_row(index, row);
        let factor = factor * self.scales.rows[index];
        for (entry, column_scale) in row.iter_mut().zip(&self.scales.columns) {
            *entry *= factor * column_scale;
        }
    }

    /// Products are in double precision: 0/1 masks are exact in f32, and their products are not.
    pub(crate) fn design(&self) -> ScaledDesign<'_> {
        ScaledDesign {
            scales: &self.scales,
            unscaled: self.x.design_in(Precision::F64),
        }
    }
}

/// Products with the scaled X, and their working space.
pub(crate) struct ScaledDesign<'a> {
    scales: &'a Scales,
    unscaled: Box<dyn Design + 'a>,
}

impl Design for ScaledDesign<'_> {
    fn n(&self) -> usize {
        self.scales.rows.len()
    }

    fn d(&self) -> usize {
        self.scales.columns.len()
    }

    fn mul(&mut self, v: &[f64], z: &mut [f64]) -> Result<(), ModelError> {
        let Scales { rows, columns } = self.scales;
        self.unscaled.mul(&scaled_copy(v, columns), z)?;
        scale_each(z, rows);
        Ok(())
    }

    fn mul_t(&mut self, w: &[f64], g: &mut [f64]) -> Result<(), ModelError> {
        let Scales { rows, columns } = self.scales;
        self.unscaled.mul_t(&scaled_copy(w, rows), g)?;
        scale_each(g, columns);
        Ok(())
    }

    fn pass(&mut self, v: &[f64], f: &dyn RowMap, g: &mut [f64], sums: &mut [f64]) -> Result<(), ModelError> {
        let Scales { rows, columns } = self.scales;
        let scaled_map = |vector: usize, first_row: usize, z: &mut [f64]| {
            scale_each(z, &rows[first_row..]);
            let sum = f.apply(vector, first_row, z);
            scale_each(z, &rows[first_row..]);
            sum
        };
        self.unscaled.pass(&scaled_copy(v, columns), &scaled_map, g, sums)?;
        scale_each(g, columns);
        Ok(())
    }
}

/// Multiplies each of the `vectors`, which lie one after another, by `scales` entry by entry.
fn scale_each(vectors: &mut [f64], scales: &[f64]) {
    for vector in vectors.chunks_mut(scales.len().max(1)) {
        for (entry, scale) in vector.iter_mut().zip(scales) {
            *entry *= scale;
        }
    }
}

fn scaled_copy(vectors: &[f64], scales: &[f64]) -> Vec<f64> {
    let mut copy = vectors.to_vec();
    scale_each(&mut copy, scales);
    copy
}
