//! The state of a trial at one step.

use serde::{Deserialize, Serialize};
use sindex_network::Overlaps;
use sindex_optim::Point;

use crate::format::csv_number;

/// Reads one number from a `T`.
pub type Field<T> = fn(&T) -> Option<f64>;

/// A trial's state after `step` steps. A value is `None` where it is unknown or has overflowed.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[allow(missing_docs)]
pub struct PathPoint {
    pub step: u64,
    pub overlap_sq: Option<f64>,
    pub norm: Option<f64>,
    pub error_sq: Option<f64>,
    pub loss: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub time: Option<f64>,
    /// ½·E(f − g)², without the noise.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub risk: Option<f64>,
}

impl From<Point> for PathPoint {
    fn from(point: Point) -> Self {
        let finite = |value: Option<f64>| value.filter(|value| value.is_finite());
        Self {
            step: point.step,
            overlap_sq: finite(point.overlap_sq),
            norm: finite(Some(point.norm)),
            error_sq: finite(point.error_sq),
            loss: finite(point.loss),
            time: point.time,
            risk: None,
        }
    }
}

impl PathPoint {
    /// The measurements, by name.
    pub const FIELDS: &[(&str, Field<Self>)] = &[
        ("overlap_sq", |point| point.overlap_sq),
        ("norm", |point| point.norm),
        ("error_sq", |point| point.error_sq),
        ("loss", |point| point.loss),
    ];

    /// One of those, or the risk, by name.
    pub fn value(&self, name: &str) -> Option<f64> {
        match name {
            "risk" => self.risk,
            _ => Self::FIELDS.iter().find(|(known, _)| *known == name)?.1(self),
        }
    }

    /// The same place with each of those measurements, and the risk, from `value`.
    pub(crate) fn with_values(self, value: impl Fn(&str) -> Option<f64>) -> Self {
        Self {
            overlap_sq: value("overlap_sq"),
            norm: value("norm"),
            error_sq: value("error_sq"),
            loss: value("loss"),
            risk: value("risk"),
            ..self
        }
    }

    /// Its step, or for a flow its time, since a flow's steps are its solver's.
    pub fn position(&self) -> f64 {
        self.time.unwrap_or(self.step as f64)
    }

    /// That in words.
    pub(crate) fn place(&self) -> String {
        match self.time {
            Some(time) => format!("time {time:.4}"),
            None => format!("step {}", self.step),
        }
    }

    pub(crate) const COLUMNS: [&str; 5] = ["step", "overlap_sq", "norm", "error_sq", "loss"];

    pub(crate) fn cells(&self) -> impl Iterator<Item = String> {
        std::iter::once(self.step.to_string())
            .chain([self.overlap_sq, self.norm, self.error_sq, self.loss].map(csv_number))
    }
}

/// A network as the teacher's directions see it. All are empty once it has overflowed.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct NetworkState {
    /// The squared principal cosines between the neurons' span and the teacher's, largest first. Under a wide teacher
    /// it is that of each direction with its nearest neuron, and M and Q are not kept.
    pub cosines_sq: Vec<f64>,
    /// W·W*ᵀ, a row for each neuron.
    #[serde(rename = "M")]
    pub m: Vec<Vec<f64>>,
    /// W·Wᵀ.
    #[serde(rename = "Q")]
    pub q: Vec<Vec<f64>>,
    /// The output weights a.
    pub readout: Vec<f64>,
}

impl From<&Overlaps> for NetworkState {
    fn from(overlaps: &Overlaps) -> Self {
        if !overlaps.is_finite() {
            return Self::default();
        }
        let is_small = !overlaps.is_by_direction();
        Self {
            cosines_sq: overlaps.cosines_sq(),
            m: if is_small { overlaps.m() } else { Vec::new() },
            q: if is_small { overlaps.q() } else { Vec::new() },
            readout: overlaps.readout().to_vec(),
        }
    }
}

impl NetworkState {
    pub(crate) const ENTRY_COLUMNS: [&str; 5] = ["step", "matrix", "row", "column", "value"];

    /// The risk's column, and those of this many cosines.
    pub(crate) fn columns(cosines: usize) -> impl Iterator<Item = String> {
        let numbered = (1..=cosines).map(|number| format!("cosine_sq_{number}"));
        std::iter::once("risk".into()).chain(numbered)
    }

    /// The cells under [`NetworkState::columns`].
    pub(crate) fn cells(state: Option<&Self>, risk: Option<f64>, cosines: usize) -> impl Iterator<Item = String> {
        let cosine = move |place: usize| state?.cosines_sq.get(place).copied();
        std::iter::once(risk).chain((0..cosines).map(cosine)).map(csv_number)
    }

    /// A line under [`NetworkState::ENTRY_COLUMNS`] for each entry of M, Q and the readout. Places count from 1.
    pub(crate) fn entry_lines(&self, step: u64) -> impl Iterator<Item = Vec<String>> {
        let readout = self.readout.iter().map(std::slice::from_ref).enumerate();
        let named = |name: &'static str| move |(row, entries)| (name, row, entries);
        let rows = (self.m.iter().map(Vec::as_slice).enumerate().map(named("M")))
            .chain(self.q.iter().map(Vec::as_slice).enumerate().map(named("Q")))
            .chain(readout.map(named("readout")));

        rows.flat_map(move |(name, row, entries): (&str, usize, &[f64])| {
            (1..).zip(entries).map(move |(column, &value): (usize, _)| {
                let places = [row + 1, column].map(|place| place.to_string());
                [
                    &[step.to_string(), name.into()][..],
                    &places,
                    &[csv_number(Some(value))],
                ]
                .concat()
            })
        })
    }
}

/// What an observer is shown of a trial under way.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Iterate<'a> {
    /// The trial's index.
    pub trial: usize,
    /// Its state.
    pub point: PathPoint,
    /// θ there, or the rows of a network's W.
    pub theta: &'a [f64],
    /// A network's output weights; empty for the single-index model.
    pub readout: &'a [f64],
}
