//! A stored X. With R and C its rows' and columns' scales, B = R⁻¹XC⁻¹ and BᴴB = VΛVᴴ, it holds U = BVΛ^(−½).

use bytemuck::cast_slice;
use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, MatRef, Par};
use sindex_model::{Design as RealProducts, Matrix};

use super::design::{Design, Factors, Field, Gram, Kernel, Structure, empty_places, reciprocal};
use super::hermitian::Eigen;
use crate::error::PhaseError;
use crate::progress::Progress;
use crate::vector::{Complex, dot, inner, phase, zeros};

/// Columns and rows are scaled in turn this many times, which leaves their lengths within a few percent.
const BALANCING_ROUNDS: usize = 3;
/// An eigenvalue of BᴴB below this share of the largest is rounding: a condition number of 3·10⁶.
const LEAST_EIGENVALUE: f64 = 1e-13;
/// The rows that are multiplied at a time, between two looks at the observer.
const BLOCK_ROWS: usize = 512;
/// Two entries that differ by less than this share are tied. It allows for single precision.
const SAME_ENTRY: f64 = 3e-7;
/// Turning a row leaves an imaginary part below this in an entry that is real.
const ROUNDING: f64 = 1e-14;
/// Ties are sought in this many columns.
const COLUMNS_SEARCHED: usize = 64;

/// The entries of a stored X, row by row.
pub(super) enum Entries {
    Real(Vec<f64>),
    Complex(Vec<Complex>),
}

impl Entries {
    pub(super) fn at(&self, index: usize) -> Complex {
        match self {
            Self::Real(entries) => entries[index].into(),
            Self::Complex(entries) => entries[index],
        }
    }
}

/// B, computed from X entry by entry.
struct Balanced<'a> {
    entries: &'a Entries,
    /// What each row is multiplied by. Its phase changes no label.
    row_factors: Vec<Complex>,
    column_factors: Vec<f64>,
}

impl<'a> Balanced<'a> {
    /// The columns outside `support` count as zeros.
    fn new(entries: &'a Entries, n: usize, support: &[bool]) -> Self {
        let mut balanced = Self {
            entries,
            row_factors: vec![Complex::ONE; n],
            column_factors: support.iter().map(|&is_in| f64::from(is_in)).collect(),
        };

        for _ in 0..BALANCING_ROUNDS {
            balanced.scale_columns();
            balanced.scale_rows();
        }
        balanced.turn_rows();
        balanced
    }

    fn n(&self) -> usize {
        self.row_factors.len()
    }

    fn d(&self) -> usize {
        self.column_factors.len()
    }

    fn at(&self, row: usize, column: usize) -> Complex {
        self.entries.at(row * self.d() + column) * self.column_factors[column] * self.row_factors[row]
    }

    fn row(&self, row: usize) -> impl Iterator<Item = Complex> {
        (0..self.d()).map(move |column| self.at(row, column))
    }

    /// To equal sums of sizes, which unlike squares cannot underflow.
    fn scale_columns(&mut self) {
        let mut sizes = vec![0.0; self.d()];
        for row in 0..self.n() {
            sizes
                .iter_mut()
                .zip(self.row(row))
                .for_each(|(size, entry)| *size += entry.l1_norm());
        }
        let n = self.n() as f64;
        self.column_factors
            .iter_mut()
            .zip(sizes)
            .for_each(|(factor, size)| *factor *= reciprocal(size / n));
    }

    fn scale_rows(&mut self) {
        for row in 0..self.n() {
            let length = self.row(row).map(|entry| entry.norm_sqr()).sum::<f64>().sqrt();
            self.row_factors[row] *= reciprocal(length);
        }
    }

    /// Makes each row's largest entry positive, so that an X which is real but for its rows' phases shows as real.
    fn turn_rows(&mut self) {
        for row in 0..self.n() {
            let largest = self.row(row).max_by(|a, b| a.norm_sqr().total_cmp(&b.norm_sqr()));
            self.row_factors[row] *= phase(largest.unwrap_or_default()).conj();
        }
    }

    fn is_real(&self) -> bool {
        (0..self.n()).all(|row| self.row(row).all(|entry| entry.im.abs() < ROUNDING))
    }

    /// Entries of a continuous law are never 0, and seldom tie in size.
    fn structure(&self) -> Structure {
        let has_zero = (0..self.n() * self.d()).any(|index| self.entries.at(index) == Complex::ZERO);
        let is_often_tied = |column: usize| {
            let rows = 0..self.n().min(BLOCK_ROWS);
            let mut sizes: Vec<f64> = rows
                .map(|row| self.entries.at(row * self.d() + column).norm())
                .collect();
            sizes.sort_by(f64::total_cmp);
            let ties = sizes
                .windows(2)
                .filter(|pair| pair[1] - pair[0] <= SAME_ENTRY * pair[1]);
            ties.count() > sizes.len() / 100
        };

        if has_zero || (0..self.d().min(COLUMNS_SEARCHED)).any(is_often_tied) {
            Structure::Arbitrary
        } else {
            Structure::Generic
        }
    }

    fn blocks(&self, columns: &[usize]) -> impl Iterator<Item = Mat<Complex>> {
        (0..self.n()).step_by(BLOCK_ROWS).map(|first| {
            let rows = BLOCK_ROWS.min(self.n() - first);
            Mat::from_fn(rows, columns.len(), |row, place| self.at(first + row, columns[place]))
        })
    }
}

struct Stored {
    /// U's rows: for each its real part, and then its imaginary part unless U is real.
    parts: Matrix<'static>,
    n: usize,
    field: Field,
    /// VΛ^(−½), for the last coordinates. Any earlier ones are not measured.
    whitening: Mat<Complex>,
    /// C⁻¹.
    column_factors: Vec<f64>,
}

pub(super) fn prepare(
    entries: &Entries,
    n: usize,
    support: &[bool],
    field: Field,
    progress: &Progress,
) -> Result<Design<'static>, PhaseError> {
    let balanced = Balanced::new(entries, n, support);
    let is_real = balanced.is_real();

    let Eigen { values, vectors } = principal_axes(&balanced, is_real || field == Field::Real, progress)?;
    let largest = values.last().copied().unwrap_or_default();
    let kept = |value: &f64| {
        if *value > LEAST_EIGENVALUE * largest {
            *value
        } else {
            0.0
        }
    };
    let (d, axes) = (balanced.d(), values.len());
    let mut variances = vec![0.0; d - axes];
    variances.extend(values.iter().map(kept));

    let whitening = Mat::from_fn(d, axes, |row, axis| {
        vectors[(row, axis)] * reciprocal(variances[d - axes + axis].sqrt())
    });
    let parts = whitened_parts(&balanced, whitening.as_ref(), is_real, progress)?;

    Ok(Design {
        factors: Box::new(Stored {
            parts,
            n,
            field,
            whitening,
            column_factors: balanced.column_factors.clone(),
        }),
        field,
        gains: balanced
            .row_factors
            .iter()
            .map(|&factor| reciprocal(factor.norm()))
            .collect(),
        column_lengths: balanced.column_factors.iter().copied().map(reciprocal).collect(),
        is_measured: variances.iter().map(|&variance| variance > 0.0).collect(),
        gram: Gram::Identity { variances },
        unlit: empty_places(&balanced.column_factors),
        has_twin: is_real && field == Field::Complex,
        structure: balanced.structure(),
        frame: None,
    })
}

/// The eigenpairs of BᴴB, or of its real part, but for those that columns of zeros or a lack of rows make 0.
fn principal_axes(balanced: &Balanced, is_real: bool, progress: &Progress) -> Result<Eigen, PhaseError> {
    let lit: Vec<usize> = (0..balanced.d())
        .filter(|&column| balanced.column_factors[column] > 0.0)
        .collect();
    if lit.is_empty() {
        return Err(PhaseError::ZeroOperator);
    }
    let rows = balanced.n() * if is_real { 2 } else { 1 };
    let Eigen { values, vectors } = if rows < lit.len() {
        // Re BᴴB is the Gram matrix of B's real and imaginary parts, one above the other.
        let entry = |row: usize, column: usize| match is_real {
            true => (balanced.at(row / 2, lit[column]) * UNITS[row % 2]).re.into(),
            false => balanced.at(row, lit[column]),
        };
        Eigen::of_wide(Mat::from_fn(rows, lit.len(), entry).as_ref())?
    } else {
        Eigen::of(gram_of(balanced, &lit, is_real, progress)?.as_ref())?
    };

    let entry = |column: usize, axis: usize| {
        lit.binary_search(&column)
            .map_or(Complex::ZERO, |place| vectors[(place, axis)])
    };
    Ok(Eigen {
        vectors: Mat::from_fn(balanced.d(), values.len(), entry),
        values,
    })
}

/// BᴴB on the `lit` columns, or its real part.
fn gram_of(balanced: &Balanced, lit: &[usize], is_real: bool, progress: &Progress) -> Result<Mat<Complex>, PhaseError> {
    let d = lit.len();
    let mut gram = Mat::<Complex>::zeros(d, d);
    for block in balanced.blocks(lit) {
        progress.step()?;
        matmul(&mut gram, Accum::Add, block.adjoint(), &block, Complex::ONE, Par::Seq);
    }

    if is_real {
        (0..d).for_each(|column| Field::Real.confine(gram.col_as_slice_mut(column)));
    }
    Ok(gram)
}

fn whitened_parts(
    balanced: &Balanced,
    whitening: MatRef<Complex>,
    is_real: bool,
    progress: &Progress,
) -> Result<Matrix<'static>, PhaseError> {
    let d = balanced.d();
    let rows = if is_real { balanced.n() } else { 2 * balanced.n() };

    let mut parts = Vec::with_capacity(rows * d);
    for block in balanced.blocks(&Vec::from_iter(0..d)) {
        progress.step()?;
        // The transpose has U's rows as its columns, each of which lies in one piece.
        let mut transposed = Mat::<Complex>::zeros(d, block.nrows());
        matmul(
            transposed.subrows_mut(d - whitening.ncols(), whitening.ncols()),
            Accum::Replace,
            whitening.transpose(),
            block.transpose(),
            Complex::ONE,
            Par::Seq,
        );

        for row in (0..block.nrows()).map(|row| transposed.col_as_slice(row)) {
            parts.extend(row.iter().map(|entry| entry.re));
            if !is_real {
                parts.extend(row.iter().map(|entry| entry.im));
            }
        }
    }
    Ok(Matrix::from_f64(rows, d, parts)?)
}

impl Factors for Stored {
    fn kernel(&self) -> Box<dyn Kernel + '_> {
        let vectors = self.field.parts();
        Box::new(StoredKernel {
            real: self.parts.design(),
            n: self.n,
            is_real: self.parts.n() == self.n,
            short: vec![0.0; vectors * self.parts.d()],
            long: vec![0.0; vectors * self.parts.n()],
        })
    }

    fn stored_parts(&self) -> Option<&Matrix<'static>> {
        Some(&self.parts)
    }

    fn theta(&self, coordinates: &[Complex]) -> Vec<Complex> {
        let mut theta = zeros(coordinates.len());
        for (index, coordinate) in coordinates[coordinates.len() - self.whitening.ncols()..]
            .iter()
            .enumerate()
        {
            let column = self.whitening.col_as_slice(index);
            theta
                .iter_mut()
                .zip(column)
                .for_each(|(entry, along)| *entry += along * coordinate);
        }
        self.field.confine(&mut theta);
        theta
            .iter()
            .zip(&self.column_factors)
            .map(|(entry, factor)| entry * factor)
            .collect()
    }

    /// The columns of the whitening are orthogonal.
    fn coordinates(&self, theta: &[Complex]) -> Vec<Complex> {
        let balanced: Vec<Complex> = theta
            .iter()
            .zip(&self.column_factors)
            .map(|(entry, &factor)| entry * reciprocal(factor))
            .collect();
        let along = |column: &[Complex]| inner(column, &balanced) * reciprocal(dot(column, column));
        let axes = self.whitening.ncols();
        let mut coordinates = zeros(theta.len() - axes);
        coordinates.extend((0..axes).map(|index| along(self.whitening.col_as_slice(index))));
        coordinates
    }
}

/// Complex products through the real kernels: the parts of U times the parts of c.
struct StoredKernel<'a> {
    real: Box<dyn RealProducts + 'a>,
    n: usize,
    is_real: bool,
    /// c's real part, and then its imaginary part unless θ is real.
    short: Vec<f64>,
    /// The product of U's parts with each of those.
    long: Vec<f64>,
}

/// Adds the product with c's imaginary part to that with its real part.
const UNITS: [Complex; 2] = [Complex::ONE, Complex::I];

impl Kernel for StoredKernel<'_> {
    fn rows(&self) -> usize {
        self.n
    }

    fn forward(&mut self, coordinates: &[Complex], z: &mut [Complex]) {
        for (part, unit) in self.short.chunks_mut(coordinates.len()).zip(UNITS) {
            part.iter_mut()
                .zip(coordinates)
                .for_each(|(slot, entry)| *slot = (entry * unit.conj()).re);
        }
        // The lengths were fixed with the matrix, so the product cannot fail.
        self.real.mul(&self.short, &mut self.long).ok();

        z.fill(Complex::ZERO);
        for (product, unit) in self.long.chunks(self.real.n()).zip(UNITS) {
            if self.is_real {
                z.iter_mut().zip(product).for_each(|(z, part)| *z += unit * part);
            } else {
                z.iter_mut()
                    .zip(cast_slice::<f64, Complex>(product))
                    .for_each(|(z, part)| *z += unit * part);
            }
        }
    }

    fn adjoint(&mut self, z: &[Complex], pulled: &mut [Complex]) {
        for (weights, unit) in self.long.chunks_mut(self.real.n()).zip(UNITS) {
            let turned = z.iter().map(|z| z * unit.conj());
            if self.is_real {
                weights.iter_mut().zip(turned).for_each(|(slot, z)| *slot = z.re);
            } else {
                weights
                    .chunks_mut(2)
                    .zip(turned)
                    .for_each(|(slots, z)| slots.copy_from_slice(&[z.re, z.im]));
            }
        }
        self.real.mul_t(&self.long, &mut self.short).ok();

        pulled.fill(Complex::ZERO);
        for (part, unit) in self.short.chunks(pulled.len()).zip(UNITS) {
            pulled
                .iter_mut()
                .zip(part)
                .for_each(|(entry, part)| *entry += unit * part);
        }
    }
}
