//! The rules by which the drift is averaged.
//!
//! A plateau is a state that a symmetry holds still, and a network leaves it as fast as some small overlap grows. A
//! rule that breaks the symmetry by 1e-3 acts as an overlap of 1e-3, so these keep it.
//!
//! The mean step is a sum over pairs where the loss allows, and otherwise a Gauss–Hermite product for smooth functions
//! of a few normals. Failing both, it takes Sobol points with their reflections in z and in v, and their cyclic shifts
//! among a few neurons.

use sindex_links::normal_density;
use sindex_network::Cubature;

use crate::labels::panels::Interval;

/// The nodes along each axis of a product rule, by its dimension: over all normals, and over one term of a teacher.
const JOINT_ORDERS: [usize; 6] = [1, 60, 40, 24, 14, 8];
const TERM_ORDERS: [usize; 5] = [1, 40, 24, 10, 6];
/// Below these dimensions a product rule has fewer nodes than Sobol's, and a smaller error.
const CHEAP_PRODUCTS: usize = 4;
const ACCURATE_PRODUCTS: usize = 5;
/// Of a joint rule in more dimensions. The variance takes half as many, and the others twice.
const SOBOL_POINTS: usize = 1 << 14;
/// The images of a wider network's points would leave too few distinct ones.
const MOST_TURNED_WIDTH: usize = 8;
/// Before they are reflected and turned.
const FEWEST_SOBOL_POINTS: usize = 1 << 10;

/// The standard deviations that panels cover, and how many of them one takes at most.
const REACH: f64 = 6.0;
const PANEL: f64 = 3.0;
/// A link is resolved up to this scale of its argument. Beyond, panels shorten, by up to the second factor.
const GENTLE_SCALE: f64 = 1.5;
const MOST_SHORTENING: f64 = 4.0;

/// The equations are solved under two sets of rules, and are known as far as both agree.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Grain {
    Fine,
    Coarse,
}

impl Grain {
    /// Successive orders err in opposite directions.
    fn product(self, orders: &[usize], dimension: usize) -> Option<Cubature> {
        let order = orders.get(dimension)? - usize::from(self == Self::Coarse);
        Some(Cubature::product(dimension, order))
    }

    /// For a smooth function of a term's indices; `None` if they are too many.
    pub(super) fn over_term(self, indices: usize) -> Option<Cubature> {
        self.product(&TERM_ORDERS, indices)
    }

    /// For E[c·cᵀ] alone, which breaks no symmetry of the teacher's, and needs less care than the mean step.
    pub(super) fn for_variance(self, dimension: usize, is_smooth: bool) -> Cubature {
        let product = self.product(&JOINT_ORDERS[..CHEAP_PRODUCTS], dimension);
        let product = product.filter(|_| is_smooth);
        product.unwrap_or_else(|| self.sobol(dimension, SOBOL_POINTS / 2))
    }

    /// A product rule treats all axes and signs alike. Sobol points get their opposites, the same with the `indices`
    /// reflected alone, and each neuron's normal at each neuron in turn. So an even teacher does not pull on an overlap
    /// of 0, and neurons that are all alike stay so.
    pub(super) fn for_whole_step(self, dimension: usize, is_smooth: bool, indices: usize, width: usize) -> Cubature {
        if let Some(product) = self.product(&JOINT_ORDERS, dimension).filter(|_| is_smooth) {
            return product;
        }
        let turns = if width <= MOST_TURNED_WIDTH { width } else { 1 };
        let points = (SOBOL_POINTS / 2 / turns).next_power_of_two();
        let rule = self.sobol(dimension, points.max(FEWEST_SOBOL_POINTS));
        let rule = rule.reflected(0..dimension).reflected(0..indices);
        rule.turned(indices..indices + turns)
    }

    fn sobol(self, dimension: usize, points: usize) -> Cubature {
        match self {
            Self::Fine => Cubature::sobol(dimension, points, 0),
            Self::Coarse => Cubature::sobol(dimension, points / 2, 1),
        }
    }
}

/// For the risk, which is wanted only at the times that are listed.
pub(super) fn for_risk(dimension: usize, is_smooth: bool) -> Cubature {
    let product = Grain::Fine.product(&JOINT_ORDERS[..ACCURATE_PRODUCTS], dimension);
    let product = product.filter(|_| is_smooth);
    product.unwrap_or_else(|| Cubature::sobol(dimension, 2 * SOBOL_POINTS, 0))
}

/// Rules for E f(scale·u), with u ~ N(0, 1).
pub(super) struct Lines {
    smooth: Vec<(f64, f64)>,
    reach: f64,
}

impl Lines {
    pub(super) fn new(grain: Grain) -> Self {
        let rule = grain.over_term(1).into_iter();
        let nodes = rule.flat_map(|rule| Vec::from_iter(rule.nodes.row(0).iter().copied().zip(rule.weights)));
        Self {
            smooth: nodes.collect(),
            // That moves every node.
            reach: if grain == Grain::Fine { REACH } else { 0.95 * REACH },
        }
    }

    /// Writes each u with its weight, for an f that is smooth between the `cuts` in u.
    pub(super) fn fill(&self, cuts: impl Iterator<Item = f64>, scale: f64, nodes: &mut Vec<(f64, f64)>) {
        nodes.clear();
        let mut cuts: Vec<f64> = cuts.filter(|cut| cut.abs() < self.reach).collect();
        if cuts.is_empty() && scale <= GENTLE_SCALE {
            return nodes.extend(&self.smooth);
        }

        cuts.extend([-self.reach, self.reach]);
        cuts.sort_by(f64::total_cmp);
        cuts.dedup();
        let longest = PANEL / (scale / GENTLE_SCALE).clamp(1.0, MOST_SHORTENING);
        let pieces = cuts.windows(2).map(|ends| Interval::between(ends[0], ends[1]));
        let panels = pieces.flat_map(|piece| piece.divided(longest));
        nodes.extend((panels.flat_map(Interval::nodes)).map(|(u, width)| (u, width * normal_density(u))));
    }
}
