//! How a label follows from z = ⟨x, θ⟩, and what it says about z.

pub(crate) mod amplitudes;
pub(crate) mod loss;
pub(crate) mod model;
pub(crate) mod posterior;
pub(crate) mod readings;
