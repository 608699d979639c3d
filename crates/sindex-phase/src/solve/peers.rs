//! Published methods, to compare with. Each starts once, with its published constants, on the whitened X.

use sindex_model::Stream;

use super::raar;
use super::start::random_point;
use crate::error::PhaseError;
use crate::operator::products::Products;
use crate::problem::Problem;
use crate::vector::{Complex, axpy, norm, scale, zeros};

/// Those of Candès, Li and Soltanolkotabi. RAAR gets as many steps.
const STEPS: usize = 2500;
const POWER_STEPS: usize = 50;
const RAMP_STEPS: f64 = 330.0;
const LARGEST_STEP: f64 = 0.2;
/// A peer ends once the error of its amplitudes, or its gradient, is this small.
const GOAL: f64 = 1e-10;

/// A published method of phase retrieval.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Peer {
    /// Gradient descent on the intensities from a spectral start (Candès, Li and Soltanolkotabi).
    WirtingerFlow,
    /// Relaxed averaged alternating reflections at β = 0.9, from a random start (Luke).
    Raar,
}

impl Peer {
    /// The coordinates that it ends at.
    pub(crate) fn run(self, problem: &Problem) -> Result<Vec<Complex>, PhaseError> {
        let products = &mut problem.products();
        let amplitudes = problem.amplitudes(problem.readings.guess);
        let mut coordinates = random_point(products, &mut Stream::new("phase peer", &[problem.seed]));

        match self {
            Self::WirtingerFlow => wirtinger_flow(products, &amplitudes.values, &mut coordinates)?,
            Self::Raar => raar::run(products, &amplitudes, &mut coordinates, STEPS, GOAL)?,
        }
        Ok(coordinates)
    }
}

/// The top eigenvector of Uᴴdiag(a²)U, and then c ← c − min(1 − e^(−t/330), 0.2)·Uᴴ((|z|² − a²) ⊙ z).
fn wirtinger_flow(
    products: &mut Products,
    amplitudes: &[f64],
    coordinates: &mut Vec<Complex>,
) -> Result<(), PhaseError> {
    let length = norm(coordinates);
    let mut pulled = zeros(coordinates.len());

    let weigh = |first: usize, rows: &mut [Complex]| {
        rows.iter_mut().zip(&amplitudes[first..]).for_each(|(z, a)| *z *= a * a);
        0.0
    };
    for _ in 0..POWER_STEPS {
        products.pass(coordinates, &weigh, &mut pulled)?;
        scale(length / norm(&pulled), &mut pulled);
        std::mem::swap(coordinates, &mut pulled);
    }

    let gradient = |first: usize, rows: &mut [Complex]| {
        rows.iter_mut()
            .zip(&amplitudes[first..])
            .for_each(|(z, a)| *z *= z.norm_sqr() - a * a);
        0.0
    };
    for step in 1..=STEPS {
        products.pass(coordinates, &gradient, &mut pulled)?;
        if norm(&pulled) < GOAL * length {
            break;
        }
        let step_size = (1.0 - (-(step as f64) / RAMP_STEPS).exp()).min(LARGEST_STEP);
        axpy(-step_size, &pulled, coordinates);
    }
    Ok(())
}
