//! From rows to a verdict: leave out outliers, fit, hold rows out, and decide.

use std::sync::Arc;

use sindex_links::Linear;

use crate::error::FitError;
use crate::observation::response::Response;
use crate::observation::shape::Shape;
use crate::operator::moments::Moments;
use crate::problem::trained::Trained;
use crate::progress::Progress;
use crate::samples::{Samples, Subset};
use crate::solve::solver::Solver;
use crate::steps::findings::Findings;
use crate::steps::known::KnownLink;
use crate::steps::named_link::{self, NamedLink};
use crate::steps::outliers::{resistant_fit, ruinous_row};
use crate::steps::request::{LinkChoice, Request};
use crate::steps::unknown::UnknownLink;
use crate::vector::gathered;
use crate::verdict::grade::Verdict;
use crate::verdict::held_out::{self, HeldOut};
use crate::verdict::reason::{Defect, Reason, Scores, Standing};

/// From this many columns a fit with fewer rows than that, which must fail, gets no solver.
const COSTLY_COLUMNS: usize = 500;

/// Everything that a fit reports.
pub(crate) struct Report {
    pub(crate) findings: Findings,
    pub(crate) reason: Reason,
    pub(crate) quality: Quality,
    pub(crate) held_out_r_squared: f64,
    pub(crate) outliers: Outliers,
    pub(crate) named_link: Option<NamedLink>,
}

/// Of the rows that were fitted.
pub(crate) struct Quality {
    pub(crate) r_squared: f64,
    /// ‖prediction − y‖ / ‖y‖.
    pub(crate) residual: f64,
    pub(crate) noise: f64,
}

/// Rows by the numbers that messages give them.
pub(crate) enum Outliers {
    LeftOut(Vec<usize>),
    /// This one was fitted, and spoils the fit.
    Ruinous(usize),
}

pub(crate) struct Pipeline<'a> {
    pub(crate) request: &'a Request,
    pub(crate) progress: &'a Progress<'a>,
}

impl Pipeline<'_> {
    /// For rows of positive weight.
    pub(crate) fn report(&self, samples: Samples) -> Result<Report, FitError> {
        let (inliers, left_out) = self.without_outliers(samples)?;
        let findings = self.examine(inliers.samples())?;
        let fitted = findings.trained.predictor.apply(inliers.samples().x)?;
        let quality = Quality::new(inliers.samples(), &fitted.y, findings.trained.unknowns);

        let held_out = self.hold_out(samples, &findings)?;
        let scores = Scores {
            r_squared: quality.r_squared,
            held_out_r_squared: match (&held_out, findings.standing) {
                (Some(held_out), _) => r_squared_on(&inliers, &held_out.predictions),
                (None, Standing::Settled(Reason::ExactAndUnique)) => quality.r_squared,
                (None, _) => f64::NAN,
            },
        };
        let reason = self.decide(samples, findings.standing, held_out.as_ref(), scores)?;

        let mut outliers = Outliers::LeftOut(left_out);
        if let Some(held_out) = held_out.filter(|_| !self.request.is_robust) {
            let train = |rows: Samples| self.train(rows);
            let row = ruinous_row(samples, self.request.family, &fitted.y, &held_out, &train)?;
            outliers = row.map_or(outliers, |row| Outliers::Ruinous(samples.number_of(row)));
        }

        let mut named_link = None;
        if findings.spline.is_some() && reason.verdict() != Verdict::Failed {
            let family = self.request.family;
            named_link = named_link::find(inliers.samples(), family, &findings.trained, &fitted, self.progress)?;
        }

        Ok(Report {
            findings,
            reason,
            quality,
            held_out_r_squared: scores.held_out_r_squared,
            outliers,
            named_link,
        })
    }

    /// The whole estimator, without a verdict.
    pub(crate) fn train(&self, samples: Samples) -> Result<Trained, FitError> {
        if !self.request.is_robust {
            return self.train_on_all(samples);
        }
        Ok(resistant_fit(samples, self.request.family, &|rows| self.train_on_all(rows))?.trained)
    }

    fn train_on_all(&self, samples: Samples) -> Result<Trained, FitError> {
        match &self.request.link {
            LinkChoice::Known(response) => self.known(response).train(samples),
            LinkChoice::Learned => self.unknown().train(samples),
        }
    }

    fn examine(&self, samples: Samples) -> Result<Findings, FitError> {
        let x = samples.x;
        let is_too_wide = self.request.solver == Solver::Auto && x.n() < x.d() && x.d() >= COSTLY_COLUMNS;

        match (&self.request.link, is_too_wide) {
            (LinkChoice::Known(response), false) => self.known(response).examine(samples),
            (LinkChoice::Known(response), true) => self.known(response).give_up(samples),
            (LinkChoice::Learned, false) => self.unknown().examine(samples),
            (LinkChoice::Learned, true) => self.known(&Response::new(Arc::new(Linear))).give_up(samples),
        }
    }

    fn known<'a>(&'a self, response: &'a Response) -> KnownLink<'a> {
        let Self { request, progress } = *self;
        KnownLink {
            request,
            response,
            progress,
        }
    }

    fn unknown(&self) -> UnknownLink<'_> {
        let Self { request, progress } = *self;
        UnknownLink { request, progress }
    }

    /// The rows to fit, and the numbers of the others.
    fn without_outliers<'s>(&self, samples: Samples<'s>) -> Result<(Subset<'s>, Vec<usize>), FitError> {
        let mut is_kept = vec![true; samples.n()];
        if self.request.is_robust && samples.n() > samples.x.d() {
            is_kept = resistant_fit(samples, self.request.family, &|rows| self.train_on_all(rows))?.is_kept;
        }

        let left_out = (0..samples.n())
            .filter(|&row| !is_kept[row])
            .map(|row| samples.number_of(row));
        Ok((samples.subset(|row| is_kept[row])?, left_out.collect()))
    }

    /// None where there are no rows to spare, or where θ is recovered: it then fits each fold exactly as well.
    fn hold_out(&self, samples: Samples, findings: &Findings) -> Result<Option<HeldOut>, FitError> {
        match findings.standing {
            Standing::Settled(Reason::ExactAndUnique | Reason::Hopeless(Defect::TooFewRows { .. })) => Ok(None),
            _ => HeldOut::new(samples, findings.trained.rank, &|rows| self.train(rows)).map(Some),
        }
    }

    fn decide(
        &self,
        samples: Samples,
        standing: Standing,
        held_out: Option<&HeldOut>,
        scores: Scores,
    ) -> Result<Reason, FitError> {
        let of_shuffles = match standing {
            Standing::Settled(reason) => return Ok(reason),
            Standing::Open(of_shuffles) => of_shuffles,
        };
        let least = held_out::LEAST_ROWS;
        let Some(held_out) = held_out.filter(|_| samples.n() >= least) else {
            return Ok(of_shuffles.unwrap_or(Reason::TooFewToHoldOut { least }));
        };

        if scores.held_out_r_squared > 0.0 && held_out.follows(samples.labels, self.row_gains(samples)?.as_deref()) {
            return Ok(Reason::Predicts(scores));
        }
        Ok(of_shuffles.unwrap_or(Reason::DoesNotPredict(scores)))
    }

    /// How far each row lies from the centre of the link, unless that is monotone and has none.
    fn row_gains(&self, samples: Samples) -> Result<Option<Vec<f64>>, FitError> {
        let moments = || Moments::of(samples.x, &samples.weights_or_ones());
        let moments = match &self.request.link {
            LinkChoice::Known(response) if response.shape == Shape::Monotone => return Ok(None),
            LinkChoice::Known(_) if !self.request.fits_intercept => moments()?.about_zero(),
            _ => moments()?,
        };
        Ok(Some(moments.row_lengths(samples.x)))
    }
}

impl Quality {
    fn new(samples: Samples, predictions: &[f64], unknowns: f64) -> Self {
        let residual_norm = samples.residual_norm(predictions);
        let root_mean_weight = samples.norm_of(&vec![1.0; samples.n()]) / (samples.n() as f64).sqrt();
        let degrees_of_freedom = (samples.n() as f64 - unknowns).max(0.0);
        Self {
            r_squared: samples.r_squared_at(residual_norm),
            residual: residual_norm / samples.norm_of(samples.labels),
            noise: residual_norm / root_mean_weight / degrees_of_freedom.sqrt(),
        }
    }
}

/// The R² of `predictions` for all rows, on some of them.
fn r_squared_on(subset: &Subset, predictions: &[f64]) -> f64 {
    let samples = subset.samples();
    samples.r_squared_at(samples.residual_norm(&gathered(predictions, &subset.rows)))
}
