//! The spectrum of A* = (2/n) Σ yᵢxᵢxᵢᵀ as d → ∞: the paper's Appendix C.
//!
//! With φ(λ) = λ·E[y·z²/(λ − y)] and ψ(λ) = λ·(1/δ + E[y/(λ − y)]), for λ above τ = sup y. The searches are in
//! the excess λ − τ, which for a large M is far below τ's rounding error.

use std::f64::consts::PI;

use sindex_links::{Link, LinkError};

use crate::error::{LARGEST_DELTA, check_delta, require};
use crate::solve::{bisect, positive_root, root};
use crate::{LabelLaw, TheoryError};

/// The share of the bulk's upper edge within which an eigenvalue is not told from zero.
const BESIDE_ZERO: f64 = 1e-6;
/// Transitions are sought at these quarters of ln(excess/τ), and one more from the second number up to them.
const SCANNED_LOG_EXCESS: std::ops::RangeInclusive<i32> = -48..=160;
const LEAST_LOG_EXCESS: f64 = -300.0;

/// The limits of A*'s spectrum at one δ.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
#[non_exhaustive]
pub struct Bbp {
    /// λ̄, which minimises ψ.
    pub lambda_bar: f64,
    /// λ*, which solves ψ(max(λ, λ̄)) = φ(λ).
    pub lambda_star: f64,
    /// The squared overlap of the top eigenvector with θ*; 0 below the transition.
    pub overlap_sq: f64,
    /// The largest eigenvalue, 2ψ(max(λ*, λ̄)).
    pub lambda1: f64,
    /// The second, at the bulk's upper edge 2ψ(λ̄).
    pub lambda2: f64,
    /// The bulk's lower edge; −∞ if y is unbounded below.
    pub lambda_min: f64,
}

impl LabelLaw {
    fn top(&self) -> Result<f64, TheoryError> {
        match self.range.1 {
            f64::INFINITY => Err(TheoryError::Unbounded),
            top if top > 0.0 => Ok(top),
            _ => Err(TheoryError::NeverPositive),
        }
    }

    /// E f(z², y/(λ − y)) at λ = τ + excess.
    fn above(&self, excess: f64, f: impl Fn(f64, f64) -> f64) -> f64 {
        self.mean(|z, y| f(z * z, y / (excess + (self.range.1 - y).max(0.0))))
    }

    /// The limits at δ = n/d.
    pub fn bbp(&self, delta: f64) -> Result<Bbp, TheoryError> {
        check_delta(delta)?;
        let top = self.top()?;
        let phi = |excess: f64| (top + excess) * self.above(excess, |square, ratio| square * ratio);
        let psi = |excess: f64| (top + excess) * (delta.recip() + self.above(excess, |_, ratio| ratio));
        let psi_slope = |excess: f64| delta.recip() - self.above(excess, |_, ratio| ratio * ratio);
        let bar = positive_root(top, |excess| -psi_slope(excess));
        let edge = psi(bar);
        // Both are (φ − ψ)/λ, with ψ held at its least value below λ̄.
        let star = positive_root(top, |excess| {
            if excess < bar {
                (phi(excess) - edge) / (top + excess)
            } else {
                self.above(excess, |square, ratio| (square - 1.0) * ratio) - delta.recip()
            }
        });
        let rise = psi_slope(star);
        let overlap_sq = if star > bar {
            rise / (rise + self.above(star, |square, ratio| square * ratio * ratio))
        } else {
            0.0
        };
        Ok(Bbp {
            lambda_bar: top + bar,
            lambda_star: top + star,
            overlap_sq: overlap_sq.max(0.0),
            lambda1: 2.0 * psi(star.max(bar)),
            lambda2: 2.0 * edge,
            lambda_min: self.lower_edge(delta).1,
        })
    }

    /// The stationary point of ψ below every label, and 2ψ there.
    fn lower_edge(&self, delta: f64) -> (f64, f64) {
        let floor = self.range.0.min(0.0);
        if floor == f64::NEG_INFINITY {
            return (floor, floor);
        } else if floor == 0.0 && delta * self.mean(|_, y| f64::from(y > 0.0)) <= 1.0 + 1e-12 {
            return (0.0, 0.0);
        }
        let ratio = |depth: f64, y: f64| -y / (depth + (y - floor).max(0.0));
        let depth = positive_root(self.range.1 - floor, |depth| {
            delta * self.mean(|_, y| ratio(depth, y).powi(2)) - 1.0
        });
        (
            floor - depth,
            2.0 * (floor - depth) * (delta.recip() + self.mean(|_, y| ratio(depth, y))),
        )
    }

    /// δ_c, above which the top eigenvector overlaps θ*; `None` if it does not by δ = 1e12.
    pub fn threshold(&self) -> Result<Option<f64>, TheoryError> {
        Ok(self.transitions()?.first().copied())
    }

    /// Each δ up to 1e12 at which that overlap appears or vanishes, in increasing order. Most links have one or none.
    pub fn transitions(&self) -> Result<Vec<f64>, TheoryError> {
        let top = self.top()?;
        // At a transition λ* = λ̄, so E[(z² − 1)·y/(λ − y)] and E[(y/(λ − y))²] both equal 1/δ. λ̄ rises with δ.
        let excess = |log: f64| top * log.exp();
        let has_overlap = |log| self.above(excess(log), |square, ratio| ratio * (square - 1.0 - ratio)) >= 0.0;
        let delta_at = |log| self.above(excess(log), |square, ratio| (square - 1.0) * ratio).recip();

        let (mut transitions, mut before, mut had_overlap) = (Vec::new(), LEAST_LOG_EXCESS, false);
        for log in SCANNED_LOG_EXCESS.map(|quarters| f64::from(quarters) / 4.0) {
            if has_overlap(log) != had_overlap {
                transitions.push(delta_at(bisect(before, log, 60, |log| has_overlap(log) == had_overlap)));
                had_overlap = !had_overlap;
            }
            before = log;
        }
        let is_resolved = |delta: &f64| *delta > 0.0 && *delta < LARGEST_DELTA;
        Ok(transitions.into_iter().take_while(is_resolved).collect())
    }

    /// The limiting density of A*'s eigenvalues at `x`. With fewer than d labels that are not zero, as for
    /// δ < 1, the mass at zero is left out.
    pub fn density(&self, delta: f64, x: f64) -> Result<f64, TheoryError> {
        self.density_curve(delta)?(x)
    }

    /// The same as a function of x, which finds the bulk's edges only once.
    pub fn density_curve(&self, delta: f64) -> Result<impl Fn(f64) -> Result<f64, TheoryError> + Sync, TheoryError> {
        let floor = self.range.0;
        require(floor.is_finite(), "the link's lower bound", "finite", floor)?;
        let (limit, lowest) = (self.bbp(delta)?, self.lower_edge(delta).0);
        Ok(move |x: f64| {
            require(x.is_finite(), "the eigenvalue", "finite", x)?;
            Ok(self.density_within(&limit, lowest, delta, x))
        })
    }

    /// `lowest` is the stationary point of ψ below every label.
    fn density_within(&self, limit: &Bbp, lowest: f64, delta: f64, x: f64) -> f64 {
        if x <= limit.lambda_min || x >= limit.lambda2 {
            return 0.0;
        }

        // Between eigenvalues of both signs the mass at zero would show as a spike, so the density is read beside it.
        let is_singular = delta * self.mean(|_, y| f64::from(y != 0.0)) < 1.0 - 1e-12;
        let beside = BESIDE_ZERO * limit.lambda2;
        if is_singular && limit.lambda_min < 0.0 && x.abs() < beside {
            return self.density_within(limit, lowest, delta, beside.copysign(x));
        }

        // x = 2ψ(a + ib) is real along a curve b(a), and rises with a.
        let height = |a: f64| {
            let surplus = |log: f64| {
                let b_sq = (2.0 * log).exp();
                delta * self.mean(|_, y| y * y / ((a - y).powi(2) + b_sq)) - 1.0
            };
            let highest = (delta * self.mean(|_, y| y * y)).sqrt().ln();
            root(highest - 30.0, highest, 5, surplus).exp()
        };
        let position = |a: f64, b: f64| {
            2.0 * (a / delta + self.mean(|_, y| y * (a * (a - y) + b * b) / ((a - y).powi(2) + b * b)))
        };
        let a = root(lowest, limit.lambda_bar, 3, |a| x - position(a, height(a)));
        let b = height(a);

        // In a gap of the spectrum no b solves the equation, and the search ends at its least one.
        let is_in_gap = delta * self.mean(|_, y| y * y / ((a - y).powi(2) + b * b / 4.0)) <= 1.0;
        if is_in_gap {
            return 0.0;
        }
        delta * b / (2.0 * PI * (a * a + b * b))
    }
}

/// The level M in [½, 32] at which a family of links has its least δ_c, and that δ_c.
pub fn best_truncation<L: Link>(family: impl Fn(f64) -> Result<L, LinkError>) -> Option<(f64, f64)> {
    let threshold = |level: f64| LabelLaw::new(&family(level).ok()?).ok()?.threshold().ok()?;
    let level = bisect(0.5, 32.0, 28, |level| threshold(level + 1e-4) < threshold(level - 1e-4));
    Some((level, threshold(level)?))
}
