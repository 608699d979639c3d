//! The spectra of A* and A(θ).

use sindex_lab::LabError;
use sindex_model::vector::{dot, project_out};
use sindex_spectral::Symmetric;
use sindex_theory::LabelLaw;
use sindex_theory::root;

use crate::evidence::finding::{Checked, Finding};
use crate::evidence::series::Series;
use crate::evidence::wording::short;
use crate::probe::algebra::{Annulus, operator_norm};
use crate::probe::sample::Sample;
use crate::probe::scans::over_delta;
use crate::probe::search::{maximise_in_annulus, maximise_on_sphere};
use crate::probe::setup::Setup;

/// A* in blocks along θ* and across it: a number a, a vector q and a matrix P.
struct Blocks {
    a: f64,
    q: Vec<f64>,
    /// Still d × d, with θ* sent far down its spectrum.
    p: Vec<f64>,
}

impl Blocks {
    fn of(matrix: &Symmetric, teacher: &[f64]) -> Result<Self, LabError> {
        let mut q = matrix.times(teacher);
        let a = project_out(teacher, &mut q);

        let d = teacher.len();
        let shift = a + operator_norm(matrix)?;
        let mut p = matrix.entries().to_vec();
        for (index, entry) in p.iter_mut().enumerate() {
            let (i, j) = (index / d, index % d);
            *entry = *entry - q[i] * teacher[j] - teacher[i] * q[j] - shift * teacher[i] * teacher[j];
        }
        Ok(Self { a, q, p })
    }

    /// P + μqqᵀ, whose top eigenvalue is L(μ).
    fn updated(&self, mu: f64) -> Symmetric {
        let d = self.q.len();
        Symmetric::from_fn(d, |i, j| self.p[i * d + j] + mu * self.q[i] * self.q[j])
    }

    /// ln μ*, where μ*·(L(μ*) − a) = 1.
    fn log_of_root(&self) -> f64 {
        const LOG_REACH: f64 = 20.0;
        const HALVINGS: usize = 5;

        // A matrix that is not finite fails again, and is reported, when its pairs are sought.
        let top = |mu: f64| self.updated(mu).eigenvalues().map_or(f64::NAN, |values| values[0]);
        root(-LOG_REACH, LOG_REACH, HALVINGS, |log| {
            1.0 - log.exp() * (top(log.exp()) - self.a)
        })
    }
}

/// (A.5) and (A.6), against a dense eigensolver.
pub(crate) fn secular_equation(setup: &Setup) -> Checked {
    // The error of the eigensolver, at the root.
    const TOLERANCE: f64 = 1e-9;

    let sample = Sample::draw(setup, 0)?;
    let matrix = sample.a_star()?;
    let blocks = Blocks::of(&matrix, &sample.teacher)?;

    let log_root = blocks.log_of_root();
    let at_root = blocks.updated(log_root.exp()).eigenpairs()?.swap_remove(0);
    // L′(μ*), by first-order perturbation.
    let slope = dot(&at_root.vector, &blocks.q).powi(2);
    let predicted_overlap_sq = slope / (slope + (-2.0 * log_root).exp());

    let top = matrix.eigenpairs()?.swap_remove(0);
    let overlap_sq = dot(&top.vector, &sample.teacher).powi(2);

    let eigenvalue = Finding::identity("λ₁", at_root.value / top.value - 1.0, TOLERANCE);
    let overlap = Finding::identity("overlap²", predicted_overlap_sq - overlap_sq, TOLERANCE);
    Ok(eigenvalue.and(overlap))
}

/// Proposition B.1.
pub(crate) fn concentration(setup: &Setup) -> Checked {
    // Beyond these, e^{−M/3} would magnify the quadrature's error.
    const LEVELS: [f64; 7] = [8.0, 12.0, 16.0, 20.0, 24.0, 28.0, 32.0];

    // Only the hard link never exceeds its M.
    let (_, supremum) = setup.link.range();
    let family = if supremum == setup.level { "hard" } else { "smooth" };

    let mut for_c1 = Series::against("M");
    let mut for_c2 = Series::against("M");
    for level in LEVELS {
        let link =
            sindex_links::parse(&format!("{family}:{level}")).map_err(|error| LabError::setting("link", error))?;
        let constants = LabelLaw::new(&*link)?.constants();

        let inverse_rate = (level / 3.0).exp();
        for_c1.push(level, (constants.c1 - 3.0).abs() * inverse_rate);
        for_c2.push(level, (constants.c2 - 1.0).abs() * inverse_rate);
    }

    Ok(deviation_at_rate(setup, 0.5)?
        .and(Finding::bounded("C for c¹", &for_c1))
        .and(Finding::bounded("C for c²", &for_c2)))
}

/// ‖Dₙ − EDₙ‖ against M/δ^exponent, where Dₙ = A*/2 and EDₙ = (c¹ − c²)·θ*θ*ᵀ + c²·I.
pub(super) fn deviation_at_rate(setup: &Setup, exponent: f64) -> Checked {
    let moments = LabelLaw::new(&*setup.link)?.constants();
    let d = setup.d;

    let constants = over_delta(setup, |sample| {
        let matrix = sample.a_star()?;
        let teacher = &sample.teacher;
        let deviation = Symmetric::from_fn(d, |i, j| {
            let mean = (moments.c1 - moments.c2) * teacher[i] * teacher[j] + moments.c2 * f64::from(i == j);
            matrix.entries()[i * d + j] / 2.0 - mean
        });
        Ok(operator_norm(&deviation)? * sample.setup.delta.powf(exponent) / setup.level)
    })?;
    Ok(Finding::bounded("C for Dₙ", &constants))
}

/// One number for each of the three parts of a statement about the top of a spectrum.
struct TopOfSpectrum {
    overlap: f64,
    lambda1: f64,
    lambda2: f64,
}

/// Theorem B.3.
pub(crate) fn uniform_transition(setup: &Setup) -> Checked {
    let moments = LabelLaw::new(&*setup.link)?.constants();

    let constants = over_delta(setup, |sample| {
        let eigenpairs = sample.a_star()?.eigenpairs()?;
        let (first, second) = (&eigenpairs[0], &eigenpairs[1]);

        // Removing most along v₁ lowers and tilts the top pair; removing least along v₂ keeps λ₂ high.
        let worst_for_first = extreme_theta(sample, &first.vector, Removal::Most)?;
        let lowered = sample.a_theta(&worst_for_first)?.eigenpairs()?.swap_remove(0);
        let worst_for_second = extreme_theta(sample, &second.vector, Removal::Least)?;
        let lambda2 = sample.a_theta(&worst_for_second)?.eigenvalues()?[1];

        let misalignment = 1.0 - dot(&lowered.vector, &sample.teacher).abs();
        // As in the proof: what truncation removes, plus A*'s own deviation.
        let lambda1_error = first.value - lowered.value + (first.value - 2.0 * moments.c1).abs();

        let delta = sample.setup.delta;
        let rate = (-setup.level / 4.0).exp() + delta.powf(-0.2);
        Ok(TopOfSpectrum {
            overlap: misalignment / rate,
            lambda1: lambda1_error / rate,
            lambda2: (lambda2 - 2.0 * moments.c2).abs() * delta.powf(0.25),
        })
    })?;

    let overlap = Finding::bounded("C for the overlap", &constants.map(|top| top.overlap));
    let lambda1 = Finding::bounded("C for λ₁", &constants.map(|top| top.lambda1));
    let lambda2 = Finding::bounded("C for λ₂", &constants.map(|top| top.lambda2));
    Ok(overlap.with_floor().and(lambda1.with_floor()).and(lambda2).searched())
}

/// How much the truncation should remove from A*.
#[derive(Clone, Copy)]
enum Removal {
    Most,
    Least,
}

/// The unit θ found to make uᵀB(θ)u ∝ Σ yᵢ⟨xᵢ, u⟩²·(2 − σ′(zᵢ)/zᵢ) extreme, where u is `direction` and z = Xθ.
fn extreme_theta(sample: &Sample, direction: &[f64], removal: Removal) -> Result<Vec<f64>, LabError> {
    let along = sample.projections(direction)?;
    let weights: Vec<f64> = sample.labels.iter().zip(&along).map(|(y, u)| y * u * u).collect();

    let objective = |theta: &[f64]| {
        let z = sample.projections(theta)?;
        let rows = weights.iter().zip(&z).zip(sample.link().at_each(&z));
        let removed: f64 = rows
            .map(|((weight, z), [_, slope, _])| weight * (2.0 - slope / z))
            .sum();

        Ok(match removal {
            Removal::Most => removed,
            Removal::Least => -removed,
        })
    };
    Ok(maximise_on_sphere(sample, objective)?.point)
}

/// (B.9).
pub(crate) fn ordering(setup: &Setup) -> Checked {
    // Each evaluation solves a dense eigenproblem.
    let budget = setup.budget() / 10;

    let sample = Sample::draw(setup, 0)?;
    let negated_least = |theta: &[f64]| Ok(-sample.b_theta(theta)?.eigenvalues()?[setup.d - 1]);
    let worst = maximise_in_annulus(&sample, Annulus::UNIT_SPHERE, budget, negated_least)?;

    Ok(Finding::at_least("the least eigenvalue of A* − A(θ)", -worst.value, 0.0).searched())
}

/// Proposition C.1, on the limit d → ∞. It assumes that δ is well above M², and below e^{M/30}.
pub(crate) fn large_delta(setup: &Setup) -> Checked {
    const DELTA_FACTORS: [f64; 5] = [10.0, 30.0, 100.0, 300.0, 1000.0];

    let law = LabelLaw::new(&*setup.link)?;
    let moments = law.constants();
    let base = setup.level.powi(2).max(setup.delta);
    let deltas = DELTA_FACTORS.map(|factor| factor * base);

    let mut constants = Series::against("δ");
    for delta in deltas {
        let limit = law.bbp(delta)?;
        let scaled_gaps = TopOfSpectrum {
            overlap: (1.0 - limit.overlap_sq.sqrt()) * delta,
            lambda1: (limit.lambda1 - 2.0 * moments.c1) * delta,
            lambda2: (limit.lambda2 - 2.0 * moments.c2) * delta.sqrt(),
        };
        constants.push(delta, scaled_gaps);
    }

    let overlap = Finding::bounded("δ(1 − overlap)", &constants.map(|top| top.overlap));
    let lambda1 = Finding::bounded("δ(λ₁ − 2c¹)", &constants.map(|top| top.lambda1));
    let lambda2 = Finding::bounded("√δ(λ₂ − 2c²)", &constants.map(|top| top.lambda2));

    let note = format!(
        "as M → ∞ they tend to 15/8, 15 and 4√3 = {}; taken from the limit d → ∞",
        short(4.0 * 3f64.sqrt())
    );
    let is_in_range = deltas.iter().all(|&delta| delta < (setup.level / 30.0).exp());
    Ok(overlap.and(lambda1).and(lambda2).noting(note).assuming(is_in_range))
}
