//! The joint law of z and y = σ(z).

use sindex_links::Link;

use crate::{Quadrature, TheoryError};

/// The lengths of the pieces that are tried in turn. A steep or wavy link needs short ones.
const PIECES: [f64; 4] = [1.5, 0.3, 0.06, 0.012];
/// Nodes for each unit of the tanh-sinh rule on a piece.
const DENSITY: u32 = 48;
const SPARSER_DENSITY: u32 = 37;
const AGREEMENT: f64 = 1e-10;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Node {
    pub(crate) z: f64,
    pub(crate) y: f64,
    pub(crate) weight: f64,
}

/// The law of (z, σ(z)), tabulated once so that each later expectation is a short sum.
#[derive(Debug, Clone)]
pub struct LabelLaw {
    /// In increasing z; for an even link only z > 0, with doubled weights.
    pub(crate) nodes: Vec<Node>,
    pub(crate) is_even: bool,
    /// The infimum and supremum of y.
    pub(crate) range: (f64, f64),
    /// M, if the link is min(z², M) or z².
    pub(crate) hard_level: Option<f64>,
}

impl LabelLaw {
    /// The law for a standard normal z.
    pub fn new(link: &dyn Link) -> Result<Self, TheoryError> {
        // However light it is, the plateau beyond the last kink decides where the spectrum ends.
        let last_kink = link.kinks().iter().fold(0.0, |last: f64, kink| last.max(kink.abs()));
        let reach = (last_kink + 6.0).clamp(13.0, 37.0);
        let law = Self::resolved(link, reach)?;
        // If the rim still carries weight, the integrals diverge or the rule cuts them short.
        let rim = law.mean(|z, y| if z.abs() > reach - 1.0 { y * y } else { 0.0 });
        if rim <= 1e-10 * law.mean(|_, y| y * y) {
            Ok(law)
        } else {
            Err(TheoryError::NotIntegrable)
        }
    }

    /// On the longest pieces over which a sparser rule gives the same moments, or else on the shortest.
    fn resolved(link: &dyn Link, reach: f64) -> Result<Self, TheoryError> {
        let on = |density, longest| Self::within(link, &Quadrature::with_density(density, longest, 0.0), reach);
        let [longer @ .., shortest] = PIECES;
        for longest in longer {
            let (law, sparser) = (on(DENSITY, longest)?, on(SPARSER_DENSITY, longest)?);
            let moments = |law: &Self| [law.mean(|_, y| y * y).sqrt(), law.mean(|z, y| y * z * z)];
            let ([size, moment], [other_size, other_moment]) = (moments(&law), moments(&sparser));
            if (size - other_size).abs() + (moment - other_moment).abs() <= AGREEMENT * size {
                return Ok(law);
            }
        }
        on(DENSITY, shortest)
    }

    /// The part of the law with |z| < `reach`.
    pub(crate) fn within(link: &dyn Link, rule: &Quadrature, reach: f64) -> Result<Self, TheoryError> {
        let (is_even, range) = (link.is_even(), link.range());
        let (low, copies) = if is_even { (0.0, 2.0) } else { (-reach, 1.0) };

        let (mut points, mut weights) = (Vec::new(), Vec::new());
        rule.visit(low, reach, link.kinks().iter().copied().chain([0.0]), |z, weight| {
            points.push(z);
            weights.push(copies * weight);
        });
        let tabulated = points.iter().zip(link.at_each(&points)).zip(weights);
        let nodes = tabulated.map(|((&z, [y, ..]), weight)| Node { z, y, weight }).collect();

        let law = Self {
            nodes,
            is_even,
            range,
            hard_level: link.truncation().filter(|&level| level == range.1),
        };
        if law.mean(|_, y| y * y).is_finite() {
            Ok(law)
        } else {
            Err(TheoryError::NotIntegrable)
        }
    }

    /// E f(z, y). For an even link f must be even in z.
    pub(crate) fn mean(&self, f: impl Fn(f64, f64) -> f64) -> f64 {
        self.nodes.iter().map(|node| node.weight * f(node.z, node.y)).sum()
    }
}
