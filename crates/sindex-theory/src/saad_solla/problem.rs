//! What is trained, and how.

use sindex_links::Link;
use sindex_network::{Dense, Teacher};

use crate::error::{TheoryError, positive, require};
use crate::labels::noisy::check_noise;

/// ∂ℓ/∂s, of a prediction s and its label.
type LossSlope<'a> = &'a (dyn Fn(f64, f64) -> f64 + Sync);

/// The equations of Saad and Solla for any teacher and student.
///
/// ```
/// use std::ops::ControlFlow;
///
/// use sindex_network::{Overlaps, Teacher};
/// use sindex_theory::SaadSolla;
///
/// let (teacher, student) = (Teacher::parse("z")?, sindex_links::parse("z")?);
/// let start = Overlaps::new(&[vec![0.0]], &[vec![1.0]], &[1.0])?;
/// let path = SaadSolla::new(&teacher, &*student, 0.5).follow(&start, &[2.0], |_| ControlFlow::Continue(()))?;
/// assert!((path.moments[0].overlaps.m()[0][0] - (1.0 - f64::exp(-1.0))).abs() < 1e-6); // M′ = γ(1 − M)
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy)]
pub struct SaadSolla<'a> {
    pub(super) teacher: &'a Teacher,
    pub(super) student: &'a dyn Link,
    pub(super) loss_slope: LossSlope<'a>,
    pub(super) rate: f64,
    pub(super) readout_rate: f64,
    pub(super) noise: f64,
    pub(super) weight_decay: f64,
    pub(super) batch: u64,
    pub(super) repeat: u64,
    pub(super) is_on_spheres: bool,
}

impl<'a> SaadSolla<'a> {
    /// The squared loss on one noiseless sample a step, with a fixed readout. `rate` is γ = η·d.
    pub fn new(teacher: &'a Teacher, student: &'a dyn Link, rate: f64) -> Self {
        Self {
            teacher,
            student,
            loss_slope: &|prediction, label| prediction - label,
            rate,
            readout_rate: 0.0,
            noise: 0.0,
            weight_decay: 0.0,
            batch: 1,
            repeat: 1,
            is_on_spheres: false,
        }
    }

    /// Another loss, by its derivative in the prediction, as a function of the prediction and the label.
    pub fn with_loss_slope(self, loss_slope: LossSlope<'a>) -> Self {
        Self { loss_slope, ..self }
    }

    /// Trains the readout, with a step of this over d.
    pub fn with_readout_rate(self, readout_rate: f64) -> Self {
        Self { readout_rate, ..self }
    }

    /// Adds Gaussian noise of this standard deviation to the labels.
    pub fn with_noise(self, noise: f64) -> Self {
        Self { noise, ..self }
    }

    /// Shrinks each trained layer by its step times this.
    pub fn with_weight_decay(self, weight_decay: f64) -> Self {
        Self { weight_decay, ..self }
    }

    /// Averages `batch` samples in a step, far fewer than d.
    pub fn with_batch(self, batch: u64) -> Self {
        Self { batch, ..self }
    }

    /// Makes `repeat` updates on each batch.
    pub fn with_repeat(self, repeat: u64) -> Self {
        Self { repeat, ..self }
    }

    /// Keeps each neuron on the unit sphere, where it must start.
    pub fn on_spheres(self) -> Self {
        Self {
            is_on_spheres: true,
            ..self
        }
    }

    /// Whether no link has kinks, so that the drift is smooth.
    pub(super) fn is_smooth(&self) -> bool {
        self.teacher.is_smooth() && self.student.kinks().is_empty()
    }

    /// σ and σ′.
    pub(super) fn activations(&self, fields: &Dense) -> (Dense, Dense) {
        let blank = || Dense::zeros(fields.rows(), fields.columns());
        let (mut values, mut slopes) = (blank(), blank());
        self.student
            .block(fields.entries(), values.entries_mut(), slopes.entries_mut());
        (values, slopes)
    }

    pub(super) fn check(&self) -> Result<(), TheoryError> {
        let has_variance = self.teacher.has_variance();
        require(
            has_variance,
            "the variance of the teacher's labels",
            "finite",
            f64::INFINITY,
        )?;
        positive("eta", self.rate)?;
        positive("the batch size", self.batch as f64)?;
        positive("repeat", self.repeat as f64)?;
        for (what, value) in [("eta_readout", self.readout_rate), ("weight_decay", self.weight_decay)] {
            require(
                value >= 0.0 && value.is_finite(),
                what,
                "finite and not negative",
                value,
            )?;
        }
        check_noise(self.noise)
    }
}

impl std::fmt::Debug for SaadSolla<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("SaadSolla")
            .field("teacher", self.teacher)
            .field("student", &self.student)
            .field("rate", &self.rate)
            .finish_non_exhaustive()
    }
}
