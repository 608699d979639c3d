//! Where a function kinks and turns, found by a scan and bisection.

use crate::Function;
use crate::expr::{Binary, Unary};
use crate::function::{Map, Node};

/// Points of the scan in each unit of length. Two kinks of one operation within a step of it are missed.
const RESOLUTION: f64 = 128.0;

/// The points of [−reach, reach] at which `side` changes.
fn changes(reach: f64, side: impl Fn(f64) -> f64) -> Vec<f64> {
    let last = (reach.clamp(0.0, 1e4) * RESOLUTION) as i32;
    let change = |index: i32| {
        let (mut low, mut high) = (f64::from(index) / RESOLUTION, f64::from(index + 1) / RESOLUTION);
        let before = side(low);
        ((side(high) - before).abs() > 0.0).then(|| {
            for _ in 0..60 {
                let middle = (low + high) / 2.0;
                *(if side(middle) == before { &mut low } else { &mut high }) = middle;
            }
            if low.abs() < 1e-15 { 0.0 } else { low }
        })
    };
    (-last..last).filter_map(change).collect()
}

impl Node {
    /// Whether it holds an operation that has kinks or jumps somewhere.
    pub(crate) fn may_kink(&self) -> bool {
        use Unary::{Abs, Ceil, Floor, Sign, Sqrt};
        match self {
            Self::Variable | Self::Parameter(_) | Self::Constant(_) => false,
            Self::Map(Map::Min(_) | Map::Max(_) | Map::Named(Abs | Ceil | Floor | Sign | Sqrt), _) => true,
            Self::Map(Map::Power(power), _) if power.fract() != 0.0 => true,
            Self::Map(_, a) => a.may_kink(),
            Self::Binary(op, a, b) => matches!(op, Binary::Min | Binary::Max) || a.may_kink() || b.may_kink(),
        }
    }

    fn collect_kinks(&self, reach: f64, kinks: &mut Vec<f64>) {
        match self {
            Self::Variable | Self::Parameter(_) | Self::Constant(_) => {}
            Self::Map(map, a) => {
                a.collect_kinks(reach, kinks);
                let above = |level: f64| changes(reach, |z| f64::from(a.jet(z)[0] > level));
                // A root of something that only touches zero, as in sqrt(z^2).
                let touches = || {
                    changes(reach, |z| f64::from(a.jet(z)[1] > 0.0))
                        .into_iter()
                        .filter(|&z| a.jet(z)[0].abs() < 1e-14)
                        .collect()
                };
                kinks.extend(match *map {
                    Map::Min(level) | Map::Max(level) => above(level),
                    Map::Named(Unary::Abs | Unary::Sign) => above(0.0),
                    Map::Named(op @ (Unary::Floor | Unary::Ceil)) => changes(reach, |z| op.value(a.jet(z)[0])),
                    Map::Named(Unary::Sqrt) => touches(),
                    Map::Power(power) if power.fract() != 0.0 => touches(),
                    _ => Vec::new(),
                });
            }
            Self::Binary(op, a, b) => {
                a.collect_kinks(reach, kinks);
                b.collect_kinks(reach, kinks);
                if matches!(op, Binary::Min | Binary::Max) {
                    kinks.extend(changes(reach, |z| f64::from(a.jet(z)[0] > b.jet(z)[0])));
                }
            }
        }
    }
}

impl Function {
    /// The points of [−reach, reach], in order, where an operation such as `min` or `abs` changes branch.
    pub fn kinks(&self, reach: f64) -> Vec<f64> {
        let mut kinks = Vec::new();
        self.root.collect_kinks(reach, &mut kinks);
        kinks.sort_by(f64::total_cmp);
        kinks.dedup_by(|a, b| (*a - *b).abs() < 1e-12);
        kinks
    }

    /// The points of [−reach, reach], in order, where the function starts or stops rising.
    pub fn turning_points(&self, reach: f64) -> Vec<f64> {
        changes(reach, |z| f64::from(self.at(z)[1] > 0.0))
    }
}
