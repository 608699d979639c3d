//! The samples that any efficient method needs to begin to learn a teacher (Troiani et al. 2024).
//!
//! With G(y) = E[z·zᵀ − I | y], 1/δ is the top eigenvalue of A ↦ E[G·A·G]. If E[z | y] is not 0, δ is 0.
//!
//! The conditional means are taken over bins of y. Each square is the product of two independent estimates, since the
//! square of one would count its noise as signal.

use sindex_network::{Cubature, Dense, Eigensystem, Teacher};

use crate::amp::StateEvolution;
use crate::error::TheoryError;
use crate::labels::bins::{Bin, Labelled};
use crate::labels::noisy::check_noise;

/// Less information than this is the noise of the estimates.
const LEAST_INFORMATION: f64 = 5e-4;
/// Thresholds are rounded to one part in this many.
const RESOLUTION: f64 = 1e4;

/// The δ = n/d above which some direction of `teacher` can be weakly recovered from labels with this much noise.
///
/// `None` if there is no such δ up to [`LARGEST_THRESHOLD`](crate::LARGEST_THRESHOLD), or with several indices up to
/// 2000. It is accurate to about 1e-5 for one index,
/// and to 0.3% for several.
///
/// ```
/// let teacher = sindex_network::Teacher::parse("z1*z2")?;
/// let delta = sindex_theory::weak_recovery_threshold(&teacher, 0.0)?;
/// assert!(delta.is_some_and(|delta| (delta - 0.59375).abs() < 2e-3));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn weak_recovery_threshold(teacher: &Teacher, noise: f64) -> Result<Option<f64>, TheoryError> {
    if let Some(link) = teacher.link() {
        return Ok(StateEvolution::noisy(&**link, noise)?.weak_threshold());
    }
    check_noise(noise)?;

    // Noise weakens what a label says about z, and never removes it.
    if has_faint_mean(teacher) {
        return Ok(Some(0.0));
    }

    let labelled = Labelled { teacher, noise };
    let edges = labelled.edges();
    let [a, b, c, d] = [0, 1, 2, 3].map(|estimate| labelled.bins(&edges, estimate));
    let halves = [Information::of(&a, &b), Information::of(&c, &d)];

    if (halves[0].first + halves[1].first) / 2.0 > LEAST_INFORMATION {
        return Ok(Some(0.0));
    }

    // The top eigenvalue of a noisy matrix is too large. So each half is tried on the other's top eigenvector.
    let top = (halves[0].second_along_top_of(&halves[1]) + halves[1].second_along_top_of(&halves[0])) / 2.0;
    Ok((top > LEAST_INFORMATION).then(|| (RESOLUTION / top).round() / RESOLUTION))
}

/// Whether z is correlated with some smooth function of the label, however slightly.
///
/// Each point is set against its opposite, so the noise of the estimate shrinks with the teacher's odd part.
fn has_faint_mean(teacher: &Teacher) -> bool {
    const SEQUENCES: u32 = 24;
    const POINTS: usize = 1 << 12;
    const POWERS: i32 = 4;
    /// In standard errors. Chance gives that to one of a teacher's correlations about once in a million.
    const SIGNIFICANT: f64 = 8.0;
    const ROUNDING: f64 = 1e-12;

    let indices = teacher.indices();
    let rule = |seed| Cubature::sobol(indices, POINTS, seed).reflected(0..indices);
    let first = rule(u32::MAX);
    let labels = teacher.labels_at(&first.nodes);
    let level = first.mean(&labels);
    let spread = first.mean(&Vec::from_iter(labels.iter().map(|label| (label - level).abs())));

    let correlations = |seed| {
        let rule = rule(seed);
        let labels = teacher.labels_at(&rule.nodes);
        let squashed: Vec<f64> = labels.iter().map(|label| ((label - level) / spread).tanh()).collect();
        let features = Dense::from_fn(POWERS as usize, labels.len(), |power, node| {
            rule.weights[node] * squashed[node].powi(power as i32 + 1)
        });
        features.times_transposed(&rule.nodes)
    };
    let estimates: Vec<Dense> = (0..SEQUENCES).map(correlations).collect();

    let count = f64::from(SEQUENCES);
    (0..POWERS as usize * indices).any(|entry| {
        let values = || estimates.iter().map(|estimate| estimate.entries()[entry]);
        let mean = values().sum::<f64>() / count;
        let variance = values().map(|value| (value - mean).powi(2)).sum::<f64>() / (count - 1.0);
        mean.abs() > SIGNIFICANT * (variance / count).sqrt() + ROUNDING * (1.0 + level.abs() / spread)
    })
}

/// What the labels say about z.
struct Information {
    /// E‖E[z | y]‖².
    first: f64,
    /// A ↦ E[G·A·G], on the k² entries of A.
    second: Dense,
}

impl Information {
    fn of(estimate: &[Bin], other: &[Bin]) -> Self {
        let indices = estimate[0].first.len();
        let order = indices * indices;
        let mut information = Self {
            first: 0.0,
            second: Dense::zeros(order, order),
        };

        for (a, b) in estimate.iter().zip(other).filter(|(a, b)| a.mass > 0.0 && b.mass > 0.0) {
            // The bin's mass, over the two that turn its sums into means.
            let share = (a.mass + b.mass) / 2.0 / (a.mass * b.mass);
            information.first += share * a.first.iter().zip(&b.first).map(|(a, b)| a * b).sum::<f64>();

            let entry = |row: usize, column: usize| {
                let (left, right) = ((row / indices, column / indices), (row % indices, column % indices));
                (a.second[left] * b.second[right] + b.second[left] * a.second[right]) / 2.0
            };
            information.second.add(share, &Dense::from_fn(order, order, entry));
        }
        information
    }

    fn second_along_top_of(&self, other: &Self) -> f64 {
        let system = Eigensystem::of(&other.second);
        let top = system.vectors.row(system.top());
        let image = self.second.times_vector(top);
        image.iter().zip(top).map(|(a, b)| a * b).sum()
    }
}
