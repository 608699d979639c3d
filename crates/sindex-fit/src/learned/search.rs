//! The race between the first directions, and the fit that goes on from the winner.

use sindex_model::Stream;
use sindex_model::vector::{axpy, dot};

use crate::common::agreement::{AGREEING_DISTANCE, Agreement};
use crate::error::FitError;
use crate::learned::index::Index;
use crate::learned::smoother::Bending;
use crate::learned::starts;
use crate::learned::white::White;
use crate::learned::working::Working;
use crate::observation::family::{Family, Likelihood};
use crate::observation::spline::{Knots, Outer, Spline};
use crate::operator::dense::Dense;
use crate::problem::stop::StopReason;
use crate::progress::Progress;
use crate::samples::pooled::Pooled;
use crate::vector::{LEAST_SCALE, differences, entrywise, extremes, largest_in_size, times, weighted_mean};

/// Each start takes this many steps, and the best goes on for at most so many more.
const RACE_STEPS: usize = 4;
const MOST_STEPS: usize = 30;
/// Unit vectors with this cosine are at the distance within which starts agree.
const AGREEING_COSINE: f64 = 1.0 - AGREEING_DISTANCE * AGREEING_DISTANCE / 2.0;
/// Labels clearly rise or fall along z beyond this correlation.
const CLEAR_CORRELATION: f64 = 0.3;
/// Counts and outcomes have converged when a round moves the spline by this share of one row's variance, summed.
const NEGLIGIBLE_CHANGE: f64 = 1e-3;

/// A round that raises the deviance by more than this share has overshot; a stiffer penalty raises it by less.
const OVERSHOOT: f64 = 0.1;

/// A curve may leave the labels' range by this share of it.
const LABEL_MARGIN: f64 = 0.25;

pub(crate) struct Learned {
    pub(crate) index: Index,
    pub(super) working: Working,
    pub(crate) agreement: Agreement,
    /// The least and the greatest η that the link takes.
    pub(super) bounds: Option<(f64, f64)>,
}

impl Learned {
    /// λ, for weights of mean 1.
    pub(crate) fn roughness_penalty(&self) -> f64 {
        self.index.smooth.penalty
    }

    /// The link as a function of ⟨x, θ⟩, for X as it was given.
    pub(crate) fn spline(&self, white: &White) -> Spline {
        let (axis, smooth) = (white.axis(&self.index.direction), &self.index.smooth);
        let knots = Knots {
            low: axis.given_z(smooth.knots.low),
            high: axis.given_z(smooth.knots.high),
            ..smooth.knots
        };
        // B-splines sum to 1, so the coefficients change units as the values do.
        let coefficients = smooth.coefficients.iter().map(|&value| self.working.eta(value));
        Spline::new(knots, coefficients.collect(), self.working.outer).within(self.bounds)
    }
}

pub(crate) struct Search<'a> {
    pub(crate) white: &'a White,
    pub(crate) samples: Pooled<'a>,
    pub(crate) family: Family,
    /// Those beyond the five of [`starts::directions`] are random.
    pub(crate) restarts: Option<usize>,
    pub(crate) seed: u64,
    pub(crate) progress: &'a Progress<'a>,
}

impl Search<'_> {
    pub(crate) fn learn(&self, bending: Bending) -> Result<Learned, FitError> {
        let labels = Working::of_labels(self.samples);
        let (winner, agreement) = if bending == Bending::Free && self.white.rank() > 1 {
            self.race(&labels, self.starts(&labels)?)?
        } else {
            (
                starts::regression(self.x(), &labels),
                Agreement { starts: 1, agreeing: 1 },
            )
        };
        let (index, working) = self.converge(winner, bending)?;

        let direction = times(&index.direction, self.orientation(&index, &labels).signum());
        let index = Index {
            stop: index.stop,
            ..Index::new(self.x(), &working, direction, bending)?
        };
        Ok(Learned {
            index,
            working,
            agreement,
            bounds: self.bounds().filter(|_| bending == Bending::Free),
        })
    }

    /// A curve is known only where there are rows. Across a gap, or along a tangent, it must stay near the labels.
    fn bounds(&self) -> Option<(f64, f64)> {
        let (least, greatest) = extremes(self.samples.labels);
        let margin = LABEL_MARGIN * (greatest - least);
        match self.family {
            Family::Gaussian => Some((least - margin, greatest + margin)),
            Family::Poisson => Some((f64::MIN, (greatest + margin).max(LEAST_SCALE).ln())),
            Family::Binomial => None,
        }
    }

    /// The mirrored link fits as well. This is positive for the sign under which the labels rise along z, or if they do
    /// not clearly rise or fall, under which θ's largest entry in standard units is positive.
    fn orientation(&self, index: &Index, labels: &Working) -> f64 {
        // Both have variance 1.
        let correlation = weighted_mean(&entrywise(&index.z, &labels.targets), &labels.weights);
        if correlation.abs() > CLEAR_CORRELATION {
            return correlation;
        }
        largest_in_size(&self.white.standardised(&self.white.axis(&index.direction).theta))
    }

    fn x(&self) -> &Dense {
        &self.white.rows
    }

    fn starts(&self, labels: &Working) -> Result<Vec<Vec<f64>>, FitError> {
        let mut directions = starts::directions(self.x(), labels, self.progress)?;
        let mut stream = Stream::new("fit start", &[self.seed]);
        directions.resize_with(self.restarts.unwrap_or(directions.len()), || {
            stream.direction(self.white.rank())
        });
        Ok(directions)
    }

    /// The direction of the best score after a few steps of least squares from each of `starts`.
    fn race(&self, labels: &Working, starts: Vec<Vec<f64>>) -> Result<(Vec<f64>, Agreement), FitError> {
        let mut ends = Vec::new();
        for start in starts {
            let index = Index::new(self.x(), labels, start, Bending::Free)?;
            let index = index.descend(self.x(), labels, RACE_STEPS, self.progress)?;
            self.progress.finish_start();
            ends.push((index.smooth.score, index.direction));
        }

        let best = ends.iter().min_by(|a, b| a.0.total_cmp(&b.0));
        let winner = best.map(|(_, direction)| direction.clone()).unwrap_or_default();
        let agreeing = ends
            .iter()
            .filter(|(_, end)| dot(end, &winner).abs() >= AGREEING_COSINE);
        let agreement = Agreement {
            starts: ends.len(),
            agreeing: agreeing.count(),
        };
        Ok((winner, agreement))
    }

    fn converge(&self, direction: Vec<f64>, bending: Bending) -> Result<(Index, Working), FitError> {
        if self.family != Family::Gaussian {
            return self.maximize_likelihood(direction, bending);
        }
        let labels = Working::of_labels(self.samples);
        let index = Index::new(self.x(), &labels, direction, bending)?;
        Ok((index.descend(self.x(), &labels, MOST_STEPS, self.progress)?, labels))
    }

    /// Takes one step on the likelihood's quadratic model, renews that, and so on. Where the model fails, as when rows
    /// are nearly separated, the next is made halfway back, and the likeliest of all rounds is kept.
    fn maximize_likelihood(&self, direction: Vec<f64>, bending: Bending) -> Result<(Index, Working), FitError> {
        let working = Working::first(self.samples, self.family);
        let index = Index::new(self.x(), &working, direction, bending)?;
        let (outer, mut direction, mut etas) = (working.outer, index.direction.clone(), etas_of(&index, &working));
        let mut least_deviance = self.deviance(outer, &etas);
        let mut likeliest = (index, working);

        for _ in 0..MOST_STEPS {
            let working = Working::at(self.samples, outer, &etas);
            let index = Index::new(self.x(), &working, direction.clone(), bending)?;
            let mut index = index.descend(self.x(), &working, 1, self.progress)?;

            let next = etas_of(&index, &working);
            let deviance = self.deviance(outer, &next);
            let has_overshot = deviance > (1.0 + OVERSHOOT) * least_deviance + index.unknowns();
            let moves = differences(&next, &etas);
            let change = dot(&entrywise(&moves, &moves), &working.weights);
            if change <= NEGLIGIBLE_CHANGE * working.least_eta_variance() && !has_overshot {
                index.stop = StopReason::Converged;
                return Ok((index, working));
            }

            axpy(if has_overshot { 0.5 } else { 1.0 }, &moves, &mut etas);
            direction.clone_from(&index.direction);
            if deviance < least_deviance {
                (least_deviance, likeliest) = (deviance, (index, working));
            }
        }
        likeliest.0.stop = StopReason::Steps;
        Ok(likeliest)
    }

    fn deviance(&self, outer: Outer, etas: &[f64]) -> f64 {
        let samples = self.samples;
        let means: Vec<f64> = etas.iter().map(|&eta| outer.at(eta)[0]).collect();
        let likelihood = Likelihood::new(self.family, samples.mean_label(), Likelihood::FINEST);
        samples.deviance(likelihood, &differences(&means, samples.labels))
    }
}

fn etas_of(index: &Index, working: &Working) -> Vec<f64> {
    index.z.iter().map(|&z| working.eta(index.smooth.value(z))).collect()
}
