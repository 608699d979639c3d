//! What is known of a result before any trial: its range, and where a trial that fails would put it.

use sindex_losses::Geometry;
use sindex_network::{Cubature, Teacher};
use sindex_theory::Quadrature;

use super::sample::Sample;
use crate::settings::{Loss, Resolved};

/// A trial that stays bounded ends within twice the norm of θ*, and as a rule no farther from it than −θ* is.
const FAILED_NORM: f64 = 2.0;
const OPPOSITE_ERROR_SQ: f64 = 4.0;
/// The error² of a unit vector at right angles to θ*, which is the most for an even link on the sphere.
const ORTHOGONAL_ERROR_SQ: f64 = 2.0;
/// Enough for the size of a teacher's labels to a few percent.
const MOMENT_POINTS: usize = 256;

/// A kind of value that each trial has.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Quantity {
    /// The cosine with θ*.
    Overlap,
    /// Its square, or anything else from 0 to 1 that the direction of θ decides.
    OverlapSq,
    /// ‖θ‖.
    Norm,
    /// ‖θ − θ*‖².
    ErrorSq,
    /// The empirical loss.
    Loss,
    /// A number of which nothing is known beforehand.
    Other,
    /// The population risk.
    Risk,
}

impl Quantity {
    /// That of a result's key, such as `overlap_sq`.
    pub fn named(key: &str) -> Self {
        match key {
            "overlap" => Self::Overlap,
            "overlap_sq" => Self::OverlapSq,
            "norm" => Self::Norm,
            "error_sq" => Self::ErrorSq,
            "loss" => Self::Loss,
            "risk" => Self::Risk,
            _ => Self::Other,
        }
    }

    /// Whether trials are as good as independent although they share an X. On the sphere with the correlation loss
    /// and the teacher's own link, a trial's labels decide its direction, and those are independent.
    pub(super) fn ignores_shared_x(self, settings: &Resolved) -> bool {
        const UNDERSTANDS: &[&str] = &["rule", "eta_schedule", "weight_decay", "decay", "repeat"];
        let follows_direction = matches!(self, Self::Overlap | Self::OverlapSq | Self::Norm | Self::ErrorSq);
        follows_direction
            && settings.geometry == Geometry::Sphere
            && settings.loss == Loss::Correlation
            && settings.student == settings.link
            && settings.options_set().first_beyond(UNDERSTANDS).is_none()
    }

    /// Whether it grows without limit in a trial that diverges.
    pub(super) fn blows_up(self) -> bool {
        matches!(self, Self::Norm | Self::ErrorSq | Self::Loss | Self::Risk)
    }

    /// Gives `sample` this quantity's range, and the values of trials that fail or succeed.
    pub(super) fn describe(self, sample: Sample, settings: &Resolved, is_drawn: bool) -> Sample {
        let is_on_sphere = settings.geometry == Geometry::Sphere;
        let positive = |sample: Sample, failed: f64| sample.within(0.0, f64::INFINITY).allowing(0.0).allowing(failed);
        match self {
            Self::Overlap => sample.anywhere_in(-1.0, 1.0),
            Self::OverlapSq => sample.fractions(),
            Self::Norm if is_on_sphere => sample.within(1.0, 1.0),
            Self::Norm => positive(sample, FAILED_NORM),
            Self::ErrorSq if is_on_sphere && is_drawn => {
                let most = largest_error_sq_on_sphere(settings);
                positive(sample, most).within(0.0, most)
            }
            Self::ErrorSq => positive(sample, OPPOSITE_ERROR_SQ),
            Self::Loss => match settings.loss {
                Loss::Squared | Loss::Amplitude if is_drawn => positive(sample, failed_loss(settings)),
                Loss::Squared | Loss::Amplitude => positive(sample, f64::INFINITY),
                Loss::Correlation => sample.allowing(0.0),
                Loss::Own => sample.allowing(f64::NEG_INFINITY).allowing(f64::INFINITY),
            },
            Self::Risk => positive(sample, label_moment(settings, 2)),
            Self::Other => sample,
        }
    }
}

fn largest_error_sq_on_sphere(settings: &Resolved) -> f64 {
    let is_even = |name: &str| sindex_links::parse(name).is_ok_and(|link| link.is_even());
    if is_even(&settings.link) && is_even(&settings.student) {
        return ORTHOGONAL_ERROR_SQ;
    }
    OPPOSITE_ERROR_SQ
}

/// Twice the loss of predicting 0: E y², or for amplitudes E|y|. It is unknown for a link that is not built in, and for a wide teacher.
fn failed_loss(settings: &Resolved) -> f64 {
    let power = if settings.loss == Loss::Amplitude { 1 } else { 2 };
    label_moment(settings, power) + settings.noise.powi(power)
}

/// E|g(z)|^power.
fn label_moment(settings: &Resolved, power: i32) -> f64 {
    let Some(teacher) = Teacher::parse(&settings.link)
        .ok()
        .filter(|_| !settings.has_wide_teacher())
    else {
        return f64::INFINITY;
    };
    if let Some(link) = teacher.link() {
        return Quadrature::coarse().line(link.kinks(), |z| link.at(z)[0].abs().powi(power));
    }

    let rule = Cubature::sobol(teacher.indices(), MOMENT_POINTS, 0);
    let labels = teacher.labels_at(&rule.nodes).into_iter();
    rule.mean(&Vec::from_iter(labels.map(|label| label.abs().powi(power))))
}
