//! Whether the rows determine θ, up to its global phase and any twin.
//!
//! A Jacobian of full rank shows that no other solution is near. A stress is a real s with Uᴴ(s ⊙ z) = 0, and its
//! matrix is Ω = Uᴴdiag(s)U. For a generic θ, every solution lies in the null space of every Ω. One Ω has eigenvalues
//! on both sides of 0 and no gap, but a sum of several Ω² has one, and is searched in a few dozen products.

use sindex_model::Stream;

use super::jacobian::Jacobian;
use super::null_space::{self, NullSpace};
use crate::error::PhaseError;
use crate::operator::design::Field;
use crate::operator::products::Products;
use crate::problem::{Candidate, Problem};
use crate::vector::{Complex, axpy, conjugate, modulus, norm, quantile, scale, weigh, zeros};

const STRESSES: usize = 3;
/// How exactly a stress is orthogonal to the Jacobian.
const STRESS_REDUCTION: f64 = 1e-7;
/// A stress that keeps less than this share of the random vector that it came from is rounding.
const LEAST_STRESS: f64 = 1e-4;
/// A row's weight is 1/√(|z|² + f). For stresses, f is this share of the median |z|², which bounds them in dark rows.
const STRESS_FLOOR: f64 = 0.7;
/// For the Jacobian alone f is this, where the mean |z|² is 1.
const FLOOR: f64 = 1e-12;

/// Why θ is not shown to be unique.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Doubt {
    /// θ can move without changing the labels.
    Flexible,
    /// The stresses allow a distant solution.
    Unstressed,
}

/// A θ, as the tests see it.
pub(crate) struct Solution<'a> {
    pub(super) coordinates: &'a [Complex],
    pub(super) z: Vec<Complex>,
    /// Whether each row is fitted, and not saturated.
    pub(super) is_informative: Vec<bool>,
    /// The k of [`Jacobian`], if an offset is fitted.
    pub(super) offset_slopes: Vec<f64>,
}

/// Half the change of |z|² that changes a row's label by 1.
pub(super) fn label_slope(problem: &Problem, row: usize, z: Complex) -> f64 {
    let size = modulus(z).max(FLOOR);
    size / (problem.readings.units[row] * problem.readings.detector().slope(size))
}

impl<'a> Solution<'a> {
    /// The problem's weights are 0 for any outliers.
    pub(crate) fn new(problem: &Problem, candidate: &'a Candidate) -> Self {
        Self::with_image(problem, candidate, problem.products().image(&candidate.coordinates))
    }

    /// The same if its z is known.
    pub(crate) fn with_image(problem: &Problem, candidate: &'a Candidate, z: Vec<Complex>) -> Self {
        let rows = 0..z.len();

        let is_below_level = |row: usize| {
            problem.readings.signal(row, modulus(z[row])) < problem.readings.level(row, candidate.response)
        };
        let is_informative =
            |row: usize| problem.weights[row] > 0.0 && problem.design.gains[row] > 0.0 && is_below_level(row);
        let with_offset = rows.clone().filter(|_| problem.readings.model.fits_offset);
        Self {
            coordinates: &candidate.coordinates,
            is_informative: rows.map(is_informative).collect(),
            offset_slopes: with_offset.map(|row| label_slope(problem, row, z[row])).collect(),
            z,
        }
    }

    pub(super) fn informative_rows(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.z.len()).filter(|&row| self.is_informative[row])
    }

    /// How many of those differ in their x.
    pub(crate) fn informative_points(&self, problem: &Problem) -> usize {
        problem.pool.points.among(self.informative_rows()).len()
    }

    pub(crate) fn z(&self) -> &[Complex] {
        &self.z
    }

    /// The weights under which the Jacobian is that of the amplitudes.
    pub(super) fn amplitude_weights(&self) -> Vec<f64> {
        self.weights(FLOOR)
    }

    fn weights(&self, floor: f64) -> Vec<f64> {
        let weight =
            |(z, &is_informative): (&Complex, &bool)| f64::from(is_informative) / (z.norm_sqr() + floor).sqrt();
        self.z.iter().zip(&self.is_informative).map(weight).collect()
    }

    /// What speaks against θ's being unique, if anything does.
    pub(crate) fn doubt(&self, products: &mut Products, stream: &mut Stream) -> Result<Option<Doubt>, PhaseError> {
        if self.flexes(products, stream)? == NullSpace::Larger {
            return Ok(Some(Doubt::Flexible));
        }
        Ok((self.stress_null_space(products, stream)? == NullSpace::Larger).then_some(Doubt::Unstressed))
    }

    /// The stress test on another design, of only the columns where θ is not 0. There θ is generic again.
    pub(crate) fn doubt_on_support(
        &self,
        products: &mut Products,
        theta: &[Complex],
        stream: &mut Stream,
    ) -> Result<Option<Doubt>, PhaseError> {
        let mut coordinates = products.design.factors.coordinates(theta);
        let size = norm(&products.image(&coordinates)) / (self.z.len() as f64).sqrt();
        scale(size.recip(), &mut coordinates);

        let restricted = Solution {
            z: products.image(&coordinates),
            coordinates: &coordinates,
            is_informative: self.is_informative.clone(),
            offset_slopes: Vec::new(),
        };
        Ok((restricted.stress_null_space(products, stream)? == NullSpace::Larger).then_some(Doubt::Unstressed))
    }

    fn flexes(&self, products: &mut Products, stream: &mut Stream) -> Result<NullSpace, PhaseError> {
        let jacobian = Jacobian::new(&self.z, &self.amplitude_weights(), &self.offset_slopes);
        let mut probe = products.design.random_coordinates(stream);
        probe.push((f64::from(jacobian.has_offset()) * stream.normal()).into());

        let mut known = Vec::new();
        if products.design.field == Field::Complex {
            known.push([turned(self.coordinates), zeros(1)].concat());
        }
        null_space::search(
            &mut |v, image| jacobian.normal(products, v, image),
            Field::Real,
            1.0,
            probe,
            known,
        )
    }

    fn stress_null_space(&self, products: &mut Products, stream: &mut Stream) -> Result<NullSpace, PhaseError> {
        let stresses = self.stresses(products, stream)?;
        let design = products.design;

        let mut known = vec![self.coordinates.to_vec()];
        known.extend(design.has_twin.then(|| conjugate(self.coordinates)));
        if design.field == Field::Complex {
            known.extend(known.iter().map(|vector| turned(vector)).collect::<Vec<_>>());
        }

        let (mut once, mut twice) = (zeros(design.d()), zeros(design.d()));
        let mut sum_of_squares = |v: &[Complex], image: &mut [Complex]| {
            image.fill(Complex::ZERO);
            for stress in &stresses {
                let stressed = |first: usize, rows: &mut [Complex]| {
                    weigh(rows, &stress[first..]);
                    0.0
                };
                products.pass(v, &stressed, &mut once)?;
                products.pass(&once, &stressed, &mut twice)?;
                axpy(1.0, &twice, image);
            }
            Ok(())
        };
        let squares: f64 = stresses.iter().flatten().map(|stress| stress * stress).sum();
        let size = squares * design.rank() as f64 / (design.n() as f64).powi(2);
        null_space::search(
            &mut sum_of_squares,
            design.field,
            size,
            design.random_coordinates(stream),
            known,
        )
    }

    /// Random stresses: what is left of random vectors after the Jacobian's range is taken out. There may be none.
    fn stresses(&self, products: &mut Products, stream: &mut Stream) -> Result<Vec<Vec<f64>>, PhaseError> {
        let lit = self
            .z
            .iter()
            .map(Complex::norm_sqr)
            .filter(|&intensity| intensity > FLOOR);
        let weights = self.weights(STRESS_FLOOR * quantile(lit.collect(), 0.5) + FLOOR);
        let jacobian = Jacobian::new(&self.z, &weights, &self.offset_slopes);

        let mut stresses = Vec::new();
        for _ in 0..STRESSES {
            let mut rest: Vec<f64> = self
                .is_informative
                .iter()
                .map(|&is_in| f64::from(is_in) * (stream.uniform() - 0.5))
                .collect();
            let before = sindex_model::vector::norm(&rest);
            let Some(explained) = jacobian.least_squares(products, &rest, STRESS_REDUCTION)? else {
                break;
            };
            jacobian.subtract(products, &explained, &mut rest);

            if sindex_model::vector::norm(&rest) > LEAST_STRESS * before {
                stresses.push(rest.iter().zip(&weights).map(|(rest, weight)| rest * weight).collect());
            }
        }
        Ok(stresses)
    }
}

/// i·v: the direction in which the global phase turns v.
fn turned(v: &[Complex]) -> Vec<Complex> {
    v.iter().map(|entry| entry * Complex::I).collect()
}
