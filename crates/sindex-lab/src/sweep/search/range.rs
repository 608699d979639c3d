//! The keys `find` and `within`, and the values that a search may try.

use serde_json::Value;

use crate::error::LabError;
use crate::run::Run;
use crate::settings::{Goal, Settings};
use crate::stats::Within;

/// The trials that a search may spend, unless `trials` is given.
const USUAL_TRIALS: usize = 512;
/// `within`, as a share of the range, unless it is given.
const USUAL_WITHIN: f64 = 0.01;
/// A range is cut into a power of two of steps, so that a smaller `within` keeps every value.
const LEAST_STEPS: usize = 8;
const MOST_STEPS: usize = 1024;
/// The significant digits of a value.
const DIGITS: usize = 9;
/// Settings that are no part of the problem or the method.
const UNSEARCHABLE: [&str; 8] = [
    "rows",
    "observe",
    "seed",
    "trials",
    "success",
    "record_every",
    "block",
    "memory",
];

/// What a series asks to be found.
#[derive(Debug, Clone)]
pub(in crate::sweep) struct Find {
    pub(in crate::sweep) key: &'static str,
    ends: [String; 2],
    within: Option<Within>,
}

/// The range of a search at one point of the grid.
pub(in crate::sweep) struct Range {
    key: &'static str,
    /// What stands before the number, as in `hard:8`.
    family: String,
    ends: [f64; 2],
    is_whole: bool,
    pub(in crate::sweep) within: Within,
    pub(in crate::sweep) trials: usize,
}

fn refusal(problem: impl ToString) -> LabError {
    LabError::setting("find", problem)
}

impl Find {
    pub(in crate::sweep) fn new(key: &'static str, values: &[String], within: Option<&str>) -> Result<Self, LabError> {
        if UNSEARCHABLE.contains(&key) {
            return Err(refusal(format!(
                "`{key}` has no threshold; name a setting such as \"delta\""
            )));
        }
        let [first, last] = values else {
            return Err(refusal(format!(
                "give `{key}` the two ends of the range to search, as in {key} = [1, 12]"
            )));
        };
        Ok(Self {
            key,
            ends: [first.clone(), last.clone()],
            within: within.map(parse_within).transpose()?,
        })
    }

    /// Its range among these other `settings`. `resolve` checks settings, and evaluates their formulas.
    pub(in crate::sweep) fn range(
        &self,
        settings: &Settings,
        mut resolve: impl FnMut(&Settings) -> Result<Run, LabError>,
    ) -> Result<Range, LabError> {
        let mut at_end = |end: &String| resolve(&settings.clone().with(self.key, end)?);
        let runs = [at_end(&self.ends[0])?, at_end(&self.ends[1])?];
        check_trials(&runs[0])?;

        let numbers = [0, 1].map(|end| Number::of(&runs[end], self.key, &self.ends[end]));
        let (first, last) = match numbers {
            [Some(first), Some(last)] if first.family == last.family => (first, last),
            _ => {
                let problem = "must be two numbers, or one name with two numbers, as in [\"hard:2\", \"hard:32\"]";
                return Err(refusal(format!("the ends of `{}` {problem}", self.key)));
            }
        };
        let ends = [first.value.min(last.value), first.value.max(last.value)];
        if !(ends[1] - ends[0]).is_normal() {
            let problem = format!("`{}` comes to {} and {}, which is no range", self.key, ends[0], ends[1]);
            return Err(refusal(problem));
        }

        let range = Range {
            key: self.key,
            family: first.family,
            ends,
            is_whole: first.is_whole,
            within: self
                .within
                .unwrap_or(Within::Absolute(USUAL_WITHIN * (ends[1] - ends[0]))),
            trials: settings
                .get("trials")
                .map_or(USUAL_TRIALS, |_| runs[0].settings().trials),
        };
        range.check_within()?;
        Ok(range)
    }
}

fn parse_within(text: &str) -> Result<Within, LabError> {
    let positive = |text: &str| {
        text.trim()
            .parse()
            .ok()
            .filter(|number: &f64| number.is_normal() && *number > 0.0)
    };
    let within = match text.trim().strip_suffix('%') {
        Some(percent) => positive(percent).map(|percent| Within::Relative(percent / 100.0)),
        None => positive(text).map(Within::Absolute),
    };
    let problem = || format!("must be a positive number, or a share such as \"5%\", not `{text}`");
    within.ok_or_else(|| LabError::setting("within", problem()))
}

/// Refuses trials that are not independent, or whose success is unknown.
fn check_trials(run: &Run) -> Result<(), LabError> {
    if run.plan.asked.shares_x {
        let problem = "a search needs an X for each trial; leave this out";
        return Err(LabError::setting("block", problem));
    }
    let is_risk_unknown = !run.has_risk() && run.settings().goal == Goal::Risk;
    if !run.knows_teacher() || is_risk_unknown {
        return Err(refusal(
            "success is unknown on these rows; it needs `theta_star` in a data file, and an overlap as the `goal`",
        ));
    }
    Ok(())
}

/// A setting as a number.
struct Number {
    family: String,
    value: f64,
    is_whole: bool,
}

impl Number {
    /// That of `key` in `run`, which was given as `text`.
    fn of(run: &Run, key: &str, text: &str) -> Option<Self> {
        let is_schedule = key == "eta" && run.settings().eta_schedule.is_some();
        if let Some(Value::Number(number)) = run.settings().value_of(key).filter(|_| !is_schedule) {
            return Some(Self {
                family: String::new(),
                value: number.as_f64()?,
                is_whole: !number.is_f64(),
            });
        }
        let (name, level) = text.rsplit_once(':')?;
        Some(Self {
            family: format!("{}:", name.trim().to_lowercase()),
            value: level.trim().parse().ok()?,
            is_whole: false,
        })
    }
}

impl Range {
    fn straight_ends(&self) -> [f64; 2] {
        self.ends.map(|end| self.within.straighten(end))
    }

    fn check_within(&self) -> Result<(), LabError> {
        let [low, high] = self.straight_ends();
        let problem = if !low.is_finite() {
            format!(
                "a share needs a range above 0, and that of `{}` starts at {}",
                self.key, self.ends[0]
            )
        } else if high - low > MOST_STEPS as f64 * self.within.half_width() {
            format!("the range is over {MOST_STEPS} times this; narrow the range, or give a share such as \"5%\"")
        } else {
            return Ok(());
        };
        Err(LabError::setting("within", problem))
    }

    /// The values to ask for, at most `coarseness` times `within` apart, as a sweep file would spell them.
    pub(in crate::sweep) fn texts(&self, coarseness: f64) -> Vec<String> {
        let [low, high] = self.straight_ends();
        let needed = (high - low) / (coarseness * self.within.half_width());
        let steps = (needed.ceil() as usize).next_power_of_two().max(LEAST_STEPS);

        let text_at = |step: usize| self.text_of(self.within.bend(low + (high - low) * (step as f64 / steps as f64)));
        let mut texts: Vec<String> = (0..=steps).map(text_at).collect();
        texts.dedup();
        texts
    }

    pub(in crate::sweep) fn text_of(&self, value: f64) -> String {
        let decimals = DIGITS - 1;
        let rounded = match self.is_whole {
            true => value.round(),
            false => format!("{value:.decimals$e}").parse().unwrap_or(value),
        };
        format!("{}{rounded}", self.family)
    }

    /// What `text` has come to in `run`. A δ, for one, moves to where n is whole.
    pub(in crate::sweep) fn value_in(&self, run: &Run, text: &str) -> Option<f64> {
        Some(Number::of(run, self.key, text)?.value)
    }
}
