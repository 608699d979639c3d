//! A fit under a ridge penalty.
//!
//! A learned link starts as the family's own. It bends only if a curve clearly fits the indices that rows get when they
//! are left out, since a row's own index has been pulled towards its label.

use sindex_model::Matrix;

use crate::common::agreement::Agreement;
use crate::error::FitError;
use crate::learned::band::LinkCurve;
use crate::observation::family::Likelihood;
use crate::observation::response::Response;
use crate::observation::spline::{Outer, Spline};
use crate::predictor::Predictor;
use crate::problem::stop::StopReason;
use crate::problem::trained::Trained;
use crate::progress::Progress;
use crate::ridge::{Regression, Ridge, Shrinkage};
use crate::samples::pooled::Pooled;
use crate::steps::findings::Findings;
use crate::steps::request::{Intercept, Request};
use crate::steps::unknown::UnknownLink;
use crate::vector::{LEAST_SCALE, differences, extremes, times};
use crate::verdict::hopeless::equal_labels;
use crate::verdict::reason::{Defect, Reason, Standing};

/// A curve must lower the deviance by this many variances of a row for each of its unknowns.
const GAIN_OF_AN_UNKNOWN: f64 = 4.0;
/// With fewer unknowns than this it is a straight line.
const LEAST_CURVED_UNKNOWNS: f64 = 2.5;

/// For the limits of predictions the link is as good as straight, under this penalty on its bends.
const STIFF: f64 = 1e4;

pub(super) struct Shrunk<'a> {
    pub(super) request: &'a Request,
    pub(super) progress: &'a Progress<'a>,
}

impl Shrunk<'_> {
    pub(super) fn train(&self, samples: Pooled) -> Result<Trained, FitError> {
        Ok(self.fit(samples)?.0)
    }

    pub(super) fn examine(&self, samples: Pooled) -> Result<Findings, FitError> {
        let (trained, shrinkage) = self.fit(samples)?;
        let is_constant = trained.rank <= usize::from(self.has_known_intercept());
        let defect = equal_labels(samples.labels).or(is_constant.then_some(Defect::ConstantColumns));

        let spline = trained.predictor.spline.as_deref().cloned();
        let range = extremes(&trained.predictor.apply(samples.x)?.z);
        Ok(Findings {
            has_intercept: self.has_known_intercept(),
            standing: defect.map_or(Standing::Open(None), |defect| {
                Standing::Settled(Reason::Hopeless(defect))
            }),
            leaves_a_trend: false,
            stop: StopReason::Converged,
            agreement: Agreement { starts: 1, agreeing: 1 },
            standard_errors: None,
            noise_growth: self.request.family.noise_growth(),
            condition: None,
            saturated_rows: 0,
            rival: None,
            link_curve: spline.as_ref().map(|spline| LinkCurve::without_band(spline, range)),
            spline,
            roughness_penalty: STIFF,
            shrinkage: Some(shrinkage),
            trained,
        })
    }

    fn has_known_intercept(&self) -> bool {
        self.request.link.response().is_some() && self.request.intercept != Intercept::Without
    }

    fn fit(&self, samples: Pooled) -> Result<(Trained, Shrinkage), FitError> {
        let (family, known) = (self.request.family, self.request.link.response());
        let of_family = Response::new(Outer::of(family).link());
        let response = known.unwrap_or(&of_family);
        let has_intercept = known.is_none() || self.has_known_intercept();
        let ridge = Regression::new(samples, response, family, has_intercept)?.best(self.progress)?;

        let (mut shrinkage, rank) = (ridge.shrinkage, ridge.rank + usize::from(self.has_known_intercept()));
        let predictor = match known {
            Some(response) => Predictor::of_response(response.clone(), ridge.theta).with_intercept(ridge.intercept),
            None => {
                // θ gets the length 1 in standard units, and the link takes up its scale.
                let length = ridge.length.max(LEAST_SCALE);
                shrinkage.strength *= length * length;
                let spline = self.link_of(samples, &ridge, length)?;
                Predictor::of_spline(spline, times(&ridge.theta, length.recip()))
            }
        };
        let trained = Trained {
            predictor,
            rank,
            unknowns: shrinkage.freedom + f64::from(has_intercept),
        };
        Ok((trained, shrinkage))
    }

    /// As a function of ⟨x, θ⟩ over the `length`.
    fn link_of(&self, samples: Pooled, ridge: &Ridge, length: f64) -> Result<Spline, FitError> {
        let Self { request, progress } = *self;
        let unseen: Vec<f64> = ridge
            .unseen
            .iter()
            .map(|value| (value - ridge.intercept) / length)
            .collect();
        let straight = Spline::straight(ridge.intercept, length, Outer::of(request.family));
        // Rows that are left out of a near constant run against their labels, which is no curve.
        if ridge.shrinkage.freedom < 1.0 || !unseen.iter().all(|z| z.abs() < crate::error::VALUE_LIMIT) {
            return Ok(straight);
        }

        let index = Matrix::from_f64(samples.n(), 1, unseen)?;
        let curved = UnknownLink { request, progress }.train(samples.with_x(&index))?;
        let factor = curved.predictor.theta[0];
        let Some(curve) = curved.predictor.spline.as_deref().filter(|_| factor > 0.0) else {
            return Ok(straight);
        };
        let curve = curve.clone().of_multiple(factor);

        let likelihood = Likelihood::new(request.family, samples.mean_label(), Likelihood::FINEST);
        let deviance = |link: &Spline, x: &Matrix, theta: Vec<f64>| {
            let means = Predictor::of_spline(link.clone(), theta).apply(x)?.y;
            Ok::<_, FitError>(samples.deviance(likelihood, &differences(&means, samples.labels)))
        };
        let unseen_deviance = deviance(&curve, &index, vec![1.0])?;
        let gain = (ridge.unseen_deviance - unseen_deviance) / unseen_deviance * samples.observations();
        let bends = curved.unknowns > LEAST_CURVED_UNKNOWNS && gain > GAIN_OF_AN_UNKNOWN * curved.unknowns;

        // Among rows that share their x, a left-out index falls as the label rises. A curve that follows that is no
        // better on the fit's own indices.
        let on_own = |link: &Spline| deviance(link, samples.x, times(&ridge.theta, length.recip()));
        let is_real =
            bends && (ridge.shrinkage.freedom > samples.n() as f64 / 2.0 || on_own(&curve)? < on_own(&straight)?);
        Ok(if is_real { curve } else { straight })
    }
}
