//! What is known of a lazy matrix in one of its two spaces.

use rayon::prelude::*;

use super::factor::Factor;
use crate::basis::{Request, Store, Swept, Visit};
use crate::vector::{axpy, dot, norm, scale};
use crate::{ModelError, Precision, RowMap, Stream, long};

/// The normals that come from one branch of the stream.
const NORMALS_PER_BRANCH: usize = 1 << 14;
/// A remainder within this many roundings, or this share, is no new direction: a repeated query must cost nothing.
const ROUNDINGS: f64 = 16.0;
const LEAST_NEW_SHARE: f64 = 1e-13;
/// A query is kept as it came only if its coordinates stay within as many roundings, and nothing is magnified by more
/// than this.
const MOST_MAGNIFICATION: f64 = 128.0;

/// A vector of one side, as coefficients on its directions and on its noise.
pub(super) struct Answer {
    pub(super) on_directions: Vec<f64>,
    pub(super) on_noise: Vec<f64>,
}

/// Whether a new direction may be stored with its part in the span of the others, which saves reading them again.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Keep {
    Orthogonal,
    AsItIsIfSafe,
}

/// The part of the query that is new, in terms of the vector that will stand for it.
struct Novelty {
    /// The norm of that vector.
    whole: f64,
    /// Its coordinates in the span.
    inside: Vec<f64>,
    /// Its distance from the span, over `whole`.
    new_share: f64,
}

pub(super) struct Side {
    /// The most directions of both sides together.
    capacity: usize,
    /// Q̃: unit vectors. The orthonormal basis is Q = Q̃R⁻¹.
    directions: Store,
    factor: Factor,
    /// A Gaussian vector for each direction of the other side.
    noise: Store,
    /// Qᵀ of each noise vector, for the Q of its time.
    noise_parts: Vec<Vec<f64>>,
    /// The vector that is being multiplied.
    query: Vec<f64>,
    /// The next noise vector, drawn early so that a sweep which reads Q̃ anyway can find Q̃ᵀ of it.
    spare: Vec<f64>,
    /// That product, once `spare` is drawn.
    spare_products: Option<Vec<f64>>,
    stream: Stream,
}

impl Side {
    pub(super) fn new(length: usize, other: usize, capacity: usize, precision: Precision, stream: Stream) -> Self {
        Self {
            capacity,
            directions: Store::new(length, capacity.min(length), precision),
            factor: Factor::default(),
            noise: Store::new(length, capacity.min(other), precision),
            noise_parts: Vec::new(),
            query: Vec::new(),
            spare: Vec::new(),
            spare_products: None,
            stream,
        }
    }

    pub(super) fn length(&self) -> usize {
        self.directions.length()
    }

    pub(super) fn precision(&self) -> Precision {
        self.directions.precision()
    }

    pub(super) fn capacity(&self) -> usize {
        self.capacity
    }

    pub(super) fn direction_count(&self) -> usize {
        self.directions.count()
    }

    /// Makes `x` the query. Returns its products with the directions and the noise.
    pub(super) fn ask(&mut self, x: &[f64]) -> Vec<f64> {
        let fetch = |first: usize, z: &mut [f64], query: &mut [f64]| {
            query.copy_from_slice(&x[first..][..z.len()]);
            z.copy_from_slice(query);
            0.0
        };
        self.sweep_query(&[], Some(&[]), &fetch).products
    }

    /// Makes `f` of `answer` the query. Returns its products as [`Side::ask`] does, and what `f` sums to.
    pub(super) fn ask_mapped(&mut self, answer: &Answer, f: &dyn RowMap, vector: usize) -> (Vec<f64>, f64) {
        let map = |first: usize, z: &mut [f64], query: &mut [f64]| {
            let sum = f.apply(vector, first, z);
            query.copy_from_slice(z);
            sum
        };
        let swept = self.sweep_query(&answer.on_directions, Some(&answer.on_noise), &map);
        (swept.products, swept.sum)
    }

    /// Writes out the vector that `answer` describes.
    pub(super) fn write(&self, answer: &Answer, out: &mut [f64]) {
        let keep = |_: usize, z: &mut [f64], out: &mut [f64]| {
            out.copy_from_slice(z);
            0.0
        };
        self.visit(answer, &keep, false, out);
    }

    /// Shows `visit` the vector that `answer` describes, and leaves the query alone.
    pub(super) fn visit(&self, answer: &Answer, visit: Visit, pull_back: bool, side: &mut [f64]) -> Swept {
        let request = Request {
            parts: &[
                (&self.directions, &answer.on_directions),
                (&self.noise, &answer.on_noise),
            ],
            visit,
            pull_back,
            probe: &[],
        };
        request.sweep(side)
    }

    /// The matrix times the query, as a vector of the side `other`. The query is used up.
    pub(super) fn answer(&mut self, other: &mut Side, products: &[f64], keep: Keep) -> Result<Answer, ModelError> {
        let (on_directions, on_noise) = products.split_at(self.direction_count());
        let mut coordinates = self.factor.coordinates(on_directions);
        if let Some(novelty) = self.find_novelty(&mut coordinates, keep) {
            self.make_room(other)?;
            coordinates.push(novelty.whole * novelty.new_share);
            self.add_direction(novelty)?;
            other.add_noise()?;
        }

        let outside_its_span = |(product, part): (&f64, &Vec<f64>)| product - dot(part, &coordinates);
        let mut along: Vec<f64> = on_noise.iter().zip(&self.noise_parts).map(outside_its_span).collect();
        for (coordinate, part) in coordinates.iter().zip(&other.noise_parts) {
            axpy(-coordinate, part, &mut along);
        }
        Ok(Answer {
            on_directions: other.factor.coefficients(along),
            on_noise: coordinates,
        })
    }

    /// Leaves in `query` the vector that stands for what is new, if anything is. May refine the `coordinates`.
    fn find_novelty(&mut self, coordinates: &mut [f64], keep: Keep) -> Option<Novelty> {
        let length = long::norm(&self.query);
        let coefficients = self.factor.coefficients(coordinates.to_vec());
        let terms = norm(&coefficients);
        let is_spanned = self.direction_count() == self.length();

        if keep == Keep::AsItIsIfSafe && !is_spanned {
            let novelty = Novelty::of(length, coordinates.to_vec());
            // The norm of the column that R⁻¹ would gain.
            let magnification = (terms / length).hypot(1.0) / novelty.new_share;
            let averaging = (self.directions.panels() as f64).sqrt();
            if length.is_normal() && magnification <= MOST_MAGNIFICATION.min(ROUNDINGS * averaging) {
                return Some(novelty);
            }
        }

        let subtract = |_: usize, z: &mut [f64], query: &mut [f64]| {
            axpy(-1.0, z, query);
            z.copy_from_slice(query);
            0.0
        };
        let products = self.sweep_query(&coefficients, None, &subtract).products;
        let left_over = self.factor.coordinates(&products);
        axpy(1.0, &left_over, coordinates);

        let novelty = Novelty::of(long::norm(&self.query), left_over);
        let rounding = (ROUNDINGS * self.precision().epsilon()).max(LEAST_NEW_SHARE) * length.max(terms);
        let is_new = novelty.whole.is_normal() && novelty.whole * novelty.new_share > rounding;
        (is_new && !is_spanned).then_some(novelty)
    }

    /// Reserves a new direction and its noise on the side `other`, before anything changes.
    fn make_room(&mut self, other: &mut Side) -> Result<(), ModelError> {
        let held = self.direction_count() + other.direction_count();
        // Memory that the system refuses ends the budget early, and earlier answers stay valid just the same.
        if held >= self.capacity || self.directions.make_room().is_err() || other.noise.make_room().is_err() {
            return Err(ModelError::Exhausted { capacity: held });
        }
        Ok(())
    }

    fn add_direction(&mut self, novelty: Novelty) -> Result<(), ModelError> {
        self.directions.push(&self.query, novelty.whole)?;
        if let Some(products) = &mut self.spare_products {
            products.push(long::dot(&self.query, &self.spare) / novelty.whole);
        }

        let mut column = novelty.inside;
        scale(novelty.whole.recip(), &mut column);
        column.push(novelty.new_share);
        self.factor.push(column);
        Ok(())
    }

    fn add_noise(&mut self) -> Result<(), ModelError> {
        let products = self.spare_products.take().unwrap_or_else(|| {
            self.draw_spare();
            self.directions.products(&self.spare)
        });
        self.noise_parts.push(self.factor.coordinates(&products));
        self.noise.push(&self.spare, 1.0)
    }

    fn draw_spare(&mut self) {
        let stream = self.stream.branch(self.noise.count() as u64);
        self.spare.resize(self.length(), 0.0);
        let pieces = self.spare.par_chunks_mut(NORMALS_PER_BRANCH).enumerate();
        pieces.for_each(|(index, piece)| stream.branch(index as u64).fill_normal(piece));
    }

    /// Reads the directions, and the noise if it has coefficients, with the query beside them. It also finds the
    /// products of the next noise vector, if they are not known.
    fn sweep_query(&mut self, on_directions: &[f64], on_noise: Option<&[f64]>, visit: Visit) -> Swept {
        let needs_spare = self.spare_products.is_none();
        if needs_spare {
            self.draw_spare();
        }
        self.query.resize(self.length(), 0.0);

        let mut parts = vec![(&self.directions, on_directions)];
        parts.extend(on_noise.map(|coefficients| (&self.noise, coefficients)));
        let request = Request {
            parts: &parts,
            visit,
            pull_back: true,
            probe: if needs_spare { &self.spare } else { &[] },
        };
        let mut swept = request.sweep(&mut self.query);

        if needs_spare {
            self.spare_products = Some(std::mem::take(&mut swept.probed));
        }
        swept
    }
}

impl Novelty {
    fn of(whole: f64, inside: Vec<f64>) -> Self {
        let new_share = (1.0 - (norm(&inside) / whole).powi(2)).max(0.0).sqrt();
        Self {
            whole,
            inside,
            new_share,
        }
    }
}
