//! The verdict on a fit that no test on all rows has settled.

use sindex_model::vector::dot;

use crate::common::pass::{LEAST_ORDERED_ROWS, Scores, Unseen};
use crate::error::FitError;
use crate::observation::family::{Family, Likelihood};
use crate::observation::shape::Shape;
use crate::operator::moments::Moments;
use crate::samples::pooled::{Grouping, Pooled};
use crate::steps::findings::Findings;
use crate::steps::plane::trend_of_plane;
use crate::vector::{LEAST_SCALE, differences, minus, quantile, sorted};
use crate::verdict::grade::Verdict;
use crate::verdict::reason::{Reason, Standing};
use crate::verdict::trend::{BELIEVED_BELOW, Trend};

/// Rows are nearly parallel if the quartiles of their cosines with θ are within this ratio.
const PARALLEL_RATIO: f64 = 1.25;

/// A fit to some rows, and the predictions of those rows by fits that did not see them.
pub(super) struct Decision<'a> {
    pub(super) samples: Pooled<'a>,
    pub(super) family: Family,
    pub(super) findings: &'a Findings,
    pub(super) fitted: &'a [f64],
    /// NaN for the rows that small folds did not reach.
    pub(super) unseen: &'a [f64],
}

impl Decision<'_> {
    pub(super) fn scores(&self) -> Scores {
        Scores {
            r_squared: self.samples.r_squared_at(self.samples.residual_norm(self.fitted)),
            held_out_r_squared: self.samples.r_squared_of(self.unseen),
        }
    }

    pub(super) fn reason(&self) -> Result<Reason, FitError> {
        let of_shuffles = match self.findings.standing {
            Standing::Settled(reason) => return Ok(reason),
            Standing::Open(of_shuffles) => of_shuffles,
        };
        let scores = self.scores();
        if !(scores.r_squared > 0.0 && self.is_likelier_than_a_constant()) {
            return Ok(Reason::NoBetterThanConstant(scores));
        }
        if !scores.beat_a_constant() {
            let failure = of_shuffles.filter(|reason| reason.verdict() == Verdict::Failed);
            return Ok(failure.unwrap_or(self.does_not_predict(scores)));
        }

        if let Some(reason) = of_shuffles.filter(|_| self.unseen.iter().any(|prediction| prediction.is_nan())) {
            return Ok(reason);
        }

        let gains = self.row_gains()?;
        let unseen = Unseen {
            labels: self.samples.labels,
            predictions: self.unseen,
            counts: self.samples.counts,
            groups: self.samples.groups(),
            gains: gains.as_deref(),
        };
        // Each fold of a designed experiment has seen every x, so its order of the labels is no test.
        let is_designed = matches!(self.samples.grouping, Grouping::Designed { .. });
        if !is_designed && scores.pass_on(&unseen) || scores.are_plain(self.samples.n()) {
            return Ok(Reason::Predicts(scores));
        }

        let p_value = self.p_value_of_trend(scores, unseen.design_effect())?;
        if p_value < BELIEVED_BELOW {
            return Ok(Reason::HasTrend { scores, p_value });
        }
        Ok(of_shuffles.unwrap_or(self.does_not_predict(scores)))
    }

    fn does_not_predict(&self, scores: Scores) -> Reason {
        if self.samples.observations() < LEAST_ORDERED_ROWS as f64 {
            return Reason::TooFewToHoldOut(scores);
        }
        Reason::DoesNotPredict(scores)
    }

    fn is_likelier_than_a_constant(&self) -> bool {
        let (samples, mean) = (self.samples, self.samples.mean_label());
        let likelihood = Likelihood::new(self.family, mean, Likelihood::FINEST);
        let deviance = |means: &[f64]| samples.deviance(likelihood, &differences(means, samples.labels));
        self.family == Family::Gaussian || deviance(self.fitted) < deviance(&vec![mean; samples.n()])
    }

    fn p_value_of_trend(&self, scores: Scores, design_effect: f64) -> Result<f64, FitError> {
        // However a link bends, it has no more freedom than there are points.
        let among_points = match self.samples.grouping {
            Grouping::Designed { points } => Some(Trend {
                r_squared: scores.r_squared,
                slopes: points as f64 - 1.0,
            }),
            _ => None,
        };
        // A link that bends can follow a few large labels, so it is the plane that is tested.
        let has_room = self.samples.n() > self.samples.x.d();
        let may_follow_plane = has_room && (self.findings.spline.is_some() || self.is_monotone());
        let plane = may_follow_plane.then(|| trend_of_plane(self.samples)).transpose()?;
        let trends = plane.into_iter().chain(among_points);
        let p_values = trends.map(|trend| trend.p_value(self.samples, self.family, design_effect));
        Ok(p_values.fold(1.0, f64::min))
    }

    fn is_monotone(&self) -> bool {
        self.findings.spline.is_none() && self.findings.trained.predictor.response.shape == Shape::Monotone
    }

    /// How far each row lies from the centre of the link, unless that is monotone and has none, or z is little
    /// else than that distance.
    fn row_gains(&self) -> Result<Option<Vec<f64>>, FitError> {
        let findings = self.findings;
        if self.is_monotone() {
            return Ok(None);
        }

        let moments = Moments::of(self.samples.x, &self.samples.weights_or_ones())?;
        let is_centred = findings.spline.is_some() || findings.has_intercept;
        let moments = if is_centred { moments } else { moments.about_zero() };
        let lengths = moments.row_lengths(self.samples.x);

        let predictor = &findings.trained.predictor;
        let z = minus(
            &predictor.apply(self.samples.x)?.z,
            dot(&predictor.theta, &moments.means),
        );
        let alignments = sorted(
            z.iter()
                .zip(&lengths)
                .map(|(z, length)| z.abs() / length.max(LEAST_SCALE))
                .collect(),
        );
        let are_parallel = quantile(&alignments, 0.75) <= PARALLEL_RATIO * quantile(&alignments, 0.25);
        Ok((!are_parallel).then_some(lengths))
    }
}
