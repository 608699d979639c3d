//! The path that a run's trials follow as d grows.

use super::end::PathEnd;
use super::full_batch::{self, Training, check_data, refuse};
use super::one_pass;
use crate::control::Control;
use crate::error::LabError;
use crate::format::csv_number;
use crate::point::{Field, NetworkState, PathPoint};
use crate::run::TrialResult;
use crate::settings::{Registry, Resolved, Start};

/// The limit of a wider network takes too long to be computed unasked.
const MOST_UNASKED_WIDTH: usize = 8;

/// The path of overlap, norm and loss at d = ∞, from the overlap and radius of a run's start.
///
/// For one neuron it is that of full-batch methods, as the mean of several draws of its rows. For a network it is that
/// of one-pass SGD, from a trial's own start.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct MeanFieldPath {
    /// The cosine that it starts from: the given one, or the typical 1/√d of a random start.
    pub start: f64,
    /// Its states, the first and last among them.
    pub points: Vec<PathPoint>,
    /// The lower ends of their 95% intervals, which allow for the bias of finitely many rows. A network has none.
    pub low: Vec<PathPoint>,
    /// The upper ends.
    pub high: Vec<PathPoint>,
    /// Whether it ends early.
    pub is_cut_short: bool,
    /// Why, if it does.
    pub end: Option<PathEnd>,
    /// A network's state at each of the points.
    pub network_path: Vec<NetworkState>,
}

impl MeanFieldPath {
    /// Whether the trials of these settings converge to one such path: they must also start from a given overlap.
    pub fn is_limit_of(settings: &Resolved, registry: &Registry) -> bool {
        matches!(settings.init, Start::Overlap(_)) && Self::is_limit_of_each(settings, registry)
    }

    /// Whether each trial follows a path that is known from its start, and is quick to compute.
    pub fn is_limit_of_each(settings: &Resolved, registry: &Registry) -> bool {
        let has_known_start = settings.is_network() || matches!(settings.init, Start::Overlap(_));
        has_known_start && settings.width <= MOST_UNASKED_WIDTH && Self::check(settings, registry).is_ok()
    }

    /// Refuses settings that have no such path. They must not be those of data in memory, which they do not show.
    pub fn check(settings: &Resolved, registry: &Registry) -> Result<(), LabError> {
        if !settings.is_network() {
            return Training::find(settings, registry).map(drop);
        }
        check_data(settings, one_pass::UNDERSTANDS)?;
        one_pass::obstacle(settings, registry)?.map_or(Ok(()), refuse)
    }

    /// [`MeanFieldPath::follow`] for any student. A network starts where `trial` did, whose path must be recorded.
    pub fn follow_trial(
        settings: &Resolved,
        registry: &Registry,
        trial: &TrialResult,
        last: &PathPoint,
        control: &Control,
    ) -> Result<Self, LabError> {
        let Some(first) = trial.network_path.first() else {
            return Self::follow(settings, registry, last, control);
        };
        Self::check(settings, registry)?;

        let states = one_pass::follow(settings, registry, first, last.step, control)?;
        let first_overlap_sq = states.points.first().and_then(|point| point.overlap_sq);
        Ok(Self {
            start: first_overlap_sq.unwrap_or(0.0).sqrt(),
            points: states.points,
            low: Vec::new(),
            high: Vec::new(),
            is_cut_short: states.end.is_some(),
            end: states.end.map(PathEnd::Network),
            network_path: states.network_path,
        })
    }

    /// Follows the limit of `settings` as far as `last`, the latest point of the trials that it is set beside, or as
    /// far as it is known.
    pub fn follow(
        settings: &Resolved,
        registry: &Registry,
        last: &PathPoint,
        control: &Control,
    ) -> Result<Self, LabError> {
        let (band, end) = full_batch::follow(settings, registry, last, control)?;
        Ok(Self {
            start: full_batch::start(settings),
            points: band.points,
            low: band.low,
            high: band.high,
            is_cut_short: end.is_some(),
            end,
            network_path: Vec::new(),
        })
    }

    /// What to tell a user if it ends early.
    pub fn note(&self) -> Option<String> {
        let place = match self.points.last()? {
            PathPoint { time: Some(time), .. } => format!("time {time:.4}"),
            PathPoint { step, .. } => format!("step {step}"),
        };
        Some(format!("the mean-field path ends at {place}: {}", self.end?))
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
        let header = names.chain(of_network).chain(banded.iter().flat_map(of_band)).collect();

        let row = move |(place, point): (usize, &PathPoint)| {
            let of_network = |count| NetworkState::cells(self.network_path.get(place), point.risk, count);
            let of_band = |(_, field): &(_, Field<PathPoint>)| {
                [&self.low, &self.high].map(|side| csv_number(side.get(place).and_then(field)))
            };
            let cells = point.cells().chain([csv_number(point.time)]);
            let cells = cells.chain(cosines.into_iter().flat_map(of_network));
            cells.chain(banded.iter().flat_map(of_band)).collect()
        };
        std::iter::once(header).chain(self.points.iter().enumerate().map(row))
    }
}
