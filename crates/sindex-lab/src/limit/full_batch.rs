//! The path that full-batch methods on one neuron follow as d grows, from random draws of its rows.

use std::sync::Arc;

use sindex_links::Link;
use sindex_losses::{Objective, RowLoss};
use sindex_mean_field::MeanField;
use sindex_model::Stream;
use sindex_optim::{BoxedStep, Point, Step, StepClass, Stop};

use super::draws::{Band, Draws};
use super::end::PathEnd;
use crate::control::Control;
use crate::error::LabError;
use crate::point::PathPoint;
use crate::settings::{EngineKind, Method, Registry, Resolved, Start, finite_level};
use sindex_data::FreeMemory;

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

const UNDERSTANDS: &[&str] = &["rule", "eta_schedule", "weight_decay", "decay"];

/// The first cosine: the given one, or that of a typical random start.
pub(super) fn start(settings: &Resolved) -> f64 {
    match settings.init {
        Start::Overlap(cosine) => cosine,
        _ => (settings.d as f64).sqrt().recip(),
    }
}

/// The band up to `last`, and why it ends sooner if it does.
pub(super) fn follow(
    settings: &Resolved,
    registry: &Registry,
    last: &PathPoint,
    control: &Control,
) -> Result<(Band, Option<PathEnd>), LabError> {
    let training = Training::find(settings, registry)?;
    let (least, most) = ROWS;
    let rows = (MOST_GRADIENTS as f64 * settings.delta / MOST_FILLING).clamp(least, most) as usize;
    let problem = Problem {
        settings,
        training,
        control,
        rows,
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
    Ok((band, end))
}

/// The step and time twice as far as `known`, up to `last`.
fn twice_as_far(known: &PathPoint, last: &PathPoint) -> PathPoint {
    PathPoint {
        step: last.step.min(2 * (known.step + 1)),
        time: known.time.zip(last.time).map(|(known, last)| last.min(2.0 * known)),
        ..*last
    }
}

pub(super) fn refuse<T>(problem: &str) -> Result<T, LabError> {
    Err(LabError::setting(KEY, format!("{problem}; leave this out")))
}

/// Refuses a data file, and an optional setting that is not among those that a limit `understands`.
pub(super) fn check_data(settings: &Resolved, understands: &[&str]) -> Result<(), LabError> {
    if settings.data.is_some() {
        return refuse("the limit is that of drawn Gaussian data, not of a data file");
    }
    match settings.options_set().first_beyond(understands) {
        Some(key) => refuse(&format!("the limit does not understand `{key}`")),
        None => Ok(()),
    }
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
        let mut problem = limit.path_problem(start(settings), settings.init_radius, self.gradients, stream)?;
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
pub(super) struct Training {
    link: Arc<dyn Link>,
    student: Arc<dyn Link>,
    loss: Arc<dyn RowLoss>,
    rule: BoxedStep,
}

impl Training {
    /// Refuses settings that have no path at d = ∞.
    pub(super) fn find(settings: &Resolved, registry: &Registry) -> Result<Self, LabError> {
        check_data(settings, UNDERSTANDS)?;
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
