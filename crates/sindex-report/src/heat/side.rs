//! Where the cells of a heat map lie along one of its axes.

use serde::{Deserialize, Serialize};

/// Logarithms are taken only if they make the narrowest gap this many times wider.
const CLEARLY_WIDER: f64 = 1.2;

/// The names along an axis, and their places.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Side {
    pub(crate) label: String,
    pub(super) names: Vec<String>,
    /// Increasing, in plotted units.
    places: Vec<f64>,
    is_logarithmic: bool,
}

/// A cell's extent and the place of its name, as shares of the axis.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Slot {
    pub(super) start: f64,
    pub(super) place: f64,
    pub(super) end: f64,
}

impl Side {
    /// Equally spaced names.
    pub(super) fn new((label, names): (String, Vec<String>)) -> Self {
        Self {
            label,
            places: (0..names.len()).map(|index| index as f64).collect(),
            names,
            is_logarithmic: false,
        }
    }

    pub(super) fn place_at(&mut self, positions: &[f64]) {
        if positions.len() != self.names.len() || evenness(positions).is_none() {
            return;
        }
        let logarithms: Vec<f64> = positions.iter().map(|position| position.ln()).collect();
        self.is_logarithmic = evenness(&logarithms) > evenness(positions).map(|linear| CLEARLY_WIDER * linear);
        self.places = if self.is_logarithmic {
            logarithms
        } else {
            positions.to_vec()
        };
    }

    pub(super) fn label(&self) -> String {
        if self.is_logarithmic {
            return format!("{} (logarithmic)", self.label);
        }
        self.label.clone()
    }

    /// Each cell reaches halfway to its neighbours, and an outer one as far outwards as inwards.
    pub(super) fn slots(&self) -> Vec<Slot> {
        let (low, high) = match self.places[..] {
            [] => return Vec::new(),
            [only] => (only - 0.5, only + 0.5),
            [first, second, ..] => {
                let (last, before_last) = (self.places[self.places.len() - 1], self.places[self.places.len() - 2]);
                (first - (second - first) / 2.0, last + (last - before_last) / 2.0)
            }
        };
        let mut edges = vec![low];
        edges.extend(self.places.windows(2).map(|pair| pair[0].midpoint(pair[1])));
        edges.push(high);

        let share = |place: f64| (place - low) / (high - low);
        let slot = |(&place, edges): (&f64, &[f64])| Slot {
            start: share(edges[0]),
            place: share(place),
            end: share(edges[1]),
        };
        self.places.iter().zip(edges.windows(2)).map(slot).collect()
    }
}

/// The narrowest gap as a share of the whole range, if there are several places, finite and increasing.
fn evenness(places: &[f64]) -> Option<f64> {
    let range = places.last()? - places.first()?;
    let gaps = || places.windows(2).map(|pair| pair[1] - pair[0]);
    let is_increasing = range.is_finite() && gaps().all(|gap| gap > 0.0);
    Some(gaps().reduce(f64::min).filter(|_| is_increasing)? / range)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn placed(positions: &[f64]) -> (String, Vec<f64>) {
        let mut side = Side::new(("x".into(), vec![String::new(); positions.len()]));
        side.place_at(positions);
        let percent = |slot: &Slot| (100.0 * slot.place).round();
        (side.label(), side.slots().iter().map(percent).collect())
    }

    #[test]
    fn numbers_lie_where_they_belong_and_logarithms_are_announced() {
        assert_eq!(placed(&[0.0, 1.0, 2.0, 7.0]), ("x".into(), vec![5.0, 15.0, 25.0, 75.0]));
        assert_eq!(placed(&[1.0, 2.0, 3.0]), ("x".into(), vec![17.0, 50.0, 83.0]));
        let logarithmic = ("x (logarithmic)".into(), vec![10.0, 30.0, 50.0, 70.0, 90.0]);
        assert_eq!(placed(&[1.0, 2.0, 4.0, 8.0, 16.0]), logarithmic);
        assert_eq!(placed(&[1.0, f64::NAN]), ("x".into(), vec![25.0, 75.0]));
    }
}
