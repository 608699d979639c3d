//! What is known of a lazy matrix in one of its two spaces.

use super::factor::Factor;
use super::normals::Normals;
use crate::basis::{Layout, Request, Store, Swept, Visit};
use crate::vector::{axpy, dot, norm, scale};
use crate::{ModelError, Precision, RowMap, long};

/// A remainder within this many roundings, or this share, is no new direction: a repeated query must cost nothing.
const ROUNDINGS: f64 = 16.0;
const LEAST_NEW_SHARE: f64 = 1e-13;
/// A query is kept as it came only if its coordinates stay within as many roundings, and nothing is magnified by more
/// than this.
const MOST_MAGNIFICATION: f64 = 128.0;
/// A remainder is orthogonalised again, this often at most, until this share of it is new. Directions that were kept as
/// they came magnify the rounding left in the span, and storing that would magnify the next still more.
const MOST_REPETITIONS: usize = 4;
const CLEAN_SHARE: f64 = 0.9;

/// A vector of one side, as coefficients on its directions and on its noise.
pub(super) struct Answer {
    pub(super) on_directions: Vec<f64>,
    pub(super) on_noise: Vec<f64>,
}

/// A query that now lies in the span of the directions.
pub(super) struct Absorbed {
    /// Qᵀ of it.
    pub(super) coordinates: Vec<f64>,
    /// Its product with each noise vector's part outside the span of its time.
    pub(super) with_noise: Vec<f64>,
    /// Whether it brought the latest direction.
    pub(super) is_new: bool,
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
    normals: Normals,
    follower: Option<Follower>,
}

/// A vector whose coordinates are found by the sweeps that read Q̃ anyway.
struct Follower {
    vector: Vec<f64>,
    /// Q̃ᵀ of it, once a sweep has passed since it changed.
    products: Option<Vec<f64>>,
}

impl Side {
    pub(super) fn new(
        length: usize,
        other: usize,
        capacity: usize,
        precision: Precision,
        layout: Layout,
        normals: Normals,
    ) -> Self {
        Self {
            capacity,
            directions: Store::new(length, capacity.min(length), precision, layout),
            factor: Factor::default(),
            noise: Store::new(length, capacity.min(other), precision, layout),
            noise_parts: Vec::new(),
            query: Vec::new(),
            spare: Vec::new(),
            spare_products: None,
            normals,
            follower: None,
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
            probes: &[],
        };
        request.sweep(side)
    }

    /// The matrix times the query, as a vector of the side `other`. The query is used up.
    pub(super) fn answer(&mut self, other: &mut Side, products: &[f64], keep: Keep) -> Result<Answer, ModelError> {
        let held = self.direction_count() + other.direction_count();
        let has_room = held < self.capacity;
        // Memory that the system refuses ends the budget early, and earlier answers stay valid just the same.
        let make_room = |side: &mut Side| {
            if has_room && side.directions.make_room().is_ok() && other.noise.make_room().is_ok() {
                Ok(())
            } else {
                Err(ModelError::Exhausted { capacity: held })
            }
        };
        let absorbed = self.absorb(products, keep, make_room)?;
        if absorbed.is_new {
            other.add_noise()?;
        }

        Ok(other.combination(absorbed.with_noise, absorbed.coordinates))
    }

    /// Brings the query into the span. If that takes a new direction, `make_room` is asked before anything changes.
    pub(super) fn absorb(
        &mut self,
        products: &[f64],
        keep: Keep,
        make_room: impl FnOnce(&mut Self) -> Result<(), ModelError>,
    ) -> Result<Absorbed, ModelError> {
        let (on_directions, on_noise) = products.split_at(self.direction_count());
        let mut coordinates = self.factor.coordinates(on_directions);
        let novelty = self.find_novelty(&mut coordinates, keep);
        let is_new = novelty.is_some();
        if let Some(novelty) = novelty {
            make_room(self)?;
            coordinates.push(novelty.whole * novelty.new_share);
            self.add_direction(novelty)?;
        }

        let outside_its_span = |(product, part): (&f64, &Vec<f64>)| product - dot(part, &coordinates);
        Ok(Absorbed {
            with_noise: on_noise.iter().zip(&self.noise_parts).map(outside_its_span).collect(),
            coordinates,
            is_new,
        })
    }

    /// The vector with these coordinates `along` Q, plus this combination of the noise, each vector of which counts
    /// only outside the span of its time.
    pub(super) fn combination(&self, mut along: Vec<f64>, on_noise: Vec<f64>) -> Answer {
        for (coefficient, part) in on_noise.iter().zip(&self.noise_parts) {
            axpy(-coefficient, part, &mut along);
        }
        Answer {
            on_directions: self.factor.coefficients(along),
            on_noise,
        }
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

        let rounding = least_new_share(self.precision()) * length.max(terms);
        let mut novelty = self.subtract(&coefficients, coordinates);
        for _ in 0..MOST_REPETITIONS {
            if novelty.new_share >= CLEAN_SHARE || novelty.whole <= rounding {
                break;
            }
            let coefficients = self.factor.coefficients(novelty.inside);
            novelty = self.subtract(&coefficients, coordinates);
        }

        let is_new = novelty.whole.is_normal() && novelty.whole * novelty.new_share > rounding;
        (is_new && !is_spanned).then_some(novelty)
    }

    /// Takes this combination of the directions from the query, and adds what is left in their span to `coordinates`.
    fn subtract(&mut self, coefficients: &[f64], coordinates: &mut [f64]) -> Novelty {
        let subtract = |_: usize, z: &mut [f64], query: &mut [f64]| {
            axpy(-1.0, z, query);
            z.copy_from_slice(query);
            0.0
        };
        let products = self.sweep_query(coefficients, None, &subtract).products;
        let left_over = self.factor.coordinates(&products);
        axpy(1.0, &left_over, coordinates);
        Novelty::of(long::norm(&self.query), left_over)
    }

    /// Reserves a direction and a noise vector, both on this side.
    pub(super) fn make_room_for_both(&mut self) -> Result<(), ModelError> {
        self.directions.make_room()?;
        self.noise.make_room()
    }

    fn add_direction(&mut self, novelty: Novelty) -> Result<(), ModelError> {
        self.directions.push(&self.query, novelty.whole)?;
        if let Some(products) = &mut self.spare_products {
            products.push(long::dot(&self.query, &self.spare) / novelty.whole);
        }
        if let Some(Follower {
            vector,
            products: Some(products),
        }) = &mut self.follower
        {
            products.push(long::dot(&self.query, vector) / novelty.whole);
        }

        let mut column = novelty.inside;
        scale(novelty.whole.recip(), &mut column);
        column.push(novelty.new_share);
        self.factor.push(column);
        Ok(())
    }

    pub(super) fn add_noise(&mut self) -> Result<(), ModelError> {
        let products = self.spare_products.take().unwrap_or_else(|| {
            self.draw_spare();
            self.directions.products(&self.spare)
        });
        self.noise_parts.push(self.factor.coordinates(&products));
        self.noise.push(&self.spare, 1.0)
    }

    /// Takes `vector` for the next noise vector, whole.
    pub(super) fn add_given_noise(&mut self, vector: &[f64]) -> Result<(), ModelError> {
        self.noise.push(vector, 1.0)?;
        self.noise_parts.push(Vec::new());
        Ok(())
    }

    /// Qᵀ of the latest noise vector.
    pub(super) fn latest_noise_part(&self) -> &[f64] {
        self.noise_parts.last().map_or(&[], Vec::as_slice)
    }

    /// Lets `update` change the follower, which starts at 0, given the noise vector that has just been added.
    pub(super) fn update_follower(&mut self, update: impl FnOnce(&mut [f64], &[f64])) {
        let earlier = self.follower.take();
        let mut vector = earlier.map_or_else(|| vec![0.0; self.length()], |follower| follower.vector);
        update(&mut vector, &self.spare);
        self.follower = Some(Follower { vector, products: None });
    }

    /// The follower's product with what is left of a query that brought no new direction.
    pub(super) fn follower_along_remainder(&self) -> Option<f64> {
        Some(long::dot(&self.follower.as_ref()?.vector, &self.query))
    }

    /// The follower's product with the latest vector of Q, if a query has been asked since it changed.
    pub(super) fn follower_along_latest(&self) -> Option<f64> {
        let products = self.follower.as_ref()?.products.as_ref()?;
        self.factor.coordinates(products).pop()
    }

    fn draw_spare(&mut self) {
        self.spare.resize(self.length(), 0.0);
        self.normals.fill(self.noise.count(), &mut self.spare);
    }

    /// Reads the directions, and the noise if it has coefficients, with the query beside them. It also finds the
    /// products of the next noise vector and of the follower, if they are not known.
    fn sweep_query(&mut self, on_directions: &[f64], on_noise: Option<&[f64]>, visit: Visit) -> Swept {
        let needs_spare = self.spare_products.is_none();
        if needs_spare {
            self.draw_spare();
        }
        self.query.resize(self.length(), 0.0);

        let mut parts = vec![(&self.directions, on_directions)];
        parts.extend(on_noise.map(|coefficients| (&self.noise, coefficients)));
        let behind = self.follower.as_mut().filter(|follower| follower.products.is_none());
        let mut probes: Vec<&[f64]> = Vec::new();
        probes.extend(needs_spare.then_some(&self.spare[..]));
        probes.extend(behind.as_ref().map(|follower| &follower.vector[..]));

        let request = Request {
            parts: &parts,
            visit,
            pull_back: true,
            probes: &probes,
        };
        let mut swept = request.sweep(&mut self.query);

        if let Some(follower) = behind {
            follower.products = swept.probed.pop();
        }
        if needs_spare {
            self.spare_products = swept.probed.pop();
        }
        swept
    }
}

/// The share of a query below which its remainder is no new direction.
pub(super) fn least_new_share(precision: Precision) -> f64 {
    (ROUNDINGS * precision.epsilon()).max(LEAST_NEW_SHARE)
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
