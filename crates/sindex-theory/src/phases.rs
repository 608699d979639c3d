//! How long the phases of Theorem 4.1 last: the paper's bounds, and what the true spectrum predicts.

use std::f64::consts::{PI, SQRT_2};

use crate::error::{positive, require};
use crate::solve::bisect;
use crate::{Bbp, LabelLaw, TheoryError};

/// The bounds of Appendix D, as printed.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct PhaseBounds {
    /// t*∠ = 3·ln d / ln(1 + 1.99η): steps until the angle is small.
    pub t_angle: f64,
    /// ⌈2·ln(1/(4r₀)) / ln(1 + 19η/25)⌉: steps until the norm is ¼.
    pub t_norm: f64,
    /// 1/(40√2·M^{3/2}): the largest step allowed.
    pub eta_max: f64,
    /// r(d) = √(M/(2d)): within this radius no row is truncated.
    pub r_d: f64,
}

fn check_start(d: f64, eta: f64, radius: f64) -> Result<(), TheoryError> {
    require(d >= 2.0 && d.is_finite(), "d", "at least 2", d)?;
    positive("eta", eta)?;
    require(
        radius > 0.0 && radius < 0.25,
        "the start's radius",
        "above 0 and below ¼",
        radius,
    )
}

impl PhaseBounds {
    /// The bounds for dimension `d`, step `eta`, truncation `level` and a start of norm `radius`.
    pub fn new(d: f64, eta: f64, level: f64, radius: f64) -> Result<Self, TheoryError> {
        check_start(d, eta, radius)?;
        positive("the truncation level M", level)?;
        Ok(Self {
            t_angle: 3.0 * d.ln() / (1.99 * eta).ln_1p(),
            t_norm: (-2.0 * (4.0 * radius).ln() / (0.76 * eta).ln_1p()).ceil(),
            eta_max: 1.0 / (40.0 * SQRT_2 * level.powf(1.5)),
            r_d: (level / (2.0 * d)).sqrt(),
        })
    }
}

/// While θ is small, descent is θₜ = (I + ηA*)ᵗθ₀. This follows it under A*'s limiting spectrum.
#[derive(Debug, Clone)]
pub struct LinearPhase {
    limit: Bbp,
    eta: f64,
    /// Eigenvalues of the bulk, with their shares.
    bulk: Vec<(f64, f64)>,
}

impl LinearPhase {
    /// The phase at sample ratio `delta` and step `eta`.
    pub fn new(law: &LabelLaw, delta: f64, eta: f64) -> Result<Self, TheoryError> {
        const NODES: u32 = 48;
        positive("eta", eta)?;
        let limit = law.bbp(delta)?;
        require(limit.overlap_sq > 0.0, "delta", "above the threshold δ_c", delta)?;
        let half_width = (limit.lambda2 - limit.lambda_min) / 2.0;
        let node = |index: u32| {
            let (sin, cos) = (PI * f64::from(index) / f64::from(NODES)).sin_cos();
            let x = limit.lambda_min + half_width * (1.0 - cos);
            Ok((x, law.density(delta, x)? * half_width * sin * PI / f64::from(NODES)))
        };
        Ok(Self {
            limit,
            eta,
            bulk: (1..NODES).map(node).collect::<Result<_, _>>()?,
        })
    }

    /// Overlap² and ln(‖θₜ‖/‖θ₀‖) after `step` steps, from a start whose squared overlap with v₁ is `share`.
    pub fn at(&self, step: f64, share: f64) -> (f64, f64) {
        let log_growth = |eigenvalue: f64| step * (self.eta * eigenvalue).ln_1p();
        let top = log_growth(self.limit.lambda1);
        let bulk: f64 = self
            .bulk
            .iter()
            .map(|&(x, weight)| weight * (2.0 * (log_growth(x) - top)).exp())
            .sum();
        (
            self.limit.overlap_sq * share / (share + bulk),
            top + 0.5 * (share + bulk).ln(),
        )
    }

    /// The step at which overlap² reaches `target`; `None` if v₁ itself falls short of it.
    pub fn steps_to_overlap(&self, target: f64, share: f64) -> Option<f64> {
        (target < self.limit.overlap_sq)
            .then(|| bisect(0.0, 1e6 / self.eta, 60, |step| self.at(step, share).0 < target))
    }
}

impl Bbp {
    /// t*∠ with the true eigenvalues: 3·ln d / ln((1 + ηλ₁)/(1 + ηλ₂)). `None` where there is no gap.
    pub fn sharp_t_angle(&self, d: f64, eta: f64) -> Option<f64> {
        let gain = (eta * self.lambda1).ln_1p() - (eta * self.lambda2).ln_1p();
        (gain > 0.0).then(|| 3.0 * d.ln() / gain)
    }

    /// The steps for a start's part along v₁, of size r₀/√d, to grow to ¼: ln(√d/(4r₀)) / ln(1 + ηλ₁).
    pub fn sharp_t_norm(&self, d: f64, eta: f64, radius: f64) -> f64 {
        (0.5 * d.ln() - (4.0 * radius).ln()) / (eta * self.lambda1).ln_1p()
    }
}
