//! The density φ of the standard normal law, which is that of z = ⟨x, θ*⟩.

use std::f64::consts::TAU;

/// φ(z) = exp(−z²/2)/√(2π).
#[inline]
pub fn normal_density(z: f64) -> f64 {
    weighted_normal_density(1.0, z)
}

/// `weight`·φ(z), a term of a Gaussian integral. It divides last, so it may differ from that product in the last bit.
#[inline]
pub fn weighted_normal_density(weight: f64, z: f64) -> f64 {
    weight * (-0.5 * z * z).exp() / TAU.sqrt()
}
