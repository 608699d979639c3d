//! The path that a run's trials follow as d grows.

use std::sync::Arc;

use sindex_links::Link;
use sindex_losses::{Objective, RowLoss};
use sindex_mean_field::MeanField;
use sindex_model::Stream;
use sindex_optim::{BoxedStep, Point, Step, StepClass, Stop};

use crate::control::Control;
use crate::error::LabError;
use crate::format::csv_number;
use crate::memory::FreeMemory;
use crate::point::PathPoint;
use crate::settings::{EngineKind, Method, Registry, Resolved, Start};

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

/// The path of overlap, norm and loss at d = ∞, from the overlap and radius of a run's start.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct MeanFieldPath {
    /// The cosine that it starts from: the given one, or the typical 1/√d of a random start.
    pub start: f64,
    /// Its states, the first and last among them.
    pub points: Vec<PathPoint>,
    /// Whether it ends early, because further steps would take too long.
    pub is_cut_short: bool,
}

impl MeanFieldPath {
    /// Whether the trials of these settings converge to one such path: they must also start from a given overlap.
    pub fn is_limit_of(settings: &Resolved, registry: &Registry) -> bool {
        matches!(settings.init, Start::Overlap(_)) && Self::check(settings, registry).is_ok()
    }

    /// Refuses settings that have no such path. They must not be those of data in memory, which they do not show.
    pub fn check(settings: &Resolved, registry: &Registry) -> Result<(), LabError> {
        Training::find(settings, registry).map(drop)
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
        })
    }

    /// The columns of [`MeanFieldPath::lines`]. `time` is empty but for a flow.
    #[doc(hidden)]
    pub fn columns() -> Vec<&'static str> {
        PathPoint::COLUMNS.into_iter().chain(["time"]).collect()
    }

    /// The path as the cells of a CSV file, below their header.
    #[doc(hidden)]
    pub fn lines(&self) -> impl Iterator<Item = Vec<String>> {
        let header = Self::columns().into_iter().map(String::from).collect();
        let row = |point: &PathPoint| point.cells().chain([csv_number(point.time)]).collect();
        std::iter::once(header).chain(self.points.iter().map(row))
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
        let refuse = |problem: &str| Err(LabError::setting(KEY, format!("{problem}; leave this out")));
        if settings.data.is_some() {
            return refuse("the limit is that of drawn Gaussian data, not of a data file");
        }
        if settings.method == Method::Sgd {
            return refuse("the limit is that of full-batch methods");
        }
        if !matches!(settings.init, Start::Random | Start::Overlap(_)) {
            return refuse("the limit needs a start that does not depend on X: random, or overlap:X");
        }

        let eta = settings.eta.unwrap_or_default();
        let training = Self {
            link: registry.find_link(&settings.link)?,
            student: registry.find_link(&settings.student)?,
            loss: registry.find_loss(&settings.loss_name())?.rows,
            rule: registry.find_rule(&settings.rule, eta, settings.geometry)?.step,
        };
        if training.rule.class() != StepClass::AlongGradient {
            return refuse("the limit is computed only for rules that step along the gradient");
        }
        Ok(training)
    }
}
