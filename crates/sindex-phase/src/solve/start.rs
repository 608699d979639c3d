//! One start: from a random field to the bottom of a valley.

use sindex_model::Stream;

use super::vamp::{Noise, PAST_PLATEAU, Vamp};
use super::{descent, outliers, raar};
use crate::error::PhaseError;
use crate::observation::loss::{LabelLoss, Law};
use crate::operator::products::{Prior, Products};
use crate::problem::{Candidate, Problem};
use crate::vector::{Complex, modulus, norm, scale};

const PASSING_STEPS: usize = 300;
/// Message passing that is going to find θ has usually done so by then.
const BRIEF_STEPS: usize = 120;
const RAAR_STEPS: usize = 500;
/// From this error in the amplitudes on, descent is faster than RAAR.
const RAAR_HANDOVER: f64 = 1e-3;
/// A start need only show which valley it is in.
const TOLERANCE: f64 = 1e-3;
/// When labels are weighed as amplitudes, no row counts as darker than this |z|.
const DARKEST: f64 = 0.1;

/// How a start finds its valley.
#[derive(Debug, Clone, Copy)]
enum Plan {
    Pass(Vamp),
    /// RAAR from a random point, which assumes nothing of X.
    Reflect,
}

const fn pass(prior: Prior, damping: f64, noise: Noise) -> Plan {
    Plan::Pass(Vamp {
        prior,
        damping,
        noise,
        most_steps: PASSING_STEPS,
    })
}

const FIRST_PASS: Vamp = Vamp {
    prior: Prior::Isotropic,
    damping: 0.7,
    noise: Noise::Learned,
    most_steps: PASSING_STEPS,
};

/// In the order tried. Slow damping serves rows of 0 and 1, and whitening a θ in X's weak directions.
const PLANS: [Plan; 6] = [
    Plan::Pass(FIRST_PASS),
    pass(Prior::Isotropic, 0.3, Noise::None),
    pass(Prior::Whitened, 0.7, Noise::Learned),
    pass(Prior::Isotropic, 0.7, Noise::None),
    pass(Prior::Whitened, 0.3, Noise::None),
    Plan::Reflect,
];

/// The start of this number.
pub(crate) fn run(problem: &Problem, index: usize) -> Result<Candidate, PhaseError> {
    let products = &mut problem.products();
    let stream = &mut Stream::new("phase start", &[problem.seed, index as u64]);
    let Plan::Pass(vamp) = PLANS[index % PLANS.len()] else {
        let candidate = Candidate::at(random_point(products, stream), problem.readings.guess);
        return reflect(problem, products, candidate);
    };
    let (candidate, variance) = pass_messages(problem, products, vamp, stream)?;

    let settled = settle(problem, products, candidate.clone())?;
    let is_sure_of_valley = vamp.noise == Noise::Learned && variance < PAST_PLATEAU;
    if settled.is_exact() || is_sure_of_valley {
        return Ok(settled);
    }
    let reflected = reflect(problem, products, candidate)?;
    Ok(if reflected.misfit < settled.misfit {
        reflected
    } else {
        settled
    })
}

/// The first start, cut short.
pub(crate) fn brief(problem: &Problem) -> Result<Candidate, PhaseError> {
    let products = &mut problem.products();
    let stream = &mut Stream::new("phase start", &[problem.seed, 0]);
    let vamp = Vamp {
        most_steps: BRIEF_STEPS,
        ..FIRST_PASS
    };
    let (candidate, _) = pass_messages(problem, products, vamp, stream)?;
    settle(problem, products, candidate)
}

/// Where message passing ends, and the variance that it leaves.
fn pass_messages(
    problem: &Problem,
    products: &mut Products,
    vamp: Vamp,
    stream: &mut Stream,
) -> Result<(Candidate, f64), PhaseError> {
    let (guess, is_robust) = (problem.readings.guess, problem.readings.model.is_robust);
    let estimate = vamp.run(products, &problem.amplitudes(guess), is_robust, stream)?;
    let candidate = Candidate {
        outliers: outliers::worst(problem, estimate.suspects),
        ..Candidate::at(estimate.coordinates, guess)
    };
    Ok((candidate, estimate.variance))
}

/// Coordinates for which |z|² has a mean of about 1.
pub(crate) fn random_point(products: &Products, stream: &mut Stream) -> Vec<Complex> {
    let mut coordinates = products.design.random_coordinates(stream);
    scale(
        (products.design.n() as f64).sqrt() / norm(&coordinates),
        &mut coordinates,
    );
    coordinates
}

fn reflect(problem: &Problem, products: &mut Products, mut candidate: Candidate) -> Result<Candidate, PhaseError> {
    let weights = &problem.weights_without(&candidate.outliers);
    let amplitudes = Problem { weights, ..*problem }.amplitudes(candidate.response);
    raar::run(
        products,
        &amplitudes,
        &mut candidate.coordinates,
        RAAR_STEPS,
        RAAR_HANDOVER,
    )?;
    settle(problem, products, candidate)
}

/// Least squares on the amplitudes. They depend on any offset, so that is then fitted on the labels.
pub(crate) fn settle(
    problem: &Problem,
    products: &mut Products,
    mut candidate: Candidate,
) -> Result<Candidate, PhaseError> {
    let weights = &problem.weights_without(&candidate.outliers);
    let kept = Problem { weights, ..*problem };
    let Candidate {
        coordinates, response, ..
    } = &mut candidate;
    let mut stop = descent::run(products, &kept.amplitudes(*response), coordinates, response, TOLERANCE)?;

    let readings = problem.readings;
    if readings.model.fits_offset {
        let z = products.image(coordinates);
        let precision = |row: usize| {
            let slope = readings.units[row] * readings.detector().slope(modulus(z[row]).hypot(DARKEST));
            f64::from(weights[row] > 0.0) / (slope * slope)
        };
        let precisions: Vec<f64> = (0..z.len()).map(precision).collect();
        let law = Law::Normal(&precisions);
        stop = descent::run(products, &LabelLoss { readings, law }, coordinates, response, TOLERANCE)?;
    }

    Ok(Candidate {
        misfit: kept.misfit(&products.image(coordinates), *response),
        stop,
        ..candidate
    })
}
