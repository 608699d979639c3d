//! A Gaussian matrix drawn only along the directions that are asked for (the idea of Y. M. Lu's Householder Dice).
//!
//! Let V and U be orthonormal bases of the vectors that X and Xᵀ have been applied to. Given all earlier answers,
//!
//! X = Σⱼ aⱼvⱼᵀ + Σᵢ uᵢbᵢᵀ + (I − UUᵀ)·(a fresh Gaussian matrix)·(I − VVᵀ),
//!
//! where aⱼ is a Gaussian vector less its part in the U of its time, and bᵢ likewise for V. Time goes into reading
//! the long vectors, so they are stored as drawn, and every projection is kept as a few coefficients.

use rayon::prelude::*;

use crate::basis::{Request, sweep};
use crate::design::vector_count;
use crate::matrix::check_shape;
use crate::vector::{axpy, dot, norm, normalize};
use crate::{Basis, Design, ModelError, Precision, RowMap, Stream};

/// An n × d standard Gaussian matrix, exact in law, that takes n + d numbers for each new direction it is applied
/// to. The values depend on the order of the products as well as on the seed.
///
/// ```
/// use sindex_model::{Design, LazyGaussian, Precision, Stream, vector::dot};
///
/// let (n, d) = (400_000, 100_000); // 320 GB if it were stored
/// let mut x = LazyGaussian::new(n, d, Precision::F64, 1 << 30, Stream::new("example", &[0]))?;
/// let (v, u, mut xv, mut xtu) = (vec![1.0; d], vec![1.0; n], vec![0.0; n], vec![0.0; d]);
/// x.mul(&v, &mut xv)?;
/// x.mul_t(&u, &mut xtu)?;
/// assert!((dot(&u, &xv) / dot(&xtu, &v) - 1.0).abs() < 1e-9);
/// # Ok::<(), sindex_model::ModelError>(())
/// ```
pub struct LazyGaussian {
    /// ℝᵈ.
    columns: Side,
    /// ℝⁿ.
    rows: Side,
}

/// What is known in one of the two spaces.
struct Side {
    length: usize,
    precision: Precision,
    /// The most directions of both sides together.
    capacity: usize,
    /// Q̃: the directions, orthogonalised once. The orthonormal basis is Q = Q̃R⁻¹.
    directions: Basis,
    /// The columns of the upper triangular R, which is near I.
    factor: Vec<Vec<f64>>,
    /// A Gaussian vector for each direction of the other side.
    noise: Basis,
    /// Qᵀ of each noise vector, for the Q of its time.
    noise_parts: Vec<Vec<f64>>,
    /// The next noise vector and Q̃ᵀ of it, found early by a sweep that read Q̃ anyway.
    spare: Option<(Vec<f64>, Vec<f64>)>,
    stream: Stream,
}

/// Coefficients of an answer on a side's directions and on its noise.
type Answer = [Vec<f64>; 2];

impl Side {
    fn new(
        length: usize,
        other: usize,
        capacity: usize,
        precision: Precision,
        stream: Stream,
    ) -> Result<Self, ModelError> {
        let (directions, noise) = (
            Basis::new(length, capacity.min(length), precision)?,
            Basis::new(length, capacity.min(other), precision)?,
        );
        Ok(Self {
            length,
            precision,
            capacity,
            directions,
            factor: Vec::new(),
            noise,
            noise_parts: Vec::new(),
            spare: None,
            stream,
        })
    }

    /// Qᵀx from Q̃ᵀx.
    fn to_coordinates(&self, products: &[f64]) -> Vec<f64> {
        let mut coordinates = Vec::with_capacity(products.len() + 1);
        for (column, product) in self.factor.iter().zip(products) {
            coordinates.push((product - dot(column, &coordinates)) / column[coordinates.len()]);
        }
        coordinates
    }

    /// The coefficients on Q̃ of Q·`coordinates`.
    fn to_coefficients(&self, mut coordinates: Vec<f64>) -> Vec<f64> {
        for (index, column) in self.factor.iter().enumerate().rev() {
            coordinates[index] /= column[index];
            axpy(-coordinates[index], column, &mut coordinates[..index]);
        }
        coordinates
    }

    fn draw(&self) -> Vec<f64> {
        let (stream, mut values) = (self.stream.branch(self.noise.count() as u64), vec![0.0; self.length]);
        values
            .par_chunks_mut(1 << 14)
            .enumerate()
            .for_each(|(index, chunk)| stream.branch(index as u64).fill_normal(chunk));
        values
    }

    fn add_noise(&mut self) -> Result<(), ModelError> {
        let (noise, products) = match self.spare.take() {
            Some(spare) => spare,
            None => {
                let noise = self.draw();
                let products = self.directions.coordinates(&noise)?;
                (noise, products)
            }
        };
        self.noise_parts.push(self.to_coordinates(&products));
        self.noise.push(&noise)
    }

    /// Writes `f` of the vector that `answer` describes into `out`. Returns what `f` sums to and, if there is an
    /// `f`, the products of `out` with the directions and the noise.
    fn write(&self, answer: &Answer, f: Option<(&dyn RowMap, usize)>, out: &mut [f64]) -> (Vec<f64>, f64) {
        let visit = |first: usize, z: &mut [f64], out: &mut [f64]| {
            let sum = f.map_or(0.0, |(f, vector)| f.apply(vector, first, z));
            out.copy_from_slice(z);
            sum
        };
        let swept = sweep(
            Request {
                parts: &[(&self.directions, &answer[0]), (&self.noise, &answer[1])],
                visit: &visit,
                pull_back: f.is_some(),
                probe: &[],
            },
            out,
        );
        (swept.products, swept.sum)
    }

    /// The products of `x` with the directions and the noise.
    fn read(&self, x: &[f64]) -> Result<Vec<f64>, ModelError> {
        Ok([self.directions.coordinates(x)?, self.noise.coordinates(x)?].concat())
    }

    /// Reserves a new direction and its noise on the side `other`, before anything changes.
    fn make_room(&mut self, other: &mut Side) -> Result<(), ModelError> {
        let held = self.factor.len() + other.factor.len();
        // Memory that the system refuses ends the budget early, and earlier answers stay valid just the same.
        if held >= self.capacity || self.directions.make_room().is_err() || other.noise.make_room().is_err() {
            return Err(ModelError::Exhausted { capacity: held });
        }
        Ok(())
    }

    /// The matrix times `x`, as a vector of the side `other`. `x` is used up.
    fn answer(&mut self, other: &mut Side, x: &mut [f64], products: &[f64]) -> Result<Answer, ModelError> {
        let (on_directions, on_noise) = products.split_at(self.factor.len());
        let (length, mut coordinates) = (norm(x), self.to_coordinates(on_directions));
        let subtract = |_: usize, z: &mut [f64], x: &mut [f64]| {
            axpy(-1.0, z, x);
            z.copy_from_slice(x);
            0.0
        };
        let probe = if self.spare.is_none() { self.draw() } else { Vec::new() };
        let parts = &[(&self.directions, &self.to_coefficients(coordinates.clone())[..])];
        let swept = sweep(
            Request {
                parts,
                visit: &subtract,
                pull_back: true,
                probe: &probe,
            },
            x,
        );
        let spare = self.spare.take().unwrap_or((probe, swept.probed));
        let mut left_over = self.to_coordinates(&swept.products);
        self.spare = Some(spare);
        axpy(1.0, &left_over, &mut coordinates);

        let rest = normalize(x);
        let new_share = (1.0 - (norm(&left_over) / rest).powi(2)).max(0.0).sqrt();
        // Below this a remainder is rounding, and a repeated query must cost nothing.
        let noise = (16.0 * self.precision.epsilon()).max(1e-13) * length;
        if rest * new_share > noise && self.factor.len() < self.length {
            self.make_room(other)?;
            self.directions.push(x)?;
            if let Some((spare, spare_products)) = &mut self.spare {
                spare_products.push(dot(x, spare));
            }
            left_over.iter_mut().for_each(|entry| *entry /= rest);
            left_over.push(new_share);
            self.factor.push(left_over);
            coordinates.push(rest * new_share);
            other.add_noise()?;
        }

        let mut along: Vec<f64> = on_noise
            .iter()
            .zip(&self.noise_parts)
            .map(|(product, part)| product - dot(part, &coordinates))
            .collect();
        for (coordinate, part) in coordinates.iter().zip(&other.noise_parts) {
            axpy(-coordinate, part, &mut along);
        }
        Ok([other.to_coefficients(along), coordinates])
    }

    fn multiply(&mut self, other: &mut Side, input: &[f64], output: &mut [f64]) -> Result<(), ModelError> {
        vector_count(input, self.length, output, other.length)?;
        for (x, out) in input.chunks(self.length).zip(output.chunks_mut(other.length)) {
            let answer = self.answer(other, &mut x.to_vec(), &self.read(x)?)?;
            other.write(&answer, None, out);
        }
        Ok(())
    }
}

impl LazyGaussian {
    /// A matrix that may take about `budget` bytes, and reserves them as it grows. Past that, a product along a new
    /// direction returns [`ModelError::Exhausted`], and earlier answers stay valid.
    pub fn new(n: usize, d: usize, precision: Precision, budget: u64, stream: Stream) -> Result<Self, ModelError> {
        check_shape(n, d)?;

        let capacity = (budget as f64 / ((n as f64 + d as f64) * precision.bytes() as f64)) as usize;
        Ok(Self {
            columns: Side::new(d, n, capacity, precision, stream.branch(0))?,
            rows: Side::new(n, d, capacity, precision, stream.branch(1))?,
        })
    }

    /// The number of directions drawn so far, on both sides together.
    pub fn directions(&self) -> usize {
        self.columns.factor.len() + self.rows.factor.len()
    }
}

impl Design for LazyGaussian {
    fn n(&self) -> usize {
        self.rows.length
    }

    fn d(&self) -> usize {
        self.columns.length
    }

    fn precision(&self) -> Precision {
        self.rows.precision
    }

    fn mul(&mut self, v: &[f64], z: &mut [f64]) -> Result<(), ModelError> {
        self.columns.multiply(&mut self.rows, v, z)
    }

    fn mul_t(&mut self, w: &[f64], g: &mut [f64]) -> Result<(), ModelError> {
        self.rows.multiply(&mut self.columns, w, g)
    }

    fn pass(&mut self, v: &[f64], f: &dyn RowMap, g: &mut [f64], sums: &mut [f64]) -> Result<(), ModelError> {
        let (d, mut weights) = (self.d(), vec![0.0; self.n()]);
        ModelError::check_length("the list of sums", sums.len(), vector_count(v, d, g, d)?)?;
        for (vector, ((v, g), sum)) in v.chunks(d).zip(g.chunks_mut(d)).zip(sums).enumerate() {
            let forward = self
                .columns
                .answer(&mut self.rows, &mut v.to_vec(), &self.columns.read(v)?)?;
            let products;
            (products, *sum) = self.rows.write(&forward, Some((f, vector)), &mut weights);
            let backward = self.rows.answer(&mut self.columns, &mut weights, &products)?;
            self.columns.write(&backward, None, g);
        }
        Ok(())
    }
}

impl std::fmt::Debug for LazyGaussian {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("LazyGaussian")
            .field("n", &self.n())
            .field("d", &self.d())
            .field("precision", &self.precision())
            .finish_non_exhaustive()
    }
}
