//! From the best fit to a verdict.

use rayon::prelude::*;
use sindex_model::vector::{norm, sum};

use crate::determine::Informative;
use crate::problem::{Candidate, EXACT, Problem, centred};
use crate::refine::LeastSquares;
use crate::response::Shape;
use crate::scaled::times;
use crate::search::{Effort, Found, even_weights, search};
use crate::uncertainty::{amplitude_errors, condition, standard_errors, unequal_noise};
use crate::{Fit, FitError, Solver, Verdict};

/// θ is recovered only if this many standard errors are within [`EXACT`] of its norm.
const ERROR_MARGIN: f64 = 3.0;
/// By how many standard deviations the log of the loss must lie below that on shuffled labels.
const LEAD: f64 = 4.0;

/// The norm of the labels about their mean.
fn spread(labels: &[f64]) -> f64 {
    norm(&centred(labels).1)
}

/// Why no fit at all could determine θ.
fn hopeless(problem: &Problem, labels: &[f64]) -> Option<String> {
    let (n, d, rank) = (problem.x.n(), problem.x.d(), problem.inverse.rank());
    let unknowns = d + problem.response.extras();
    if n <= unknowns {
        Some(format!(
            "{n} rows are too few for {unknowns} unknowns; add rows, or if X is transposed turn it round"
        ))
    } else if let Some(column) = problem.x.columns.iter().position(|&scale| scale == 0.0) {
        Some(format!(
            "X has rank {rank} with {d} columns: column {} is zero; leave it out",
            column + 1
        ))
    } else if rank < d {
        Some(format!(
            "X has rank {rank} with {d} columns; leave out columns that are combinations of others"
        ))
    } else {
        labels
            .iter()
            .all(|&label| label == labels[0])
            .then(|| "the labels are all equal; check which column holds them".into())
    }
}

pub(crate) fn fit(problem: &Problem, labels: &[f64]) -> Result<Fit, FitError> {
    let (effort, hopeless) = (Effort::until_exact(problem), hopeless(problem, labels));
    let effort = Effort {
        starts: if hopeless.is_some() { 1 } else { effort.starts },
        ..effort
    };
    let found = search(problem, labels, effort)?;
    let misfit = Some(problem.misfit(&found.best)).filter(|&misfit| misfit <= EXACT);
    let is_default = problem.estimator.solver == Solver::Auto;

    let (mut best, mut noise_power) = (found.best.clone(), 0);
    let mut weights = if misfit.is_some() {
        problem.balanced_weights(&best)
    } else {
        even_weights(labels)
    };
    for _ in 0..if is_default && misfit.is_none() && hopeless.is_none() {
        2
    } else {
        0
    } {
        let Some(unequal) = unequal_noise(problem, &best) else {
            break;
        };
        (weights, noise_power) = unequal;
        best = LeastSquares {
            problem,
            labels,
            weights: &weights,
        }
        .minimize(best)?;
    }
    let rows = Informative::new(problem, &best)?;
    let errors = if misfit.is_some() && problem.response.shape == Shape::Folded && problem.response.extras() == 0 {
        amplitude_errors(&rows, labels, &best)
    } else if hopeless.is_none() && (is_default || misfit.is_some()) {
        standard_errors(
            &LeastSquares {
                problem,
                labels,
                weights: &weights,
            },
            &best,
        )?
    } else {
        None
    };
    let mut fit = Fit {
        noise_power,
        saturated_rows: rows.saturated,
        ..describe(problem, labels, &found, &best, errors)?
    };

    let obstacle = hopeless.map_or_else(|| rows.obstacle(&best, misfit), |reason| Ok(Some(reason)))?;
    let error = fit
        .standard_errors
        .as_deref()
        .map(|errors| norm(errors) / norm(&fit.theta));
    (fit.verdict, fit.reason) = match (obstacle, error) {
        (Some(reason), _) => (Verdict::Failed, reason),
        (_, None) if is_default || misfit.is_some() => (
            Verdict::Failed,
            "some change of the unknowns leaves every prediction as it is; check the link, or add rows".into(),
        ),
        (_, Some(error))
            if misfit.is_some() && ERROR_MARGIN * error <= EXACT && problem.response.shape != Shape::Other =>
        {
            (
                Verdict::Recovered,
                "the fit is exact, and these rows determine θ".into(),
            )
        }
        _ if misfit.is_some() => weigh(
            problem,
            labels,
            &search(
                problem,
                labels,
                Effort {
                    ends_when_exact: false,
                    ..effort
                },
            )?,
            &mut fit,
        )?,
        _ => weigh(problem, labels, &found, &mut fit)?,
    };
    Ok(fit)
}

/// Everything but the verdict.
fn describe(
    problem: &Problem,
    labels: &[f64],
    found: &Found,
    best: &Candidate,
    errors: Option<Vec<f64>>,
) -> Result<Fit, FitError> {
    let (Problem { response, x, .. }, theta) = (problem, problem.theta(best));
    let finite = |value: f64| value.is_finite().then_some(value);
    // One row at the top is no sign of saturation: some row has to be the largest.
    let clipped = best
        .z
        .iter()
        .filter(|&&z| response.is_saturated(z, best.extras))
        .count();
    let level = (response.fits_level && clipped > 1).then_some(best.extras.level);
    let offset_error = errors
        .as_ref()
        .and_then(|errors| errors.get(x.d()).copied())
        .filter(|_| response.fits_offset);
    Ok(Fit {
        theta,
        verdict: Verdict::Failed,
        reason: String::new(),
        link: level.map_or_else(|| response.link.name(), |level| format!("hard:{level}")),
        solver: problem.estimator.solver.name(),
        stop: best.stop,
        n: x.n(),
        d: x.d(),
        offset: response.fits_offset.then_some(best.extras.offset),
        offset_error,
        level,
        residual: finite(best.loss / norm(labels)),
        r_squared: finite(1.0 - (best.loss / spread(labels)).powi(2)),
        noise: finite(best.loss / (x.n().saturating_sub(problem.inverse.rank() + response.extras()) as f64).sqrt()),
        noise_power: 0,
        standard_errors: errors.map(|errors| times(&errors[..x.d()], &x.columns)),
        sign_ambiguous: response.link.is_even(),
        rank: problem.inverse.rank(),
        condition: condition(problem)?,
        saturated_rows: 0,
        restarts: found.starts,
        agreeing_restarts: found.agreeing,
        shuffled_r_squared: None,
        response: problem.response.clone(),
    })
}

/// The labels permuted among rows of like gain, so that a fit earns nothing from strong rows having large labels.
/// The strongest rows differ much even so, and every other shuffle rescales each label to its new row.
fn shuffled(problem: &Problem, labels: &[f64], best: &Candidate, index: usize) -> Vec<f64> {
    let (floor, sizes) = (problem.response.at(0.0, best.extras).0, problem.usual_signals(best));
    let carry = |source: usize, row: usize| match index % 2 {
        0 => labels[source],
        _ => floor + (labels[source] - floor) * (sizes[row] / sizes[source]),
    };
    let (mut order, mut stream) = (Vec::from_iter(0..labels.len()), problem.stream("fit shuffle", index));
    order.sort_by(|&a, &b| problem.x.rows[a].total_cmp(&problem.x.rows[b]));
    let mut moved = labels.to_vec();
    for group in order.chunks((labels.len().isqrt()).max(8)) {
        let mut sources = group.to_vec();
        stream.shuffle(&mut sources);
        group
            .iter()
            .zip(sources)
            .for_each(|(&row, source)| moved[row] = carry(source, row));
    }
    moved
}

/// The verdict on an inexact fit, from the restarts and from as many starts on shuffled labels.
fn weigh(problem: &Problem, labels: &[f64], found: &Found, fit: &mut Fit) -> Result<(Verdict, String), FitError> {
    let Found { best, starts, agreeing } = found;
    (fit.restarts, fit.agreeing_restarts) = (*starts, *agreeing);
    let r_squared = |loss: f64| 1.0 - (loss / spread(labels)).powi(2);
    let (shown, advice) = (
        r_squared(best.loss),
        "add rows, or check the link, the offset and the labels",
    );
    if *starts < 2 {
        return Ok((
            Verdict::Failed,
            "an inexact fit from a single start cannot be judged; allow more restarts".into(),
        ));
    } else if !found.is_agreed() {
        let reason = format!("only {agreeing} of {starts} restarts ended at the best fit (R² = {shown:.3}); {advice}");
        return Ok((Verdict::Failed, reason));
    }
    let (n, d) = (fit.n as f64, fit.d as f64);
    let (shuffles, effort) = (
        if n * d <= 1e5 { 8 } else { 3 },
        Effort {
            starts: *starts,
            ends_when_exact: true,
        },
    );
    let loss =
        |index: usize| search(problem, &shuffled(problem, labels, best, index), effort).map(|found| found.best.loss);
    // Each fit holds its own d × d matrices, so large ones take turns.
    let together = if fit.d > 2000 { shuffles } else { 1 };
    let losses: Vec<f64> = (0..shuffles)
        .into_par_iter()
        .with_min_len(together)
        .map(loss)
        .collect::<Result<_, _>>()?;
    let (least, logs) = (
        losses.iter().copied().fold(f64::MAX, f64::min),
        Vec::from_iter(losses.iter().map(|loss| loss.ln())),
    );
    // A few shuffles can lie close by chance, so their spread is not taken below what a χ² law gives.
    let floor = (0.5 / (n - d)).sqrt() * (2.0 * (d / n).sqrt()).min(1.0);
    let deviation = (spread(&logs) / (shuffles as f64 - 1.0).sqrt()).max(floor);
    let leads = best.loss < least && best.loss.ln() < sum(&logs) / shuffles as f64 - LEAD * deviation;
    fit.shuffled_r_squared = Some(r_squared(least)).filter(|value| value.is_finite());
    let against = format!("R² is {shown:.4}, against {:.4} on shuffled labels", r_squared(least));
    Ok(if !leads {
        (
            Verdict::Failed,
            format!("the fit is not clearly better than chance: {against}; {advice}"),
        )
    } else if shown <= 0.0 {
        (
            Verdict::Failed,
            format!("the fit explains the labels no better than their mean: {against}; {advice}"),
        )
    } else {
        (
            Verdict::Approximate,
            format!("{against}, and {agreeing} of {starts} restarts agree"),
        )
    })
}
