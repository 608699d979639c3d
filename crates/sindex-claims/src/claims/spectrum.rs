//! The spectra of A* and A(θ).

use sindex_lab::LabError;
use sindex_model::vector::{dot, project_out};
use sindex_spectral::{Symmetric, WeightedGram};
use sindex_theory::LabelLaw;

use crate::finding::{Finding, short};
use crate::setup::{Checked, Sample, Setup, largest, part};

/// ‖M‖.
pub(super) fn operator_norm(matrix: &Symmetric) -> Result<f64, LabError> {
    Ok(largest(matrix.eigenvalues()?.into_iter().map(f64::abs)))
}

pub(crate) fn secular_equation(setup: &Setup) -> Checked {
    let (sample, d) = (setup.sample(0)?, setup.d);
    let (matrix, teacher) = (sample.a_star()?, &sample.teacher);
    let mut q = matrix.times(teacher);
    let a = project_out(teacher, &mut q);
    // P + μqqᵀ on the complement of θ*; θ* itself is sent far down the spectrum.
    let sink = a + operator_norm(&matrix)?;
    let entry = |i: usize, j: usize| {
        matrix.entries()[i * d + j] - q[i] * teacher[j] - teacher[i] * q[j] - sink * teacher[i] * teacher[j]
    };
    let updated = |mu: f64| Symmetric::from_fn(d, |i, j| entry(i, j) + mu * q[i] * q[j]);
    let (mut low, mut high) = (-20.0f64, 20.0f64);
    for _ in 0..56 {
        let middle = (low + high) / 2.0;
        *(if middle.exp() * (updated(middle.exp()).eigenvalues()?[0] - a) < 1.0 {
            &mut low
        } else {
            &mut high
        }) = middle;
    }
    let (inner, top) = (
        updated(low.exp()).eigenpairs()?.swap_remove(0),
        matrix.eigenpairs()?.swap_remove(0),
    );
    let slope = dot(&inner.vector, &q).powi(2);
    let overlap_error = slope / (slope + (-2.0 * low).exp()) - dot(&top.vector, teacher).powi(2);
    Ok(
        Finding::identity("λ₁", inner.value / top.value - 1.0, 1e-9).and(Finding::identity(
            "overlap²",
            overlap_error,
            1e-9,
        )),
    )
}

pub(crate) fn concentration(setup: &Setup) -> Checked {
    let moments = |level: f64| {
        let spelling = format!(
            "{}:{level}",
            if setup.link.range().1 == setup.level {
                "hard"
            } else {
                "smooth"
            }
        );
        let link = sindex_links::parse(&spelling).unwrap_or_else(|_| setup.link.clone());
        let constants = LabelLaw::new(&*link)?.constants();
        Ok((
            level,
            [(constants.c1 - 3.0).abs(), (constants.c2 - 1.0).abs()].map(|gap| gap * (level / 3.0).exp()),
        ))
    };
    let moments = [8.0, 12.0, 16.0, 20.0, 24.0, 28.0, 32.0]
        .into_iter()
        .map(moments)
        .collect::<Result<Vec<_>, LabError>>()?;
    let (first, second) = (
        Finding::bounded("C for c¹", "M", &part(&moments, 0)),
        Finding::bounded("C for c²", "M", &part(&moments, 1)),
    );
    Ok(deviation_at_rate(setup, 0.5)?.and(first).and(second))
}

/// ‖Dₙ − EDₙ‖ against M/δ^rate.
pub(super) fn deviation_at_rate(setup: &Setup, rate: f64) -> Checked {
    let constants = LabelLaw::new(&*setup.link)?.constants();
    let ratios = setup.over_delta(|sample| {
        let (matrix, teacher) = (sample.a_star()?, &sample.teacher);
        let mean = |i: usize, j: usize| {
            (constants.c1 - constants.c2) * teacher[i] * teacher[j] + constants.c2 * f64::from(i == j)
        };
        let deviation = operator_norm(&Symmetric::from_fn(setup.d, |i, j| {
            matrix.entries()[i * setup.d + j] / 2.0 - mean(i, j)
        }))?;
        Ok(deviation * sample.setup.delta.powf(rate) / setup.level)
    })?;
    Ok(Finding::bounded("C for Dₙ", "δ", &ratios))
}

/// The unit θ found to make `direction`'s Rayleigh quotient in B(θ) largest, or with `sign` −1 least.
fn worst_theta(sample: &Sample, direction: &[f64], sign: f64) -> Result<Vec<f64>, LabError> {
    let along = sample.projections(direction)?;
    let removed = |theta: &[f64]| {
        let rows = sample.projections(theta)?.into_iter().zip(&along).zip(&sample.labels);
        Ok(sign
            * rows
                .map(|((z, u), y)| y * u * u * (2.0 - sample.link().at(z)[1] / z))
                .sum::<f64>())
    };
    Ok(sample.attack_sphere(removed)?.1)
}

pub(crate) fn uniform_transition(setup: &Setup) -> Checked {
    let constants = LabelLaw::new(&*setup.link)?.constants();
    let ratios = setup.over_delta(|sample| {
        // Removing most along v₁ lowers and tilts the top pair; removing least along v₂ keeps λ₂ high.
        let pairs = sample.a_star()?.eigenpairs()?;
        let hurt = sample
            .a_theta(&worst_theta(sample, &pairs[0].vector, 1.0)?)?
            .eigenpairs()?
            .swap_remove(0);
        let second = sample
            .a_theta(&worst_theta(sample, &pairs[1].vector, -1.0)?)?
            .eigenvalues()?[1];
        let (delta, tilt) = (sample.setup.delta, 1.0 - dot(&hurt.vector, &sample.teacher).abs());
        let shape = (-setup.level / 4.0).exp() + delta.powf(-0.2);
        // As in the proof: what truncation removes, plus A*'s own deviation.
        let loss = pairs[0].value - hurt.value + (pairs[0].value - 2.0 * constants.c1).abs();
        Ok([
            tilt / shape,
            loss / shape,
            (second - 2.0 * constants.c2).abs() * delta.powf(0.25),
        ])
    })?;
    let [overlap, first, second] = [("C for the overlap", 0), ("C for λ₁", 1), ("C for λ₂", 2)]
        .map(|(what, index)| Finding::bounded(what, "δ", &part(&ratios, index)));
    Ok(overlap.with_floor().and(first.with_floor()).and(second).searched())
}

pub(crate) fn ordering(setup: &Setup) -> Checked {
    let sample = setup.sample(0)?;
    let negativity = |theta: &[f64]| {
        let difference = Symmetric::of(&mut WeightedGram::b_theta(
            &mut *sample.x.design(),
            sample.link(),
            &sample.labels,
            theta,
        )?)?;
        Ok(-difference.eigenvalues()?[setup.d - 1])
    };
    let (worst, _) = sample.attack(
        setup.budget() / 10,
        |theta| crate::attack::in_annulus(theta, [1.0, 1.0]),
        negativity,
    )?;
    Ok(Finding::at_least("the least eigenvalue of A* − A(θ)", -worst, 0.0).searched())
}

pub(crate) fn large_delta(setup: &Setup) -> Checked {
    let law = LabelLaw::new(&*setup.link)?;
    let constants = law.constants();
    let scaled_gaps = |factor: f64| {
        let delta = factor * setup.level.powi(2).max(setup.delta);
        let limit = law.bbp(delta)?;
        Ok((
            delta,
            [
                (1.0 - limit.overlap_sq.sqrt()) * delta,
                (limit.lambda1 - 2.0 * constants.c1) * delta,
                (limit.lambda2 - 2.0 * constants.c2) * delta.sqrt(),
            ],
        ))
    };
    let gaps = [10.0, 30.0, 100.0, 300.0, 1000.0]
        .into_iter()
        .map(scaled_gaps)
        .collect::<Result<Vec<_>, LabError>>()?;
    let [overlap, first, second] = [("δ(1 − overlap)", 0), ("δ(λ₁ − 2c¹)", 1), ("√δ(λ₂ − 2c²)", 2)]
        .map(|(what, index)| Finding::bounded(what, "δ", &part(&gaps, index)));
    let note = format!(
        "as M → ∞ they tend to 15/8, 15 and 4√3 = {}; taken from the limit d → ∞",
        short(48f64.sqrt())
    );
    Ok(overlap
        .and(first)
        .and(second)
        .noting(note)
        .assuming(gaps[4].0 < (setup.level / 30.0).exp()))
}
