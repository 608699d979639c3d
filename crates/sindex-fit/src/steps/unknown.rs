//! A fit that learns its link.

use std::sync::Arc;

use crate::common::pass::LEAST_ORDERED_ROWS;
use crate::error::FitError;
use crate::learned::band::LinkCurve;
use crate::learned::errors::Uncertainty;
use crate::learned::evidence::Curvature;
use crate::learned::search::{Learned, Search};
use crate::learned::smoother::Bending;
use crate::learned::white::White;
use crate::observation::family::{Family, Likelihood};
use crate::observation::response::Response;
use crate::predictor::Predictor;
use crate::problem::trained::Trained;
use crate::progress::Progress;
use crate::samples::pooled::Pooled;
use crate::steps::findings::Findings;
use crate::steps::known::KnownLink;
use crate::steps::request::{Intercept, Request};
use crate::vector::differences;
use crate::verdict::held_out::{Folds, HeldOut};
use crate::verdict::hopeless::equal_labels;
use crate::verdict::reason::{Ambiguity, Defect, Reason, Standing};
use crate::verdict::standard_errors::StandardErrors;
use sindex_links::{Exp, Link, Logistic};

/// A straight link has a level and a slope, and the slope takes the place of θ's length.
const LEAST_EXTRA_UNKNOWNS: usize = 1;

pub(super) struct UnknownLink<'a> {
    pub(super) request: &'a Request,
    pub(super) progress: &'a Progress<'a>,
}

impl UnknownLink<'_> {
    pub(super) fn train(&self, samples: Pooled) -> Result<Trained, FitError> {
        let white = White::new(samples)?;
        Ok(trained(&white, &self.learn(samples, &white)?))
    }

    pub(super) fn examine(&self, samples: Pooled) -> Result<Findings, FitError> {
        let white = White::new(samples)?;
        let learned = self.learn(samples, &white)?;
        let trained = trained(&white, &learned);

        let obstacle = match find_defect(samples, &white) {
            Some(defect) => Some(Reason::Hopeless(defect)),
            None => self.separation(samples, &trained)?.map(Reason::NotUnique),
        };
        let uncertainty = obstacle.is_none().then(|| Uncertainty::new(samples, &white, &learned));
        let uncertainty = uncertainty.transpose()?;

        let errors = uncertainty.as_ref().map(|uncertainty| StandardErrors {
            theta: uncertainty.of_theta.clone(),
            p_values: uncertainty.p_values.clone(),
            intercept: None,
            offset: None,
            scaled_norm: f64::NAN,
        });
        Ok(Findings {
            trained,
            has_intercept: false,
            leaves_a_trend: false,
            standing: obstacle.map_or(Standing::Open(None), Standing::Settled),
            stop: learned.index.stop,
            agreement: learned.agreement,
            standard_errors: errors.filter(|errors| errors.theta.iter().all(|error| error.is_finite())),
            noise_growth: self.request.family.noise_growth(),
            condition: white.condition,
            saturated_rows: 0,
            rival: None,
            spline: Some(learned.spline(&white)),
            roughness_penalty: learned.roughness_penalty(),
            shrinkage: None,
            link_curve: uncertainty.map(|uncertainty| LinkCurve::new(&white, &learned, &uncertainty)),
        })
    }

    /// A curve, unless a straight link does as well.
    fn learn(&self, samples: Pooled, white: &White) -> Result<Learned, FitError> {
        let search = self.search(samples, white);
        let curved = search.learn(Bending::Free)?;

        let bends = match Curvature::of(samples, white, &curved, self.progress)? {
            Curvature::Absent => false,
            Curvature::Plain => true,
            Curvature::Doubtful => {
                let deviance = |bending: Bending| self.held_out_deviance(samples, white, bending);
                samples.n() >= LEAST_ORDERED_ROWS && deviance(Bending::Free)? < deviance(Bending::Straight)?
            }
        };
        if bends {
            Ok(curved)
        } else {
            search.learn(Bending::Straight)
        }
    }

    fn held_out_deviance(&self, samples: Pooled, white: &White, bending: Bending) -> Result<f64, FitError> {
        let train = |rows: Pooled| {
            let white = White::new(rows)?;
            Ok(trained(&white, &self.search(rows, &white).learn(bending)?))
        };
        let Some(HeldOut { predictions, .. }) = HeldOut::new(samples, white.rank(), Folds::USUAL, &train)? else {
            return Ok(f64::INFINITY);
        };

        let likelihood = Likelihood::new(self.request.family, samples.mean_label(), Likelihood::FINEST);
        Ok(samples.deviance(likelihood, &differences(&predictions, samples.labels)))
    }

    fn search<'s>(&'s self, samples: Pooled<'s>, white: &'s White) -> Search<'s> {
        let Request {
            family, restarts, seed, ..
        } = *self.request;
        Search {
            white,
            samples,
            family,
            restarts,
            seed,
            progress: self.progress,
        }
    }

    /// What a plane separates, a learned link does too, though its penalty may hide that. So the family's own
    /// regression is asked.
    fn separation(&self, samples: Pooled, trained: &Trained) -> Result<Option<Ambiguity>, FitError> {
        let link: Arc<dyn Link> = match self.request.family {
            Family::Poisson if samples.labels.contains(&0.0) => Arc::new(Exp),
            Family::Binomial if decides_all(samples, trained)? => {
                return Ok(Some(Ambiguity::Separated { rows: samples.n() }));
            }
            Family::Binomial => Arc::new(Logistic),
            Family::Poisson | Family::Gaussian => return Ok(None),
        };
        let regression = KnownLink {
            request: &Request {
                intercept: Intercept::With,
                ..self.request.clone()
            },
            response: &Response::new(link),
            progress: self.progress,
        };
        regression.separation(samples)
    }
}

/// Where every outcome is on its right side, the link steepens without end and θ can turn freely in the gap.
fn decides_all(samples: Pooled, trained: &Trained) -> Result<bool, FitError> {
    let means = trained.predictor.apply(samples.x)?.y;
    Ok(means
        .iter()
        .zip(samples.labels)
        .all(|(mean, &label)| mean.round() == label))
}

fn trained(white: &White, learned: &Learned) -> Trained {
    let theta = white.axis(&learned.index.direction).theta;
    Trained {
        predictor: Predictor::of_spline(learned.spline(white), theta),
        rank: white.rank(),
        unknowns: learned.index.unknowns(),
    }
}

fn find_defect(samples: Pooled, white: &White) -> Option<Defect> {
    let (n, unknowns) = (samples.n(), white.rank() + LEAST_EXTRA_UNKNOWNS);
    if n <= unknowns {
        let unknowns = samples.x.d() + LEAST_EXTRA_UNKNOWNS;
        return Some(Defect::TooFewRows { n, unknowns });
    }
    if white.rank() == 0 {
        return Some(Defect::ConstantColumns);
    }
    equal_labels(samples.labels)
}
