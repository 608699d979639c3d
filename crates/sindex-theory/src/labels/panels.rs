//! Integration of smooth functions, a short interval at a time.

/// The positive nodes of the Gauss–Legendre rule of eight points on [−1, 1], with their weights.
const HALF_RULE: [(f64, f64); 4] = [
    (0.183_434_642_495_649_8, 0.362_683_783_378_362),
    (0.525_532_409_916_329, 0.313_706_645_877_887_3),
    (0.796_666_477_413_626_7, 0.222_381_034_453_374_5),
    (0.960_289_856_497_536_3, 0.101_228_536_290_376_3),
];

#[derive(Debug, Clone, Copy)]
pub(crate) struct Interval {
    pub(super) low: f64,
    pub(super) high: f64,
}

impl Interval {
    /// The interval between two numbers, in either order.
    pub(crate) fn between(one: f64, other: f64) -> Self {
        Self {
            low: one.min(other),
            high: one.max(other),
        }
    }

    pub(super) fn around(centre: f64, radius: f64) -> Self {
        Self::between(centre - radius, centre + radius)
    }

    pub(super) fn length(self) -> f64 {
        self.high - self.low
    }

    /// The point at this share of the way up.
    pub(super) fn at(self, share: f64) -> f64 {
        self.low + share * self.length()
    }

    /// How far `point` lies outside.
    pub(super) fn distance(self, point: f64) -> f64 {
        (self.low - point).max(point - self.high).max(0.0)
    }

    pub(super) fn overlap(self, other: Self) -> Option<Self> {
        let (low, high) = (self.low.max(other.low), self.high.min(other.high));
        (low <= high).then_some(Self { low, high })
    }

    pub(super) fn mirrored(self) -> Self {
        Self::between(-self.low, -self.high)
    }

    /// Nodes in increasing order, and their weights. Over three standard deviations of a Gaussian the error is 1e-9.
    pub(crate) fn nodes(self) -> [(f64, f64); 8] {
        let (middle, radius) = (self.at(0.5), self.length() / 2.0);
        let mut nodes = [(0.0, 0.0); 8];
        for (index, (position, weight)) in HALF_RULE.into_iter().enumerate() {
            nodes[3 - index] = (middle - radius * position, radius * weight);
            nodes[4 + index] = (middle + radius * position, radius * weight);
        }
        nodes
    }

    /// The fewest equal panels that are no longer than `longest`.
    pub(crate) fn divided(self, longest: f64) -> impl Iterator<Item = Self> {
        // Rounding must not add a panel to an interval that is a whole number of them.
        let count = (self.length() / longest - 1e-6).ceil().max(1.0);
        let edge = move |index: usize| self.at(index as f64 / count);
        (0..count as usize).map(move |index| Self::between(edge(index), edge(index + 1)))
    }

    /// Panels in increasing order, each halved until it is not too long.
    pub(super) fn halved_while(self, is_too_long: impl Fn(Self) -> bool) -> Vec<Self> {
        let (mut waiting, mut panels) = (vec![self], Vec::new());
        while let Some(panel) = waiting.pop() {
            let middle = panel.at(0.5);
            if panel.low < middle && middle < panel.high && is_too_long(panel) {
                waiting.extend([Self::between(middle, panel.high), Self::between(panel.low, middle)]);
            } else {
                panels.push(panel);
            }
        }
        panels
    }
}
