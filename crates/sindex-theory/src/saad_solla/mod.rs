//! One-pass SGD on a two-layer network as d → ∞ (Saad and Solla 1995).
//!
//! The step is η = γ/d, and time is steps/d. A sample moves neuron j by η·cⱼ·x, with cⱼ = −ℓ′·aⱼ·σ′(hⱼ) at the fields
//! h = M·z + v, where v ~ N(0, S). On average
//!
//! M′ = γ·E[c·zᵀ],  S′ = γ·E[c·vᵀ + v·cᵀ] + γ²·E[c·cᵀ],  a′ = −γₐ·E[ℓ′·σ(h)].

mod covariance;
mod drift;
mod joint;
mod pairs;
mod problem;
mod rules;
mod solve;
mod symmetry;

pub use covariance::{FlowPath, FlowStart};
pub use problem::SaadSolla;
pub use solve::{NetworkEnd, NetworkMoment, NetworkPath};
