//! A lazy Gaussian matrix that holds no vector of ℝᵈ.
//!
//! A rotation-invariant algorithm cannot tell one orthonormal basis from another. So each new direction of ℝᵈ is
//! simply called the next axis. If Xᵀw opens axis k, because w has the new unit part q, then
//!
//! X·eₖ = χ·q + (I − QQᵀ)·gₖ,
//!
//! where Q spans every w so far, gₖ is Gaussian, and χ is the length of the new part of Xᵀq. That is √d, less what
//! the open axes take. Here χ² is set to d − ‖Qᵀgₖ‖², which has the right mean however the rows are related.

use super::normals::{Normals, RowLaw};
use super::side::{Answer, Keep, Side, least_new_share};
use crate::basis::Layout;
use crate::design::vector_count;
use crate::matrix::check_shape;
use crate::vector::{axpy, dot};
use crate::{Design, ModelError, Precision, RowMap, Stream};

/// Vectors of n doubles beside the stores: the query, the spare noise, the follower and the rows' scales.
const WORKING_VECTORS: f64 = 4.0;

/// An n × d Gaussian matrix, seen along at most `axes` axes. As a [`Design`] it has that many columns.
pub struct AxisGaussian {
    rows: Side,
    /// The true d, which need not be whole.
    dimension: f64,
    axes: usize,
    /// The axes that were opened by the caller, before any product.
    given: usize,
    /// χ for each later axis, which belongs to the direction of the same rank.
    lengths: Vec<f64>,
}

/// What became of the part of some weights that lay outside the span of all earlier ones.
#[derive(Debug, Clone, Copy)]
pub enum NewPart {
    /// It opened an axis.
    Opened {
        /// χ.
        length: f64,
        /// The follower's product with q.
        follower: f64,
    },
    /// It was within rounding, and was left out.
    Dropped {
        /// The follower's product with it.
        follower: f64,
    },
}

impl AxisGaussian {
    /// A matrix with no axis open.
    pub fn new(
        n: usize,
        dimension: f64,
        axes: usize,
        precision: Precision,
        law: RowLaw,
        stream: Stream,
    ) -> Result<Self, ModelError> {
        check_shape(n, axes)?;
        Ok(Self {
            rows: Side::new(n, axes, axes, precision, Layout::ByPanel, Normals { stream, law }),
            dimension,
            axes,
            given: 0,
            lengths: Vec::new(),
        })
    }

    /// The memory with `axes` axes open: two long vectors for each, and two triangles of coefficients.
    pub fn bytes(n: usize, axes: usize, precision: Precision) -> f64 {
        let (n, axes, double) = (n as f64, axes as f64, size_of::<f64>() as f64);
        2.0 * axes * n * precision.bytes() as f64 + (axes * axes + WORKING_VECTORS * n) * double
    }

    /// The share of a query below which its new part opens no axis.
    pub fn resolution(precision: Precision) -> f64 {
        least_new_share(precision)
    }

    /// Before any product: opens an axis with this image.
    pub fn open_given(&mut self, image: &[f64]) -> Result<(), ModelError> {
        self.rows.add_given_noise(image)?;
        self.given += 1;
        Ok(())
    }

    /// Before any product: opens an axis with a Gaussian image.
    pub fn open_random(&mut self) -> Result<(), ModelError> {
        self.rows.add_noise()?;
        self.given += 1;
        Ok(())
    }

    /// The vector that opens with these `coordinates`.
    pub fn vector(&self, coordinates: &[f64]) -> Result<Vec<f64>, ModelError> {
        let mut vector = Vec::new();
        let refused = ModelError::OutOfMemory {
            rows: 1,
            columns: self.axes,
        };
        vector.try_reserve_exact(self.axes).map_err(|_| refused)?;
        vector.extend_from_slice(coordinates);
        vector.resize(self.axes, 0.0);
        Ok(vector)
    }

    /// The number of open axes.
    fn opened(&self) -> usize {
        self.given + self.lengths.len()
    }

    /// Right after an axis has opened: lets `update` change the follower, a vector of n entries of ordinary size
    /// that starts at 0, given the axis's g.
    pub fn update_follower(&mut self, update: impl FnOnce(&mut [f64], &[f64])) {
        self.rows.update_follower(update);
    }

    /// g = Xᵀf(Xv), in one reading of the stores where rounding allows. Also returns what `f` sums to.
    pub fn step(&mut self, v: &[f64], f: &dyn RowMap, g: &mut [f64]) -> Result<(NewPart, f64), ModelError> {
        let (products, sum) = self.rows.ask_mapped(&self.image(v)?, f, 0);
        Ok((self.pull_back(&products, Keep::AsItIsIfSafe, g)?, sum))
    }

    /// Xv, for a v within the open axes.
    fn image(&self, v: &[f64]) -> Result<Answer, ModelError> {
        ModelError::check_length("the vector", v.len(), self.axes)?;
        let (open, closed) = v.split_at(self.opened());
        // NaN passes, so that a run that has overflowed is seen to have.
        let reach = closed.iter().rposition(|entry| entry.abs() > 0.0 && entry.is_finite());
        if let Some(last) = reach {
            ModelError::check_length(
                "the part of the vector that is not 0",
                open.len() + last + 1,
                open.len(),
            )?;
        }

        let later = open[self.given..].iter().zip(&self.lengths);
        let along = later.map(|(coordinate, length)| coordinate * length).collect();
        Ok(self.rows.combination(along, open.to_vec()))
    }

    /// Writes Xᵀ of the query, whose `products` are known.
    fn pull_back(&mut self, products: &[f64], keep: Keep, g: &mut [f64]) -> Result<NewPart, ModelError> {
        let absorbed = self.rows.absorb(products, keep, Side::make_room_for_both)?;
        let new_part = if absorbed.is_new {
            self.open_next()?
        } else {
            let follower = self.rows.follower_along_remainder().unwrap_or_default();
            NewPart::Dropped { follower }
        };

        g.fill(0.0);
        axpy(1.0, &absorbed.with_noise, g);
        let later = self.lengths.iter().zip(&absorbed.coordinates);
        for (entry, (length, coordinate)) in g.iter_mut().skip(self.given).zip(later) {
            *entry += length * coordinate;
        }
        Ok(new_part)
    }

    fn open_next(&mut self) -> Result<NewPart, ModelError> {
        self.rows.add_noise()?;
        let taken = self.rows.latest_noise_part();
        let length = (self.dimension - dot(taken, taken)).max(0.0).sqrt();
        self.lengths.push(length);

        let follower = self.rows.follower_along_latest().unwrap_or_default();
        Ok(NewPart::Opened { length, follower })
    }
}

impl Design for AxisGaussian {
    fn n(&self) -> usize {
        self.rows.length()
    }

    fn d(&self) -> usize {
        self.axes
    }

    fn precision(&self) -> Precision {
        self.rows.precision()
    }

    fn mul(&mut self, v: &[f64], z: &mut [f64]) -> Result<(), ModelError> {
        vector_count(v, self.axes, z, self.n())?;
        for (v, z) in v.chunks(self.axes).zip(z.chunks_mut(self.n())) {
            self.rows.write(&self.image(v)?, z);
        }
        Ok(())
    }

    fn mul_t(&mut self, w: &[f64], g: &mut [f64]) -> Result<(), ModelError> {
        vector_count(w, self.n(), g, self.axes)?;
        for (w, g) in w.chunks(self.n()).zip(g.chunks_mut(self.axes)) {
            let products = self.rows.ask(w);
            self.pull_back(&products, Keep::Orthogonal, g)?;
        }
        Ok(())
    }

    fn pass(&mut self, v: &[f64], f: &dyn RowMap, g: &mut [f64], sums: &mut [f64]) -> Result<(), ModelError> {
        let axes = self.axes;
        ModelError::check_length("the list of sums", sums.len(), vector_count(v, axes, g, axes)?)?;

        for (vector, ((v, g), sum)) in v.chunks(axes).zip(g.chunks_mut(axes)).zip(sums).enumerate() {
            let products;
            (products, *sum) = self.rows.ask_mapped(&self.image(v)?, f, vector);
            self.pull_back(&products, Keep::AsItIsIfSafe, g)?;
        }
        Ok(())
    }
}

impl std::fmt::Debug for AxisGaussian {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("AxisGaussian")
            .field("n", &self.n())
            .field("dimension", &self.dimension)
            .field("opened", &self.opened())
            .finish_non_exhaustive()
    }
}
