//! The path that a run's trials follow as d grows.

use std::sync::Arc;

use sindex_links::Link;
use sindex_losses::{Objective, RowLoss};
use sindex_mean_field::MeanField;
use sindex_model::Stream;
use sindex_optim::{BoxedStep, Point, Step, StepClass, Stop};

use super::one_pass;
use crate::control::Control;
use crate::error::LabError;
use crate::format::csv_number;
use crate::memory::FreeMemory;
use crate::point::{NetworkState, PathPoint};
use crate::run::TrialResult;
use crate::settings::{EngineKind, Method, Registry, Resolved, Start, finite_level};

const KEY: &str = "mean_field";
/// Enough for a scatter of about 0.01 in the overlap.
const ROWS: usize = 65_536;
/// The new directions that a path may take, which bounds its time to a few seconds.
const MOST_GRADIENTS: usize = 400;
/// And the share of the rows' own dimension, rows/δ, that they may fill.
const MOST_FILLING: f64 = 0.125;
/// More than a picture resolves.
const MOST_POINTS: u64 = 2000;
/// Steps up to this size on a truncated link are within the measured accuracy of the engine `subspace`.
const SMALL_STEP: f64 = 0.016;
/// The limit of a wider network takes too long to be computed unasked.
const MOST_UNASKED_WIDTH: usize = 8;

/// The path of overlap, norm and loss at d = ∞, from the overlap and radius of a run's start.
///
/// For one neuron it is that of full-batch methods. For a network it is that of one-pass SGD, from a trial's own start.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct MeanFieldPath {
    /// The cosine that it starts from: the given one, or the typical 1/√d of a random start.
    pub start: f64,
    /// Its states, the first and last among them.
    pub points: Vec<PathPoint>,
    /// Whether it ends early, because further steps would take too long.
    pub is_cut_short: bool,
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
        check_data(settings)?;
        if !settings.is_network() {
            return Training::find(settings, registry).map(drop);
        }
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
        let (points, network_path): (Vec<PathPoint>, _) = states.into_iter().unzip();
        Ok(Self {
            start: points.first().and_then(|point| point.overlap_sq).unwrap_or(0.0).sqrt(),
            is_cut_short: points.last().is_none_or(|point| point.step < last.step),
            points,
            network_path,
        })
    }

    /// Follows the limit of `settings` as far as `last`, the latest point of the trials that it is set beside.
    pub fn follow(
        settings: &Resolved,
        registry: &Registry,
        last: &PathPoint,
        control: &Control,
    ) -> Result<Self, LabError> {
        let Training {
            link,
            student,
            loss,
            rule,
        } = Training::find(settings, registry)?;

        let limit = MeanField::new(&*link, settings.delta, ROWS)?.with_noise(settings.noise)?;
        let gradients = MOST_GRADIENTS.min((MOST_FILLING * ROWS as f64 / settings.delta) as usize);
        FreeMemory::now().check(limit.bytes(gradients), || {
            format!("that is for the mean-field path; set `{KEY}` to false")
        })?;

        let start = match settings.init {
            Start::Overlap(cosine) => cosine,
            _ => (settings.d as f64).sqrt().recip(),
        };
        let stream = Stream::new("mean-field path", &[settings.seed]);
        let mut problem = limit.path_problem(start, settings.init_radius, gradients, stream)?;
        let (design, trial) = problem.parts();

        let watch = |_: usize, _: &Point, _: Option<&[f64]>| control.flow();
        let steps = if settings.method == Method::Flow {
            settings.steps
        } else {
            last.step
        };
        let optimizer = settings
            .optimizer(Objective::new(&*student, &*loss), steps)
            .with_sign_ambiguity(link.is_even() || student.is_even())
            .with_record_every(1)
            .with_most_points(MOST_POINTS)
            .with_observer(&watch);

        let has_small_steps = settings.eta.unwrap_or_default() <= SMALL_STEP && student.truncation().is_some();
        let outcome = match last.time.filter(|&time| time > 0.0).or(settings.time) {
            Some(time) => optimizer.flow(design, settings.geometry, time, &trial)?,
            None if has_small_steps || settings.engine == EngineKind::Subspace => {
                optimizer.subspace(design, &rule, &trial)?
            }
            None => optimizer.descend(design, &rule, &[trial])?.swap_remove(0),
        };
        control.check()?;

        Ok(Self {
            start,
            points: outcome.path.into_iter().map(PathPoint::from).collect(),
            is_cut_short: outcome.stop == Stop::Memory,
            network_path: Vec::new(),
        })
    }

    /// The columns that [`MeanFieldPath::lines`] opens with. `time` is empty but for a flow.
    #[doc(hidden)]
    pub fn columns() -> Vec<&'static str> {
        PathPoint::COLUMNS.into_iter().chain(["time"]).collect()
    }

    /// The path as the cells of a CSV file, below their header.
    #[doc(hidden)]
    pub fn lines(&self) -> impl Iterator<Item = Vec<String>> {
        let cosines = self.network_path.first().map(|state| state.cosines_sq.len());
        let of_network = cosines.into_iter().flat_map(NetworkState::columns);
        let header = Self::columns()
            .into_iter()
            .map(String::from)
            .chain(of_network)
            .collect();

        let row = move |(place, point): (usize, &PathPoint)| {
            let of_network = |count| NetworkState::cells(self.network_path.get(place), point.risk, count);
            let cells = point.cells().chain([csv_number(point.time)]);
            cells.chain(cosines.into_iter().flat_map(of_network)).collect()
        };
        std::iter::once(header).chain(self.points.iter().enumerate().map(row))
    }
}

fn refuse<T>(problem: &str) -> Result<T, LabError> {
    Err(LabError::setting(KEY, format!("{problem}; leave this out")))
}

fn check_data(settings: &Resolved) -> Result<(), LabError> {
    if settings.data.is_some() {
        return refuse("the limit is that of drawn Gaussian data, not of a data file");
    }
    if settings.covariance.is_some() {
        return refuse("the limit is that of isotropic data");
    }
    Ok(())
}

/// What the names in some settings stand for.
struct Training {
    link: Arc<dyn Link>,
    student: Arc<dyn Link>,
    loss: Arc<dyn RowLoss>,
    rule: BoxedStep,
}

impl Training {
    /// Refuses settings that have no path at d = ∞.
    fn find(settings: &Resolved, registry: &Registry) -> Result<Self, LabError> {
        check_data(settings)?;
        if settings.is_network() {
            return refuse("the limit of a network starts from a trial's recorded state");
        }
        if settings.method == Method::Sgd {
            return refuse("the limit is that of full-batch methods");
        }
        if !matches!(settings.init, Start::Random | Start::Overlap(_)) {
            return refuse("the limit needs a start that does not depend on X: random, or overlap:X");
        }

        let (link, student) = (
            registry.find_link(&settings.link)?,
            registry.find_link(&settings.student)?,
        );
        let training = Self {
            loss: registry.find_loss(&settings.loss_name())?.rows,
            rule: registry.find_rule_of(settings, finite_level(&*student).or(finite_level(&*link)))?,
            link,
            student,
        };
        if training.rule.class() != StepClass::AlongGradient {
            return refuse("the limit is computed only for rules that step along the gradient");
        }
        Ok(training)
    }
}
