//! Where no link is named: the choice between intensities and a learned link.
//!
//! Intensities are fitted first. The link is learned only if they leave a doubt, and held-out rows then decide.

use std::fmt;

use sindex_model::vector::{dot, norm, sum};

use crate::error::FitError;
use crate::learned::evidence::straight_r_squared;
use crate::learned::white::White;
use crate::observation::family::Likelihood;
use crate::observation::response::Response;
use crate::problem::stop::StopReason;
use crate::samples::pooled::Pooled;
use crate::steps::pipeline::{Examined, Pipeline};
use crate::steps::report::Report;
use crate::steps::request::LinkChoice;
use crate::vector::{centred, differences};
use crate::verdict::grade::Verdict;
use crate::verdict::trend::{BELIEVED_BELOW, Trend};

/// Without a background, labels whose mean is below this share of their mean size are too often negative for intensities.
const LEAST_POSITIVE_MEAN: f64 = 0.1;
/// Where fewer rows than this share have the rarer sign of z, the square is only one more rising link.
const LEAST_FOLDED_SHARE: f64 = 0.1;
/// An X with this many columns is a set of measurements, and no ordinary table.
const MANY_COLUMNS: usize = 50;
/// With fewer rows than this for each column, a learned link can find no more than a trend.
const SCARCE_ROWS_PER_COLUMN: usize = 3;
/// The likelier model stays unless the other predicts better by this many standard errors.
const CLEAR_LEAD: f64 = 2.0;

/// What was chosen, and why.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Choice {
    ExactIntensities,
    UndoubtedIntensities,
    IntensitiesPredict,
    NeitherPredicts,
    NotIntensities,
    LearnedPredicts,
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

    let examined = open.examine(samples)?;
    if examined.findings.stop == StopReason::Exact && !fits_any_labels(&examined) {
        return Ok((open.conclude(samples, examined)?, Choice::ExactIntensities));
    }
    let fitted = examined.findings.trained.predictor.apply(samples.x)?;
    let look_measured = is_folded(&fitted.z) || samples.x.d() >= MANY_COLUMNS || beats_a_plane(&examined)?;
    if fits_any_labels(&examined) || look_measured && is_beyond_learning(open, samples)? {
        return Ok((open.conclude(samples, examined)?, Choice::NeitherPredicts));
    }

    let mut of_intensities = None;
    if !examined.findings.leaves_a_trend {
        let report = open.conclude(samples, examined)?;
        if look_measured && passes(&report) {
            return Ok((report, Choice::UndoubtedIntensities));
        }
        of_intensities = Some(report);
    }

    let learned = report_under(LinkChoice::Learned)?;
    let lead_over_learned =
        |predictions: &[f64]| Some(lead(open, samples, predictions, learned.unseen_predictions.as_ref()?));
    let of_intensities = match of_intensities {
        Some(report) => report,
        // If even the rows that they were fitted to lose, their folds need not be fitted.
        None if !open.request.is_robust && lead_over_learned(&fitted.y).is_some_and(|lead| lead < -CLEAR_LEAD) => {
            return Ok((learned, Choice::LearnedPredicts));
        }
        None => report_under(LinkChoice::Known(intensities.clone()))?,
    };

    let least_lead = match (passes(&of_intensities), passes(&learned)) {
        (true, _) if look_measured => -CLEAR_LEAD,
        (_, true) => CLEAR_LEAD,
        (false, false)
            if look_measured && learned.held_out_r_squared <= 0.0 && of_intensities.quality.r_squared > 0.0 =>
        {
            return Ok((of_intensities, Choice::NeitherPredicts));
        }
        _ => 0.0,
    };
    let lead = of_intensities.unseen_predictions.as_deref().and_then(lead_over_learned);
    Ok(match lead {
        Some(lead) if lead > least_lead => (of_intensities, Choice::IntensitiesPredict),
        _ => (learned, Choice::LearnedPredicts),
    })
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
    let fitted = examined.findings.trained.predictor.apply(rows.x)?.y;
    Ok(rows.r_squared_at(rows.residual_norm(&fitted)) > straight_r_squared(&White::new(rows)?, rows))
}

/// Whether X is large, the rows are scarce, and the labels have no trend: learning would take long, and fail.
fn is_beyond_learning(open: &Pipeline, samples: Pooled) -> Result<bool, FitError> {
    let d = samples.x.d();
    if d < MANY_COLUMNS || samples.n() >= SCARCE_ROWS_PER_COLUMN * d {
        return Ok(false);
    }
    let white = White::new(samples)?;
    let trend = Trend {
        r_squared: straight_r_squared(&white, samples),
        slopes: white.rank() as f64,
    };
    Ok(trend.p_value(samples, open.request.family, 1.0) >= BELIEVED_BELOW)
}

/// By how many standard errors `one` predicts better than the `other`, on the rows that both predict.
fn lead(open: &Pipeline, samples: Pooled, one: &[f64], other: &[f64]) -> f64 {
    let likelihood = Likelihood::new(open.request.family, samples.mean_label(), Likelihood::FINEST);
    let rows: Vec<usize> = (0..samples.n())
        .filter(|&row| !one[row].is_nan() && !other[row].is_nan())
        .collect();
    let losses = |means: &[f64]| -> Vec<f64> {
        let loss = |&row: &usize| samples.weight_of(row) * likelihood.deviance(samples.labels[row], means[row]);
        rows.iter().map(loss).collect()
    };
    let gains = differences(&losses(other), &losses(one));
    sum(&gains) / norm(&centred(&gains))
}
