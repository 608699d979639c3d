//! Nonlinear conjugate gradients on a loss of the rows, over the coordinates and the offset.
//!
//! z is linear in the coordinates, so a step costs one product each way however its length is found.

use sindex_fit::StopReason;

use crate::error::PhaseError;
use crate::observation::loss::ModulusLoss;
use crate::observation::model::Response;
use crate::operator::products::Products;
use crate::vector::{Complex, axpy, dot, modulus, phase, sweep, xpay, zeros};

const MOST_STEPS: usize = 2000;
/// The fit is as exact as it gets when its residuals amount to errors of this size in z.
const ROUNDING: f64 = 1e-12;
/// The gain is judged over this many steps.
const WINDOW: usize = 10;
/// A step is halved at most this many times.
const MOST_HALVINGS: usize = 20;
/// The curvature along a step is taken to be at least this share of Gauss and Newton's.
pub(crate) const LEAST_CURVATURE: f64 = 0.25;

/// The loss at a point, and what scales its gradient.
#[derive(Clone, Copy)]
struct Evaluation {
    value: f64,
    offset_gradient: f64,
    /// The sums over the rows of the curvature in |z|, and in the offset.
    modulus_curvature: f64,
    offset_curvature: f64,
}

/// A vector of coordinates with a number for the offset.
struct Direction {
    coordinates: Vec<Complex>,
    offset: f64,
}

struct Descent<'a, L> {
    loss: &'a L,
    z: Vec<Complex>,
    response: Response,
    /// The loss's gradient in each z.
    pull: Vec<Complex>,
    /// What a step of length 1 adds to z.
    motion: Vec<Complex>,
}

/// Moves `coordinates` and `response` downhill, until ten steps gain less than the share `tolerance` of the loss.
pub(super) fn run(
    products: &mut Products,
    loss: &impl ModulusLoss,
    coordinates: &mut [Complex],
    response: &mut Response,
    tolerance: f64,
) -> Result<StopReason, PhaseError> {
    let (n, d) = (products.design.n(), coordinates.len());
    let mut descent = Descent {
        loss,
        z: products.image(coordinates),
        response: *response,
        pull: zeros(n),
        motion: zeros(n),
    };
    let mut now = descent.evaluate();

    // A loss of |z| curves along one of each row's two directions, so on average by half as much.
    let offset_scale = match now.offset_curvature {
        0.0 => 0.0,
        curvature => now.modulus_curvature / (2 * n) as f64 / curvature,
    };
    let product =
        |a: &Direction, b: &Direction| dot(&a.coordinates, &b.coordinates) + offset_scale * a.offset * b.offset;
    let [mut gradient, mut previous, mut direction] = [(); 3].map(|()| Direction {
        coordinates: zeros(d),
        offset: 0.0,
    });

    let mut values = vec![now.value];
    for _ in 0..MOST_STEPS {
        if now.value <= 0.5 * ROUNDING * ROUNDING * now.modulus_curvature {
            return Ok(StopReason::Exact);
        }
        std::mem::swap(&mut gradient, &mut previous);
        products.adjoint(&descent.pull, &mut gradient.coordinates)?;
        gradient.offset = now.offset_gradient;

        // Polak and Ribière's rule. `direction` points uphill, and the step goes against it.
        let memory = (product(&gradient, &gradient) - product(&gradient, &previous)) / product(&previous, &previous);
        let is_uphill = product(&gradient, &gradient) + memory * product(&gradient, &direction) > 0.0;
        let memory = if memory.is_finite() && is_uphill {
            memory.max(0.0)
        } else {
            0.0
        };
        xpay(&gradient.coordinates, memory, &mut direction.coordinates);
        direction.offset = gradient.offset + memory * direction.offset;

        products.forward(&direction.coordinates, &mut descent.motion);
        let offset_motion = offset_scale * direction.offset;
        let Some((length, next)) = descent.step(product(&gradient, &direction), offset_motion, now.value) else {
            return Ok(StopReason::Converged);
        };
        axpy(-length, &direction.coordinates, coordinates);
        *response = descent.response;
        now = next;

        values.push(now.value);
        let earlier = values.len().checked_sub(WINDOW + 1).map(|place| values[place]);
        if earlier.is_some_and(|earlier| earlier - now.value < tolerance * now.value) {
            return Ok(StopReason::Converged);
        }
    }
    Ok(StopReason::Steps)
}

impl<L: ModulusLoss> Descent<'_, L> {
    /// Also sets `pull`.
    fn evaluate(&mut self) -> Evaluation {
        let [value, offset_gradient, modulus_curvature, offset_curvature] = sweep(&mut self.pull, &|first, chunk| {
            let mut sums = [0.0; 4];
            for ((row, pull), &z) in (first..).zip(chunk).zip(&self.z[first..]) {
                let term = self.loss.at(row, modulus(z), self.response);
                *pull = phase(z) * (term.slope * term.along_modulus);
                sums[0] += term.value;
                sums[1] += term.slope * term.along_offset;
                sums[2] += term.precision * term.along_modulus * term.along_modulus;
                sums[3] += term.precision * term.along_offset;
            }
            sums
        });
        Evaluation {
            value,
            offset_gradient,
            modulus_curvature,
            offset_curvature,
        }
    }

    /// The loss's second derivative along the motion.
    fn curvature(&mut self, offset_motion: f64) -> f64 {
        let [radial, turning, ..] = sweep(&mut self.motion, &|first, chunk| {
            let (mut radial, mut turning) = (0.0, 0.0);
            for ((row, motion), &z) in (first..).zip(chunk).zip(&self.z[first..]) {
                let size = modulus(z).max(ROUNDING);
                let (term, inverse) = (self.loss.at(row, size, self.response), size.recip());
                let relative = z.conj() * *motion * inverse;
                radial +=
                    term.precision * (term.along_modulus * relative.re + term.along_offset * offset_motion).powi(2);
                turning += term.slope * term.along_modulus * inverse * relative.im * relative.im;
            }
            [radial, turning, 0.0, 0.0]
        });
        (radial + turning).max(LEAST_CURVATURE * radial)
    }

    /// Takes Newton's step against the motion, halved until the loss falls below `value`. `None` if it never does.
    fn step(&mut self, slope: f64, offset_motion: f64, value: f64) -> Option<(f64, Evaluation)> {
        let mut length = slope / self.curvature(offset_motion);
        let mut taken = 0.0;
        for _ in 0..MOST_HALVINGS {
            axpy(taken - length, &self.motion, &mut self.z);
            self.response.offset += (taken - length) * offset_motion;
            taken = length;

            let next = self.evaluate();
            if next.value < value {
                return Some((length, next));
            }
            length /= 2.0;
        }
        None
    }
}
