//! The setting `goal`, and the two that are values of it.
//!
//! A level that is given without a goal is an overlap² x. It becomes the overlap √x, or the risk that leaves a share
//! 1 − x of the labels' variance unexplained, as a linear student with that overlap² does.

use sindex_links::Link;
use sindex_model::vector::dot;
use sindex_network::{Cubature, Teacher};

use super::choices::{Choice, Goal, Loss, not_one_of};
use super::derived::{Normal, Task, two_digits};
use super::formula::Variables;
use super::given::Settings;
use super::plan::Plan;
use crate::error::LabError;

const KEY: &str = "goal";
const STOP: &str = "stop_overlap";
/// Weak recovery, as the paper counts it.
const USUAL_SUCCESS: f64 = 0.25;
/// The share of a level that random neurons may have before overlap² says too little.
const MOST_BY_CHANCE: f64 = 0.5;
/// Enough for the variance of a teacher's labels to two digits.
const VARIANCE_POINTS: usize = 1024;
/// A smaller correlation of two links' odd parts is rounding.
const LEAST_CORRELATION: f64 = 1e-6;

/// What counts as having learned.
pub(super) struct Aim {
    pub(super) goal: Goal,
    pub(super) stop: Option<f64>,
    pub(super) success: f64,
    pub(super) note: Option<String>,
}

impl Settings {
    pub(super) fn aim(&self, task: &Task, variables: Variables) -> Result<Aim, LabError> {
        if self.observed_goal().is_some() {
            return self.aim_at_observed(variables);
        }
        let level = |key| self.get(key).map(|_| self.positive(key, variables)).transpose();
        let (stop, success) = (level(STOP)?, level("success")?);

        let is_given = self.get(KEY).is_some();
        // Where nothing names the link of a user's labels, the student's is the best guess.
        let is_link_unknown = self.get("link").is_none() && task.data.is_some_and(|data| data.link().is_none());
        let link = if is_link_unknown {
            Some(task.student)
        } else {
            task.teacher.link().map(|link| &**link)
        };
        let goal = self.choice_or(KEY, usual_goal(task, link, stop.unwrap_or(USUAL_SUCCESS)))?;
        if is_given {
            check_goal(goal, task)?;
        }
        if let Some(stop) = stop {
            check_stop(stop, if is_given { goal } else { Goal::OverlapSq }, task)?;
            check_stop_at_risk(goal, task)?;
        }

        let of_overlap_sq = |overlap_sq: f64| match goal {
            Goal::OverlapSq | Goal::Observed => overlap_sq,
            Goal::Overlap => overlap_sq.sqrt(),
            Goal::Risk => two_digits((1.0 - overlap_sq).max(0.0) * risk_of_constant(task)),
        };
        let in_goal = |level: f64| if is_given { level } else { of_overlap_sq(level) };
        let stop = stop.map(in_goal);
        Ok(Aim {
            goal,
            stop,
            success: success
                .map(in_goal)
                .or(stop)
                .unwrap_or_else(|| of_overlap_sq(USUAL_SUCCESS)),
            note: (goal == Goal::Risk)
                .then(|| note_on_risk(is_given, stop, task))
                .flatten(),
        })
    }

    /// The goal, if it is none of those that every trial has.
    pub(super) fn observed_goal(&self) -> Option<String> {
        let is_usual = |text: &&str| Goal::from_word(text).is_some_and(|goal| goal != Goal::Observed);
        let text = self.get(KEY).filter(|text| !is_usual(text))?;
        Some(text.trim().to_lowercase().replace(['-', ':'], "_"))
    }

    fn aim_at_observed(&self, variables: Variables) -> Result<Aim, LabError> {
        Ok(Aim {
            goal: Goal::Observed,
            stop: None,
            success: self
                .get("success")
                .map_or(Ok(0.0), |_| self.number("success", variables))?,
            note: None,
        })
    }

    /// Refuses a goal that `plan` does not observe.
    pub(super) fn check_observed_goal(&self, plan: &Plan) -> Result<(), LabError> {
        let Some(goal) = self.observed_goal() else {
            return Ok(());
        };
        let observed = plan.watched.iter().flat_map(|watched| &watched.results);
        let observed = observed.filter(|name| !["loss", "risk"].contains(&name.as_str()));
        if !observed.clone().any(|name| *name == goal) {
            let usual = [Goal::OverlapSq, Goal::Overlap, Goal::Risk].map(|goal| goal.to_string());
            let others = observed.cloned().chain(["or a result of `observe`".into()]);
            return Err(not_one_of(KEY, self.text(KEY), usual.into_iter().chain(others)));
        }
        match self.get(STOP) {
            Some(_) => Err(LabError::setting(
                STOP,
                "an observed goal ends no trial; leave this out, or use `success`",
            )),
            None => Ok(()),
        }
    }
}

/// The goal by which a trial that has learned nothing fails, if an overlap² of `level` is to count.
fn usual_goal(task: &Task, link: Option<&dyn Link>, level: f64) -> Goal {
    if task.is_network {
        let by_chance = task.readout.len().max(task.indices) as f64 / task.d as f64;
        return if by_chance > MOST_BY_CHANCE * level {
            Goal::Risk
        } else {
            Goal::OverlapSq
        };
    }

    let has_risk = task.has_gaussian_rows();
    match link.map_or(0.0, |link| orientation(link, task.student)) {
        _ if task.d == 1 && has_risk => Goal::Risk,
        correlation if correlation > LEAST_CORRELATION => Goal::Overlap,
        // The student is the teacher's mirror image, and fits at −θ*.
        correlation if correlation < -LEAST_CORRELATION && has_risk => Goal::Risk,
        _ => Goal::OverlapSq,
    }
}

/// How much better the student correlates with the labels at θ* than at −θ*.
fn orientation(link: &dyn Link, student: &dyn Link) -> f64 {
    if link.is_even() || student.is_even() {
        return 0.0;
    }
    let normal = Normal::get();
    let (labels, predictions) = (normal.values(link, 1.0), normal.values(student, 1.0));
    let mirrored: Vec<f64> = predictions.iter().rev().copied().collect();

    let [of_labels, of_predictions] = [&labels, &predictions].map(|values| normal.covariance(values, values).sqrt());
    (normal.covariance(&labels, &predictions) - normal.covariance(&labels, &mirrored)) / (of_labels * of_predictions)
}

/// Half the variance of the labels, without noise.
fn risk_of_constant(task: &Task) -> f64 {
    // The neurons of a wide teacher are independent, so their variances add.
    let (teacher, factor) = match task.teacher.as_wide() {
        Some((link, readout)) => (&Teacher::from(link.clone()), dot(readout, readout)),
        None => (task.teacher, 1.0),
    };
    let rule = Cubature::sobol(teacher.indices(), VARIANCE_POINTS, 0);
    let labels = teacher.labels_at(&rule.nodes);
    let mean = rule.mean(&labels);
    0.5 * factor * rule.mean(&Vec::from_iter(labels.iter().map(|label| (label - mean).powi(2))))
}

fn check_goal(goal: Goal, task: &Task) -> Result<(), LabError> {
    let problem = match goal {
        Goal::Overlap if task.is_network => "a network's overlap has no sign; use risk or overlap_sq",
        Goal::Risk if !task.has_gaussian_rows() => {
            "the risk is unknown on a data file, and on rows that are not Gaussian; leave this out"
        }
        _ => return Ok(()),
    };
    Err(LabError::setting(KEY, problem))
}

/// `stop` is a value of `unit`.
fn check_stop(stop: f64, unit: Goal, task: &Task) -> Result<(), LabError> {
    let problem = match unit {
        Goal::OverlapSq if stop > 1.0 => "a squared overlap is at most 1",
        Goal::Overlap if stop > 1.0 => "an overlap is at most 1",
        _ if task.data.is_some_and(|data| data.teacher().is_none()) => {
            "the overlap is unknown; add `theta_star` to the data file"
        }
        _ => return Ok(()),
    };
    Err(LabError::setting(STOP, problem))
}

fn check_stop_at_risk(goal: Goal, task: &Task) -> Result<(), LabError> {
    let problem = match goal {
        Goal::Risk if !task.has_gaussian_rows() => {
            "so many neurons have a high overlap² by chance, and the risk is unknown on these rows; leave this out, or \
             set `goal` to overlap_sq"
        }
        Goal::Risk if task.laws.covariance.is_some() && !task.is_network => {
            "under a covariance one neuron's risk is known only at its end; leave this out, or set `goal` to overlap_sq"
        }
        _ => return Ok(()),
    };
    Err(LabError::setting(STOP, problem))
}

fn note_on_risk(is_given: bool, stop: Option<f64>, task: &Task) -> Option<String> {
    if !is_given {
        let caveat = match task.loss.kind {
            _ if task.data.is_some() => {
                "; that is unknown on a data file, so no success is counted and `best_of` goes by the loss"
            }
            _ if !task.has_gaussian_rows() => {
                "; that is known on Gaussian rows only, so no success is counted and `best_of` goes by the loss"
            }
            Loss::Squared | Loss::Amplitude => "",
            _ => "; this loss need not lower it, so `best_of` goes by the loss",
        };
        return Some(format!(
            "the `goal` is the risk, since an overlap does not show here whether a trial has learned{caveat}"
        ));
    }
    let (stop, of_constant) = (stop?, two_digits(risk_of_constant(task)));
    (stop >= of_constant).then(|| format!("`{STOP}` is a risk here, and a constant already has {of_constant}"))
}
