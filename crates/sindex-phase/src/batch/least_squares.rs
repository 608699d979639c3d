//! The v for which Jv is nearest to a target, by conjugate gradients. Row i of Jv is Re(w̄ᵢ·δzᵢ) + kᵢ·δb.

use std::ops::ControlFlow;

use super::lanes::{ComplexLanes, Image, Lanes};
use super::products::{Iteration, blend, dot};
use crate::vector::{Complex, vectorized, zeros};

/// It is solved until Jᵀ of the rest has fallen to this share, by when v's length is known to a few percent.
const REDUCTION: f64 = 0.02;
/// A solve that takes more steps has a condition number that single precision does not resolve.
const MOST_STEPS: usize = 500;

pub(crate) struct LeastSquares {
    /// w and k.
    directions: Vec<ComplexLanes>,
    offset_column: Vec<Lanes>,
    /// Until the first step, which pulls it back.
    target: Option<Vec<Lanes>>,
    /// Each of these has one more entry, whose real part is for the offset.
    solution: Vec<Complex>,
    residual: Vec<Complex>,
    direction: Vec<Complex>,
    offset_image: f64,
    goal: f64,
    steps: usize,
}

impl LeastSquares {
    /// `offset_column` is empty if there is no offset.
    pub(crate) fn new(d: usize, directions: &[Complex], offset_column: &[f64], target: &[f64]) -> Self {
        let n = target.len();
        Self {
            directions: ComplexLanes::of_rows(directions),
            offset_column: Lanes::of_rows(n, |row| offset_column.get(row).copied().unwrap_or(0.0)),
            target: Some(Lanes::of_rows(n, |row| target[row])),
            solution: zeros(d + 1),
            residual: zeros(d + 1),
            direction: zeros(d + 1),
            offset_image: 0.0,
            goal: 0.0,
            steps: 0,
        }
    }

    /// `None` if it has not converged.
    pub(crate) fn into_solution(self) -> Option<Vec<Complex>> {
        (dot(&self.residual, &self.residual) <= self.goal).then_some(self.solution)
    }
}

impl Iteration for LeastSquares {
    fn input(&self) -> &[Complex] {
        &self.direction[..self.direction.len() - 1]
    }

    fn map(&mut self, image: &mut Image) {
        let offset_motion = self.direction[self.direction.len() - 1].re as f32;
        let mut offset_image = Lanes::default();
        vectorized(
            #[inline(always)]
            || {
                for (place, (direction, &along_offset)) in self.directions.iter().zip(&self.offset_column).enumerate() {
                    let change = match &self.target {
                        Some(target) => target[place],
                        None => direction.dot(image.get(place)) + along_offset * offset_motion,
                    };
                    image.set(place, direction.times(change));
                    offset_image += along_offset * change;
                }
            },
        );
        self.offset_image = offset_image.sum();
    }

    fn advance(&mut self, pulled: &[Complex]) -> ControlFlow<()> {
        let image = [pulled, &[self.offset_image.into()]].concat();
        let before = dot(&self.residual, &self.residual);
        if self.target.take().is_some() {
            self.goal = REDUCTION * REDUCTION * dot(&image, &image);
            self.residual = image;
        } else {
            let length = before / dot(&self.direction, &image);
            blend(&mut self.solution, 1.0, length, &self.direction);
            blend(&mut self.residual, 1.0, -length, &image);
        }

        let after = dot(&self.residual, &self.residual);
        let memory = if before > 0.0 { after / before } else { 0.0 };
        blend(&mut self.direction, memory, 1.0, &self.residual);
        self.steps += 1;
        match after > self.goal && self.steps < MOST_STEPS {
            true => ControlFlow::Continue(()),
            false => ControlFlow::Break(()),
        }
    }
}
