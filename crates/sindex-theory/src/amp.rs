//! State evolution of Bayes-optimal message passing, for a Gaussian or sparse θ* (Barbier, Krzakala, Macris, Miolane and
//! Zdeborová).
//!
//! At overlap² q the algorithm believes z ~ N(ω, 1 − q), where ω ~ N(0, q). A label moves the mean of that belief by
//! some standard deviations, whose mean square is the information I(q). Then q is a fixed point at δ(q) = q/I(q), and
//! grows wherever δ is larger. The searches are in the log-odds ln(q/(1 − q)), which resolves both ends. A sparse θ*
//! lowers δ(q) by a factor that `sparse` gives.

use std::sync::OnceLock;

use sindex_links::Link;

use crate::error::check_delta;
use crate::labels::graph::Graph;
use crate::labels::information;
use crate::labels::label::{Label, Moments};
use crate::labels::{noiseless, noisy};
use crate::solve::{Point, crossing, summit};
use crate::sparse::log_saving;
use crate::{LARGEST_THRESHOLD, LabelLaw, Quadrature, TheoryError};

/// The standard deviations of z that are integrated.
const REACH: f64 = 8.0;
/// δ(q) is tabulated at the log-odds 3·sinh(k/10) for these k: from q = 1e-7 to 1 − q = 1e-12, densest at ½.
const GRID: std::ops::RangeInclusive<i32> = -24..=29;
/// The parts of all labels together. More would take minutes.
const MOST_PARTS: usize = 300_000;
/// Less information than this is the error of the integrals.
const LEAST_INFORMATION: f64 = 1e-13;
/// A bump in ln δ(q) below this is the error of the integrals too.
const LEAST_BUMP: f64 = 1e-5;
/// The overlap² at which sparsity begins to help is about the density, and must lie on the grid.
const LEAST_DENSITY: f64 = 1e-4;
/// The significant digits of a threshold, beyond which they mean nothing.
const THRESHOLD_DIGITS: i32 = 7;

/// Where message passing ends as d → ∞, from an arbitrarily weak hint of θ*. Accurate to about 1e-5.
///
/// ```
/// use sindex_theory::StateEvolution;
///
/// let one_bit = sindex_links::parse("sign(z)")?;
/// assert!((StateEvolution::new(&*one_bit)?.overlap_sq(2.0)? - 0.728).abs() < 1e-3);
/// assert!(StateEvolution::noisy(&*one_bit, 0.5)?.overlap_sq(2.0)? < 0.7);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct StateEvolution {
    labels: Vec<Label>,
    /// I(0) = E[E[z | y]²], which is 0 for an even link.
    first_information: f64,
    /// E[(E[z² | y] − 1)²], which is I′(0) if I(0) = 0.
    second_information: f64,
    /// I(1), the share of labels that fix z exactly once it is nearly known.
    last_information: f64,
    /// The share of θ*'s entries that are not 0.
    density: f64,
    grid: Vec<GridPoint>,
}

/// A point of the curve of ln δ against the log-odds. It is computed when a search first gets there.
#[derive(Debug)]
struct GridPoint {
    log_odds: f64,
    log_delta: OnceLock<f64>,
    /// The point itself, or if the curve peaks beside it, that peak.
    highest_nearby: OnceLock<Point>,
}

fn empty_grid() -> Vec<GridPoint> {
    let grid_point = |index: i32| GridPoint {
        log_odds: 3.0 * (f64::from(index) / 10.0).sinh(),
        log_delta: OnceLock::new(),
        highest_nearby: OnceLock::new(),
    };
    GRID.map(grid_point).collect()
}

fn logistic(log_odds: f64) -> f64 {
    (1.0 + (-log_odds).exp()).recip()
}

fn as_threshold(delta: f64) -> Option<f64> {
    let rounded = || {
        let per_unit = 10f64.powi(THRESHOLD_DIGITS - 1 - delta.max(1.0).log10() as i32);
        (delta * per_unit).round() / per_unit
    };
    (delta <= LARGEST_THRESHOLD).then(rounded)
}

impl StateEvolution {
    /// For the labels σ(z).
    pub fn new(link: &dyn Link) -> Result<Self, TheoryError> {
        Self::noisy(link, 0.0)
    }

    /// For the labels σ(z) + `noise`·ε, with a standard normal ε. The algorithm knows the noise.
    pub fn noisy(link: &dyn Link, noise: f64) -> Result<Self, TheoryError> {
        noisy::check_noise(noise)?;
        LabelLaw::new(link)?;

        let graph = Graph::new(link, REACH)?;
        let (labels, last_information) = if noise > 0.0 {
            (noisy::labels(link, &graph, noise, 1)?, 0.0)
        } else {
            let rule = Quadrature::with_density(8, 2.0, REACH);
            (noiseless::labels(link, &graph, &rule, MOST_PARTS)?, graph.sloped_mass())
        };
        if labels.iter().map(Label::size).sum::<usize>() > MOST_PARTS {
            return Err(TheoryError::TOO_MANY_BRANCHES);
        }

        let moments: Vec<Moments> = labels
            .iter()
            .map(Label::moments)
            .filter(|label| label.mass > 0.0)
            .collect();
        let second_information =
            information::about_square(moments.iter().map(|label| (label.mass, label.second / label.mass)));
        let mut first_information: f64 = moments.iter().map(|label| label.first.powi(2) / label.mass).sum();
        if first_information < LEAST_INFORMATION {
            first_information = 0.0;
        }

        Ok(Self {
            labels,
            first_information,
            second_information,
            last_information,
            density: 1.0,
            grid: empty_grid(),
        })
    }

    /// The same for a θ* with this share of Gaussian entries, and zeros elsewhere. The algorithm knows that.
    pub fn with_density(self, density: f64) -> Result<Self, TheoryError> {
        if !(LEAST_DENSITY..=1.0).contains(&density) {
            return Err(TheoryError::Density(density));
        }
        Ok(Self {
            density,
            grid: empty_grid(),
            ..self
        })
    }

    /// The overlap² that is reached. The mean squared error of θ is 1 minus this.
    pub fn overlap_sq(&self, delta: f64) -> Result<f64, TheoryError> {
        check_delta(delta)?;
        if self.weak_threshold().is_none_or(|weak| delta <= weak) {
            return Ok(0.0);
        }

        let target = delta.ln();
        let Some(stuck) = self.first_barrier(target) else {
            return Ok(self.beyond_grid(delta));
        };
        if stuck == 0 {
            return Ok(self.before_grid(delta));
        }
        let [below, above] = [stuck - 1, stuck].map(|index| self.highest_nearby(index));
        Ok(logistic(crossing(below, above, target, |x| self.log_delta(x))))
    }

    /// The δ above which the overlap leaves 0. None if it does not by [`LARGEST_THRESHOLD`].
    pub fn weak_threshold(&self) -> Option<f64> {
        if self.first_information > 0.0 {
            return Some(0.0);
        }
        as_threshold(self.second_information.recip())
    }

    /// The δ above which θ* is recovered exactly. None if it is not by that δ either, as with noise or a link of steps.
    pub fn exact_threshold(&self) -> Option<f64> {
        let at_ends = self
            .weak_threshold()?
            .max(as_threshold(self.density / self.last_information.abs())?);
        let barriers = (0..self.grid.len()).map(|index| self.highest_nearby(index).y.exp());
        as_threshold(barriers.fold(at_ends, f64::max))
    }

    /// ln δ(q).
    fn log_delta(&self, log_odds: f64) -> f64 {
        let (overlap_sq, variance) = (logistic(log_odds), logistic(-log_odds));
        let terms = self.labels.iter().map(|label| label.information(overlap_sq, variance));
        // The floor keeps the logarithm finite, and is far too low for any δ to pass.
        let of_gaussian = overlap_sq.ln() - terms.sum::<f64>().max(LEAST_INFORMATION.powi(2)).ln();
        of_gaussian
            + if self.density < 1.0 {
                log_saving(self.density, log_odds)
            } else {
                0.0
            }
    }

    /// The first point of the grid at which ln δ(q) reaches `target`.
    fn first_barrier(&self, target: f64) -> Option<usize> {
        let mut index = 0;
        while index < self.grid.len() {
            let point = self.highest_nearby(index);
            if point.y >= target {
                return Some(index);
            }

            // One step of the algorithm adds at least this to the log-odds, and never passes a fixed point.
            let reached = point.x + target - point.y;
            let passed = self.grid.partition_point(|point| point.log_odds <= reached);
            index = (index + 1).max(passed.saturating_sub(1));
        }
        None
    }

    fn point(&self, index: usize) -> Point {
        let GridPoint {
            log_odds, log_delta, ..
        } = &self.grid[index];
        Point {
            x: *log_odds,
            y: *log_delta.get_or_init(|| self.log_delta(*log_odds)),
        }
    }

    /// Every peak of δ(q) is a barrier, at whose height the overlap jumps.
    fn highest_nearby(&self, index: usize) -> Point {
        *self.grid[index].highest_nearby.get_or_init(|| {
            if index == 0 || index + 1 == self.grid.len() {
                return self.point(index);
            }
            let [before, here, after] = [index - 1, index, index + 1].map(|index| self.point(index));
            let is_peak = here.y >= before.y.max(after.y) && here.y > before.y.min(after.y) + LEAST_BUMP;
            if is_peak {
                summit(before.x, here, after.x, |x| self.log_delta(x))
            } else {
                here
            }
        })
    }

    /// The overlap² below the grid, where the information is linear in q.
    fn before_grid(&self, delta: f64) -> f64 {
        let first = self.point(0);
        let overlap_sq = logistic(first.x);
        let slope = (-first.y).exp() - self.first_information / overlap_sq;
        (delta * self.first_information / (1.0 - delta * slope))
            .max(0.0)
            .min(overlap_sq)
    }

    /// The overlap² above the grid, where the error is 0 or else falls as a power of δ.
    fn beyond_grid(&self, delta: f64) -> f64 {
        let [before, last] = [2, 1].map(|back| self.point(self.grid.len() - back));
        let slope = (last.y - before.y) / (last.x - before.x);
        if delta * self.last_information > self.density || slope <= 0.0 {
            return 1.0;
        }
        logistic(last.x + (delta.ln() - last.y) / slope)
    }
}
