//! The points from which the default solver begins least squares.

use sindex_model::Design;
use sindex_spectral::{Lanczos, WeightedGram};

use crate::FitError;
use crate::amplitudes::{Amplitudes, Guess};
use crate::problem::{Candidate, Problem, centred, rms};
use crate::response::Extras;
use crate::scaled::{Products, times};
use crate::vamp::{Prior, polish, vamp};

/// From here on the whitened prior nearly always succeeds, and it is the cheaper one.
pub(crate) const AMPLE_DELTA: f64 = 2.5;
const FEW_COLUMNS: usize = 30;
/// The size of the first belief. A faint one lets the best direction emerge; firmer ones make later starts differ.
const FIRST_BELIEFS: [f64; 2] = [0.02, 0.3];

/// Start number `index` for a folded link. Successive ones alternate priors, and pairs of them take the noise and the
/// extras from the extreme labels, from the `best` fit so far, and from the labels' quantiles.
pub(crate) fn folded(
    problem: &Problem,
    labels: &[f64],
    index: usize,
    best: Option<&Candidate>,
) -> Result<Candidate, FitError> {
    let guess = match (index / 2 % 3, best) {
        (1, Some(best)) => Guess {
            extras: best.extras,
            noise: rms(&best.residuals),
        },
        (2, _) => Guess::from_labels(problem, labels, 0.08),
        _ => Guess::from_labels(problem, labels, 0.0),
    };
    let is_ample = problem.delta() >= AMPLE_DELTA;
    let is_whitened =
        index.is_multiple_of(2) == is_ample || (is_ample && index == 1 && problem.gram.is_isotropic(problem.x.n()));
    let prior = if is_whitened { Prior::Whitened } else { Prior::Isotropic };
    let Amplitudes { rows, unit } = Amplitudes::new(problem, labels, guess);
    let evaluate = |theta: &[f64]| problem.evaluate(labels, times(theta, &[unit]), guess.extras);
    let mut stream = problem.stream("fit start", index);
    // With few columns message passing can lead every start to one wrong minimum, which a blind start may miss.
    let theta = match index >= 4 && index % 3 == 1 && problem.x.d() <= FEW_COLUMNS {
        true => problem.whitened().theta(&stream.direction(problem.inverse.rank())),
        false => vamp(problem, &rows, prior, FIRST_BELIEFS[index.min(1)], stream)?,
    };
    if problem.delta() <= 1.0 {
        // Any signs at all can be fitted exactly, so least squares would only discard what the prior knows.
        return evaluate(&theta);
    }
    let polished = evaluate(&polish(problem, &rows, theta.clone())?)?;
    // Polishing trusts every row alike, which weak rows full of noise do not deserve.
    let is_noisy = guess.noise > 0.0;
    Ok(is_noisy
        .then(|| evaluate(&theta))
        .transpose()?
        .filter(|raw| raw.loss < polished.loss)
        .unwrap_or(polished))
}

/// The unit eigenvector of Σ wᵢxᵢxᵢᵀ with the largest eigenvalue.
pub(crate) fn top_eigenvector(
    design: &mut dyn Design,
    weights: impl IntoIterator<Item = f64>,
) -> Result<Vec<f64>, FitError> {
    let pairs = Lanczos::new(1)
        .with_tolerance(1e-5)
        .solve(&mut WeightedGram::new(design, weights)?)?;
    Ok(pairs.into_iter().flat_map(|pair| pair.vector).collect())
}

/// Start number `index` for any other link: linear regression, the two ends of the spectrum, then random directions,
/// each at its best length and sign.
pub(crate) fn general(problem: &Problem, labels: &[f64], index: usize) -> Result<Candidate, FitError> {
    let (mut design, deviations) = (problem.whitened(), centred(labels).1);
    let spread = rms(&deviations).max(1e-150);
    let tamed = |sign: f64| {
        deviations
            .iter()
            .map(move |deviation| sign * (deviation / spread).tanh())
    };
    let direction = match index {
        0 => design.backward(&deviations)?,
        1 | 2 => top_eigenvector(&mut design, tamed(if index == 1 { 1.0 } else { -1.0 }))?,
        _ => problem.stream("fit start", index).direction(design.d()),
    };
    let along = problem.evaluate(labels, design.theta(&direction), Extras::NONE)?;
    let (size, mut best) = (rms(&along.z).max(1e-150), (f64::INFINITY, 0.0, Extras::NONE));
    for length in (-6..=60).flat_map(|power| [1.0, -1.0].map(|sign| sign * 2f64.powf(f64::from(power) / 2.0) / size)) {
        let gap = |(&z, y): (&f64, &f64)| y - problem.response.at(length * z, Extras::NONE).0;
        let gaps: Vec<f64> = along.z.iter().zip(labels).map(gap).collect();
        let (offset, gaps) = if problem.response.fits_offset {
            centred(&gaps)
        } else {
            (0.0, gaps)
        };
        if rms(&gaps) < best.0 {
            best = (rms(&gaps), length, Extras { offset, ..Extras::NONE });
        }
    }
    problem.evaluate(labels, times(&along.theta, &[best.1]), best.2)
}
