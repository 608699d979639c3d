//! The Hessian of one neuron as d → ∞, from the rows of a run.
//!
//! It is shift − (1/n)·Σ Tᵢ·xᵢxᵢᵀ with T = −ℓ″. The shift is the weight decay, or on the sphere −⟨∇L̂, θ⟩. T depends on X
//! through θ, but only along the few directions that the run has visited, so the bulk is that of independent weights.

use sindex_links::Link;
use sindex_losses::{Geometry, Objective};
use sindex_theory::{RowSpectrum, TheoryError};

use super::training_loss::TrainingLoss;

/// T is bounded if its supremum hardly grows from the first of these reaches of a standard normal to the second.
const REACHES: [f64; 2] = [10.0, 40.0];
const MOST_GROWTH: f64 = 1.25;
/// The points on either side of 0 at which fields are tried.
const FIELD_POINTS: i32 = 200;
/// And the teacher's, for the labels.
const LABEL_POINTS: i32 = 20;
/// The teacher's fields under whose labels kinks are sought.
const KINK_FIELDS: [f64; 4] = [-1.3, 0.37, 0.83, 2.3];

/// Why a Hessian has no limit to give.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum NoLimit {
    #[error("its limit is known for one neuron on isotropic Gaussian rows only")]
    NotOneNeuron,
    #[error(
        "a row's loss has a kink, at which the Hessian has a part that no row shows; use a smooth link and loss, such as \
         smooth:8 for hard:8"
    )]
    Kink,
    #[error(
        "a row's curvature has no lower bound, so the bulk has no edge and the lowest eigenvalue falls as d grows; bound \
         the labels, or weigh the loss by 1/(1 + y)"
    )]
    NoEdge,
}

/// A loss whose Hessian has a limit.
#[derive(Debug, Clone, Copy)]
pub(crate) struct RowHessian {
    /// The supremum of T.
    top: f64,
}

impl RowHessian {
    /// For labels of the teacher's `link`, with Gaussian `noise`.
    pub(crate) fn new(objective: Objective, link: &dyn Link, noise: f64) -> Result<Self, NoLimit> {
        let labels_at = |fields: &[f64]| Vec::from_iter(link.at_each(fields).iter().map(|&[label, ..]| label));
        if objective.has_kink(&labels_at(&KINK_FIELDS)) {
            return Err(NoLimit::Kink);
        }

        let [nearer, farther] = REACHES.map(|reach| {
            let clean = labels_at(&crowded_at_zero(reach, LABEL_POINTS));
            let noisy = |offset: f64| clean.iter().map(move |label| label + offset);
            let offsets = if noise > 0.0 { &[0.0, -reach, reach][..] } else { &[0.0] };
            let labels = Vec::from_iter(offsets.iter().flat_map(|offset| noisy(noise * offset)));
            -objective.least_curvature(&crowded_at_zero(reach, FIELD_POINTS), &labels)
        });
        if !farther.is_finite() || farther > MOST_GROWTH * nearer.max(0.0) {
            return Err(NoLimit::NoEdge);
        }
        Ok(Self {
            top: nearer.max(farther),
        })
    }

    /// Where the rows have these `fields` ⟨x, θ⟩. `teacher_fields` may be empty, and there is then no outlier.
    pub(crate) fn law(
        self,
        loss: TrainingLoss,
        fields: &[f64],
        labels: &[f64],
        teacher_fields: &[f64],
        delta: f64,
    ) -> Result<HessianLaw, TheoryError> {
        let rows = loss.objective.at_each(fields, labels);
        let weights: Vec<f64> = rows.iter().map(|[.., curvature]| -curvature).collect();
        let pulls = rows.iter().zip(fields).map(|([_, slope, _], field)| slope * field);
        Ok(HessianLaw {
            spectrum: RowSpectrum::new(&weights, teacher_fields, self.top, delta)?,
            shift: match loss.geometry {
                Geometry::Sphere => -pulls.sum::<f64>() / fields.len() as f64,
                _ => loss.penalty,
            },
            largest_row: weights.iter().fold(0.0, |largest, weight| weight.max(largest)) / delta,
            spread: (weights.iter().map(|weight| weight * weight).sum::<f64>() / (delta * fields.len() as f64)).sqrt(),
        })
    }
}

/// From −`reach` to `reach`, with so many `points` on either side of 0.
fn crowded_at_zero(reach: f64, points: i32) -> Vec<f64> {
    let place = |point: i32| reach * (f64::from(point) / f64::from(points)).powi(3);
    (-points..=points).map(place).collect()
}

/// The law of a Hessian's eigenvalues at d = ∞.
#[derive(Debug, Clone)]
pub struct HessianLaw {
    pub(super) spectrum: RowSpectrum,
    pub(super) shift: f64,
    /// What the row of the largest T adds to an eigenvalue.
    largest_row: f64,
    /// The standard deviation of the eigenvalues.
    spread: f64,
}

impl HessianLaw {
    /// The lower end of the bulk.
    pub fn edge(&self) -> f64 {
        self.shift - self.spectrum.edge()
    }

    /// The density of eigenvalues at `x`.
    pub fn density(&self, x: f64) -> Result<f64, TheoryError> {
        self.spectrum.density(self.shift - x)
    }

    /// How far the lowest eigenvalue of the bulk scatters in dimension `d`: by Tracy and Widom's law, and with the length
    /// of a single row.
    pub(super) fn scatter_of_edge(&self, d: f64) -> f64 {
        self.spread * d.powf(-2.0 / 3.0) + self.largest_row * (2.0 / d).sqrt()
    }
}
