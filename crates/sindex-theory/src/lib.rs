//! What the mathematics predicts for y = σ(z), z ~ N(0, 1), for any link. `docs/methods/theory.md` has the formulas.
//!
//! ```
//! use sindex_links::Hard;
//! use sindex_theory::LabelLaw;
//!
//! let limit = LabelLaw::new(&Hard::new(8.0)?)?.bbp(10.0)?;
//! assert!((limit.overlap_sq - 0.714).abs() < 1e-3 && (limit.lambda1 - 7.180).abs() < 1e-3);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # The source
//!
//! | Part | Its job |
//! |---|---|
//! | `labels/` | a link's pieces, and what each label says about z |
//! | `saad_solla/` | the equations, rules of averaging that keep their symmetries, and their solver |

mod amp;
mod bbp;
mod complex_amp;
mod constants;
mod error;
mod finite;
mod labels;
mod law;
mod optimal;
mod optimal_indices;
mod phases;
mod population;
mod quadrature;
mod row_spectrum;
mod saad_solla;
mod solve;
mod sparse;
mod weak_recovery;

pub use amp::StateEvolution;
pub use bbp::{Bbp, best_truncation};
pub use complex_amp::{ComplexEvolution, Ensemble};
pub use constants::{Constants, Transformation, hard_closed_form};
pub use error::TheoryError;
pub use finite::finite_bbp;
pub use labels::information::LARGEST_THRESHOLD;
pub use law::LabelLaw;
pub use optimal::LabelPosterior;
pub use optimal_indices::IndexPosterior;
pub use phases::{LinearPhase, PhaseBounds};
pub use population::{Landscape, Population};
pub use quadrature::Quadrature;
pub use row_spectrum::{Outlier, RowSpectrum};
pub use saad_solla::{FlowPath, FlowStart, NetworkEnd, NetworkMoment, NetworkPath, SaadSolla};
pub use solve::root;
pub use weak_recovery::weak_recovery_threshold;
