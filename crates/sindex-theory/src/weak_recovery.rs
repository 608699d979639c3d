//! The samples that any efficient method needs to begin to learn a teacher (Troiani et al. 2024).
//!
//! With G(y) = E[z·zᵀ − I | y], 1/δ is the top eigenvalue of A ↦ E[G·A·G]. If E[z | y] is not 0, δ is 0.
//!
//! The conditional means are taken over bins of y. Each square is the product of two independent estimates, since the
//! square of one would count its noise as signal.

use sindex_network::{Cubature, Dense, Eigensystem, Teacher};

use crate::amp::StateEvolution;
use crate::error::TheoryError;
use crate::labels::noisy::check_noise;

/// The quantiles of y that part the bins.
const EDGES: usize = 512;
/// The Sobol sequences behind each of the four estimates.
const SEQUENCES_PER_ESTIMATE: u32 = 6;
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

#[derive(Clone, Copy)]
struct Labelled<'a> {
    teacher: &'a Teacher,
    noise: f64,
}

/// Weighted sums over the points whose label lies in one bin.
#[derive(Clone)]
struct Bin {
    mass: f64,
    /// Of z.
    first: Vec<f64>,
    /// Of z·zᵀ − I.
    second: Dense,
}

impl Labelled<'_> {
    /// The points of one sequence, with their labels. The noise is one more coordinate.
    fn points(self, seed: u32) -> (Cubature, Vec<f64>) {
        let (indices, has_noise) = (self.teacher.indices(), self.noise > 0.0);
        let rule = Cubature::sobol(indices + usize::from(has_noise), Cubature::MOST_POINTS, seed);

        let mut labels = self.teacher.labels_at(&rule.nodes);
        if has_noise {
            let normals = rule.nodes.row(indices);
            labels
                .iter_mut()
                .zip(normals)
                .for_each(|(label, normal)| *label += self.noise * normal);
        }
        (rule, labels)
    }

    fn edges(self) -> Vec<f64> {
        let (_, mut labels) = self.points(u32::MAX);
        labels.sort_by(f64::total_cmp);

        let spacing = labels.len() / EDGES;
        let mut edges: Vec<f64> = labels.into_iter().skip(spacing / 2).step_by(spacing).collect();
        edges.dedup();
        edges
    }

    /// There is a bin between each two edges, and one on each edge, where the labels may have an atom.
    fn bins(self, edges: &[f64], estimate: u32) -> Vec<Bin> {
        let indices = self.teacher.indices();
        let empty = Bin {
            mass: 0.0,
            first: vec![0.0; indices],
            second: Dense::zeros(indices, indices),
        };
        let mut bins = vec![empty; 2 * edges.len() + 1];

        for sequence in 0..SEQUENCES_PER_ESTIMATE {
            let (rule, labels) = self.points(estimate * SEQUENCES_PER_ESTIMATE + sequence);
            let points = rule.nodes.transposed();
            for (node, (&label, &weight)) in labels.iter().zip(&rule.weights).enumerate() {
                let below = edges.partition_point(|&edge| edge < label);
                let bin = 2 * below + usize::from(edges.get(below) == Some(&label));
                bins[bin].add(&points.row(node)[..indices], weight / f64::from(SEQUENCES_PER_ESTIMATE));
            }
        }
        bins
    }
}

impl Bin {
    fn add(&mut self, z: &[f64], weight: f64) {
        self.mass += weight;
        for (row, &along) in z.iter().enumerate() {
            self.first[row] += weight * along;
            for (sum, other) in self.second.row_mut(row).iter_mut().zip(z) {
                *sum += weight * along * other;
            }
            self.second[(row, row)] -= weight;
        }
    }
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
