//! R·X·C, for diagonal R and C that give all rows one length and each column a mean square of 1. X is not copied.

use rayon::prelude::*;
use sindex_model::vector::{axpy, dot};
use sindex_model::{Design, Matrix, ModelError, Precision, RowMap};

use crate::FitError;
use crate::estimator::check_values;

/// Sums over rows are cut into this many parts, whatever the threads.
const PARTS: usize = 8;
const BALANCING_ROUNDS: usize = 2;

pub(crate) struct Scaled<'a> {
    x: &'a Matrix<'a>,
    /// R. A row of zeros has 0.
    pub(crate) rows: Vec<f64>,
    /// C. A column of zeros has 0.
    pub(crate) columns: Vec<f64>,
}

/// Lets `visit` see each row with its slot, and sums the vectors that it adds to.
fn over_rows(x: &Matrix, slots: &mut [f64], visit: impl Fn(&mut [f64], &mut f64, &mut [f64]) + Sync) -> Vec<f64> {
    let length = x.n().div_ceil(PARTS).max((1 << 16) / x.d());
    let part = |(part, slots): (usize, &mut [f64])| {
        let (mut row, mut sum) = (vec![0.0; x.d()], vec![0.0; x.d()]);
        for (index, slot) in slots.iter_mut().enumerate() {
            x.read_row(part * length + index, &mut row);
            visit(&mut row, slot, &mut sum);
        }
        sum
    };
    let (parts, mut total) = (
        slots.par_chunks_mut(length).enumerate().map(part).collect::<Vec<_>>(),
        vec![0.0; x.d()],
    );
    parts.iter().for_each(|part| axpy(1.0, part, &mut total));
    total
}

fn ratio(numerator: usize, sum: f64) -> f64 {
    if sum > 1e-280 { numerator as f64 / sum } else { 0.0 }
}

pub(crate) fn times(a: &[f64], b: &[f64]) -> Vec<f64> {
    a.iter().zip(b.iter().cycle()).map(|(a, b)| a * b).collect()
}

impl<'a> Scaled<'a> {
    pub(crate) fn new(x: &'a Matrix<'a>) -> Result<Self, FitError> {
        let (n, d) = (x.n(), x.d());
        // Both hold squares until the end.
        let (mut rows, mut columns) = (vec![1.0; n], vec![0.0; d]);
        for round in 0..=BALANCING_ROUNDS {
            let sums = over_rows(x, &mut rows, |row, weight, sum| {
                row.iter_mut().for_each(|entry| *entry *= *entry);
                if round > 0 {
                    *weight = ratio(d, dot(row, &columns));
                }
                axpy(*weight, row, sum);
            });
            if round == 0 && !sums.iter().all(|&sum| sum < 1e200) {
                let mut row = vec![0.0; d];
                for index in 0..n {
                    x.read_row(index, &mut row);
                    check_values("X", row.iter().map(|&value| (index, value)))?;
                }
            }
            columns = sums.into_iter().map(|sum| ratio(n, sum)).collect();
        }
        rows.iter_mut()
            .chain(&mut columns)
            .for_each(|square| *square = square.sqrt());
        Ok(Self { x, rows, columns })
    }

    pub(crate) fn n(&self) -> usize {
        self.rows.len()
    }

    pub(crate) fn d(&self) -> usize {
        self.columns.len()
    }

    /// Row `index`, times `factor`.
    pub(crate) fn read_row(&self, index: usize, factor: f64, row: &mut [f64]) {
        self.x.read_row(index, row);
        let factor = factor * self.rows[index];
        row.iter_mut()
            .zip(&self.columns)
            .for_each(|(entry, column)| *entry *= factor * column);
    }

    /// 1/R: what turns a scaled row's z back into that of X.
    pub(crate) fn gain(&self, index: usize) -> f64 {
        if self.rows[index] > 0.0 {
            self.rows[index].recip()
        } else {
            0.0
        }
    }

    /// Products are in double precision: 0/1 masks are exact in f32, and their products are not.
    pub(crate) fn design(&self) -> ScaledDesign<'_> {
        ScaledDesign {
            scaled: self,
            inner: self.x.design_in(Precision::F64),
        }
    }
}

pub(crate) struct ScaledDesign<'a> {
    scaled: &'a Scaled<'a>,
    inner: Box<dyn Design + 'a>,
}

fn scale_each(values: &mut [f64], factors: &[f64]) {
    values
        .iter_mut()
        .zip(factors.iter().cycle())
        .for_each(|(value, factor)| *value *= factor);
}

impl Design for ScaledDesign<'_> {
    fn n(&self) -> usize {
        self.scaled.n()
    }

    fn d(&self) -> usize {
        self.scaled.d()
    }

    fn mul(&mut self, v: &[f64], z: &mut [f64]) -> Result<(), ModelError> {
        self.inner
            .mul(&times(v, &self.scaled.columns), z)
            .map(|()| scale_each(z, &self.scaled.rows))
    }

    fn mul_t(&mut self, w: &[f64], g: &mut [f64]) -> Result<(), ModelError> {
        self.inner
            .mul_t(&times(w, &self.scaled.rows), g)
            .map(|()| scale_each(g, &self.scaled.columns))
    }

    fn pass(&mut self, v: &[f64], f: &dyn RowMap, g: &mut [f64], sums: &mut [f64]) -> Result<(), ModelError> {
        let Scaled { rows, columns, .. } = self.scaled;
        let map = |vector: usize, first: usize, z: &mut [f64]| {
            scale_each(z, &rows[first..]);
            let sum = f.apply(vector, first, z);
            scale_each(z, &rows[first..]);
            sum
        };
        self.inner
            .pass(&times(v, columns), &map, g, sums)
            .map(|()| scale_each(g, columns))
    }
}

/// Products with one vector, returned.
pub(crate) trait Products: Design {
    fn forward(&mut self, theta: &[f64]) -> Result<Vec<f64>, ModelError> {
        let mut z = vec![0.0; self.n()];
        self.mul(theta, &mut z).map(|()| z)
    }

    fn backward(&mut self, weights: &[f64]) -> Result<Vec<f64>, ModelError> {
        let mut pulled = vec![0.0; self.d()];
        self.mul_t(weights, &mut pulled).map(|()| pulled)
    }

    /// Xᵀw and Σs, where `row` turns each index and z into (w, s).
    fn through(
        &mut self,
        theta: &[f64],
        row: impl Fn(usize, f64) -> (f64, f64) + Sync,
    ) -> Result<(Vec<f64>, f64), ModelError> {
        let map = |_: usize, first: usize, z: &mut [f64]| {
            z.iter_mut().zip(first..).fold(0.0, |sum, (z, index)| {
                let term;
                (*z, term) = row(index, *z);
                sum + term
            })
        };
        let (mut pulled, mut sum) = (vec![0.0; self.d()], [0.0]);
        self.pass(theta, &map, &mut pulled, &mut sum).map(|()| (pulled, sum[0]))
    }
}

impl<D: Design + ?Sized> Products for D {}
