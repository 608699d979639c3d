//! The spherical flow of the correlation loss.

use sindex_lab::LabError;
use sindex_lab::stats::{self, Line};
use sindex_losses::{Correlation, Geometry, Objective};
use sindex_model::error_sq;
use sindex_model::vector::{dot, norm, project_out};
use sindex_optim::Stop;
use sindex_spectral::{Lanczos, Symmetric, WeightedGram};

use crate::attack::in_annulus;
use crate::finding::{Finding, short};
use crate::setup::{Checked, Sample, Setup, largest, scaled, shifted};

const NO_LIMIT: &str = "the flow did not converge; on a link with kinks it stalls, so use a smooth one";

impl Sample<'_> {
    fn limit(&self) -> Result<Option<Vec<f64>>, LabError> {
        self.flow(&self.start, None)
            .map(|flow| (flow.stop == Stop::Converged).then_some(flow.theta))
    }
}

pub(crate) fn threshold_grows(setup: &Setup) -> Checked {
    // Labels are the link's; the student is quadratic, so that the flow ends at v₁(A*). That is confirmed below.
    let deltas = [0.5, 1.0, 2.0, 3.0, 4.5, 7.0];
    let mut points = Vec::new();
    for d in [1, 2, 4, 8, 16].map(|factor| (factor * setup.d.min(128) / 4).max(2)) {
        let overlaps = |&delta: &f64| -> Result<Vec<f64>, LabError> {
            let overlap = |index: usize| {
                let at = setup.at(d, delta);
                let sample = at.sample(index)?;
                let top = Lanczos::new(1)
                    .with_tolerance(1e-4)
                    .solve(&mut WeightedGram::a_star(&mut *sample.x.design(), &sample.labels)?)?;
                Ok(dot(&top[0].vector, &sample.teacher).powi(2))
            };
            (0..16 * setup.repeats()).map(overlap).collect()
        };
        let needed = stats::crossing(
            &deltas,
            &deltas.iter().map(overlaps).collect::<Result<Vec<_>, _>>()?,
            0.3,
        );
        points.extend(needed.value.is_finite().then_some(((d as f64).ln(), needed)));
    }
    let Some(line) = Line::fit(&points) else {
        return Ok(Finding::inconclusive(
            "overlap² 0.3 was not crossed between δ = 0.5 and 7",
        ));
    };
    let finding = Finding::rising(
        "the slope in ln d of the δ at which v₁(A*) has overlap² 0.3",
        line.slope,
    );
    let sample = setup.sample(0)?;
    Ok(match sample.limit()?.filter(|_| setup.level == f64::INFINITY) {
        Some(limit) => {
            let distance = error_sq(&limit, &sample.a_star()?.eigenpairs()?[0].vector, true).sqrt();
            finding.and(Finding::identity("the flow ends at v₁", distance, 1e-6))
        }
        None => finding.noting("the flow was not seen to end at v₁"),
    })
}

pub(crate) fn final_overlap(setup: &Setup) -> Checked {
    let constant = |sample: &Sample| {
        let shape = (-sample.setup.level / 4.0).exp() + sample.setup.delta.powf(-0.2);
        Ok(sample
            .limit()?
            .map_or(f64::NAN, |limit| (1.0 - dot(&limit, &sample.teacher).abs()) / shape))
    };
    if constant(&setup.sample(0)?)?.is_nan() {
        return Ok(Finding::inconclusive(NO_LIMIT));
    }
    let by_delta = Finding::bounded("C", "δ", &setup.over_delta(constant)?).with_floor();
    let mut finding = by_delta.and(Finding::bounded(
        "C",
        "d",
        &setup.at(setup.d / 2, setup.delta).over_d(constant)?,
    ));
    for level in [0.5 * setup.level, 2.0 * setup.level] {
        if let Ok(link) = sindex_links::Smooth::new(level) {
            let other = Setup {
                link: std::sync::Arc::new(link),
                level,
                ..setup.clone()
            };
            finding = finding.noting(format!(
                "one sample of smooth:{level} has C = {}",
                short(constant(&other.sample(0)?)?)
            ));
        }
    }
    Ok(finding)
}

pub(crate) fn lyapunov(setup: &Setup) -> Checked {
    let (sample, h) = (setup.sample(0)?, 1e-5);
    let loss_at =
        |time: f64| Ok::<f64, LabError>(sample.correlation(&sample.flow(&sample.start, Some(time))?.theta)?.0);
    let (loss, gradient) = sample.correlation(&sample.start)?;
    let rate = (4.0 * loss_at(h)? - loss_at(2.0 * h)? - 3.0 * loss) / (2.0 * h);
    let finding = Finding::identity(
        "dL/dt by differences along the flow",
        rate / dot(&gradient, &gradient) + 1.0,
        1e-5,
    );
    let Some(limit) = sample.limit()? else {
        return Ok(finding.and(Finding::inconclusive(NO_LIMIT)));
    };
    let mut product = sample.a_theta(&limit)?.times(&limit);
    project_out(&limit, &mut product);
    Ok(finding.and(Finding::identity("the limit as an eigenvector", norm(&product), 1e-8)))
}

pub(crate) fn principal_limit(setup: &Setup) -> Checked {
    let mut shortfalls = Vec::new();
    for index in 0..setup.repeats() {
        let sample = setup.sample(index)?;
        let Some(limit) = sample.limit()? else {
            return Ok(Finding::inconclusive(NO_LIMIT));
        };
        let matrix = sample.a_theta(&limit)?;
        shortfalls.push(matrix.eigenvalues()?[0] - dot(&limit, &matrix.times(&limit)));
    }
    Ok(Finding::identity(
        "λ₁(A(θ)) − θᵀA(θ)θ at the limit",
        largest(shortfalls),
        1e-8,
    ))
}

pub(crate) fn hessian_and_jacobian(setup: &Setup) -> Checked {
    let (sample, h, time) = (setup.sample(0)?, 1e-5, 0.2);
    let Some(limit) = sample.limit()? else {
        return Ok(Finding::inconclusive(NO_LIMIT));
    };
    let objective = Objective::new(sample.link(), &Correlation);
    let hessian = Symmetric::of(&mut WeightedGram::hessian(
        &mut *sample.x.design(),
        objective,
        &sample.labels,
        &limit,
        Geometry::Sphere,
    )?)?;
    let mut v = sample.start.clone();
    project_out(&limit, &mut v);
    type Image = Result<Vec<f64>, LabError>;
    let derivative = |map: &dyn Fn(&[f64]) -> Image| {
        let [after, before] = [h, -h].map(|step| map(&in_annulus(&shifted(&limit, step, &v), [1.0, 1.0])));
        Ok::<_, LabError>(scaled(0.5 / h, &shifted(&after?, -1.0, &before?)))
    };
    let distance = |found: &[f64], expected: &[f64]| error_sq(found, expected, false).sqrt() / norm(expected);
    let decay = |sum: Vec<f64>, pair: &sindex_spectral::Eigenpair| {
        shifted(&sum, (-time * pair.value).exp() * dot(&pair.vector, &v), &pair.vector)
    };
    let propagated = hessian.eigenpairs()?.iter().fold(vec![0.0; v.len()], decay);
    let hessian_error = distance(
        &derivative(&|theta| Ok(sample.correlation(theta)?.1))?,
        &hessian.times(&v),
    );
    let jacobian_error = distance(
        &derivative(&|theta| Ok(sample.flow(theta, Some(time))?.theta))?,
        &propagated,
    );
    Ok(
        Finding::identity("the Hessian against differences", hessian_error, 1e-6).and(Finding::identity(
            "the Jacobian against differences",
            jacobian_error,
            1e-4,
        )),
    )
}
