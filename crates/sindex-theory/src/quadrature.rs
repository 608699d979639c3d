//! Gaussian expectations of functions with kinks.
//!
//! The line is cut at the kinks, and each piece gets a tanh-sinh rule. Its nodes crowd towards the ends, which is
//! where Appendix C's integrands come close to a pole.

use std::f64::consts::FRAC_PI_2;

use sindex_links::weighted_normal_density;

/// A rule for E f(z), z ~ N(0, 1).
#[derive(Debug, Clone)]
pub struct Quadrature {
    /// Positions in [0, 1] and their weights.
    nodes: Vec<(f64, f64)>,
    longest_piece: f64,
    reach: f64,
}

impl Quadrature {
    pub(crate) fn with_density(nodes_per_unit: u32, longest_piece: f64, reach: f64) -> Self {
        let (step, last) = (
            f64::from(nodes_per_unit).recip(),
            (3.1 * f64::from(nodes_per_unit)) as i32,
        );
        let node = |index: i32| {
            let t = f64::from(index) * step;
            let u = FRAC_PI_2 * t.sinh();
            (
                1.0 / (1.0 + (-2.0 * u).exp()),
                0.5 * step * FRAC_PI_2 * t.cosh() / u.cosh().powi(2),
            )
        };
        Self {
            nodes: (-last..=last).map(node).collect(),
            longest_piece,
            reach,
        }
    }

    /// Accurate to about 1e-12.
    pub fn fine() -> Self {
        Self::with_density(16, 5.0, 10.0)
    }

    /// Accurate to about 1e-5, and in two dimensions 20 times faster.
    pub fn coarse() -> Self {
        Self::with_density(4, 3.5, 7.0)
    }

    /// Visits each node of [low, high] with its Gaussian weight.
    pub(crate) fn visit(&self, low: f64, high: f64, kinks: impl Iterator<Item = f64>, mut visit: impl FnMut(f64, f64)) {
        let mut cuts: Vec<f64> = kinks
            .filter(|&kink| low < kink && kink < high)
            .chain([low, high])
            .collect();
        cuts.sort_by(f64::total_cmp);
        cuts.dedup();
        for cut in cuts.windows(2) {
            let pieces = ((cut[1] - cut[0]) / self.longest_piece).ceil();
            let length = (cut[1] - cut[0]) / pieces;
            for piece in 0..pieces as usize {
                for &(position, weight) in &self.nodes {
                    let z = cut[0] + (piece as f64 + position) * length;
                    visit(z, weighted_normal_density(weight * length, z));
                }
            }
        }
    }

    /// E f(z), for an f that is smooth between `kinks`.
    pub fn line(&self, kinks: &[f64], f: impl Fn(f64) -> f64) -> f64 {
        let mut sum = 0.0;
        self.visit(-self.reach, self.reach, kinks.iter().copied(), |z, weight| {
            sum += weight * f(z)
        });
        sum
    }

    /// E f(u)(v, w), where u and w are independent and v = u·cos(angle) + w·sin(angle). The kinks are those in u and v.
    pub fn plane<const N: usize, F: Fn(f64, f64) -> [f64; N]>(
        &self,
        u_kinks: &[f64],
        v_kinks: &[f64],
        angle: f64,
        f: impl Fn(f64) -> F,
    ) -> [f64; N] {
        let ((sin, cos), mut sums) = (angle.sin_cos(), [0.0; N]);
        // At a small angle a kink in v is still sharp after averaging over w.
        let outer_kinks = u_kinks.iter().copied().chain(v_kinks.iter().map(|kink| kink / cos));
        self.visit(-self.reach, self.reach, outer_kinks, |u, outer| {
            let (given_u, mut inner) = (f(u), [0.0; N]);
            self.visit(
                -self.reach,
                self.reach,
                v_kinks.iter().map(|kink| (kink - cos * u) / sin),
                |w, weight| {
                    inner
                        .iter_mut()
                        .zip(given_u(cos * u + sin * w, w))
                        .for_each(|(sum, value)| *sum += weight * value);
                },
            );
            sums.iter_mut()
                .zip(inner)
                .for_each(|(sum, value)| *sum += outer * value);
        });
        sums
    }
}
