//! A search for the value at which half of the trials succeed.
//!
//! It begins with a survey of the whole range. Each later round tries two values, one on each side of the threshold
//! as it is then known, where a trial says most about both its place and the curve's slope. The interval holds every
//! threshold that the `likelihood` allows, and the `shape` of the counts says whether there is just one.

mod likelihood;
mod shape;

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::estimate::Estimate;
use likelihood::{Fit, Likelihood};
pub use shape::Trend;
use shape::{Count, rises_and_falls};

/// The fall of the log likelihood at the ends of the interval. For a fixed number of trials it would be 1.92; a search
/// that places its trials by their outcomes, and stops once its interval is narrow, needs this to cover 95%.
const FALL_AT_ENDS: f64 = 2.55;
/// Trials are placed by a wider interval, so that they still test the thresholds that it only just leaves out.
const FALL_TO_STEER: f64 = 2.85;
/// The survey tries the ends of this many equal parts of the range, each with so many trials.
const SURVEY_PARTS: usize = 8;
const SURVEY_TRIALS: usize = 2;
/// A surveyed value that contradicts the threshold gets twice the trials in each round, up to this many.
const MOST_TRIALS_IN_DOUBT: usize = 32;
/// A search does not end on a value before this many trials, since fewer may by chance split as if at a jump.
const LEAST_TRIALS: usize = 64;
/// A round has at least this many trials, and later this share of those so far.
const LEAST_ROUND: usize = 8;
const ROUND_SHARE: f64 = 1.0 / 6.0;
/// The distance of a trial from the threshold, in widths of the curve: there about a third and two thirds succeed.
const PROBE_WIDTHS: f64 = 0.5;
/// The least and the most distance, as shares of the interval. The first cuts a gap between failure and success in
/// three. The second draws the trials in as the interval shrinks, so that a lopsided curve cannot bias it.
const LEAST_PROBE_SHARE: f64 = 1.0 / 6.0;
const MOST_PROBE_SHARE: f64 = 0.5;

/// The half width that a search's interval is to have.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Within {
    /// In the value's own unit.
    Absolute(f64),
    /// As a share of the value, which must be positive. The search is then even in its logarithm.
    Relative(f64),
}

impl Within {
    /// A value on the scale on which the search is even.
    pub(crate) fn straighten(self, value: f64) -> f64 {
        match self {
            Self::Absolute(_) => value,
            Self::Relative(_) => value.ln(),
        }
    }

    /// The inverse of [`Self::straighten`].
    pub(crate) fn bend(self, straight: f64) -> f64 {
        match self {
            Self::Absolute(_) => straight,
            Self::Relative(_) => straight.exp(),
        }
    }

    /// The half width on that scale.
    pub(crate) fn half_width(self) -> f64 {
        match self {
            Self::Absolute(width) => width,
            Self::Relative(share) => share.ln_1p(),
        }
    }
}

/// What a search says of the value at which half of the trials succeed.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Finding {
    /// It lies in the range, within this 95% interval.
    Measured(Estimate),
    /// It may lie above the range, or not exist, and is no less than this.
    AtLeast(f64),
    /// It may lie below the range, or not exist, and is no more than this.
    AtMost(f64),
    /// The share of successes both rises and falls.
    NotMonotone,
    /// The trials show no trend across one half.
    NoCrossing,
}

/// Trials that a search asks for.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Probe {
    /// The index of their value.
    pub place: usize,
    /// Their numbers among the trials at that value.
    pub trials: Range<usize>,
}

/// A search among some values, for any experiment whose trials are independent and succeed or fail.
///
/// It draws nothing, so the same outcomes give the same search.
///
/// ```
/// use sindex_lab::stats::{Finding, Search, Within};
///
/// let values: Vec<f64> = (0..=100).map(|tenths| f64::from(tenths) / 10.0).collect();
/// let mut search = Search::new(&values, Within::Absolute(0.1), 500).unwrap();
/// while search.advance(|place, _trial| Some(values[place] > 3.33)) {}
/// assert!(matches!(search.finding(), Finding::Measured(found) if found.low < 3.33 && 3.33 < found.high));
/// ```
#[derive(Debug, Clone)]
pub struct Search {
    /// Where each value lies, from 0 for the first to 1 for the last.
    places: Vec<f64>,
    /// The first value and the length of the range, both straightened.
    origin: f64,
    length: f64,
    within: Within,
    most_trials: usize,
    expected: Option<Trend>,
    counts: Vec<Count>,
    likelihood: Likelihood,
}

impl Search {
    /// A search of at most `most_trials`. `None` unless there are two or more finite `values`, in increasing order, and
    /// `within` is positive.
    pub fn new(values: &[f64], within: Within, most_trials: usize) -> Option<Self> {
        let straight: Vec<f64> = values.iter().map(|&value| within.straighten(value)).collect();
        let origin = *straight.first()?;
        let length = straight.last()? - origin;

        let is_valid = straight.is_sorted_by(|a, b| a < b) && length.is_normal() && within.half_width() > 0.0;
        is_valid.then(|| Self {
            places: straight.iter().map(|value| (value - origin) / length).collect(),
            origin,
            length,
            within,
            most_trials,
            expected: None,
            counts: vec![Count::default(); values.len()],
            likelihood: Likelihood::new(values.len()),
        })
    }

    /// Takes this trend unless the trials contradict it. A range in which all trials fail, or all succeed, then gives
    /// a bound.
    pub fn expecting(self, expected: Option<Trend>) -> Self {
        Self { expected, ..self }
    }

    /// The trials that it has taken in.
    pub fn trials(&self) -> usize {
        self.counts.iter().map(|count| count.trials).sum()
    }

    /// Those at each value.
    pub fn trials_at(&self, place: usize) -> usize {
        self.counts.get(place).map_or(0, |count| count.trials)
    }

    /// Takes in the [next round](Self::next_round), if there is one and `has_succeeded` knows each of its trials, by
    /// place and number. Returns whether it did.
    pub fn advance(&mut self, mut has_succeeded: impl FnMut(usize, usize) -> Option<bool>) -> bool {
        let count = |Probe { place, trials }: Probe| {
            let outcomes = trials.clone().map(|trial| has_succeeded(place, trial).map(usize::from));
            let successes = outcomes.sum::<Option<usize>>()?;
            Some((place, Count::new(successes, trials.len())))
        };
        let round: Option<Vec<(usize, Count)>> = self.next_round().into_iter().map(count).collect();

        let round = round.unwrap_or_default();
        for &(place, count) in &round {
            self.counts[place] = self.counts[place] + count;
            self.likelihood.add(self.places[place], count);
        }
        !round.is_empty()
    }

    /// The trials to run next, in any order; none once the search is over.
    pub fn next_round(&self) -> Vec<Probe> {
        let mut probes: Vec<Probe> = Vec::new();
        let mut left = self.most_trials.saturating_sub(self.trials());
        for (place, wanted) in self.wanted_trials() {
            let (first, granted) = (self.counts[place].trials, wanted.min(left));
            if granted > 0 && probes.iter().all(|probe| probe.place != place) {
                let trials = first..first + granted;
                probes.push(Probe { place, trials });
                left -= granted;
            }
        }
        probes
    }

    /// What the trials so far say.
    pub fn finding(&self) -> Finding {
        if rises_and_falls(&self.counts) {
            return Finding::NotMonotone;
        }
        let fit = self.fit();
        let value_at = |place: f64| self.within.bend(self.origin + self.length * place.clamp(0.0, 1.0));

        match (fit.low >= 0.0, fit.high <= 1.0) {
            (true, true) => Finding::Measured(Estimate::new(fit.threshold, fit.low, fit.high).map(value_at)),
            (true, false) if fit.is_trend_known => Finding::AtLeast(value_at(fit.low)),
            (false, true) if fit.is_trend_known => Finding::AtMost(value_at(fit.high)),
            _ => Finding::NoCrossing,
        }
    }

    /// The trend that the trials show, or that was expected.
    pub fn trend(&self) -> Option<Trend> {
        let fit = self.fit();
        fit.is_trend_known.then_some(fit.trend)
    }

    /// Whether it has ended only because its trials are spent.
    pub fn is_cut_short(&self) -> bool {
        self.trials() >= self.most_trials && !self.wanted_trials().is_empty()
    }

    fn fit(&self) -> Fit {
        self.likelihood.fit(self.expected, FALL_AT_ENDS)
    }

    /// The places of the next round, each with its number of trials.
    fn wanted_trials(&self) -> Vec<(usize, usize)> {
        let surveyed = self.surveyed();
        if self.trials() == 0 {
            return surveyed.into_iter().map(|place| (place, SURVEY_TRIALS)).collect();
        }
        if rises_and_falls(&self.counts) {
            return Vec::new();
        }

        let fit = self.likelihood.fit(self.expected, FALL_TO_STEER);
        let mut wanted = Vec::new();
        if !self.is_narrow(&self.fit()) {
            let round = LEAST_ROUND.max((ROUND_SHARE * self.trials() as f64) as usize);
            wanted.extend(self.on_each_side(&fit).map(|place| (place, round / 2)));
        }
        let in_doubt = surveyed.into_iter().filter(|&place| self.is_in_doubt(place, &fit));
        wanted.extend(in_doubt.map(|place| (place, self.counts[place].trials.max(1))));
        wanted
    }

    fn surveyed(&self) -> Vec<usize> {
        let at_part = |part: usize| self.first_from(part as f64 / SURVEY_PARTS as f64);
        let mut places: Vec<usize> = (0..=SURVEY_PARTS).map(at_part).collect();
        places.dedup();
        places
    }

    /// Whether the part of the interval within the range is as narrow as was asked, or has no value left to try.
    fn is_narrow(&self, fit: &Fit) -> bool {
        let (low, high) = (fit.low.clamp(0.0, 1.0), fit.high.clamp(0.0, 1.0));
        let margin = self.likelihood.resolution();
        let has_value_inside = self
            .places
            .iter()
            .any(|&place| low + margin < place && place < high - margin);

        let is_closed = fit.low >= 0.0 && fit.high <= 1.0;
        if is_closed && self.trials() < LEAST_TRIALS.min(self.most_trials) {
            return false;
        }
        (high - low) * self.length <= 2.0 * self.within.half_width() || (is_closed && !has_value_inside)
    }

    fn on_each_side(&self, fit: &Fit) -> [usize; 2] {
        let (below, above) = match (fit.low >= 0.0, fit.high <= 1.0) {
            (true, true) => {
                let [least, most] = [LEAST_PROBE_SHARE, MOST_PROBE_SHARE].map(|share| share * (fit.high - fit.low));
                let distance = (PROBE_WIDTHS * fit.width).min(most).max(least);
                (fit.threshold - distance, fit.threshold + distance)
            }
            // Only the end of the range can tell whether the threshold lies beyond it.
            (true, false) => (fit.low.midpoint(1.0), 1.0),
            (false, true) => (0.0, fit.high.midpoint(0.0)),
            (false, false) => (0.0, 1.0),
        };
        [self.last_up_to(below), self.first_from(above)]
    }

    /// Whether the trials at a place outside the interval fail to bear out the side on which it lies.
    fn is_in_doubt(&self, place: usize, fit: &Fit) -> bool {
        let (at, count) = (self.places[place], self.counts[place]);
        if (fit.low..=fit.high).contains(&at) || count.trials >= MOST_TRIALS_IN_DOUBT {
            return false;
        }
        let should_succeed = (at > fit.high) == (fit.trend == Trend::Rising);
        let as_expected = if should_succeed {
            count.successes
        } else {
            count.failures()
        };
        2 * as_expected <= count.trials
    }

    fn first_from(&self, at: f64) -> usize {
        // Values are rounded, and one that is meant to lie there must count.
        const ROUNDING: f64 = 1e-5;
        let before = self.places.partition_point(|&place| place < at - ROUNDING);
        before.min(self.places.len() - 1)
    }

    fn last_up_to(&self, at: f64) -> usize {
        self.places.partition_point(|&place| place <= at).saturating_sub(1)
    }
}
