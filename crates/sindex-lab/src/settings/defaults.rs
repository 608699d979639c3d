//! The one place where settings get their defaults and are checked.

use std::path::Path;
use std::sync::Arc;

use sindex_links::Link;
use sindex_losses::Geometry;
use sindex_model::Precision;
use sindex_model::vector::norm;
use sindex_network::Teacher;
use sindex_optim::{BoxedStep, StopRule};

use super::choices::{DesignKind, EngineKind, Loss, Method};
use super::formula::Variables;
use super::given::Settings;
use super::network::MOST_WIDTH;
use super::plan::{Asked, Plan};
use super::registry::RuleRequest;
use super::resolved::{DESCENT, Resolved, formula_variables};
use super::start::Start;
use super::step_size::StepSize;
use crate::data::Dataset;
use crate::error::LabError;

pub(crate) const MAX_TRIALS: u64 = 10_000_000;
/// The most rows or columns.
const MAX_SIZE: u64 = 1_000_000_000_000;
/// Below 2⁵³, so that a formula counts steps exactly.
const MAX_STEPS: u64 = 1_000_000_000_000_000;
const MAX_REPEAT: u64 = 10_000;
/// The trials that share an X, if their teachers fit.
const USUAL_BLOCK: usize = 16;

/// The defaults that depend on the loss, as formulas.
struct LossDefaults {
    geometry: Geometry,
    eta: &'static str,
    sgd_eta: &'static str,
    steps: &'static str,
    time: &'static str,
}

impl LossDefaults {
    fn of(loss: Loss, level: Option<f64>) -> Self {
        // Figure 2's. A link without a level M takes the step of M = 8.
        let squared = Self {
            geometry: Geometry::Euclidean,
            eta: if level.is_some() { "0.1/M^2" } else { "0.1/8^2" },
            sgd_eta: "0.02/d",
            steps: "20000",
            time: "40",
        };
        match loss {
            Loss::Squared | Loss::Own => squared,
            Loss::Amplitude => Self {
                eta: "0.5",
                sgd_eta: "0.5/d",
                ..squared
            },
            // Figure 1's.
            Loss::Correlation => Self {
                geometry: Geometry::Sphere,
                eta: "0.1",
                sgd_eta: "0.1/d",
                steps: "1000*ln(d)^2",
                time: "100*max(1, ln(d)^2)",
            },
        }
    }
}

struct Size {
    n: usize,
    d: usize,
    delta: f64,
}

/// How far a method goes, and in what steps. `None` marks what it has no use for.
#[derive(Default)]
struct Budget {
    eta: Option<StepSize>,
    steps: u64,
    time: Option<f64>,
    batch: Option<usize>,
    passes: Option<u64>,
}

impl Settings {
    /// The data that the settings name, if they name any.
    pub(crate) fn load_data(&self) -> Result<Option<Arc<Dataset>>, LabError> {
        if let Some(file) = self.get("data") {
            let labels = self.get("labels").map(Path::new);
            let data = Dataset::read_with(Path::new(file), labels, self.get("target"), &self.read_options()?)?;
            return self.in_precision(data).map(Some);
        }
        match self.first_about_file()? {
            Some(key) => Err(LabError::setting(
                key,
                "there is no data file; set `data` or leave this out",
            )),
            None => Ok(None),
        }
    }

    pub(crate) fn in_precision(&self, data: Dataset) -> Result<Arc<Dataset>, LabError> {
        data.in_precision(self.choice("precision", Precision::F64)?)
            .map(Arc::new)
    }

    /// Fills in defaults and checks every value. The engine is still to be chosen.
    pub(crate) fn plan(&self, data: Option<Arc<Dataset>>) -> Result<Plan, LabError> {
        if let Some(&idle) = self.idle_keys()?.first() {
            return Err(idle.into());
        }

        // What is learned.
        let teacher = self.teacher(data.as_deref(), "hard:8")?;
        let loss = self.registry.find_loss(self.get("loss").unwrap_or("squared"))?;
        let student = self.student(&teacher, loss.kind)?;
        let link = teacher.link().unwrap_or(&student).clone();
        let level = finite_level(&*student).or(finite_level(&*link));
        let defaults = LossDefaults::of(loss.kind, level);
        let method = self.choice("method", Method::Gd)?;
        let geometry = self.choice("geometry", defaults.geometry)?;

        // What formulas may use.
        let Size { n, d, delta } = self.size(data.as_deref())?;
        let indices = count_indices(&teacher, data.as_deref(), d)?;
        let width = self.count("width", "1", 1..=MOST_WIDTH, &[("d", d as f64)])? as usize;
        let variables = &formula_variables(n, d, delta, width, level)[..];

        // How it is learned.
        let budget = self.budget(method, &defaults, n as u64, variables)?;
        let size = budget.eta.clone().unwrap_or(StepSize::constant(0.0));
        let request = RuleRequest {
            spelling: self.get("rule").unwrap_or(DESCENT),
            size: &size,
            weight_decay: self.not_negative("weight_decay", variables)?,
            geometry,
            width,
        };
        let rule = self.registry.find_rule(request)?;
        let init = self.start(data.as_deref(), variables)?;
        let covariance = self.covariance(variables)?;
        if covariance.is_some() && data.is_some() {
            return Err(LabError::setting("covariance", "the data file sets X; leave this out"));
        }
        let noise = self.noise(data.as_deref(), variables)?;
        let stop_overlap = self.stop_overlap(data.as_deref(), variables)?;
        let success = self.positive("success", self.get("stop_overlap").unwrap_or("0.25"), variables)?;

        // How it is computed.
        let most_block = d / indices;
        let usual_block = USUAL_BLOCK.min(most_block).to_string();
        let asked = Asked {
            engine: self.choice_or_auto("engine")?,
            design: self.choice_or_auto("design")?,
            block: self.count("block", &usual_block, 1..=most_block as u64, variables)? as usize,
            memory: self.positive("memory", "8", variables)?,
        };

        let mut settings = Resolved {
            link: teacher.name(),
            student: student.name(),
            noise,
            loss: loss.kind,
            own_loss: loss.own_name,
            method,
            rule: rule.name,
            geometry,
            d,
            n,
            delta,
            data: self.get("data").map(String::from),
            labels: self.get("labels").map(String::from),
            target: self.get("target").map(String::from),
            reading: self.read_options()?.stored(),
            eta: budget.eta.map(|size| size.largest),
            steps: budget.steps,
            time: budget.time,
            batch: budget.batch,
            passes: budget.passes,
            init,
            init_radius: 1.0,
            trials: self.count("trials", "1", 1..=MAX_TRIALS, variables)? as usize,
            seed: self.seed()?,
            block: asked.block,
            stop: self.choice("stop", StopRule::Converged)?,
            stop_overlap,
            success,
            engine: EngineKind::Plain,
            design: DesignKind::Stored,
            memory: None,
            precision: self.choice("precision", Precision::F64)?,
            record_every: self.count("record_every", "0", 0..=MAX_STEPS, variables)?,
            indices,
            width,
            readout: self.readout(variables)?,
            eta_readout: self.not_negative("eta_readout", variables)?,
            eta_schedule: size
                .schedule
                .as_ref()
                .and(self.get("eta"))
                .map(|text| text.trim().into()),
            weight_decay: request.weight_decay,
            repeat: self.count("repeat", "1", 1..=MAX_REPEAT, variables)? as usize,
            covariance: covariance.map(|covariance| covariance.to_string()),
        };
        settings.init_radius = self.radius(&settings, data.as_deref(), variables)?;
        settings.check_weight_decay()?;
        if settings.is_network() {
            settings.check_network()?;
        }

        let own_links = [&link, &student]
            .into_iter()
            .filter(|link| self.registry.is_own_link(&link.name()));
        Ok(Plan {
            readout: settings.readout.weights(width),
            readout_rule: self.readout_rule(request, settings.eta_readout)?,
            has_own_rule: rule.is_own,
            covariance,
            settings,
            asked,
            own_links: own_links.cloned().collect(),
            notes: self.notes_on(data.as_deref(), &teacher),
            teacher,
            link,
            student,
            loss: loss.rows,
            rule: rule.step,
            data,
            observer: self.observer.clone(),
            most_points: None,
        })
    }

    /// The same rule as that of the neurons, at the readout's own step and off the sphere.
    fn readout_rule(&self, of_neurons: RuleRequest, eta: f64) -> Result<Option<BoxedStep>, LabError> {
        let request = RuleRequest {
            size: &StepSize::constant(eta),
            geometry: Geometry::Euclidean,
            ..of_neurons
        };
        (eta > 0.0)
            .then(|| Ok(self.registry.find_rule(request)?.step))
            .transpose()
    }

    fn student(&self, teacher: &Teacher, loss: Loss) -> Result<Arc<dyn Link>, LabError> {
        let student = match (self.get("student"), teacher.link()) {
            (Some(spelling), _) => self.registry.find_link_for("student", spelling)?,
            (None, Some(link)) => link.clone(),
            (None, None) => {
                let problem =
                    "a neuron has one index and the teacher has several; give its link, such as relu or quadratic";
                return Err(LabError::setting("student", problem));
            }
        };

        let (lowest, _) = student.range();
        if loss == Loss::Amplitude && lowest < 0.0 {
            let name = student.name();
            let problem = format!("amplitude takes roots, and the link {name} can be negative; use squared");
            return Err(LabError::setting("loss", problem));
        }
        Ok(student)
    }

    fn size(&self, data: Option<&Dataset>) -> Result<Size, LabError> {
        let of_shape = |n: usize, d: usize| Size {
            n,
            d,
            delta: n as f64 / d as f64,
        };
        if let Some(data) = data {
            return match self.first_given(&["d", "n", "delta"]) {
                Some(key) => Err(LabError::setting(key, "the data file sets the size; leave this out")),
                None => Ok(of_shape(data.x.n(), data.x.d())),
            };
        }

        let d = self.count("d", "256", 1..=MAX_SIZE, &[])? as usize;
        let variables = &[("d", d as f64)];
        if self.get("n").is_some() {
            if self.get("delta").is_some() {
                return Err(LabError::setting("n", "give `n` or `delta`, not both"));
            }
            return Ok(of_shape(self.count("n", "", 1..=MAX_SIZE, variables)? as usize, d));
        }

        let delta = self.positive("delta", "10", variables)?;
        let n = (delta * d as f64).round();
        if !(1.0..=MAX_SIZE as f64).contains(&n) {
            let problem = format!("gives n = {n:e} samples at d = {d}; n must be from 1 to 1e12, and fit in memory");
            return Err(LabError::setting("delta", problem));
        }
        Ok(Size {
            n: n as usize,
            d,
            delta,
        })
    }

    fn budget(
        &self,
        method: Method,
        defaults: &LossDefaults,
        n: u64,
        variables: Variables,
    ) -> Result<Budget, LabError> {
        Ok(match method {
            Method::Gd => {
                let steps = self.count("steps", defaults.steps, 0..=MAX_STEPS, variables)?;
                Budget {
                    eta: Some(self.step_size(defaults.eta, variables, steps)?),
                    steps,
                    ..Budget::default()
                }
            }
            Method::Flow => Budget {
                time: Some(self.positive("time", defaults.time, variables)?),
                steps: self.count("steps", "100000", 1..=MAX_STEPS, variables)?,
                ..Budget::default()
            },
            Method::Sgd => {
                let batch = self.count("batch", "1", 1..=n, variables)?;
                let passes = self.count("passes", "1", 1..=MAX_STEPS / n, variables)?;
                let steps = passes * n.div_ceil(batch);
                Budget {
                    eta: Some(self.step_size(defaults.sgd_eta, variables, steps)?),
                    steps,
                    batch: Some(batch as usize),
                    passes: Some(passes),
                    ..Budget::default()
                }
            }
        })
    }

    fn step_size(&self, default: &str, variables: Variables, steps: u64) -> Result<StepSize, LabError> {
        match self.get("eta").filter(|text| StepSize::is_schedule(text)) {
            Some(text) => StepSize::scheduled(text, variables, steps),
            None => self.positive("eta", default, variables).map(StepSize::constant),
        }
    }

    fn start(&self, data: Option<&Dataset>, variables: Variables) -> Result<Start, LabError> {
        let is_stored = data.is_some_and(|data| data.start.is_some());
        let init = match self.get("init") {
            Some(text) => Start::parse(text, variables)?,
            None if is_stored => Start::File,
            None => Start::Random,
        };

        match init {
            Start::File if !is_stored => Err(LabError::setting("init", "there is no data file with a `theta0`")),
            Start::Overlap(_) if lacks_teacher(data) => {
                let problem = "a start at a given overlap needs `theta_star` in the data file";
                Err(LabError::setting("init", problem))
            }
            _ => Ok(init),
        }
    }

    fn radius(&self, settings: &Resolved, data: Option<&Dataset>, variables: Variables) -> Result<f64, LabError> {
        let radius = match (settings.init, data.and_then(|data| data.start.as_deref())) {
            (Start::File, Some(start)) if self.get("init_radius").is_none() => norm(start),
            (Start::Random, _) if !settings.is_network() => self.positive("init_radius", "1/d^2", variables)?,
            _ => self.positive("init_radius", "1", variables)?,
        };
        Ok(if settings.geometry == Geometry::Sphere {
            1.0
        } else {
            radius
        })
    }

    fn noise(&self, data: Option<&Dataset>, variables: Variables) -> Result<f64, LabError> {
        let noise = self.number("noise", "0", variables)?;
        if noise < 0.0 {
            return Err(LabError::setting("noise", "a standard deviation cannot be negative"));
        }
        if noise > 0.0 && data.is_some() {
            return Err(LabError::setting(
                "noise",
                "the data file sets the labels; leave this out",
            ));
        }
        // −0 would be stored with its sign.
        Ok(noise.abs())
    }

    fn stop_overlap(&self, data: Option<&Dataset>, variables: Variables) -> Result<Option<f64>, LabError> {
        const KEY: &str = "stop_overlap";
        if self.get(KEY).is_none() {
            return Ok(None);
        }

        let target = self.positive(KEY, "", variables)?;
        if target > 1.0 {
            return Err(LabError::setting(KEY, "a squared overlap is at most 1"));
        }
        if lacks_teacher(data) {
            return Err(LabError::setting(
                KEY,
                "the overlap is unknown; add `theta_star` to the data file",
            ));
        }
        Ok(Some(target))
    }

    /// A seed is no formula, since a double cannot hold every one.
    fn seed(&self) -> Result<u64, LabError> {
        let text = self.get("seed").unwrap_or("0");
        let problem = || format!("must be a whole number from 0 to 2^64 − 1, not `{text}`");
        text.trim().parse().map_err(|_| LabError::setting("seed", problem()))
    }
}

/// The level M at which the link is cut off, if it is.
pub(crate) fn finite_level(link: &dyn Link) -> Option<f64> {
    link.truncation().filter(|level| level.is_finite())
}

/// The directions that results are measured against: those of the data, if it has any.
fn count_indices(teacher: &Teacher, data: Option<&Dataset>, d: usize) -> Result<usize, LabError> {
    let stored = data.and_then(|data| data.teacher.as_deref());
    let indices = stored.map_or(teacher.indices(), |directions| directions.len() / d);
    if indices > d {
        let problem = format!("the teacher's {indices} orthogonal directions do not fit in dimension {d}; raise it");
        return Err(LabError::setting("d", problem));
    }
    Ok(indices)
}

fn lacks_teacher(data: Option<&Dataset>) -> bool {
    data.is_some_and(|data| data.teacher.is_none())
}
