//! A matrix that behaves as a Gaussian one, in O(n + d) memory and O(n log n) time for a product.
//!
//! An N × D Gaussian matrix is exactly U·B·Vᵀ, with uniform rotations U and V and an upper bidiagonal B of independent
//! χ numbers: χ(N), χ(N − 1), … on the diagonal and χ(D − 1), χ(D − 2), … above it (Dumitriu and Edelman). So is its top
//! left n × d corner, for any N ≥ max(n, D) and D ≥ d. Here B is kept, and each rotation is replaced by three or four rounds
//! of random signs and Hadamard transforms.

mod rotation;
mod side;

use self::rotation::padded;
use self::side::Side;
use crate::design::{Design, ModelError, Precision, RowMap, vector_count};
use crate::kernels::with_simd;
use crate::matrix::check_shape;
use crate::random::Stream;
use crate::real::Real;

/// One fixed n × d matrix that stands in for independent standard normal entries, for any number of products.
///
/// It is not exactly Gaussian: `docs/methods/engines.md` says what is proved of it and what is only tested.
///
/// ```
/// use sindex_model::{Design, FastGaussian, Precision, Stream, vector::norm};
///
/// let mut x = FastGaussian::new(400_000, 100_000, Precision::F32, &Stream::new("example", &[]))?;
/// let (mut axis, mut column) = (vec![0.0; 100_000], vec![0.0; 400_000]);
/// axis[0] = 1.0;
/// x.mul(&axis, &mut column)?;
/// assert!((norm(&column).powi(2) / 400_000.0 - 1.0).abs() < 0.01);
/// # Ok::<(), sindex_model::ModelError>(())
/// ```
pub struct FastGaussian {
    factors: Box<dyn Design + Sync>,
    /// Of the columns, unless all are 1.
    deviations: Option<Vec<f64>>,
}

impl FastGaussian {
    /// The rounds of signs and transforms in each rotation. With two, descent reaches a loss that is measurably too low. A
    /// short rotation whose length is no power of two has one more.
    pub const ROUNDS: usize = 3;

    /// The matrix that `stream` gives. Both precisions hold the same one, to rounding.
    pub fn new(n: usize, d: usize, precision: Precision, stream: &Stream) -> Result<Self, ModelError> {
        Self::with_rounds(n, d, precision, stream, Self::ROUNDS)
    }

    /// The same with another number of `rounds`, to test how many are needed.
    pub fn with_rounds(
        n: usize,
        d: usize,
        precision: Precision,
        stream: &Stream,
        rounds: usize,
    ) -> Result<Self, ModelError> {
        check_shape(n, d)?;
        if rounds == 0 {
            return Err(ModelError::Empty {
                what: "the number of rounds",
            });
        }
        let factors: Box<dyn Design + Sync> = match precision {
            Precision::F64 => Box::new(Factors::<f64>::new(n, d, rounds, stream)?),
            Precision::F32 => Box::new(Factors::<f32>::new(n, d, rounds, stream)?),
        };
        Ok(Self {
            factors,
            deviations: None,
        })
    }

    /// The same with columns of these `variances`.
    pub(crate) fn with_variances(self, variances: Vec<f64>) -> Self {
        Self {
            deviations: Some(variances.into_iter().map(f64::sqrt).collect()),
            ..self
        }
    }

    /// The bytes that one of this shape holds.
    pub fn bytes(n: usize, d: usize, precision: Precision) -> f64 {
        let Some((rows, columns)) = padded_shape(n, d) else {
            return f64::INFINITY;
        };
        let sides = [rows, columns].map(|length| side::entries_held(length, Self::ROUNDS, columns));
        let bidiagonal = 2.0 * columns as f64;
        precision.bytes() as f64 * (sides[0] + sides[1] + bidiagonal)
    }

    /// Multiplies each of the `vectors` by the deviations.
    fn scale(&self, vectors: &mut [f64]) {
        let deviations = self.deviations.iter().flatten().cycle();
        vectors
            .iter_mut()
            .zip(deviations)
            .for_each(|(entry, deviation)| *entry *= deviation);
    }

    fn scaled<'v>(&self, vectors: &'v [f64]) -> std::borrow::Cow<'v, [f64]> {
        let mut scaled = std::borrow::Cow::from(vectors);
        if self.deviations.is_some() {
            self.scale(scaled.to_mut());
        }
        scaled
    }
}

impl std::fmt::Debug for FastGaussian {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("FastGaussian")
            .field("n", &self.n())
            .field("d", &self.d())
            .finish_non_exhaustive()
    }
}

impl Design for FastGaussian {
    fn n(&self) -> usize {
        self.factors.n()
    }

    fn d(&self) -> usize {
        self.factors.d()
    }

    fn precision(&self) -> Precision {
        self.factors.precision()
    }

    fn mul(&mut self, v: &[f64], z: &mut [f64]) -> Result<(), ModelError> {
        let v = self.scaled(v);
        self.factors.mul(&v, z)
    }

    fn mul_t(&mut self, w: &[f64], g: &mut [f64]) -> Result<(), ModelError> {
        self.factors.mul_t(w, g).map(|()| self.scale(g))
    }

    fn pass(&mut self, v: &[f64], f: &dyn RowMap, g: &mut [f64], sums: &mut [f64]) -> Result<(), ModelError> {
        let v = self.scaled(v);
        self.factors.pass(&v, f, g, sums).map(|()| self.scale(g))
    }
}

/// N and D.
fn padded_shape(n: usize, d: usize) -> Option<(usize, usize)> {
    let columns = padded(d)?;
    Some((padded(n.max(columns))?, columns))
}

struct Factors<T> {
    /// U, and V.
    rows: Side<T>,
    columns: Side<T>,
    /// B, divided by what the rotations gain.
    diagonal: Vec<T>,
    above: Vec<T>,
}

impl<T: Real> Factors<T> {
    fn new(n: usize, d: usize, rounds: usize, stream: &Stream) -> Result<Self, ModelError> {
        let (height, width) = padded_shape(n, d).ok_or(ModelError::OutOfMemory { rows: n, columns: d })?;
        let rows = Side::new(n, height, rounds, &stream.branch(0))?;
        let columns = Side::new(d, width, rounds, &stream.branch(1))?;

        let gain = rows.rotation.gain() * columns.rotation.gain();
        let mut stream = stream.branch(2);
        let mut chi = |degrees: usize| T::narrow(stream.chi_squared(degrees as f64).sqrt() / gain);
        Ok(Self {
            diagonal: (0..width).map(|place| chi(height - place)).collect(),
            above: (1..width).map(|place| chi(width - place)).collect(),
            rows,
            columns,
        })
    }

    /// Leaves X·v with the rows, and returns its unit.
    fn forward(&mut self, v: &[f64]) -> f64 {
        let (unit, width) = (self.columns.write(v), self.columns.length);
        self.columns.backward(width);

        let (from, to) = (&*self.columns.vector(), self.rows.vector());
        to[width - 1] = self.diagonal[width - 1] * from[width - 1];
        add_products(to, (&self.diagonal, from), (&self.above, &from[1..]));
        self.rows.forward(width);
        unit
    }

    /// g = Xᵀw, for the w that the rows hold in this `unit`.
    fn backward(&mut self, unit: f64, g: &mut [f64]) {
        let width = self.columns.length;
        self.rows.backward(width);

        let (from, to) = (&*self.rows.vector(), self.columns.vector());
        to[0] = self.diagonal[0] * from[0];
        add_products(&mut to[1..], (&self.diagonal[1..], &from[1..]), (&self.above, from));
        self.columns.forward(width);
        self.columns.read(unit, g);
    }
}

/// to = a∘b + c∘d, as far as the shortest goes.
fn add_products<T: Real>(to: &mut [T], (a, b): (&[T], &[T]), (c, d): (&[T], &[T])) {
    with_simd!(|_simd| {
        for (to, ((&a, &b), (&c, &d))) in to.iter_mut().zip(a.iter().zip(b).zip(c.iter().zip(d))) {
            *to = a * b + c * d;
        }
    });
}

impl<T: Real> Design for Factors<T> {
    fn n(&self) -> usize {
        self.rows.used
    }

    fn d(&self) -> usize {
        self.columns.used
    }

    fn precision(&self) -> Precision {
        T::PRECISION
    }

    fn mul(&mut self, v: &[f64], z: &mut [f64]) -> Result<(), ModelError> {
        vector_count(v, self.d(), z, self.n())?;
        for (v, z) in v.chunks(self.d()).zip(z.chunks_mut(self.n())) {
            let unit = self.forward(v);
            self.rows.read(unit, z);
        }
        Ok(())
    }

    fn mul_t(&mut self, w: &[f64], g: &mut [f64]) -> Result<(), ModelError> {
        vector_count(w, self.n(), g, self.d())?;
        for (w, g) in w.chunks(self.n()).zip(g.chunks_mut(self.d())) {
            let unit = self.rows.write(w);
            self.backward(unit, g);
        }
        Ok(())
    }

    fn pass(&mut self, v: &[f64], f: &dyn RowMap, g: &mut [f64], sums: &mut [f64]) -> Result<(), ModelError> {
        let count = vector_count(v, self.d(), g, self.d())?;
        ModelError::check_length("the list of sums", sums.len(), count)?;
        for (vector, (v, g)) in v.chunks(self.d()).zip(g.chunks_mut(self.d())).enumerate() {
            let unit = self.forward(v);
            let (unit, sum) = self.rows.rewrite(unit, |first_row, z| f.apply(vector, first_row, z));
            self.backward(unit, g);
            sums[vector] = sum;
        }
        Ok(())
    }
}
