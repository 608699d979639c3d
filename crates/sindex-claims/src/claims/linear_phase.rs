//! Appendix D.1: while θ is small, descent is power iteration on A*.

use sindex_lab::LabError;
use sindex_model::vector::{dot, norm, project_out};

use crate::evidence::finding::{Checked, Finding};
use crate::evidence::measured::Measured;
use crate::probe::algebra::{difference, scaled, shifted};
use crate::probe::sample::Sample;
use crate::probe::scans::over_repeats;
use crate::probe::search::maximise_on_sphere;
use crate::probe::setup::Setup;

/// The step of the run through the phase: small, so that the phase has thousands of them.
const ETA: f64 = 0.005;
/// Ends a run in which θ hardly grows.
const MOST_STEPS: usize = 1_000_000;
/// C_R̂ over d², in Lemma D.3.
const REMAINDER_CONSTANT: f64 = 8.0;
/// The relative error of a gradient or an eigenvector from rounding alone.
const ROUNDING: f64 = 1e-12;

/// R̂(θ) = (2/n) Σ ⟨xᵢ, θ⟩³·xᵢ.
fn remainder_at(sample: &Sample, theta: &[f64]) -> Result<Vec<f64>, LabError> {
    let n = sample.x.n() as f64;
    let weights: Vec<f64> = sample.projections(theta)?.iter().map(|z| 2.0 * z.powi(3) / n).collect();

    let mut remainder = vec![0.0; theta.len()];
    sample.x.design().mul_t(&weights, &mut remainder)?;
    Ok(remainder)
}

/// max ‖xᵢ‖.
fn longest_row(sample: &Sample) -> f64 {
    let lengths = (0..sample.x.n()).map(|index| norm(&sample.row(index)));
    Measured::largest(lengths).or_nan()
}

/// Lemma D.2. The worst θ lies along the longest row, so the statement is that max ‖xᵢ‖² ≤ 2d.
pub(crate) fn no_truncation(setup: &Setup) -> Checked {
    let longest = over_repeats(setup, |sample| Ok(longest_row(sample)))?;

    let ratio = Measured::largest(longest).map(|length| length.powi(2) / setup.d as f64);
    Ok(Finding::at_most("max ‖xᵢ‖²/d", ratio, 2.0))
}

/// (D.4), at the largest radius at which no row can be truncated.
pub(crate) fn expansion(setup: &Setup) -> Checked {
    let sample = Sample::draw(setup, 0)?;
    let theta = scaled(setup.level.sqrt() / longest_row(&sample), &sample.start);

    let expanded = difference(&remainder_at(&sample, &theta)?, &sample.a_star()?.times(&theta));
    let residual = norm(&difference(&sample.gradient(&theta)?, &expanded)) / norm(&expanded);
    Ok(Finding::identity("Ĝ against its expansion", residual, ROUNDING))
}

/// Lemma D.3. Both sides are cubic in θ, so unit vectors are enough.
pub(crate) fn remainder(setup: &Setup) -> Checked {
    remainder_below(setup, REMAINDER_CONSTANT)
}

pub(super) fn remainder_below(setup: &Setup, constant: f64) -> Checked {
    let sample = Sample::draw(setup, 0)?;
    let worst = maximise_on_sphere(&sample, |theta| Ok(norm(&remainder_at(&sample, theta)?)))?;

    let ratio = worst.value.map(|size| size / (setup.d as f64).powi(2));
    Ok(Finding::at_most("‖R̂‖/(d²‖θ‖³)", ratio, constant).searched())
}

/// One run through the linear phase, beside power iteration θ̃ from the same start. Their gap is ξ = θ − θ̃.
struct Phase {
    /// r₀ = d⁻¹⁵.
    start_radius: f64,
    /// |⟨θ₀, v₁⟩|.
    start_along: f64,
    /// r(d), the radius within which no row is truncated.
    ball_radius: f64,
    /// C_R̂.
    remainder_constant: f64,
    /// Whether Lemma D.3 held at every step.
    is_remainder_bounded: bool,
    lambda1: f64,
    lambda2: f64,
    /// Up to t*_{r(d)}. There are none if the first step leaves the ball.
    steps: Vec<PhaseStep>,
}

struct PhaseStep {
    /// t.
    time: f64,
    /// ‖ξₜ‖.
    gap: f64,
    /// Of the angle between θₜ and v₁.
    tangent: f64,
}

impl Phase {
    fn follow(setup: &Setup) -> Result<Self, LabError> {
        let sample = Sample::draw(setup, 0)?;
        let matrix = sample.a_star()?;
        let eigenpairs = matrix.eigenpairs()?;
        let v1 = &eigenpairs[0].vector;
        let power_step = |vector: &[f64]| shifted(vector, ETA, &matrix.times(vector));

        let d = setup.d as f64;
        let start_radius = d.powi(-15);
        let mut theta = scaled(start_radius, &sample.start);
        let mut phase = Self {
            start_radius,
            start_along: dot(&theta, v1).abs(),
            ball_radius: (setup.level / (2.0 * d)).sqrt(),
            remainder_constant: REMAINDER_CONSTANT * d * d,
            is_remainder_bounded: true,
            lambda1: eigenpairs[0].value,
            lambda2: eigenpairs[1].value,
            steps: Vec::new(),
        };

        let mut power_iterate = theta.clone();
        let mut gap = vec![0.0; setup.d];
        while norm(&gap) < norm(&power_iterate) && phase.steps.len() < MOST_STEPS {
            let next = shifted(&theta, -ETA, &sample.gradient(&theta)?);
            if norm(&next) > phase.ball_radius {
                break;
            }

            let remainder = remainder_at(&sample, &theta)?;
            phase.is_remainder_bounded &= norm(&remainder) <= phase.remainder_constant * norm(&theta).powi(3);
            phase.steps.push(PhaseStep {
                time: phase.steps.len() as f64,
                gap: norm(&gap),
                tangent: tangent_to(v1, &theta),
            });

            // ξ follows its own recursion: θ − θ̃ would lose it to rounding.
            gap = shifted(&power_step(&gap), -ETA, &remainder);
            power_iterate = power_step(&power_iterate);
            theta = next;
        }
        Ok(phase)
    }
}

fn tangent_to(direction: &[f64], theta: &[f64]) -> f64 {
    let mut across = theta.to_vec();
    let along = project_out(direction, &mut across).abs();
    norm(&across) / along
}

/// ln(1 + ηλ).
fn growth_rate(eigenvalue: f64) -> f64 {
    (ETA * eigenvalue).ln_1p()
}

/// (1 + ηλ)ᵗ.
fn growth(eigenvalue: f64, time: f64) -> f64 {
    (time * growth_rate(eigenvalue)).exp()
}

/// Lemma D.4: ‖ξₜ‖ ≤ 4·C_R̂·(r₀(1 + ηλ₁)ᵗ)³/λ₁.
pub(crate) fn gap_to_power_iteration(setup: &Setup) -> Checked {
    let phase = Phase::follow(setup)?;

    let ratio = |step: &PhaseStep| {
        let radius = phase.start_radius * growth(phase.lambda1, step.time);
        let bound = 4.0 * phase.remainder_constant * radius.powi(3) / phase.lambda1;
        step.gap / bound
    };
    // ξ₀ is zero by definition, so it takes a second step to measure anything.
    let worst = Measured::largest(phase.steps.iter().skip(1).map(ratio));

    Ok(Finding::at_most("‖ξₜ‖ over its bound", worst, 1.0).assuming(phase.is_remainder_bounded))
}

/// Lemma D.5: t*_lb is the first of three times at which the phase could end.
pub(crate) fn duration(setup: &Setup) -> Checked {
    let phase = Phase::follow(setup)?;
    let rate = growth_rate(phase.lambda1);
    let first_remainder = phase.remainder_constant * phase.start_radius.powi(3);

    let gap_catches_up = (phase.lambda1 * phase.start_along / (4.0 * first_remainder)).ln() / (2.0 * rate);
    let iterate_nears_edge = (phase.ball_radius / (4.0 * phase.start_radius)).ln() / rate - 1.0;
    let remainder_nears_edge = (phase.ball_radius / (16.0 * ETA * first_remainder)).ln() / (3.0 * rate);
    let bound = gap_catches_up.min(iterate_nears_edge).min(remainder_nears_edge).floor();

    let last_step = Measured::largest(phase.steps.iter().map(|step| step.time));
    Ok(Finding::at_least("the phase's last step", last_step, bound).assuming(phase.is_remainder_bounded))
}

/// Lemma D.6: the part across v₁ grows at most with λ₂ and the part along it with λ₁, each up to ‖ξₜ‖.
pub(crate) fn tangent(setup: &Setup) -> Checked {
    let phase = Phase::follow(setup)?;
    let start_across = (phase.start_radius.powi(2) - phase.start_along.powi(2)).sqrt();

    let ratio = |step: &PhaseStep| {
        let most_across = start_across * growth(phase.lambda2, step.time) + step.gap;
        let least_along = phase.start_along * growth(phase.lambda1, step.time) - step.gap;
        // v₁ itself is known only to rounding.
        let bound = most_across / least_along + ROUNDING;
        // In a long phase power iteration overflows, and the bound with it.
        (least_along > 0.0 && least_along.is_finite()).then_some(step.tangent / bound)
    };
    // At the start the bound is an equality.
    let worst = Measured::largest(phase.steps.iter().skip(1).filter_map(ratio));

    Ok(Finding::at_most("the tangent over its bound", worst, 1.0))
}
