//! Appendix D.1: while θ is small, descent is power iteration on A*.

use sindex_lab::LabError;
use sindex_model::vector::{dot, norm, project_out};

use crate::finding::Finding;
use crate::setup::{Checked, Sample, Setup, largest, scaled, shifted};

const ETA: f64 = 0.005;

impl Sample<'_> {
    /// R̂(θ) = (2/n) Σ ⟨xᵢ, θ⟩³·xᵢ.
    fn remainder(&self, theta: &[f64]) -> Result<Vec<f64>, LabError> {
        let cubes: Vec<f64> = self
            .projections(theta)?
            .iter()
            .map(|z| 2.0 * z.powi(3) / self.x.n() as f64)
            .collect();
        let mut remainder = vec![0.0; theta.len()];
        self.x.design().mul_t(&cubes, &mut remainder)?;
        Ok(remainder)
    }

    fn longest_row(&self) -> f64 {
        largest((0..self.x.n()).map(|index| norm(&self.row(index))))
    }
}

pub(crate) fn no_truncation(setup: &Setup) -> Checked {
    let longest = (0..setup.repeats())
        .map(|index| Ok(setup.sample(index)?.longest_row()))
        .collect::<Result<Vec<_>, LabError>>()?;
    Ok(Finding::at_most(
        "max ‖xᵢ‖²/d",
        largest(longest).powi(2) / setup.d as f64,
        2.0,
    ))
}

pub(crate) fn expansion(setup: &Setup) -> Checked {
    let sample = setup.sample(0)?;
    let theta = scaled(setup.level.sqrt() / sample.longest_row(), &sample.start);
    let expanded = shifted(&sample.remainder(&theta)?, -1.0, &sample.a_star()?.times(&theta));
    Ok(Finding::identity(
        "Ĝ against its expansion",
        norm(&shifted(&sample.gradient(&theta)?, -1.0, &expanded)) / norm(&expanded),
        1e-12,
    ))
}

pub(crate) fn remainder(setup: &Setup) -> Checked {
    remainder_below(setup, 8.0)
}

pub(super) fn remainder_below(setup: &Setup, constant: f64) -> Checked {
    let sample = setup.sample(0)?;
    let (worst, _) = sample.attack_sphere(|theta| Ok(norm(&sample.remainder(theta)?)))?;
    Ok(Finding::at_most("‖R̂‖/(d²‖θ‖³)", worst / (setup.d as f64).powi(2), constant).searched())
}

/// One run through the linear phase, from radius d⁻¹⁵.
struct Phase {
    radius: f64,
    /// r(d).
    ball: f64,
    /// C_R̂ = 8d², and whether the run obeyed it.
    remainder_constant: f64,
    is_remainder_bounded: bool,
    lambdas: [f64; 2],
    /// |⟨θ₀, v₁⟩|.
    along: f64,
    /// For each step up to t*_{r(d)}: ‖ξₜ‖, and θₜ's tangent to v₁.
    steps: Vec<[f64; 2]>,
}

impl Phase {
    fn follow(setup: &Setup) -> Result<Self, LabError> {
        let (sample, d) = (setup.sample(0)?, setup.d as f64);
        let (matrix, radius, ball) = (sample.a_star()?, d.powi(-15), (setup.level / (2.0 * d)).sqrt());
        let pairs = matrix.eigenpairs()?;
        let (mut theta, mut gap) = (scaled(radius, &sample.start), vec![0.0; setup.d]);
        let (mut power, along) = (theta.clone(), dot(&theta, &pairs[0].vector).abs());
        let lambdas = [pairs[0].value, pairs[1].value];
        let mut phase = Self {
            radius,
            ball,
            remainder_constant: 8.0 * d * d,
            is_remainder_bounded: true,
            lambdas,
            along,
            steps: Vec::new(),
        };
        while norm(&gap) < norm(&power) && phase.steps.len() < 1_000_000 {
            let next = shifted(&theta, -ETA, &sample.gradient(&theta)?);
            if norm(&next) > ball {
                break;
            }
            let mut across = theta.clone();
            let along = project_out(&pairs[0].vector, &mut across).abs();
            phase.steps.push([norm(&gap), norm(&across) / along]);
            // ξ follows its own recursion: θ − θ̃ would lose it to rounding.
            let remainder = sample.remainder(&theta)?;
            phase.is_remainder_bounded &= norm(&remainder) <= phase.remainder_constant * norm(&theta).powi(3);
            gap = shifted(&shifted(&gap, ETA, &matrix.times(&gap)), -ETA, &remainder);
            (power, theta) = (shifted(&power, ETA, &matrix.times(&power)), next);
        }
        Ok(phase)
    }

    /// ln(1 + ηλ), for λ₁ or λ₂.
    fn rate(&self, index: usize) -> f64 {
        (ETA * self.lambdas[index]).ln_1p()
    }

    fn each_step(&self) -> impl Iterator<Item = (f64, [f64; 2])> {
        self.steps
            .iter()
            .enumerate()
            .map(|(step, &values)| (step as f64, values))
    }
}

pub(crate) fn gap_to_power_iteration(setup: &Setup) -> Checked {
    let phase = Phase::follow(setup)?;
    let bound = |step: f64| {
        4.0 * phase.remainder_constant * (phase.radius * (step * phase.rate(0)).exp()).powi(3) / phase.lambdas[0]
    };
    let worst = largest(phase.each_step().map(|(step, [gap, _])| gap / bound(step)));
    Ok(Finding::at_most("‖ξₜ‖ over its bound", worst, 1.0).assuming(phase.is_remainder_bounded))
}

pub(crate) fn duration(setup: &Setup) -> Checked {
    let phase = Phase::follow(setup)?;
    let (cubic, rate) = (phase.remainder_constant * phase.radius.powi(3), phase.rate(0));
    let least = ((phase.lambdas[0] * phase.along / (4.0 * cubic)).ln() / (2.0 * rate))
        .min((phase.ball / (4.0 * phase.radius)).ln() / rate - 1.0)
        .min((phase.ball / (16.0 * ETA * cubic)).ln() / (3.0 * rate));
    Ok(
        Finding::at_least("the phase's last step", phase.steps.len() as f64 - 1.0, least.floor())
            .assuming(phase.is_remainder_bounded),
    )
}

pub(crate) fn tangent(setup: &Setup) -> Checked {
    let phase = Phase::follow(setup)?;
    let across = (phase.radius.powi(2) - phase.along.powi(2)).sqrt();
    let ratios = phase.each_step().skip(1).filter_map(|(step, [gap, tangent])| {
        let denominator = phase.along * (step * phase.rate(0)).exp() - gap;
        // v₁ itself is known only to rounding.
        (denominator > 0.0).then(|| tangent / ((across * (step * phase.rate(1)).exp() + gap) / denominator + 1e-12))
    });
    Ok(Finding::at_most("the tangent over its bound", largest(ratios), 1.0))
}
