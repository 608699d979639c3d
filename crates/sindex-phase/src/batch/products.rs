//! One step of many solvers, as two products of matrices.

use std::ops::ControlFlow;

use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, MatMut, MatRef, Par};
use sindex_model::Matrix;

use super::lanes::{Image, WIDTH};
use crate::error::PhaseError;
use crate::operator::design::{Design, Field};
use crate::progress::Progress;
use crate::vector::{Complex, zeros};

/// A solver whose every step is Uᴴ·map(Uc).
pub(crate) trait Iteration {
    /// The c of the next step.
    fn input(&self) -> &[Complex];

    /// Replaces Uc by what is pulled back.
    fn map(&mut self, image: &mut Image);

    /// Takes Uᴴ of that, and breaks if it has ended.
    fn advance(&mut self, pulled: &[Complex]) -> ControlFlow<()>;
}

/// U as a real matrix that acts on real parts above imaginary ones: [Re U, −Im U; Im U, Re U], or a real U itself,
/// which takes the two parts as two columns.
pub(crate) struct BatchProducts<'a> {
    forward: Mat<f32>,
    /// Its transpose, since products are fastest with columns that lie in one piece.
    adjoint: Mat<f32>,
    /// n, rounded up to whole lanes.
    rows: usize,
    d: usize,
    field: Field,
    progress: &'a Progress<'a>,
}

impl<'a> BatchProducts<'a> {
    /// The most bytes that it takes.
    pub(crate) fn bytes(n: usize, d: usize) -> f64 {
        2.0 * (2.0 * n as f64) * (2.0 * d as f64) * size_of::<f32>() as f64
    }

    /// `parts` has U's rows: for each its real part, and then its imaginary part unless U is real.
    pub(crate) fn new(design: &Design, parts: &Matrix, progress: &'a Progress<'a>) -> Self {
        let (n, d) = (design.n(), design.d());
        let rows = n.next_multiple_of(WIDTH);
        let blocks = parts.n() / n;

        let entry = |column: usize, row: usize| match (row / rows, column / d) {
            _ if row % rows >= n => 0.0,
            (0, 1) => -parts.entry(blocks * (row % rows) + 1, column % d),
            (down, across) => parts.entry(blocks * (row % rows) + down - across, column % d),
        };
        let adjoint = Mat::from_fn(blocks * d, blocks * rows, |column, row| entry(column, row) as f32);
        Self {
            forward: adjoint.transpose().to_owned(),
            adjoint,
            rows,
            d,
            field: design.field,
            progress,
        }
    }

    /// Steps until all have ended. One that has takes no more part in the products.
    pub(crate) fn run<'b, I: Iteration + 'b>(
        &self,
        all: impl IntoIterator<Item = &'b mut I>,
    ) -> Result<(), PhaseError> {
        let mut going: Vec<&mut I> = all.into_iter().collect();
        let mut short = vec![0.0; 2 * self.d * going.len()];
        let mut long = vec![0.0; 2 * self.rows * going.len()];
        let mut pulled = zeros(self.d);

        while !going.is_empty() {
            short.truncate(2 * self.d * going.len());
            long.truncate(2 * self.rows * going.len());
            for (iteration, parts) in going.iter().zip(short.chunks_mut(2 * self.d)) {
                split(iteration.input(), parts);
            }

            multiply(&self.forward, &short, &mut long);
            for (iteration, parts) in going.iter_mut().zip(long.chunks_mut(2 * self.rows)) {
                iteration.map(&mut Image::new(parts));
            }
            multiply(&self.adjoint, &long, &mut short);

            let mut each_pulled = short.chunks(2 * self.d);
            going.retain_mut(|iteration| {
                join(each_pulled.next().unwrap_or_default(), &mut pulled);
                self.field.confine(&mut pulled);
                iteration.advance(&pulled).is_continue()
            });
            self.progress.step()?;
        }
        Ok(())
    }
}

fn multiply(matrix: &Mat<f32>, columns: &[f32], products: &mut [f32]) {
    let count = columns.len() / matrix.ncols();
    let columns = MatRef::from_column_major_slice(columns, matrix.ncols(), count);
    let products = MatMut::from_column_major_slice_mut(products, matrix.nrows(), count);
    matmul(products, Accum::Replace, matrix, columns, 1.0, Par::Seq);
}

fn split(values: &[Complex], parts: &mut [f32]) {
    let (re, im) = parts.split_at_mut(values.len());
    for ((re, im), value) in re.iter_mut().zip(im).zip(values) {
        *re = value.re as f32;
        *im = value.im as f32;
    }
}

fn join(parts: &[f32], values: &mut [Complex]) {
    let (re, im) = parts.split_at(parts.len() / 2);
    for ((&re, &im), value) in re.iter().zip(im).zip(values) {
        *value = Complex::new(re.into(), im.into());
    }
}

/// Re ⟨a, b⟩, for vectors too short to be shared among threads.
pub(super) fn dot(a: &[Complex], b: &[Complex]) -> f64 {
    sindex_model::vector::dot(bytemuck::cast_slice(a), bytemuck::cast_slice(b))
}

/// y = keep · y + factor · x, likewise.
pub(super) fn blend(y: &mut [Complex], keep: f64, factor: f64, x: &[Complex]) {
    y.iter_mut().zip(x).for_each(|(y, x)| *y = *y * keep + x * factor);
}
