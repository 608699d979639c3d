//! Where no link is named: the choice between intensities and a learned link.
//!
//! Intensities are fitted first. The link is learned only if they leave a doubt, and held-out rows then decide.
//!
//! 1. Labels that are often negative are no intensities, unless there is an offset.
//! 2. Intensities that fit exactly are taken.
//! 3. So are those that pass the verdict and look measured, if a score test finds no call for an intercept or another
//!    curve. They look measured if z takes both signs, if they clearly beat a plane, or if X has many columns.
//! 4. Otherwise the link is learned too. Intensities that pass and look measured stay unless they lose by two standard
//!    errors; any others must win by as much against a learned link that passes.

use std::fmt;

use sindex_model::vector::{dot, norm, sum};

use crate::error::FitError;
use crate::observation::family::{Family, Likelihood};
use crate::observation::response::Response;
use crate::problem::stop::StopReason;
use crate::samples::pooled::Pooled;
use crate::steps::pipeline::{Examined, Pipeline};
use crate::steps::plane::trend_of_plane;
use crate::steps::report::Report;
use crate::steps::request::LinkChoice;
use crate::vector::centred;
use crate::verdict::grade::Verdict;
use crate::verdict::trend::BELIEVED_BELOW;

/// Without a background, labels whose mean is below this share of their mean size are too often negative for intensities.
const LEAST_POSITIVE_MEAN: f64 = 0.1;
/// Where fewer rows than this share have the rarer sign of z, the square is only one more rising link.
const LEAST_FOLDED_SHARE: f64 = 0.1;
/// An X with this many columns is a set of measurements, and no ordinary table.
pub(super) const MANY_COLUMNS: usize = 50;
/// With fewer rows than this for each column, a learned link can find no more than a trend.
const SCARCE_ROWS_PER_COLUMN: usize = 3;
/// The likelier model stays unless the other predicts better by this many standard errors.
const CLEAR_LEAD: f64 = 2.0;
/// A square beats a plane if it lowers the deviance by this much.
const CLEAR_DEVIANCE: f64 = 10.0;
/// On fewer rows, no test would see that the square is the wrong curve.
const LEAST_TREND_ROWS: usize = 50;

/// What was chosen, and why.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Choice {
    ExactIntensities,
    UndoubtedIntensities,
    IntensitiesPredict,
    NeitherPredicts,
    NotIntensities,
    LearnedPredicts,
    LearnedWithRidge,
}

impl fmt::Display for Choice {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::ExactIntensities => "the labels are taken as intensities, which fit exactly",
            Self::UndoubtedIntensities => {
                "the labels are taken as intensities, which predict held-out rows and leave no trend"
            }
            Self::IntensitiesPredict => {
                "the labels are taken as intensities, which predict held-out rows at least as well as a learned link"
            }
            Self::NeitherPredicts => {
                "the labels are taken as intensities, since no other link has rows enough or does better"
            }
            Self::LearnedWithRidge => "the link is learned, since intensities do not explain the labels as well",
            Self::NotIntensities => "the link is learned, since the labels are too often negative for intensities",
            Self::LearnedPredicts => {
                "the link is learned, which predicts held-out rows at least as well as intensities do"
            }
        })
    }
}

/// The pipeline's request has the open link of these `intensities`.
pub(crate) fn choose(open: &Pipeline, intensities: &Response, samples: Pooled) -> Result<(Report, Choice), FitError> {
    let report_under = |link: LinkChoice| {
        let request = &open.request.with_link(link);
        Pipeline { request, ..*open }.report(samples)
    };
    if !intensities.fits_offset && are_often_negative(samples) {
        return Ok((report_under(LinkChoice::Learned)?, Choice::NotIntensities));
    }

    // Intensities that need no rival.
    let examined = open.examine(samples)?;
    if fits_any_labels(&examined) {
        return Ok((open.conclude(samples, examined)?, Choice::NeitherPredicts));
    }
    if examined.findings.stop == StopReason::Exact {
        return Ok((open.conclude(samples, examined)?, Choice::ExactIntensities));
    }
    let fitted = examined.findings.trained.predictor.apply(samples.x)?;
    let look_measured = is_folded(&fitted.z) || samples.x.d() >= MANY_COLUMNS || beats_a_plane(&examined)?;
    if look_measured && is_beyond_learning(open, samples)? {
        return Ok((open.conclude(samples, examined)?, Choice::NeitherPredicts));
    }
    let undoubted = (!examined.findings.leaves_a_trend).then(|| open.conclude(samples, examined));
    let undoubted = match undoubted.transpose()? {
        Some(report) if look_measured && passes(&report) => return Ok((report, Choice::UndoubtedIntensities)),
        report => report,
    };

    let rival = Rival {
        samples,
        family: open.request.family,
        learned: report_under(LinkChoice::Learned)?,
    };
    let of_intensities = match undoubted {
        Some(report) => report,
        // If even the rows that they were fitted to lose, their folds need not be fitted.
        None if !open.request.is_robust && rival.lead_of(&fitted.y) < -CLEAR_LEAD => {
            return Ok((rival.learned, Choice::LearnedPredicts));
        }
        None => report_under(LinkChoice::Known(intensities.clone()))?,
    };
    Ok(rival.or(of_intensities, look_measured))
}

/// A learned link, to compare intensities with.
struct Rival<'a> {
    samples: Pooled<'a>,
    family: Family,
    learned: Report,
}

impl Rival<'_> {
    /// The one that held-out rows prefer.
    fn or(self, intensities: Report, look_measured: bool) -> (Report, Choice) {
        let learns_nothing = self.learned.held_out_r_squared <= 0.0;
        let least_lead = match (passes(&intensities), passes(&self.learned)) {
            (true, _) if look_measured => -CLEAR_LEAD,
            (_, true) => CLEAR_LEAD,
            (false, false) if look_measured && learns_nothing && intensities.quality.r_squared > 0.0 => {
                return (intensities, Choice::NeitherPredicts);
            }
            _ => 0.0,
        };
        match &intensities.unseen_predictions {
            Some(predictions) if self.lead_of(predictions) > least_lead => (intensities, Choice::IntensitiesPredict),
            _ => (self.learned, Choice::LearnedPredicts),
        }
    }

    /// By how many standard errors these `predictions` beat its held-out ones, on the rows that have both; or NaN.
    fn lead_of(&self, predictions: &[f64]) -> f64 {
        let (samples, own) = (self.samples, self.learned.unseen_predictions.iter().flatten());
        let likelihood = Likelihood::new(self.family, samples.mean_label(), Likelihood::FINEST);
        let gain = |(row, (&own, &other)): (usize, (&f64, &f64))| {
            let loss = |mean: f64| likelihood.deviance(samples.labels[row], mean);
            (!own.is_nan() && !other.is_nan()).then(|| samples.weight_of(row) * (loss(own) - loss(other)))
        };
        let gains: Vec<f64> = own.zip(predictions).enumerate().filter_map(gain).collect();
        sum(&gains) / norm(&centred(&gains))
    }
}

fn passes(report: &Report) -> bool {
    report.reason.verdict() != Verdict::Failed
}

fn are_often_negative(samples: Pooled) -> bool {
    let weights = samples.weights_or_ones();
    let sizes: Vec<f64> = samples.labels.iter().map(|label| label.abs()).collect();
    dot(samples.labels, &weights) < LEAST_POSITIVE_MEAN * dot(&sizes, &weights)
}

fn fits_any_labels(examined: &Examined) -> bool {
    examined.inliers.rows.len() as f64 <= examined.findings.trained.unknowns
}

fn is_folded(z: &[f64]) -> bool {
    let negative = z.iter().filter(|&&z| z < 0.0).count() as f64 / z.len() as f64;
    negative.min(1.0 - negative) >= LEAST_FOLDED_SHARE
}

/// A plane has an unknown more, so only labels that really curve as a square through the origin does lose by it.
fn beats_a_plane(examined: &Examined) -> Result<bool, FitError> {
    let rows = examined.inliers.samples();
    if rows.n() < LEAST_TREND_ROWS {
        return Ok(false);
    }
    let fitted = examined.findings.trained.predictor.apply(rows.x)?.y;
    let (of_square, of_plane) = (
        rows.r_squared_at(rows.residual_norm(&fitted)),
        trend_of_plane(rows)?.r_squared,
    );
    Ok(rows.observations() * ((1.0 - of_plane) / (1.0 - of_square)).ln() > CLEAR_DEVIANCE)
}

/// Whether X is large, the rows are scarce, and the labels have no trend: learning would take long, and fail.
fn is_beyond_learning(open: &Pipeline, samples: Pooled) -> Result<bool, FitError> {
    let d = samples.x.d();
    if open.request.is_penalised() || d < MANY_COLUMNS || samples.n() >= SCARCE_ROWS_PER_COLUMN * d {
        return Ok(false);
    }
    Ok(trend_of_plane(samples)?.p_value(samples, open.request.family, 1.0) >= BELIEVED_BELOW)
}
