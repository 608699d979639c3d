//! Whether a positive semidefinite A has null vectors besides some known ones, from its products alone.
//!
//! Conjugate gradients on Av = 0 never change the part of v that lies in A's null space. A random v has a standard
//! normal part along any direction there. So if v shrinks to far less than that, there is no such direction.

use super::jacobian::MOST_STEPS;
use crate::error::PhaseError;
use crate::operator::conjugate_gradient::{Apply, ConjugateGradient};
use crate::operator::design::Field;
use crate::vector::{Complex, axpy, dot, norm, scale, zeros};

/// A standard normal number is this small once in 100,000, and so is the length of a pair of them.
const VANISHED_REAL: f64 = 1.25e-5;
const VANISHED_COMPLEX: f64 = 4.5e-3;
/// A vector is null if its Rayleigh quotient is this share of a typical eigenvalue. The stresses' own errors are below that.
const NULL: f64 = 1e-10;
/// A known vector that the others leave less than this share of is one of them.
const DEPENDENT: f64 = 1e-6;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum NullSpace {
    AsKnown,
    /// There is a further null vector, or one so nearly null that the search did not end.
    Larger,
}

/// `probe` has standard normal entries, and `known` spans the null vectors that are expected. `size` is that of a
/// typical eigenvalue if nothing in A cancels, so that an A of mere rounding is not taken for one of full rank.
/// `field` is that over which A is linear.
pub(super) fn search(
    apply: Apply,
    field: Field,
    size: f64,
    mut probe: Vec<Complex>,
    known: Vec<Vec<Complex>>,
) -> Result<NullSpace, PhaseError> {
    let vanished = match field {
        Field::Real => VANISHED_REAL,
        Field::Complex => VANISHED_COMPLEX,
    };
    let known = orthonormal(known);
    remove(&known, &mut probe);

    let mut residual = zeros(probe.len());
    apply(&probe, &mut residual)?;
    scale(-1.0, &mut residual);

    let mut solver = ConjugateGradient::new(probe, residual);
    for _ in 0..MOST_STEPS {
        // The known vectors are null only to within the fit's error, so a little of them stays in v.
        let v = &solver.solution;
        let length_sq = dot(v, v) - known.iter().map(|known| dot(known, v).powi(2)).sum::<f64>();
        if length_sq < vanished * vanished {
            return Ok(NullSpace::AsKnown);
        }

        let is_null = -dot(v, &solver.residual) <= NULL * size * length_sq;
        if is_null || !solver.step(apply)? {
            break;
        }
    }
    Ok(NullSpace::Larger)
}

fn remove(basis: &[Vec<Complex>], v: &mut [Complex]) {
    for direction in basis {
        axpy(-dot(direction, v), direction, v);
    }
}

fn orthonormal(vectors: Vec<Vec<Complex>>) -> Vec<Vec<Complex>> {
    let mut basis = Vec::new();
    for mut vector in vectors {
        let before = norm(&vector);
        remove(&basis, &mut vector);
        let after = norm(&vector);
        if after > DEPENDENT * before {
            scale(after.recip(), &mut vector);
            basis.push(vector);
        }
    }
    basis
}
