//! X as products.
//!
//! Each kind of X becomes a [`design::Design`]: Xθ = gain ⊙ Uc, where the rows of U have like lengths, and c are θ's
//! coordinates. Where it can be done, U's columns are orthonormal, and every solve with UᴴU is a division.

pub(crate) mod camera;
pub(crate) mod conjugate_gradient;
pub(crate) mod design;
mod fourier;
mod hermitian;
mod masking;
mod masks;
pub(crate) mod own;
pub(crate) mod products;
pub(crate) mod sensing;
mod stored;
mod symmetry;
