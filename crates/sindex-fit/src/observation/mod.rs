//! How a label follows from z = ⟨x, θ⟩, and what it says about z in return. Nothing here knows of θ.
//!
//! [`response::Response`] is the model of a label. Only [`link`] calls the user's link, and for whole vectors.

pub(crate) mod amplitudes;
pub(crate) mod family;
pub(crate) mod guess;
mod inversion;
mod link;
mod normal;
pub(crate) mod posterior;
pub(crate) mod response;
pub(crate) mod shape;
pub(crate) mod spline;
pub(crate) mod weights;
