//! The errors of repeats at d = ∞, and how far along their path the limit is known.
//!
//! Each repeat has a coarse run on a quarter of its rows. A share of the gap between their means, less what chance explains,
//! counts as bias, and joins the standard error.

use sindex_network::Teacher;

use crate::point::PathPoint;
use crate::run::TrialResult;
use crate::settings::Resolved;

/// That share. A bias of order 1/rows would leave a third. Under unbounded labels it falls far more slowly.
const SHARE_OF_BOUNDED: f64 = 0.5;
const SHARE_OF_UNBOUNDED: f64 = 1.0;
/// The limit is known while the errors of these are at most `MOST_ERROR`, or that share of a value above 1.
const CHECKED: [&str; 2] = ["overlap_sq", "norm"];
const MOST_ERROR: f64 = 0.025;
/// The points of a long path at which that is checked.
const MOST_CHECKS: usize = 512;

#[derive(Debug, Clone, Copy)]
pub(super) struct Limit {
    share: f64,
    /// The first point at which it is not known.
    pub(super) unknown_from: Option<PathPoint>,
}

/// Of some repeats.
struct Mean {
    value: f64,
    /// Its squared standard error; 0 for one repeat.
    variance: f64,
}

impl Limit {
    pub(super) fn new(settings: &Resolved, trials: &[TrialResult]) -> Self {
        let link = Teacher::parse(&settings.link)
            .ok()
            .and_then(|teacher| teacher.link().cloned());
        let is_bounded = link.is_some_and(|link| (link.range().1 - link.range().0).is_finite());
        let mut limit = Self {
            share: if is_bounded {
                SHARE_OF_BOUNDED
            } else {
                SHARE_OF_UNBOUNDED
            },
            unknown_from: None,
        };

        // The longest path. A repeat that has ended before stays where it is.
        let paths = kept(trials).map(|trial| &trial.path[..]);
        let end = |path: &[PathPoint]| path.last().map_or(0.0, PathPoint::position);
        let path = paths.max_by(|a, b| end(a).total_cmp(&end(b))).unwrap_or_default();
        let is_known = |point: &PathPoint, name| {
            let value = |trial: &TrialResult| trial.value_at(point.position().min(end(&trial.path)), name);
            limit.is_known(trials, value)
        };
        let mut checked = path.iter().step_by(path.len() / MOST_CHECKS + 1).chain(path.last());
        let unknown_from = checked.find(|point| !CHECKED.into_iter().all(|name| is_known(point, name)));
        limit.unknown_from = unknown_from.copied();
        limit
    }

    fn is_known(&self, trials: &[TrialResult], field: impl Fn(&TrialResult) -> Option<f64>) -> bool {
        let Some(mean) = Mean::of(kept(trials).map(&field)) else {
            return true;
        };
        mean.variance.sqrt().hypot(self.bias(trials, field)) <= MOST_ERROR * mean.value.max(1.0)
    }

    /// How far the mean of `field` may be from its limit for want of rows. It is infinite if a coarse run lacks the field.
    pub(super) fn bias(&self, trials: &[TrialResult], field: impl Fn(&TrialResult) -> Option<f64>) -> f64 {
        let measured = || kept(trials).filter(|trial| field(trial).is_some());
        let fine = Mean::of(measured().map(&field));
        let coarse = Mean::of(measured().map(|trial| field(trial.coarse.as_deref()?)));
        fine.zip(coarse).map_or(f64::INFINITY, |(fine, coarse)| {
            let unexplained = (fine.value - coarse.value).powi(2) - fine.variance - coarse.variance;
            self.share * unexplained.max(0.0).sqrt()
        })
    }
}

impl Mean {
    /// `None` if there are no values, or one is missing.
    fn of(values: impl Iterator<Item = Option<f64>>) -> Option<Self> {
        let values: Vec<f64> = values.collect::<Option<_>>()?;
        let count = values.len() as f64;
        let value = values.iter().sum::<f64>() / count;
        let squares: f64 = values.iter().map(|other| (other - value).powi(2)).sum();
        let variance = squares / (count * (count - 1.0).max(1.0));
        (!values.is_empty()).then_some(Self { value, variance })
    }
}

fn kept(trials: &[TrialResult]) -> impl Iterator<Item = &TrialResult> {
    trials.iter().filter(|trial| !trial.diverged())
}
