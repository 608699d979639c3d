//! Settings, checked for a computation of the gain.

use serde_json::{Map, Value};
use sindex_formula::Formula;

use super::repeats::{LEAST_ROWS, Repeats};
use super::series::GainSeries;
use crate::control::Control;
use crate::error::LabError;
use crate::settings::{Plan, Settings};
use crate::theory::numbers;

/// Where they differ from those of a run.
const DEFAULTS: [(&str, &str); 6] = [
    ("loss", "correlation"),
    ("geometry", "sphere"),
    ("init_radius", "1"),
    ("delta", "10"),
    ("steps", "128"),
    ("trials", "8"),
];
const MOST_DELTAS: usize = 1000;
const MOST_TRIALS: usize = 10_000;
const MOST_ROWS: f64 = 1e12;
/// Settings are checked as those of a run in each of these dimensions, and must come out the same.
const STAND_IN_DIMENSIONS: [usize; 2] = [100_000, 200_000];

/// G(t) = m(t)/m(0) for a vanishing overlap m(0), at d = ∞ and for each of some δ.
///
/// ```
/// use sindex_lab::{Control, GainStudy, Settings};
///
/// let settings = Settings::new().with("delta", "3,6")?.with("steps", 8)?.with("trials", 2)?;
/// let series = GainStudy::new(&settings)?.with_rows("20000")?.execute(&Control::new())?;
/// assert!(series[1].at(8).is_some_and(|gain| (gain.value - 4.85).abs() < 0.3));
/// # Ok::<(), sindex_lab::LabError>(())
/// ```
#[derive(Debug, Clone)]
pub struct GainStudy {
    /// One for each δ, and at least one.
    plans: Vec<Plan>,
    rows: Option<usize>,
    is_precision_given: bool,
}

impl GainStudy {
    /// The settings that it takes. `delta` may be a list, with ranges `first:last:step`.
    pub const KEYS: &[&str] = &[
        "link",
        "noise",
        "delta",
        "trials",
        "seed",
        "memory",
        "precision",
        "student",
        "loss",
        "rule",
        "geometry",
        "eta",
        "steps",
        "init_radius",
        "weight_decay",
    ];

    /// Fills in defaults and checks every value.
    pub fn new(settings: &Settings) -> Result<Self, LabError> {
        if let Some(&key) = settings.values.keys().find(|key| !Self::KEYS.contains(key)) {
            let problem = "the gain is that of full-batch descent at d = ∞, from a vanishing overlap; leave this out";
            return Err(LabError::setting(key, problem));
        }

        let mut settings = settings.clone();
        for (key, default) in DEFAULTS {
            settings.values.entry(key).or_insert_with(|| default.into());
        }

        let deltas = numbers("delta", settings.get("delta").unwrap_or_default(), &[])?;
        if deltas.len() > MOST_DELTAS {
            return Err(LabError::setting("delta", format!("give at most {MOST_DELTAS} values")));
        }
        let plans = deltas.iter().map(|&delta| plan_at(&settings, delta));
        Ok(Self {
            plans: plans.collect::<Result<_, _>>()?,
            rows: None,
            is_precision_given: settings.get("precision").is_some(),
        })
    }

    /// Sets the rows of each trial, as a number or a formula. By default they grow with steps·δ, from 10⁵ to 4·10⁵.
    pub fn with_rows(mut self, rows: impl ToString) -> Result<Self, LabError> {
        let value = Formula::parse(&rows.to_string()).and_then(|formula| formula.eval(&[]));
        let value = value.map_err(|error| LabError::setting("rows", error))?;
        if value.fract() != 0.0 || !(LEAST_ROWS as f64..=MOST_ROWS).contains(&value) {
            let problem = format!("must be a whole number from {LEAST_ROWS} to {MOST_ROWS:e}, not {value}");
            return Err(LabError::setting("rows", problem));
        }
        self.rows = Some(value as usize);
        Ok(self)
    }

    /// The final values of the settings that all δ share.
    pub fn settings(&self) -> Map<String, Value> {
        let of_plan = |plan: &Plan| plan.settings.to_map();
        let mut shared = of_plan(&self.plans[0]);
        shared
            .retain(|key, _| Self::KEYS.contains(&key.as_str()) && !["delta", "memory", "precision"].contains(&&**key));
        for other in self.plans.iter().skip(1).map(of_plan) {
            shared.retain(|key, value| other.get(key) == Some(value));
        }
        shared
    }

    /// Refuses a link or a rule without a gain, and work that does not fit in `memory` or in the machine.
    pub fn check(&self) -> Result<(), LabError> {
        self.repeats().try_for_each(|repeats| repeats.check())
    }

    /// The estimated seconds of one core.
    pub fn seconds(&self) -> f64 {
        self.repeats().map(|repeats| repeats.seconds()).sum()
    }

    /// The gain at each δ. All δ use the same random numbers.
    pub fn execute(&self, control: &Control) -> Result<Vec<GainSeries>, LabError> {
        self.check()?;
        control.expect(self.seconds());
        self.repeats().map(|repeats| repeats.execute(control)).collect()
    }

    fn repeats(&self) -> impl Iterator<Item = Repeats<'_>> {
        let repeats = |plan| Repeats::new(plan, self.rows, self.is_precision_given);
        self.plans.iter().map(repeats)
    }
}

fn plan_at(settings: &Settings, delta: f64) -> Result<Plan, LabError> {
    // This refuses a teacher of several indices.
    settings
        .get("link")
        .map(|link| settings.registry().find_link(link))
        .transpose()?;

    // The default step of some rules shrinks with d, and it is the rule that must be refused.
    let has_own_step = settings.get("eta").is_some();
    let settings = settings.clone().with_papers_step().with("delta", delta)?;
    let [plan, other] = STAND_IN_DIMENSIONS.map(|d| settings.clone().with("d", d)?.plan(None));
    let (plan, other) = (plan?, other?);

    let (values, others) = (plan.settings.to_map(), other.settings.to_map());
    let uses_d = |&key: &&str| {
        let is_asked = key != "eta" || has_own_step;
        (is_asked && values.get(key) != others.get(key)) || (key == "memory" && plan.asked.memory != other.asked.memory)
    };
    if let Some(key) = GainStudy::KEYS.iter().copied().find(uses_d) {
        return Err(LabError::setting(
            key,
            "d and n are infinite here, so a formula cannot use them",
        ));
    }

    if plan.settings.steps == 0 {
        return Err(LabError::setting("steps", "must be at least 1"));
    }
    if plan.settings.trials > MOST_TRIALS {
        let problem = format!("must be at most {MOST_TRIALS}; more rows also lower the error");
        return Err(LabError::setting("trials", problem));
    }
    Ok(plan)
}
