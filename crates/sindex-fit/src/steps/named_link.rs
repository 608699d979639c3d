//! Whether a link with a name fits as well as the one that was learned.

use serde::Serialize;
use sindex_model::Matrix;
use sindex_model::vector::sum;

use crate::error::FitError;
use crate::observation::family::{Family, Likelihood};
use crate::observation::response::Response;
use crate::predictor::Prediction;
use crate::problem::trained::Trained;
use crate::progress::Progress;
use crate::samples::given::Samples;
use crate::samples::pooled::Pooled;
use crate::samples::pooling::Pool;
use crate::steps::known::KnownLink;
use crate::steps::request::{Intercept, LinkChoice, Request};
use crate::vector::{ascending_order, differences, gathered, weighted_mean};

/// The links that are tried for each family, the plainest first.
const OF_MEASUREMENTS: &[&str] = &[
    "linear",
    "quadratic",
    "exp",
    "logistic",
    "tanh",
    "softplus",
    "abs",
    "relu",
];
const OF_COUNTS: &[&str] = &["exp", "quadratic", "linear", "softplus"];
const OF_OUTCOMES: &[&str] = &["logistic"];

/// A named link is fitted to the rows' means in so many equal steps of z, which loses nothing that matters.
const MOST_BINS: f64 = 1000.0;
const STARTS: usize = 4;
/// It fits as well if its deviance exceeds the spline's by no more than χ² does within this many standard deviations.
const CHI_SQUARED_DEVIATIONS: f64 = 3.0;

/// A link that, with an intercept, fits as well as the learned one.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct NamedLink {
    /// Its name.
    pub link: &'static str,
    /// Whether it needs an offset too.
    pub offset: bool,
}

/// Fits σ(a·z + c), and then σ(a·z + c) + b, along the z of `fitted`.
pub(super) fn find(
    samples: Pooled,
    family: Family,
    learned: &Trained,
    fitted: &Prediction,
    progress: &Progress,
) -> Result<Option<NamedLink>, FitError> {
    let likelihood = Likelihood::new(family, samples.mean_label(), Likelihood::FINEST);
    let deviance = |means: &[f64]| samples.deviance(likelihood, &differences(means, samples.labels));
    let least_deviance = deviance(&fitted.y);
    let dispersion = least_deviance / (samples.observations() - learned.unknowns);
    let dispersion = if family == Family::Gaussian {
        dispersion
    } else {
        dispersion.max(1.0)
    };

    let bins = Bins::new(samples, &fitted.z)?;
    let all_z = Matrix::from_f64(samples.n(), 1, &fitted.z)?;
    for named in candidates(family) {
        let trained = bins.train(&named, family, progress)?;

        // Both have turned θ, which takes all but one of its degrees of freedom.
        let spare = (learned.unknowns - (learned.rank - 1) as f64 - trained.unknowns).max(1.0);
        let allowance = dispersion * (spare + CHI_SQUARED_DEVIATIONS * (2.0 * spare).sqrt());
        if deviance(&trained.predictor.apply(&all_z)?.y) <= least_deviance + allowance {
            return Ok(Some(named));
        }
    }
    Ok(None)
}

fn candidates(family: Family) -> impl Iterator<Item = NamedLink> {
    let (links, offsets): (_, &[bool]) = match family {
        Family::Gaussian => (OF_MEASUREMENTS, &[false, true]),
        Family::Poisson => (OF_COUNTS, &[false]),
        Family::Binomial => (OF_OUTCOMES, &[false]),
    };
    let with_offset = move |&offset: &bool| links.iter().map(move |&link| NamedLink { link, offset });
    offsets.iter().flat_map(with_offset)
}

struct Bins {
    z: Matrix<'static>,
    labels: Vec<f64>,
    weights: Vec<f64>,
}

impl Bins {
    fn new(samples: Pooled, z: &[f64]) -> Result<Self, FitError> {
        let order = ascending_order(z);
        let (low, high) = (z[order[0]], z[order[z.len() - 1]]);
        let bin = |row: usize| (MOST_BINS * (z[row] - low) / (high - low)) as usize;
        let runs: Vec<&[usize]> = order.chunk_by(|&a, &b| bin(a) == bin(b)).collect();

        let weights = samples.weights_or_ones();
        let means = |values: &[f64]| -> Vec<f64> {
            let mean = |run: &&[usize]| weighted_mean(&gathered(values, run), &gathered(&weights, run));
            runs.iter().map(mean).collect()
        };
        Ok(Self {
            z: Matrix::from_f64(runs.len(), 1, means(z))?,
            labels: means(samples.labels),
            weights: runs.iter().map(|run| sum(&gathered(&weights, run))).collect(),
        })
    }

    fn train(&self, named: &NamedLink, family: Family, progress: &Progress) -> Result<Trained, FitError> {
        let mut response = Response::new(sindex_links::parse(named.link)?);
        response.fits_offset = named.offset;
        let request = Request {
            family,
            intercept: Intercept::With,
            restarts: Some(STARTS),
            ..Request::new(LinkChoice::Known(response.clone()))
        };

        let known = KnownLink {
            request: &request,
            response: &response,
            progress,
        };
        let samples = Samples::new(&self.z, &self.labels).with_weights(&self.weights);
        known.train(Pool::new(samples, family)?.samples())
    }
}
