//! The path that a run's trials follow as d grows.

use std::fmt;
use std::sync::Arc;

use sindex_links::Link;
use sindex_losses::{Objective, RowLoss};
use sindex_mean_field::MeanField;
use sindex_model::Stream;
use sindex_optim::{BoxedStep, Point, Step, StepClass, Stop};
use sindex_theory::NetworkEnd;

use super::draws::Draws;
use super::one_pass;
use crate::control::Control;
use crate::error::LabError;
use crate::format::csv_number;
use crate::memory::FreeMemory;
use crate::point::{Field, NetworkState, PathPoint};
use crate::run::TrialResult;
use crate::settings::{EngineKind, Method, Registry, Resolved, Start, finite_level};

const KEY: &str = "mean_field";
/// The rows of a draw, which grow with δ between these ends. On a bounded link its overlap scatters by about 0.01.
const ROWS: (f64, f64) = (32_768.0, 65_536.0);
/// Each draw has a coarse one beside it, on this many times fewer rows.
const COARSENING: usize = 4;
/// A clipped draw has the tail of one on about this many times fewer rows.
const CLIPPED_PAIRS: usize = 8;
/// The draws that go all the way.
const WHOLE_DRAWS: usize = 4;
/// Where their scatter ends the path, these many more go twice as far as it is known, and then perhaps these.
const FURTHER_DRAWS: [usize; 2] = [4, 4];
/// The new directions that a draw may take, which bounds its time to about a second.
const MOST_GRADIENTS: usize = 400;
/// And the share of the rows' own dimension, rows/δ, that they may fill.
const MOST_FILLING: f64 = 0.125;
/// More than a picture resolves.
const MOST_POINTS: u64 = 2000;
/// Steps up to this size on a truncated link are within the measured accuracy of the engine `subspace`.
const SMALL_STEP: f64 = 0.016;
/// The limit of a wider network takes too long to be computed unasked.
const MOST_UNASKED_WIDTH: usize = 8;

/// Why a path at d = ∞ ends before the trials do.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum PathEnd {
    /// Further steps would take too long.
    Cost,
    /// Its draws disagree, so it is not known any further.
    Scatter,
    /// A draw diverged, or its solver stalled.
    Failure,
    /// As for the equations of a network.
    Network(NetworkEnd),
}

/// The cause.
impl fmt::Display for PathEnd {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Cost => out.pad("each step costs more than the last"),
            Self::Scatter => out.pad("its random draws disagree from there on, so it is not known"),
            Self::Failure => out.pad("one of its random draws diverges or stalls there"),
            Self::Network(end) => end.fmt(out),
        }
    }
}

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
        let training = Training::find(settings, registry)?;
        let (least, most) = ROWS;
        let rows = (MOST_GRADIENTS as f64 * settings.delta / MOST_FILLING).clamp(least, most) as usize;
        let problem = Problem {
            settings,
            training,
            control,
            rows,
            start: match settings.init {
                Start::Overlap(cosine) => cosine,
                _ => (settings.d as f64).sqrt().recip(),
            },
            gradients: MOST_GRADIENTS.min((MOST_FILLING * rows as f64 / settings.delta) as usize),
        };

        let mut draws = Draws::default();
        let end = problem.add_draws(&mut draws, WHOLE_DRAWS, last)?;
        let (lowest, highest) = problem.training.link.range();
        if (highest - lowest).is_infinite() {
            draws.clipped = Some(problem.draw(Kind::Clipped, 0, last)?.0);
        }
        let mut band = draws.band(WHOLE_DRAWS);
        for count in FURTHER_DRAWS {
            if let Some(known) = band.points.last().filter(|_| band.is_scattered) {
                problem.add_draws(&mut draws, count, &twice_as_far(known, last))?;
                band = draws.band(WHOLE_DRAWS);
            }
        }

        let end = if band.is_scattered { Some(PathEnd::Scatter) } else { end };
        Ok(Self {
            start: problem.start,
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
    #[doc(hidden)]
    pub fn columns() -> Vec<&'static str> {
        PathPoint::COLUMNS.into_iter().chain(["time"]).collect()
    }

    /// The path as the cells of a CSV file, below their header.
    #[doc(hidden)]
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

/// The step and time twice as far as `known`, up to `last`.
fn twice_as_far(known: &PathPoint, last: &PathPoint) -> PathPoint {
    PathPoint {
        step: last.step.min(2 * (known.step + 1)),
        time: known.time.zip(last.time).map(|(known, last)| last.min(2.0 * known)),
        ..*last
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

/// As in [`Draws`].
#[derive(Clone, Copy)]
enum Kind {
    Fine,
    Coarse,
    Clipped,
}

/// What all draws of a path share.
struct Problem<'a> {
    settings: &'a Resolved,
    training: Training,
    control: &'a Control,
    rows: usize,
    /// The first cosine.
    start: f64,
    gradients: usize,
}

impl Problem<'_> {
    /// Adds so many that go as far as `last`. Returns why one of them did not.
    fn add_draws(&self, draws: &mut Draws, count: usize, last: &PathPoint) -> Result<Option<PathEnd>, LabError> {
        let mut end = None;
        for draw in (draws.fine.len()..).take(count) {
            let (fine, stop) = self.draw(Kind::Fine, draw, last)?;
            end = end.or(match stop {
                Stop::Memory => Some(PathEnd::Cost),
                Stop::Diverged | Stop::Stalled => Some(PathEnd::Failure),
                _ => None,
            });
            draws.fine.push(fine);
            draws.coarse.push(self.draw(Kind::Coarse, draw, last)?.0);
        }
        Ok(end)
    }

    /// The path on one draw of the rows, and why it ended.
    fn draw(&self, kind: Kind, draw: usize, last: &PathPoint) -> Result<(Vec<PathPoint>, Stop), LabError> {
        let Self { settings, control, .. } = *self;
        let Training {
            link,
            student,
            loss,
            rule,
        } = &self.training;

        let (rows, clipped_pairs) = match kind {
            Kind::Fine => (self.rows, 0),
            Kind::Coarse => (self.rows / COARSENING, 0),
            Kind::Clipped => (self.rows, CLIPPED_PAIRS),
        };
        let limit = MeanField::new(&**link, settings.delta, rows)?.with_noise(settings.noise)?;
        let limit = limit.with_clipped_pairs(clipped_pairs);
        FreeMemory::now().check(limit.bytes(self.gradients), || {
            format!("that is for the mean-field path; set `{KEY}` to false")
        })?;
        let stream = Stream::new("mean-field path", &[settings.seed, rows as u64, draw as u64]);
        let mut problem = limit.path_problem(self.start, settings.init_radius, self.gradients, stream)?;
        let (design, trial) = problem.parts();

        let watch = |_: usize, _: &Point, _: Option<&[f64]>| control.flow();
        let steps = if settings.method == Method::Flow {
            settings.steps
        } else {
            last.step
        };
        let optimizer = settings
            .optimizer(Objective::new(&**student, &**loss), steps)
            .with_sign_ambiguity(link.is_even() || student.is_even())
            .with_record_every(1)
            .with_most_points(MOST_POINTS)
            .with_observer(&watch);

        let has_small_steps = settings.eta.unwrap_or_default() <= SMALL_STEP && student.truncation().is_some();
        let outcome = match last.time.filter(|&time| time > 0.0).or(settings.time) {
            Some(time) => optimizer.flow(design, settings.geometry, time, &trial)?,
            None if has_small_steps || settings.engine == EngineKind::Subspace => {
                optimizer.subspace(design, rule, &trial)?
            }
            None => optimizer.descend(design, rule, &[trial])?.swap_remove(0),
        };
        control.check()?;
        Ok((outcome.path.into_iter().map(PathPoint::from).collect(), outcome.stop))
    }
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
