//! The path that a run's trials follow as d grows.

use std::collections::BTreeMap;

use sindex_optim::Stop;

use super::end::PathEnd;
use crate::format::csv_number;
use crate::point::{Field, NetworkState, PathPoint};
use crate::run::TrialResult;
use crate::settings::Resolved;
use crate::stats::{Estimate, Quantity, Trials};

/// More than a picture resolves.
const MOST_POINTS: usize = 2000;

/// Where a path comes from.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum PathKind {
    /// The mean of some repeats at d = ∞.
    #[default]
    Repeats,
    /// The equations of one pass of a network at d = ∞.
    SaadSolla,
    /// The limit of small steps, for one pass under a covariance.
    PopulationFlow,
}

/// A path that trials follow in a limit.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct MeanFieldPath {
    /// Which limit it is.
    pub kind: PathKind,
    /// Its states, the first and last among them.
    pub points: Vec<PathPoint>,
    /// The lower ends of their 95% intervals, which allow for the bias of finitely many rows. Equations have none.
    pub low: Vec<PathPoint>,
    /// The upper ends.
    pub high: Vec<PathPoint>,
    /// What was observed at each of the points, by name.
    pub observed: BTreeMap<String, Vec<Option<Estimate>>>,
    /// Why it ends early, if it does.
    pub end: Option<PathEnd>,
    /// A network's state at each of the points.
    pub network_path: Vec<NetworkState>,
}

impl MeanFieldPath {
    /// The mean of the recorded `repeats` of a run with these `settings` at d = ∞, as far as all go and it is known.
    pub fn of_repeats(settings: &Resolved, repeats: &[TrialResult]) -> Self {
        let statistics = Trials::new(settings, repeats, true);
        let ends = repeats.iter().filter_map(|repeat| Some(repeat.path.last()?.position()));
        let common_end = ends.fold(f64::INFINITY, f64::min);
        let unknown_from = statistics
            .unknown_from()
            .map_or(f64::INFINITY, |point| point.position());

        let first = repeats.first().map_or(&[][..], |repeat| &repeat.path);
        let known = first.partition_point(|point| point.position() <= common_end && point.position() < unknown_from);
        let stride = known / MOST_POINTS + 1;

        let mut path = Self {
            end: reason_to_end(repeats, unknown_from <= common_end),
            ..Self::default()
        };
        for index in (0..known).filter(|&index| index % stride == 0 || index + 1 == known) {
            path.push(first[index], statistics);
            path.network_path.extend(mean_state(repeats, index));
        }
        path
    }

    fn push(&mut self, place: PathPoint, statistics: Trials) {
        let statistics = statistics.at_position(place.position());
        let mean = |name: &str| {
            let value = |repeat: &TrialResult| repeat.value_at(place.position(), name);
            // What is known of the other quantities takes an integral to find.
            let quantity = Some(Quantity::named(name)).filter(|&quantity| quantity == Quantity::OverlapSq);
            Some(
                statistics
                    .sample(quantity.unwrap_or(Quantity::Other), value)
                    .mean()?
                    .with_usual_interval(),
            )
        };
        self.points.push(place.with_values(|name| Some(mean(name)?.value)));
        self.low.push(place.with_values(|name| Some(mean(name)?.low)));
        self.high.push(place.with_values(|name| Some(mean(name)?.high)));
        for name in statistics.observed_names() {
            self.observed.entry(name.into()).or_default().push(mean(name));
        }
    }

    /// Drops what lies beyond this [position](PathPoint::position).
    pub(super) fn cut_at(&mut self, position: f64) {
        let kept = self.points.partition_point(|point| point.position() < position) + 1;
        if kept <= self.points.len() {
            self.end = None;
        }
        for points in [&mut self.points, &mut self.low, &mut self.high] {
            points.truncate(kept);
        }
        self.observed.values_mut().for_each(|values| values.truncate(kept));
        self.network_path.truncate(kept);
    }

    /// A result at the point with this `index`, within its interval if it has one.
    pub fn estimate(&self, index: usize, name: &str) -> Option<Estimate> {
        if let Some(values) = self.observed.get(name) {
            return *values.get(index)?;
        }
        let value = self.points.get(index)?.value(name)?;
        let [low, high] = [&self.low, &self.high].map(|side| side.get(index).and_then(|point| point.value(name)));
        Some(Estimate::new(value, low.unwrap_or(value), high.unwrap_or(value)))
    }

    /// What to tell a user if it ends early.
    pub fn note(&self) -> Option<String> {
        Some(format!(
            "the mean-field path ends at {}: {}",
            self.points.last()?.place(),
            self.end?
        ))
    }

    /// The columns that [`MeanFieldPath::lines`] opens with. `time` is empty but for a flow.
    pub fn columns() -> Vec<&'static str> {
        PathPoint::COLUMNS.into_iter().chain(["time"]).collect()
    }

    /// The path as the cells of a CSV file, below their header.
    pub fn lines(&self) -> impl Iterator<Item = Vec<String>> {
        let cosines = self.network_path.first().map(|state| state.cosines_sq.len());
        let of_network = cosines.into_iter().flat_map(NetworkState::columns);
        let banded = if self.low.is_empty() { &[] } else { PathPoint::FIELDS };
        let of_band = |(name, _): &(&str, _)| [format!("{name}_low"), format!("{name}_high")];
        let names = Self::columns().into_iter().map(String::from);
        let of_observed = self
            .observed
            .keys()
            .flat_map(|name| ["", "_low", "_high"].map(|end| format!("{name}{end}")));
        let header = names
            .chain(of_network)
            .chain(banded.iter().flat_map(of_band))
            .chain(of_observed)
            .collect();

        let row = move |(place, point): (usize, &PathPoint)| {
            let of_network = |count| NetworkState::cells(self.network_path.get(place), point.risk, count);
            let of_band = |(_, field): &(_, Field<PathPoint>)| {
                [&self.low, &self.high].map(|side| csv_number(side.get(place).and_then(field)))
            };
            let cells = point.cells().chain([csv_number(point.time)]);
            let cells = cells.chain(cosines.into_iter().flat_map(of_network));
            let with_ends =
                |mean: Option<Estimate>| mean.map_or([None; 3], |mean| [mean.value, mean.low, mean.high].map(Some));
            let of_observed = self
                .observed
                .values()
                .flat_map(|means| with_ends(means[place]).map(csv_number));
            cells
                .chain(banded.iter().flat_map(of_band))
                .chain(of_observed)
                .collect()
        };
        std::iter::once(header).chain(self.points.iter().enumerate().map(row))
    }
}

fn reason_to_end(repeats: &[TrialResult], is_scattered: bool) -> Option<PathEnd> {
    let of_repeat = |repeat: &TrialResult| match repeat.stop_reason()? {
        Stop::Memory => Some(PathEnd::Cost),
        Stop::Diverged | Stop::Stalled => Some(PathEnd::Failure),
        _ => None,
    };
    is_scattered
        .then_some(PathEnd::Scatter)
        .or_else(|| repeats.iter().find_map(of_repeat))
}

/// The mean of a network's `repeats` at one point of their paths.
fn mean_state(repeats: &[TrialResult], index: usize) -> Option<NetworkState> {
    let mut states = repeats.iter().filter_map(|repeat| repeat.network_path.get(index));
    let mut mean = states.next()?.clone();
    for (count, state) in (2..).zip(states) {
        let means = mean
            .m
            .iter_mut()
            .chain(&mut mean.q)
            .chain([&mut mean.cosines_sq, &mut mean.readout]);
        let entries = state
            .m
            .iter()
            .chain(&state.q)
            .chain([&state.cosines_sq, &state.readout]);
        for (mean, entry) in means.flatten().zip(entries.flatten()) {
            *mean += (entry - *mean) / f64::from(count);
        }
    }
    Some(mean)
}
