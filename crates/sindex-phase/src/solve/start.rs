//! One start: from a random field to the bottom of a valley.

use sindex_fit::StopReason;
use sindex_model::Stream;

use super::vamp::{Noise, PAST_PLATEAU, Vamp};
use super::{descent, outliers, raar};
use crate::error::PhaseError;
use crate::observation::loss::{LabelLoss, Law};
use crate::operator::products::{Prior, Products};
use crate::problem::{Candidate, Problem};
use crate::vector::{Complex, modulus, norm, scale};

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
    Plan::Pass(Vamp { prior, damping, noise })
}

/// In the order tried. Slow damping serves rows of 0 and 1, and whitening a θ in X's weak directions.
const PLANS: [Plan; 6] = [
    pass(Prior::Isotropic, 0.7, Noise::Learned),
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
    let mut candidate = Candidate {
        coordinates: Vec::new(),
        response: problem.readings.guess,
        outliers: Vec::new(),
        misfit: f64::INFINITY,
        stop: StopReason::Steps,
    };

    let Plan::Pass(vamp) = PLANS[index % PLANS.len()] else {
        candidate.coordinates = random_point(products, stream);
        return reflect(problem, products, candidate);
    };
    let is_robust = problem.readings.model.is_robust;
    let estimate = vamp.run(products, &problem.amplitudes(candidate.response), is_robust, stream)?;
    candidate.coordinates = estimate.coordinates;
    candidate.outliers = outliers::worst(problem, estimate.suspects);

    let settled = settle(problem, products, candidate.clone())?;
    let is_sure_of_valley = vamp.noise == Noise::Learned && estimate.variance < PAST_PLATEAU;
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

/// Coordinates for which |z|² has a mean of about 1.
pub(super) fn random_point(products: &Products, stream: &mut Stream) -> Vec<Complex> {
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
fn settle(problem: &Problem, products: &mut Products, mut candidate: Candidate) -> Result<Candidate, PhaseError> {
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
