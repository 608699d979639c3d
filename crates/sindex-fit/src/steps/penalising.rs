//! Where no penalty is named: whether the data needs a ridge.
//!
//! The plain fit comes first, since only it has standard errors and tests. A ridge replaces it if θ is not determined,
//! or if the rows are scarce or collinear and the plain fit pays for that on held-out rows.
//!
//! | A ridge is taken | Where |
//! |---|---|
//! | always | the rows are too few for the columns, a plane separates the labels, or a named link has dependent columns |
//! | if only it passes | the rows are scarce, or the columns nearly collinear |
//! | unless it is clearly worse | the same, with no link named, and a plain R² that falls on held-out rows; with few columns it must be better |
//!
//! In the last two cases the p-values stay those of the plain fit.

use std::fmt;

use crate::common::pass::LEAST_ORDERED_ROWS;
use crate::error::FitError;
use crate::observation::family::{Family, Likelihood};
use crate::penalty::Penalty;
use crate::problem::stop::StopReason;
use crate::samples::pooled::Pooled;
use crate::solve::solver::Solver;
use crate::steps::choice::{Choice, MANY_COLUMNS, choose};
use crate::steps::pipeline::Pipeline;
use crate::steps::report::Report;
use crate::steps::request::{LinkChoice, Request};
use crate::verdict::grade::Verdict;
use crate::verdict::reason::{Ambiguity, Defect, Reason};

/// With fewer rows than this for each column, or a larger condition number, a ridge may be worth its loss of errors.
const SCARCE_ROWS_PER_COLUMN: usize = 20;
const COLLINEAR_CONDITION: f64 = 100.0;
/// A link that was named keeps its plain fit down to this many, and below that if it passes.
const FEW_ROWS_PER_COLUMN: usize = 3;
/// A clear gain, as a share of what a constant leaves unexplained on held-out rows.
const CLEAR_GAIN: f64 = 0.01;
/// From this many columns on, a tuned ridge is seldom worse than none, and five folds too noisy to overrule that by less
/// than this loss.
const FAVOURING_COLUMNS: usize = 10;
const CLEAR_LOSS: f64 = -0.03;

/// Why a ridge was taken.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Need {
    Asked,
    Wide,
    Dependent,
    Separated,
    Overfit,
}

impl fmt::Display for Need {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Asked => "As asked,",
            Self::Wide => "The rows are too few for the columns, so",
            Self::Dependent => "Some columns are combinations of others, so",
            Self::Separated => "A plane separates some of the labels, so",
            Self::Overfit => "The rows are few for the columns, or those are nearly dependent, so",
        })
    }
}

/// A report, and the choices that led to it.
pub(crate) struct Chosen {
    pub(crate) report: Report,
    pub(crate) link: Option<Choice>,
    /// None if there is no ridge.
    pub(crate) need: Option<Need>,
    /// Those of the plain fit that a ridge has replaced.
    pub(crate) plain_p_values: Option<Vec<f64>>,
}

pub(crate) fn fit_and_choose(pipeline: &Pipeline, samples: Pooled) -> Result<Chosen, FitError> {
    let request = pipeline.request;
    let Some(shrunk) = &request.with_ridge().filter(|_| request.penalty == Penalty::Auto) else {
        return as_requested(pipeline, samples);
    };
    let with_ridge = |need: Need| {
        Ok::<_, FitError>(Chosen {
            report: Pipeline {
                request: shrunk,
                ..*pipeline
            }
            .report(samples)?,
            link: matches!(request.link, LinkChoice::Open(_)).then_some(Choice::LearnedWithRidge),
            need: Some(need),
            plain_p_values: None,
        })
    };

    let plain = as_requested(pipeline, samples)?;
    let Some(need) = need_of(request, samples, &plain.report) else {
        return Ok(plain);
    };
    let mut ridge = with_ridge(need)?;
    let is_favoured = samples.x.d() >= FAVOURING_COLUMNS && !is_of_intensities(request, &plain.report);
    let least_gain = if is_favoured { CLEAR_LOSS } else { CLEAR_GAIN };
    let predicts_better = gain_of(samples, request.family, &ridge.report, &plain.report) > least_gain;

    let is_better = match (passes(&ridge.report), passes(&plain.report)) {
        (true, false) => true,
        (_, true) => passes(&ridge.report) && predicts_better,
        // Of two failures, that of intensities says more, and otherwise the one that predicts is of more use.
        (false, false) if is_of_intensities(request, &plain.report) => false,
        (false, false) => need != Need::Overfit || (request.is_link_free && predicts_better),
    };
    if !is_better || !ridge.report.held_out_r_squared.is_finite() {
        return Ok(plain);
    }
    // Whether a column has any effect does not depend on how θ is shrunk.
    let plain_errors = plain.report.findings.standard_errors.filter(|_| need == Need::Overfit);
    ridge.plain_p_values = plain_errors.map(|errors| errors.p_values);
    Ok(ridge)
}

fn as_requested(pipeline: &Pipeline, samples: Pooled) -> Result<Chosen, FitError> {
    let (report, link) = match &pipeline.request.link {
        LinkChoice::Open(intensities) => {
            let (report, choice) = choose(pipeline, intensities, samples)?;
            (report, Some(choice))
        }
        _ => (pipeline.report(samples)?, None),
    };
    let need = (pipeline.request.penalty == Penalty::Ridge).then_some(Need::Asked);
    Ok(Chosen {
        report,
        link,
        need,
        plain_p_values: None,
    })
}

/// What a ridge might mend.
fn need_of(request: &Request, samples: Pooled, plain: &Report) -> Option<Need> {
    let (n, d) = (samples.n(), samples.x.d());
    let is_hard =
        n < SCARCE_ROWS_PER_COLUMN * d || plain.findings.condition.is_none_or(|found| found > COLLINEAR_CONDITION);
    let has_room = plain.quality.r_squared - plain.held_out_r_squared > CLEAR_GAIN;

    match plain.reason {
        // With fewer rows nothing can be held out twice, to choose a strength and to judge it.
        _ if request.solver != Solver::Auto || n < LEAST_ORDERED_ROWS => None,
        Reason::Hopeless(defect) if defect.is_of_labels() => None,
        Reason::Hopeless(Defect::TooFewRows { .. }) => Some(Need::Wide),
        Reason::Hopeless(_) => Some(Need::Dependent),
        Reason::NotUnique(Ambiguity::Separated { .. }) => Some(Need::Separated),
        _ if n <= d + 1 => Some(Need::Wide),
        _ if plain.findings.stop == StopReason::Exact => None,
        _ if is_of_intensities(request, plain) && passes(plain) && d >= MANY_COLUMNS => None,
        _ if !request.is_link_free && (passes(plain) || n >= FEW_ROWS_PER_COLUMN * d) => None,
        _ => (is_hard && has_room).then_some(Need::Overfit),
    }
}

fn passes(report: &Report) -> bool {
    report.reason.verdict() != Verdict::Failed
}

fn is_of_intensities(request: &Request, report: &Report) -> bool {
    matches!(request.link, LinkChoice::Open(_)) && report.findings.trained.predictor.response.is_even()
}

/// How much more of the deviance `own` explains than `other`, on the held-out rows of both; or NaN.
fn gain_of(samples: Pooled, family: Family, own: &Report, other: &Report) -> f64 {
    let mean = samples.mean_label();
    let likelihood = Likelihood::new(family, mean, Likelihood::FINEST);
    let [own, other] = [own, other].map(|report| report.unseen_predictions.iter().flatten());

    let (mut gain, mut total) = (0.0, 0.0);
    for (row, (&own, &other)) in own.zip(other).enumerate() {
        if !own.is_nan() && !other.is_nan() {
            let loss = |mean: f64| samples.weight_of(row) * likelihood.deviance(samples.labels[row], mean);
            gain += loss(other) - loss(own);
            total += loss(mean);
        }
    }
    gain / total
}
