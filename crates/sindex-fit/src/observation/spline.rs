//! A link that is a cubic spline on equal knots, and goes on along its tangents outside them, within any bounds.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sindex_links::Link;

use crate::error::FitError;
use crate::observation::family::Family;

/// So many B-splines are not zero at any one z.
pub(crate) const ORDER: usize = 4;
/// Six times the coefficients of 1, t, t² and t³ in each of them, for t from 0 to 1 across a cell.
const PIECES: [[f64; 4]; ORDER] = [
    [1.0, -3.0, 3.0, -1.0],
    [4.0, 0.0, -6.0, 3.0],
    [1.0, 3.0, 3.0, -3.0],
    [0.0, 0.0, 0.0, 1.0],
];

/// Where the B-splines lie.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Knots {
    pub(crate) low: f64,
    pub(crate) high: f64,
    /// The number of B-splines, at least [`ORDER`].
    pub(crate) size: usize,
}

/// The B-splines that are not zero at one z.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Basis {
    /// The number of the first.
    pub(crate) first: usize,
    pub(crate) values: [f64; ORDER],
}

impl Basis {
    pub(crate) fn combine(&self, coefficients: &[f64]) -> f64 {
        let terms = self.values.iter().zip(&coefficients[self.first..]);
        terms.map(|(value, coefficient)| value * coefficient).sum()
    }
}

/// Where a z lies, in widths of a cell.
struct Place {
    cell: usize,
    /// From the start of the cell.
    within: f64,
    /// From the nearer end of the knots, if z is outside them.
    beyond: f64,
}

impl Knots {
    #[inline]
    pub(crate) fn values(self, z: f64) -> Basis {
        let Place {
            cell,
            within: t,
            beyond,
        } = self.place(z);
        let value = |[a, b, c, d]: [f64; 4]| a + t * (b + t * (c + t * d)) + beyond * (b + t * (2.0 * c + 3.0 * t * d));
        Basis {
            first: cell,
            values: PIECES.map(|piece| value(piece) * (1.0 / 6.0)),
        }
    }

    #[inline]
    pub(crate) fn slopes(self, z: f64) -> Basis {
        let Place { cell, within: t, .. } = self.place(z);
        let unit = self.cells_in_unit() / 6.0;
        Basis {
            first: cell,
            values: PIECES.map(|[_, b, c, d]| (b + t * (2.0 * c + 3.0 * t * d)) * unit),
        }
    }

    fn second_derivatives(self, z: f64) -> Basis {
        let Place {
            cell,
            within: t,
            beyond,
        } = self.place(z);
        let unit = if beyond == 0.0 {
            self.cells_in_unit().powi(2) / 6.0
        } else {
            0.0
        };
        Basis {
            first: cell,
            values: PIECES.map(|[_, _, c, d]| (2.0 * c + 6.0 * t * d) * unit),
        }
    }

    fn cells(self) -> usize {
        self.size + 1 - ORDER
    }

    fn cells_in_unit(self) -> f64 {
        self.cells() as f64 / (self.high - self.low)
    }

    #[inline]
    fn place(self, z: f64) -> Place {
        let position = (z - self.low) * self.cells_in_unit();
        let inside = position.clamp(0.0, self.cells() as f64);
        let cell = (inside as usize).min(self.cells() - 1);
        Place {
            cell,
            within: inside - cell as f64,
            beyond: position - inside,
        }
    }
}

/// What turns the value η of a spline into a mean.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Outer {
    Linear,
    Exp,
    Logistic,
}

impl Outer {
    /// The family's canonical one, whose slope is the variance.
    pub(crate) fn of(family: Family) -> Self {
        match family {
            Family::Gaussian => Self::Linear,
            Family::Poisson => Self::Exp,
            Family::Binomial => Self::Logistic,
        }
    }

    pub(crate) fn link(self) -> Arc<dyn Link> {
        match self {
            Self::Linear => Arc::new(sindex_links::Linear),
            Self::Exp => Arc::new(sindex_links::Exp),
            Self::Logistic => Arc::new(sindex_links::Logistic),
        }
    }

    /// The mean and its first two derivatives in η.
    pub(crate) fn at(self, eta: f64) -> [f64; 3] {
        match self {
            Self::Linear => sindex_links::Linear.at(eta),
            Self::Exp => sindex_links::Exp.at(eta),
            Self::Logistic => sindex_links::Logistic.at(eta),
        }
    }
}

/// A link that was learned from data. It can be stored with serde, and used as any other [`Link`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Stored", into = "Stored")]
pub struct Spline(Stored);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Stored {
    low: f64,
    high: f64,
    coefficients: Vec<f64>,
    outer: Outer,
    /// The least and the greatest η.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    bounds: Option<(f64, f64)>,
}

impl From<Spline> for Stored {
    fn from(spline: Spline) -> Self {
        spline.0
    }
}

impl TryFrom<Stored> for Spline {
    type Error = FitError;

    fn try_from(stored: Stored) -> Result<Self, FitError> {
        let is_finite = stored.coefficients.iter().all(|value| value.is_finite());
        let is_sound = is_finite && stored.coefficients.len() >= ORDER && stored.low < stored.high;
        is_sound.then_some(Self(stored)).ok_or(FitError::BadSpline)
    }
}

impl Spline {
    /// The link's name, as `--link` spells the request for one.
    pub(crate) const NAME: &str = "auto";

    /// For the `knots.size` coefficients.
    pub(crate) fn new(knots: Knots, coefficients: Vec<f64>, outer: Outer) -> Self {
        Self(Stored {
            low: knots.low,
            high: knots.high,
            coefficients,
            outer,
            bounds: None,
        })
    }

    /// The same, held between a least and a greatest η.
    /// `outer` of `level` + `slope`·z.
    pub(crate) fn straight(level: f64, slope: f64, outer: Outer) -> Self {
        let knots = Knots {
            low: 0.0,
            high: 1.0,
            size: ORDER,
        };
        // The B-splines of one cell are centred on −1, 0, 1 and 2.
        Self::new(knots, [-1.0, 0.0, 1.0, 2.0].map(|z| level + slope * z).into(), outer)
    }

    /// The link whose value at z is this one's at `factor`·z, for a positive factor.
    pub(crate) fn of_multiple(self, factor: f64) -> Self {
        let (low, high) = (self.0.low / factor, self.0.high / factor);
        Self(Stored { low, high, ..self.0 })
    }

    pub(crate) fn knots(&self) -> Knots {
        let Stored { low, high, .. } = self.0;
        let size = self.0.coefficients.len();
        Knots { low, high, size }
    }

    pub(crate) fn outer(&self) -> Outer {
        self.0.outer
    }

    /// η and its two derivatives, within any bounds.
    pub(crate) fn inner_at(&self, z: f64) -> [f64; 3] {
        let knots = self.knots();
        let bases = [knots.values(z), knots.slopes(z), knots.second_derivatives(z)];
        let free @ [eta, ..] = bases.map(|basis| basis.combine(&self.0.coefficients));
        match self.0.bounds.map(|(least, greatest)| eta.max(least).min(greatest)) {
            Some(held) if held != eta && !eta.is_nan() => [held, 0.0, 0.0],
            _ => free,
        }
    }

    pub(crate) fn within(self, bounds: Option<(f64, f64)>) -> Self {
        Self(Stored { bounds, ..self.0 })
    }
}

impl Link for Spline {
    fn at(&self, z: f64) -> [f64; 3] {
        let [eta, slope, second] = self.inner_at(z);
        let [mean, outer_slope, outer_second] = self.0.outer.at(eta);
        [
            mean,
            outer_slope * slope,
            outer_second * slope * slope + outer_slope * second,
        ]
    }

    fn name(&self) -> String {
        Self::NAME.into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn squares_as_coefficients_give_a_parabola_that_goes_on_along_its_tangents() {
        // On unit cells, the B-splines centred at k with the coefficients k² − 1/3 sum to z².
        let knots = Knots {
            low: -2.0,
            high: 3.0,
            size: 8,
        };
        let coefficients = (-3..=4).map(|centre| f64::from(centre * centre) - 1.0 / 3.0).collect();
        let spline = Spline::new(knots, coefficients, Outer::Linear);

        for (z, expected) in [
            (-1.3, [1.69, -2.6, 2.0]),
            (3.0, [9.0, 6.0, 2.0]),
            (5.0, [21.0, 6.0, 0.0]),
            (-3.0, [8.0, -4.0, 0.0]),
        ] {
            let mut pairs = spline.at(z).into_iter().zip(expected);
            assert!(pairs.all(|(found, expected)| (found - expected).abs() < 1e-12), "{z}");
        }
    }
}
