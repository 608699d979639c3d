//! A student f(x) = Σⱼ aⱼ·σ(⟨wⱼ, x⟩) of K neurons, beside a teacher g(z) of k indices z = W*x.
//!
//! For a Gaussian x all that matters of W is M = W·W*ᵀ and Q = W·Wᵀ.
//!
//! ```
//! use sindex_network::{Overlaps, Risk, Teacher};
//!
//! // z1·z2 = ((z1 + z2)/2)² − ((z1 − z2)/2)²
//! let (teacher, student) = (Teacher::parse("z1*z2")?, sindex_links::parse("quadratic")?);
//! let directions = [1.0, 0.0, 0.0, 0.0, 1.0, 0.0];
//! let overlaps = Overlaps::of(&[0.5, 0.5, 0.0, 0.5, -0.5, 0.0], &[1.0, -1.0], &directions)?;
//! assert!(overlaps.cosines_sq().iter().all(|&cosine_sq| cosine_sq > 0.999));
//! assert!(Risk::coarse(&teacher, &*student, 2).at(&overlaps)? < 1e-20);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod cubature;
mod dense;
mod error;
mod neuron_risk;
mod overlaps;
mod risk;
mod series;
mod symmetric;
mod teacher;
mod terms;

pub use cubature::Cubature;
pub use dense::Dense;
pub use error::NetworkError;
pub use neuron_risk::NeuronRisk;
pub use overlaps::Overlaps;
pub use risk::Risk;
pub use symmetric::Eigensystem;
pub use teacher::Teacher;
pub use terms::{Term, Terms};
