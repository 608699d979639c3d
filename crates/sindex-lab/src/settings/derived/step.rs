//! The default size of a step, and how many are taken.

use std::ops::RangeInclusive;

use sindex_links::Link;

use super::curvature::Curvature;
use super::task::{Task, mean};
use crate::settings::choices::{Loss, Method};
use crate::settings::rules::Reach;

/// The steps of Figure 2, and its level M.
const USUAL_STEPS: f64 = 20_000.0;
const USUAL_LEVEL: f64 = 8.0;
/// The steps at d = ∞, but for the small ones of that figure.
const STEPS_AT_LIMIT: f64 = 1000.0;
/// The levels M at which the paper's step is stable, and arrives in a number of steps that one can wait for.
const PAPERS_LEVELS: RangeInclusive<f64> = 1.0..=32.0;
/// The sizes of entries, means of labels and anisotropies of data that could have been drawn from the paper's model.
const PAPERS_ENTRIES: RangeInclusive<f64> = 0.67..=1.5;
const PAPERS_LABELS: RangeInclusive<f64> = 0.33..=3.0;
const PAPERS_ANISOTROPY: f64 = 8.0;

/// The flow's time, over the largest curvature. It gives the quadratic link about the paper's 40.
const FLOW_TIME: f64 = 1000.0;
/// On a kink at 0 the solver slows for every row that crosses it, and gives up on an end that is far away.
const KINKED_FLOW_TIME: f64 = 60.0;
/// SGD's step is at most this over d·E h²/E h. Beyond 2 its error grows in mean square.
const SGD_STABILITY: f64 = 0.5;
/// The rows with the most curvature are long along θ, which counts as this many more dimensions.
const LONG_ROWS: f64 = 4.0;
/// It is also at most this over d·E h, which leaves little of the labels' noise in θ.
const SGD_PACE: f64 = 0.16;
/// At that pace this many samples for each dimension shrink an error by e¹⁶.
const SGD_DELTA: f64 = 100.0;
const MOST_SGD_DELTA: f64 = 2000.0;
/// A loss without curvature has a kink at the fit, which θ circles at the length of a step. This many make up ‖θ‖.
const STEPS_PER_LENGTH: f64 = 300.0;
/// The same for SGD, for each dimension.
const SGD_STEPS_PER_LENGTH: f64 = 10.0;
/// Muon normalises its momentum, which holds about this many batches.
const MUON_MEMORY: usize = 20;

/// How a task is trained, but for the size of a step.
#[derive(Debug, Clone, Copy)]
pub(in crate::settings) struct Pacing {
    pub(in crate::settings) method: Method,
    pub(in crate::settings) reach: Reach,
    pub(in crate::settings) radius: f64,
    pub(in crate::settings) weight_decay: f64,
    /// The level M of the student, or else of the teacher.
    pub(in crate::settings) level: Option<f64>,
    /// Whether the paper's step is to be taken on any problem.
    pub(in crate::settings) keeps_papers_step: bool,
}

/// The defaults of a task's steps. Those of the paper are kept for its problems.
pub(in crate::settings) struct Steps<'a> {
    pub(in crate::settings) task: &'a Task<'a>,
    pub(in crate::settings) pacing: Pacing,
}

impl Steps<'_> {
    /// For full-batch descent on `n` rows: half of the step at which it turns unstable.
    pub(in crate::settings) fn eta(&self, n: usize) -> f64 {
        match self.pacing.reach {
            Reach::Gradients(_) if self.is_papers() => self.papers_eta(),
            Reach::Gradients(gain) => self.inverse(gain * self.of_full_batch(self.curvature(n))),
            _ => self.normalized_eta(STEPS_PER_LENGTH, self.task.d),
        }
    }

    /// The budget of full-batch descent at that step.
    pub(in crate::settings) fn count(&self, is_default_step: bool) -> f64 {
        let is_slowed = || is_default_step && self.pacing.level > Some(USUAL_LEVEL) && self.is_papers();
        match self.task.loss.kind {
            _ if self.task.is_limit
                && !(is_default_step && self.task.loss.kind == Loss::Squared && self.is_papers()) =>
            {
                STEPS_AT_LIMIT
            }
            Loss::Correlation => 1000.0 * self.ln_d_sq(),
            Loss::Squared if is_slowed() => USUAL_STEPS * (self.level() / USUAL_LEVEL).powi(2),
            _ => USUAL_STEPS,
        }
    }

    /// The end of the flow.
    pub(in crate::settings) fn time(&self, n: usize) -> f64 {
        match self.task.loss.kind {
            Loss::Correlation if self.is_papers() => 100.0 * self.ln_d_sq().max(1.0),
            _ if self.is_papers() => 40.0,
            _ => {
                let curvature = self.curvature(n);
                let time = if self.task.student.kinks().contains(&0.0) {
                    KINKED_FLOW_TIME
                } else {
                    FLOW_TIME
                };
                self.inverse(curvature.largest.max(curvature.of_slope) / time)
            }
        }
    }

    /// For SGD on batches of `batch` of `n` rows.
    pub(in crate::settings) fn sgd_eta(&self, n: usize, batch: usize) -> f64 {
        let d = self.task.d;
        match self.pacing.reach {
            Reach::Gradients(_) if self.task.loss.kind == Loss::Correlation && self.is_papers() => 0.1 / d as f64,
            Reach::Gradients(gain) => {
                let curvature = self.curvature(n);
                self.inverse(
                    gain * (self.of_full_batch(curvature)
                        + of_sample(curvature) * (d as f64 + LONG_ROWS) / batch as f64),
                )
            }
            _ => {
                let steps = SGD_STEPS_PER_LENGTH * d as f64 / batch as f64;
                let rows = if self.pacing.reach == Reach::UnitNeurons {
                    MUON_MEMORY * batch
                } else {
                    batch
                };
                self.normalized_eta(steps.max(STEPS_PER_LENGTH), rows.min(d))
            }
        }
    }

    /// The samples for each dimension that SGD needs at that step.
    pub(in crate::settings) fn sgd_delta(&self) -> f64 {
        let curvature = self.curvature((SGD_DELTA * self.task.d as f64) as usize);
        let slowness = SGD_PACE * of_sample(curvature) / curvature.typical;
        let slowness = if slowness.is_finite() {
            slowness.round().max(1.0)
        } else {
            1.0
        };
        (SGD_DELTA * slowness).min(MOST_SGD_DELTA)
    }

    /// The passes over `n` rows that come to as many, and to as many rows as descent takes steps: a user's columns may be
    /// far from independent.
    pub(in crate::settings) fn sgd_passes(&self, n: usize) -> f64 {
        let rows = (self.sgd_delta() * self.task.d as f64).max(USUAL_STEPS);
        (rows / n as f64).ceil()
    }

    fn curvature(&self, n: usize) -> Curvature {
        self.task.curvature(n, self.pacing.radius)
    }

    /// 1/η of descent.
    fn of_full_batch(&self, curvature: Curvature) -> f64 {
        let of_slope = match curvature.typical {
            0.0 => STEPS_PER_LENGTH * curvature.of_slope,
            _ => curvature.of_slope,
        };
        curvature.largest.max(of_slope) + self.pacing.weight_decay / self.task.entry_size().powi(2)
    }

    /// The step for this curvature, in the units of X. Where nothing has a slope any step will do.
    fn inverse(&self, curvature: f64) -> f64 {
        let eta = (curvature * self.task.entry_size().powi(2)).recip();
        if eta.is_normal() {
            two_digits(eta)
        } else {
            self.papers_eta()
        }
    }

    /// For a rule that ignores the gradient's size, and should cross θ's length in `steps`. A step on a few rows is mostly
    /// noise, and gains only as much as one in that many `entries`.
    fn normalized_eta(&self, steps: f64, entries: usize) -> f64 {
        let of_entry = self.task.length() / (steps * (entries as f64).sqrt());
        two_digits(match self.pacing.reach {
            Reach::UnitNeurons => of_entry * (self.task.d as f64).sqrt(),
            _ => of_entry,
        })
    }

    /// Figure 1's for the correlation loss, and Figure 2's for the squared.
    fn papers_eta(&self) -> f64 {
        match self.task.loss.kind {
            Loss::Correlation => 0.1,
            Loss::Amplitude => 0.5,
            Loss::Squared | Loss::Own => 0.1 / self.level().powi(2),
        }
    }

    fn level(&self) -> f64 {
        self.pacing.level.unwrap_or(USUAL_LEVEL)
    }

    /// At d = ∞ no wait would let a random start escape, so there it counts as 1.
    fn ln_d_sq(&self) -> f64 {
        if self.task.is_limit {
            1.0
        } else {
            (self.task.d as f64).ln().powi(2)
        }
    }

    /// Whether one neuron learns a quadratic or truncated link, on one of the paper's losses and isotropic data.
    fn is_papers(&self) -> bool {
        let task = self.task;
        let level_of = |link: &dyn Link| {
            let is_usual = |level: &f64| level.is_infinite() || PAPERS_LEVELS.contains(level);
            link.truncation().filter(is_usual)
        };
        let levels = task
            .teacher
            .link()
            .and_then(|link| level_of(&**link))
            .zip(level_of(task.student));
        let has_papers_links = levels.is_some_and(|(of_teacher, of_student)| match task.loss.kind {
            Loss::Squared => of_teacher == of_student,
            Loss::Correlation | Loss::Amplitude => true,
            Loss::Own => false,
        });
        let has_papers_data = || {
            PAPERS_ENTRIES.contains(&task.entry_size())
                && PAPERS_LABELS.contains(&mean(task.labels()))
                && task.anisotropy() <= PAPERS_ANISOTROPY
        };

        let is_isotropic_neuron = !task.is_network && task.laws.covariance.is_none() && task.inputs_file.is_none();
        self.pacing.keeps_papers_step
            || (has_papers_links && is_isotropic_neuron && (task.foreign_data().is_none() || has_papers_data()))
    }
}

/// 1/(η·d) of SGD on single rows.
fn of_sample(curvature: Curvature) -> f64 {
    let Curvature {
        typical,
        of_row,
        of_slope,
        ..
    } = curvature;
    if typical == 0.0 {
        return SGD_STEPS_PER_LENGTH * of_slope;
    }
    // The noise of the gradient must not carry θ as far as its own length.
    let of_noise = of_slope * of_slope / typical;
    (of_row.max(of_noise) / SGD_STABILITY).max(typical / SGD_PACE)
}

/// `value` to two digits, which reads well and is the same on every machine.
pub(in crate::settings) fn two_digits(value: f64) -> f64 {
    format!("{value:.1e}").parse().unwrap_or(value)
}
