//! A Gaussian matrix drawn only along the directions that are asked for (the idea of Y. M. Lu's Householder Dice).
//!
//! Let V and U be orthonormal bases of the vectors that X and Xᵀ have been applied to. Given all earlier answers,
//!
//! X = Σⱼ aⱼvⱼᵀ + Σᵢ uᵢbᵢᵀ + (I − UUᵀ)·(a fresh Gaussian matrix)·(I − VVᵀ),
//!
//! where aⱼ is a Gaussian vector less its part in the U of its time, and bᵢ likewise for V. Time goes into reading
//! the long vectors, so they are stored as drawn, and every projection is kept as a few coefficients. Where rounding
//! allows, a direction too is stored as it was asked, and a triangular factor stands for its orthogonalisation.

mod axes;
mod factor;
mod normals;
mod side;

pub use axes::{AxisGaussian, NewPart};
use normals::Normals;
pub use normals::RowLaw;
use side::{Answer, Keep, Side};

use crate::basis::Layout;
use crate::design::{group_count, vector_count};
use crate::matrix::check_shape;
use crate::vector::{axpy, dot};
use crate::{Design, GroupMap, ImageKeeper, ModelError, Precision, RowMap, Stream};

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
    /// The images that a caller asked to be kept.
    images: Vec<Answer>,
}

impl LazyGaussian {
    /// A budget for fewer directions than this is tight: a caller should not hold images of its own beside it.
    pub const AMPLE_DIRECTIONS: usize = 1024;

    /// A matrix that may take about `budget` bytes, and reserves them as it grows. Past that, a product along a new
    /// direction returns [`ModelError::Exhausted`], and earlier answers stay valid.
    pub fn new(n: usize, d: usize, precision: Precision, budget: u64, stream: Stream) -> Result<Self, ModelError> {
        check_shape(n, d)?;

        let capacity = (budget as f64 / ((n as f64 + d as f64) * precision.bytes() as f64)) as usize;
        Ok(Self {
            columns: Side::new(
                d,
                n,
                capacity,
                precision,
                Layout::ByVector,
                Normals::independent(stream.branch(0)),
            ),
            rows: Side::new(
                n,
                d,
                capacity,
                precision,
                Layout::ByVector,
                Normals::independent(stream.branch(1)),
            ),
            images: Vec::new(),
        })
    }

    /// The number of directions drawn so far, on both sides together.
    pub fn directions(&self) -> usize {
        self.columns.direction_count() + self.rows.direction_count()
    }
}

/// The matrix times `x`, from one side to the other.
fn image(from: &mut Side, to: &mut Side, x: &[f64], keep: Keep) -> Result<Answer, ModelError> {
    let products = from.ask(x);
    from.answer(to, &products, keep)
}

fn multiply(from: &mut Side, to: &mut Side, input: &[f64], output: &mut [f64], keep: Keep) -> Result<(), ModelError> {
    vector_count(input, from.length(), output, to.length())?;
    for (x, out) in input.chunks(from.length()).zip(output.chunks_mut(to.length())) {
        let answer = image(from, to, x, keep)?;
        to.write(&answer, out);
    }
    Ok(())
}

impl Design for LazyGaussian {
    fn n(&self) -> usize {
        self.rows.length()
    }

    fn d(&self) -> usize {
        self.columns.length()
    }

    fn precision(&self) -> Precision {
        self.rows.precision()
    }

    fn mul(&mut self, v: &[f64], z: &mut [f64]) -> Result<(), ModelError> {
        multiply(&mut self.columns, &mut self.rows, v, z, Keep::Orthogonal)
    }

    fn mul_t(&mut self, w: &[f64], g: &mut [f64]) -> Result<(), ModelError> {
        multiply(&mut self.rows, &mut self.columns, w, g, Keep::Orthogonal)
    }

    fn pass(&mut self, v: &[f64], f: &dyn RowMap, g: &mut [f64], sums: &mut [f64]) -> Result<(), ModelError> {
        let d = self.d();
        ModelError::check_length("the list of sums", sums.len(), vector_count(v, d, g, d)?)?;
        let Self { columns, rows, .. } = self;

        for (vector, ((v, g), sum)) in v.chunks(d).zip(g.chunks_mut(d)).zip(sums).enumerate() {
            let forward = image(columns, rows, v, Keep::AsItIsIfSafe)?;
            let products;
            (products, *sum) = rows.ask_mapped(&forward, f, vector);
            let backward = rows.answer(columns, &products, Keep::AsItIsIfSafe)?;
            columns.write(&backward, g);
        }
        Ok(())
    }

    /// Keeps its directions as `pass` does, so that both draw the same matrix.
    fn pass_whole(&mut self, v: &[f64], f: &dyn RowMap, g: &mut [f64], sums: &mut [f64]) -> Result<(), ModelError> {
        let d = self.d();
        ModelError::check_length("the list of sums", sums.len(), vector_count(v, d, g, d)?)?;
        let mut z = vec![0.0; self.n()];
        let Self { columns, rows, .. } = self;

        for (vector, ((v, g), sum)) in v.chunks(d).zip(g.chunks_mut(d)).zip(sums).enumerate() {
            let forward = image(columns, rows, v, Keep::AsItIsIfSafe)?;
            rows.write(&forward, &mut z);
            *sum = f.apply(vector, 0, &mut z);
            let backward = image(rows, columns, &z, Keep::AsItIsIfSafe)?;
            columns.write(&backward, g);
        }
        Ok(())
    }

    fn pass_groups_whole(
        &mut self,
        v: &[f64],
        f: &dyn GroupMap,
        g: &mut [f64],
        sums: &mut [f64],
    ) -> Result<(), ModelError> {
        group_count(self.d(), v, f, g, sums)?;
        let entries = f.width() * self.d();
        let mut z = vec![0.0; f.width() * self.n()];
        let Self { columns, rows, .. } = self;

        sums.fill(0.0);
        for (group, (v, g)) in v.chunks(entries).zip(g.chunks_mut(entries)).enumerate() {
            multiply(columns, rows, v, &mut z, Keep::AsItIsIfSafe)?;
            f.apply(group, 0, &mut z, &mut sums[group * f.sum_count()..][..f.sum_count()]);
            multiply(rows, columns, &z, g, Keep::AsItIsIfSafe)?;
        }
        Ok(())
    }

    fn image_keeper(&mut self) -> Option<&mut dyn ImageKeeper> {
        // Each pass over images kept here reads twice the memory, so they are offered only where that is short.
        let is_tight = self.rows.capacity() < Self::AMPLE_DIRECTIONS;
        if is_tight { Some(self) } else { None }
    }
}

impl ImageKeeper for LazyGaussian {
    fn keep_image(&mut self, v: &[f64]) -> Result<(), ModelError> {
        ModelError::check_length("the vector", v.len(), self.d())?;
        let image = image(&mut self.columns, &mut self.rows, v, Keep::Orthogonal)?;
        self.images.push(image);
        Ok(())
    }

    fn forget_images(&mut self) {
        self.images.clear();
    }

    fn pass_over_images(&self, c: &[f64], f: &dyn RowMap, total: &mut [f64]) -> Result<(Vec<f64>, f64), ModelError> {
        ModelError::check_length("the list of coordinates", c.len(), self.images.len())?;
        ModelError::check_length("the vector", total.len(), self.n())?;

        let mut combined = Answer {
            on_directions: vec![0.0; self.rows.direction_count()],
            on_noise: vec![0.0; self.columns.direction_count()],
        };
        for (&factor, image) in c.iter().zip(&self.images) {
            axpy(factor, &image.on_directions, &mut combined.on_directions);
            axpy(factor, &image.on_noise, &mut combined.on_noise);
        }

        let weigh = |first: usize, z: &mut [f64], total: &mut [f64]| {
            let sum = f.apply(0, first, z);
            axpy(1.0, z, total);
            sum
        };
        let swept = self.rows.visit(&combined, &weigh, true, total);

        let (with_directions, with_noise) = swept.products.split_at(self.rows.direction_count());
        let product = |image: &Answer| dot(&image.on_directions, with_directions) + dot(&image.on_noise, with_noise);
        Ok((self.images.iter().map(product).collect(), swept.sum))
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
