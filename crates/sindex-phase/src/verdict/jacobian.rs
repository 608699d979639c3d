//! How the labels change with θ and the offset, to first order.
//!
//! Row i of J is sᵢ·(Re(z̄ᵢ·δzᵢ) + kᵢ·δb): a weight times half the change of |zᵢ|² that would change the label as much.
//! Its vectors are the coordinates and one more entry, whose real part is for the offset.

use crate::error::PhaseError;
use crate::operator::conjugate_gradient::ConjugateGradient;
use crate::operator::products::Products;
use crate::vector::{Complex, update, zeros};

/// A solve that takes more steps has a condition number of 10⁵ or more.
pub(super) const MOST_STEPS: usize = 3000;

pub(super) struct Jacobian {
    /// sᵢzᵢ.
    pub(super) directions: Vec<Complex>,
    /// sᵢkᵢ, scaled to length 1; empty if there is no offset.
    pub(super) offset_column: Vec<f64>,
}

impl Jacobian {
    /// `weights` are s, and `offset_slopes` k if an offset is fitted.
    pub(super) fn new(z: &[Complex], weights: &[f64], offset_slopes: &[f64]) -> Self {
        let mut offset_column: Vec<f64> = offset_slopes
            .iter()
            .zip(weights)
            .map(|(slope, weight)| slope * weight)
            .collect();
        sindex_model::vector::normalize(&mut offset_column);
        Self {
            directions: z.iter().zip(weights).map(|(z, weight)| z * weight).collect(),
            offset_column,
        }
    }

    pub(super) fn has_offset(&self) -> bool {
        !self.offset_column.is_empty()
    }

    #[inline]
    fn along_offset(&self, row: usize) -> f64 {
        self.offset_column.get(row).copied().unwrap_or(0.0)
    }

    /// A row of Jv, from that of δz and the change of the offset.
    #[inline]
    fn row(&self, row: usize, motion: Complex, offset_motion: f64) -> f64 {
        (self.directions[row].conj() * motion).re + self.along_offset(row) * offset_motion
    }

    /// `image` = JᵀJv.
    pub(super) fn normal(
        &self,
        products: &mut Products,
        v: &[Complex],
        image: &mut [Complex],
    ) -> Result<(), PhaseError> {
        let d = products.design.d();
        let offset_motion = v[d].re;
        let map = |first: usize, rows: &mut [Complex]| {
            let mut offset_image = 0.0;
            for (row, motion) in (first..).zip(rows) {
                let change = self.row(row, *motion, offset_motion);
                *motion = self.directions[row] * change;
                offset_image += self.along_offset(row) * change;
            }
            offset_image
        };
        image[d] = products.pass(&v[..d], &map, &mut image[..d])?.into();
        Ok(())
    }

    /// The v for which Jv is nearest to `target`, once Jᵀ of the rest has fallen to the share `reduction`.
    pub(super) fn least_squares(
        &self,
        products: &mut Products,
        target: &[f64],
        reduction: f64,
    ) -> Result<Option<Vec<Complex>>, PhaseError> {
        let d = products.design.d();
        let mut pulled = zeros(d + 1);
        let mut weighted = self.directions.clone();
        update(&mut weighted, |row, direction| direction * target[row]);
        products.adjoint(&weighted, &mut pulled[..d])?;
        drop(weighted);
        pulled[d] = sindex_model::vector::dot(&self.offset_column, target).into();

        let mut solver = ConjugateGradient::new(zeros(d + 1), pulled);
        let has_converged = solver.reduce(&mut |v, image| self.normal(products, v, image), reduction, MOST_STEPS)?;
        Ok(has_converged.then_some(solver.solution))
    }

    /// `target` −= Jv.
    pub(super) fn subtract(&self, products: &mut Products, v: &[Complex], target: &mut [f64]) {
        let d = products.design.d();
        for (row, (target, motion)) in target.iter_mut().zip(products.image(&v[..d])).enumerate() {
            *target -= self.row(row, motion, v[d].re);
        }
    }
}
