//! How θ₀ is chosen.

use sindex_losses::Geometry;
use sindex_model::vector::{axpy, norm, normalize, project_out, scale};
use sindex_model::{Design, orthonormal_basis};
use sindex_spectral::{Lanczos, WeightedGram};
use sindex_theory::{IndexPosterior, LabelPosterior};

use super::spectral_span::spectral_span;
use crate::error::LabError;
use crate::settings::{OwnStart, Plan, Start, StartView};

/// The optimal weight 1 − 1/μ is cut off at this μ: it costs almost no overlap, and keeps Lanczos quick.
const LEAST_MOMENT: f64 = 0.01;
/// Smaller weights are the error of the integrals behind μ.
const LEAST_WEIGHT: f64 = 1e-7;
/// The residual of a spectral start, far below its distance from θ*.
const SPECTRAL_TOLERANCE: f64 = 1e-6;

/// θ₀ of one trial.
pub(super) fn start(
    plan: &Plan,
    design: &mut dyn Design,
    trial: usize,
    labels: &[f64],
    teacher: Option<&[f64]>,
) -> Result<Vec<f64>, LabError> {
    let random = plan.model()?.start(trial);
    let mut start = match (plan.settings.init, teacher) {
        (Start::File, _) => plan
            .data
            .as_ref()
            .and_then(|data| data.start().map(Vec::from))
            .unwrap_or(random),
        (Start::Overlap(cosine), Some(teacher)) => in_plane(cosine, teacher, (1.0 - cosine * cosine).sqrt(), random),
        (Start::Spectral, _) => top_eigenvector(plan, design, labels, labels.to_vec())?,
        (Start::OptimalSpectral, _) => top_eigenvector(plan, design, labels, optimal_weights(plan, labels)?)?,
        _ => random,
    };

    let radius = plan.settings.init_radius;
    if norm(&start) != radius {
        normalize(&mut start);
        scale(radius, &mut start);
    }
    Ok(start)
}

/// θ₀ or the rows of W₀, for a start that is random or has a given overlap, and so reads no row.
pub(crate) fn start_without_data(plan: &Plan, trial: usize, directions: &[f64]) -> Result<Vec<f64>, LabError> {
    let unread = plan.model()?.streamed(trial, plan.settings.precision)?;
    match plan.settings.is_network() {
        true => network_start(plan, &mut *unread.design(), trial, &[], directions),
        false => start(plan, &mut *unread.design(), trial, &[], Some(directions)),
    }
}

/// What a registered start gives, if that is a start.
pub(super) fn own_start(
    own: &dyn OwnStart,
    plan: &Plan,
    design: &mut dyn Design,
    trial: usize,
    labels: &[f64],
    teacher: Option<&[f64]>,
) -> Result<Vec<f64>, LabError> {
    let settings = &plan.settings;
    let mut start = own.start(StartView {
        design,
        labels,
        teacher,
        width: settings.is_network().then_some(settings.width),
        stream: plan.model()?.stream("start", trial),
    })?;
    scale(settings.init_radius, &mut start);

    let needed = settings.width * settings.d;
    let problem = match start.len() {
        found if found != needed => format!("the start has {found} entries, and the student has {needed}"),
        _ if !start.iter().all(|entry| entry.is_finite()) => "the start has entries that are not finite".into(),
        _ => return Ok(start),
    };
    Err(LabError::setting("init", problem))
}

/// The rows of W₀. At a given overlap, neuron j has it with direction j mod k, and has none with the others. The
/// optimal spectral method gives the first neurons, and leaves any others random.
pub(super) fn network_start(
    plan: &Plan,
    design: &mut dyn Design,
    trial: usize,
    labels: &[f64],
    directions: &[f64],
) -> Result<Vec<f64>, LabError> {
    let settings = &plan.settings;
    let mut neurons = plan.model()?.starts(trial, settings.width);

    if let Start::Overlap(cosine) = settings.init {
        let directions = &orthonormal_basis(directions, settings.d)[..];
        for (neuron, own) in neurons.iter_mut().zip(directions.chunks(settings.d).cycle()) {
            orthonormalize(directions, neuron);
            scale((1.0 - cosine * cosine).sqrt(), neuron);
            axpy(cosine, own, neuron);
        }
    }

    if settings.init == Start::OptimalSpectral {
        for (neuron, found) in neurons.iter_mut().zip(optimal_directions(plan, design, labels)?) {
            *neuron = found;
        }
    }

    let mut weights = neurons.concat();
    scale(settings.init_radius, &mut weights);
    Ok(weights)
}

fn optimal_directions(plan: &Plan, design: &mut dyn Design, labels: &[f64]) -> Result<Vec<Vec<f64>>, LabError> {
    if plan.teacher.indices() == 1 {
        return Ok(vec![top_eigenvector(
            plan,
            design,
            labels,
            optimal_weights(plan, labels)?,
        )?]);
    }
    let posterior = plan
        .index_posterior
        .get_or_init(|| IndexPosterior::new(&plan.teacher, plan.settings.noise));
    let posterior = posterior.as_ref().map_err(Clone::clone)?;
    if !posterior.is_informative() {
        return Err(LabError::setting(
            "init",
            "these labels say nothing about z·zᵀ, so every optimal weight is 0; start from `random`",
        ));
    }
    spectral_span(
        posterior,
        &posterior.weights(LEAST_MOMENT),
        design,
        labels,
        SPECTRAL_TOLERANCE,
    )
}

/// Makes `vector` a unit vector orthogonal to the orthonormal `others`, which lie one after another.
pub(crate) fn orthonormalize(others: &[f64], vector: &mut [f64]) {
    for other in others.chunks(vector.len()) {
        project_out(other, vector);
    }
    normalize(vector);
}

/// 1 − 1/μ(y) with μ(y) = E[z² | y], the weights of the best spectral method.
fn optimal_weights(plan: &Plan, labels: &[f64]) -> Result<Vec<f64>, LabError> {
    let posterior = LabelPosterior::new(&*plan.link)?.with_noise(plan.settings.noise)?;
    let weight = |&label: &f64| 1.0 - posterior.second_moment(label).max(LEAST_MOMENT).recip();
    let weights: Vec<f64> = labels.iter().map(weight).collect();

    if weights.iter().all(|weight| weight.abs() < LEAST_WEIGHT) {
        let problem = "under this link the labels say nothing about z², so every optimal weight is 0; \
                       start from `random`, or check that the link is that of the labels";
        return Err(LabError::setting("init", problem));
    }
    Ok(weights)
}

fn top_eigenvector(
    plan: &Plan,
    design: &mut dyn Design,
    labels: &[f64],
    weights: Vec<f64>,
) -> Result<Vec<f64>, LabError> {
    let lanczos = Lanczos::new(1).with_tolerance(SPECTRAL_TOLERANCE);
    let vector = lanczos
        .solve(&mut WeightedGram::new(design, weights)?)?
        .swap_remove(0)
        .vector;
    if plan.is_up_to_sign() {
        return Ok(vector);
    }

    // An eigenvector has no sign, so the loss picks one.
    let opposite: Vec<f64> = vector.iter().map(|entry| -entry).collect();
    let mut loss_at = |theta: &[f64]| {
        let evaluated = plan.objective().gradient(design, labels, theta, Geometry::Euclidean);
        evaluated.map_or(f64::NAN, |(loss, _)| loss)
    };
    let is_opposite_better = loss_at(&opposite) < loss_at(&vector);
    Ok(if is_opposite_better { opposite } else { vector })
}

/// `along`·θ̂* + `across`·e, where e is the unit part of `other` that is orthogonal to the teacher θ*.
pub(crate) fn in_plane(along: f64, teacher: &[f64], across: f64, mut other: Vec<f64>) -> Vec<f64> {
    let mut direction = teacher.to_vec();
    normalize(&mut direction);
    project_out(&direction, &mut other);
    normalize(&mut other);

    let entries = direction.into_iter().zip(other);
    entries
        .map(|(direction, other)| along * direction + across * other)
        .collect()
}
