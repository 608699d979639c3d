//! Checking each setting, and working out the defaults that follow from the others.

use std::path::Path;
use std::sync::Arc;

use sindex_links::Link;
use sindex_losses::Geometry;
use sindex_model::vector::norm;
use sindex_network::Teacher;
use sindex_optim::BoxedStep;

use super::budget::Size;
use super::choices::{Decay, DesignKind, EngineKind, Loss, Method};
use super::derived::{Known, Pacing, Steps, Task};
use super::formula::{Variables, with_numbers};
use super::given::Settings;
use super::keys::{Resolved, default_of};
use super::losses::Domain;
use super::network::MOST_WIDTH;
use super::plan::{Asked, Plan};
use super::readout::Readout;
use super::registry::FoundStart;
use super::registry::RuleRequest;
use super::resolved::formula_variables;
use super::rules::{BuiltInRule, Reach};
use super::start::Start;
use super::step_size::StepSize;
use crate::error::LabError;
use sindex_data::Dataset;

pub(crate) const MAX_TRIALS: u64 = 10_000_000;
const MAX_REPEAT: u64 = 10_000;
/// The trials that share an X, if their teachers fit.
const USUAL_BLOCK: usize = 16;

impl Settings {
    /// The data or the inputs that the settings name, if they name any.
    pub(crate) fn load_data(&self) -> Result<Option<Arc<Dataset>>, LabError> {
        if let Some(file) = self.inputs_file() {
            if let Some(key) = self.first_given(&["data", "labels", "target"]) {
                return Err(LabError::setting(
                    key,
                    "the labels of `inputs` come from a teacher; leave one of the two out",
                ));
            }
            let rows = Dataset::read_unlabelled(Path::new(file), &self.read_options()?)?;
            return Ok(Some(Arc::new(rows.standardized(self.choice("precision")?)?)));
        }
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
        Ok(Arc::new(data.in_precision(self.choice("precision")?)?))
    }

    /// Fills in defaults and checks every value. The engine is still to be chosen.
    pub(crate) fn plan(&self, data: Option<Arc<Dataset>>) -> Result<Plan, LabError> {
        if !self.is_limit() {
            return self.plan_with_delta(data, None);
        }
        let mut plan = self.with_defaults_of_limit().plan_with_delta(data, None)?;
        plan.check_limit(self)?;
        plan.hides_teacher = plan.should_hide_teacher();
        plan.given_at_limit = Some(Arc::new(self.clone()));
        Ok(plan)
    }

    /// The same with any other default of `delta`.
    fn plan_with_delta(&self, loaded: Option<Arc<Dataset>>, usual_delta: Option<f64>) -> Result<Plan, LabError> {
        if let Some(&idle) = self.idle_keys()?.first() {
            return Err(idle.into());
        }

        let (data, inputs_file) = if self.inputs_file().is_some() {
            (None, loaded)
        } else {
            (loaded, None)
        };

        // What is learned. Formulas may use the size, and once the links are known their level.
        let Size { n, d, delta } = match &inputs_file {
            Some(file) => self.size_among(file.x())?,
            None => self.size(data.as_deref(), usual_delta)?,
        };
        let width = self.count("width", 1..=MOST_WIDTH, &[("d", d as f64)])? as usize;
        let of_size = &formula_variables(n, d, delta, width, None);
        let links = self.written_out(&["link", "student"], of_size);
        let teacher = self.widened(links.teacher(data.as_deref())?, data.is_some(), of_size)?;
        let student = links.student(&teacher)?;
        let link = teacher.unit_link().unwrap_or(&student).clone();
        let level = finite_level(&*student).or(finite_level(&*link));
        let variables = &formula_variables(n, d, delta, width, level)[..];
        let indices = count_indices(&teacher, data.as_deref(), d)?;
        let loss = self.registry.find_loss(&with_numbers(self.text("loss"), variables))?;
        let usual_geometry = match loss.kind {
            Loss::Correlation => Geometry::Sphere,
            _ => Geometry::Euclidean,
        };
        let geometry = self.choice_or("geometry", usual_geometry)?;

        // What the other defaults follow from.
        let laws = self.laws(data.is_some(), variables)?;
        let mut task = Task {
            teacher: &teacher,
            student: &*student,
            loss: &loss,
            data: data.as_deref(),
            inputs_file: inputs_file.as_deref(),
            laws,
            noise: self.noise(data.as_deref(), variables)?,
            geometry,
            d,
            is_limit: self.is_limit(),
            indices,
            readout: Vec::new(),
            is_network: false,
            known: Known::default(),
        };
        let eta_readout = self.not_negative("eta_readout", variables)?;
        let readout = self.give_readout(&mut task, width, eta_readout > 0.0, variables)?;

        // How it is learned.
        let method = self.choice("method")?;
        let batch = if method == Method::Sgd {
            self.batch(n, variables)?
        } else {
            n
        };
        let with_batch = &[variables, &[("batch", batch as f64)]].concat();
        let spelling = &with_numbers(self.text("rule"), with_batch);
        let built_in_rule = self.registry.built_in_rule(spelling)?;
        let (own_init, own_start) = self.own_start(variables)?.unzip();
        let init = own_init
            .as_ref()
            .map_or_else(|| self.start(data.as_deref(), variables), |_| Ok(Start::Own))?;
        let pacing = Pacing {
            method,
            reach: built_in_rule.as_ref().map_or(Reach::Gradients(1.0), BuiltInRule::reach),
            radius: self.radius(&task, init, method, variables)?,
            weight_decay: self.not_negative("weight_decay", variables)?,
            level,
            keeps_papers_step: self.keeps_papers_step,
        };
        let usual = Steps { task: &task, pacing };
        if usual_delta.is_none() && !task.has_fixed_rows() && self.leaves_samples_open(&usual) {
            return self.plan_with_delta(None, Some(usual.sgd_delta()));
        }

        let budget = self.budget(&usual, n, variables)?;
        let size = budget.eta.clone().unwrap_or(StepSize::constant(0.0));
        let request = RuleRequest {
            spelling,
            size: &size,
            weight_decay: pacing.weight_decay,
            decay: self.decay(built_in_rule.as_ref(), pacing.weight_decay)?,
            geometry,
            width,
            variables: with_batch,
            steps: budget.steps,
        };
        let rule = self.registry.find_rule(request)?;
        let aim = self.aim(&task, variables)?;

        // How it is computed.
        let most_block = d / indices;
        let usual_block = USUAL_BLOCK.min(most_block) as f64;
        let block = self.count_or("block", usual_block, 1..=most_block as u64, variables)? as usize;
        let memory = self.positive("memory", variables)?;
        let with_steps = &[with_batch, &[("steps", budget.steps as f64)][..]].concat();
        let spacing = self.spacing(with_steps)?;
        let asked = Asked {
            engine: self.choice_or_auto("engine")?,
            design: self.choice_or_auto("design")?,
            block,
            shares_x: block > 1 && self.get("block").is_some(),
            memory,
            is_memory_usual: default_of("memory").is_some_and(|usual| usual.parse() == Ok(memory)),
            has_rows: self.get("rows").is_some(),
        };

        let settings = Resolved {
            link: teacher.name(),
            student: student.name(),
            noise: task.noise,
            loss: loss.kind,
            own_loss: loss.own_name.clone(),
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
            own_init,
            init_radius: pacing.radius,
            trials: self.count("trials", 1..=MAX_TRIALS, variables)? as usize,
            seed: self.seed()?,
            block: asked.block,
            stop: self.choice("stop")?,
            stop_overlap: aim.stop,
            success: aim.success,
            engine: EngineKind::Plain,
            design: DesignKind::Stored,
            memory: None,
            precision: self.choice("precision")?,
            record_every: spacing.every,
            goal: aim.goal,
            own_goal: self.observed_goal(),
            indices,
            width,
            readout,
            eta_readout,
            eta_schedule: size
                .schedule
                .as_ref()
                .and(self.get("eta"))
                .map(|text| text.trim().into()),
            weight_decay: request.weight_decay,
            decay: request.decay,
            repeat: self.count("repeat", 1..=MAX_REPEAT, variables)? as usize,
            covariance: laws.covariance.map(|covariance| covariance.to_string()),
            inputs: self.inputs_file().map_or_else(|| laws.inputs.to_string(), String::from),
            teacher_width: teacher.as_wide().map_or(1, |(_, readout)| readout.len()),
            teacher_readout: self.get("teacher_readout").map(|formula| formula.trim().into()),
            teacher_prior: laws.prior.to_string(),
            persistence: self.persistence(n, batch, with_batch)?,
            rows: self.is_limit().then_some(n),
            record_per_doubling: spacing.per_doubling,
            observe: None,
        };
        settings.check_weight_decay()?;
        if settings.is_network() {
            settings.check_network()?;
        }

        let own_links = [&link, &student]
            .into_iter()
            .filter(|link| self.registry.is_own_link(&link.name()));
        let mut plan = Plan {
            readout: settings.readout.weights(width),
            readout_rule: self.readout_rule(request, settings.eta_readout)?,
            has_own_rule: rule.is_own,
            rule_fingerprint: rule.fingerprint,
            laws,
            options_set: settings.options_set(),
            settings,
            asked,
            own_links: own_links.cloned().collect(),
            notes: inputs_file.as_ref().map_or_else(
                || self.notes_on(data.as_deref(), &teacher),
                |file| file.notes().to_vec(),
            ),
            teacher,
            link,
            student,
            loss: loss.rows,
            loss_definition: loss.definition,
            goal_note: aim.note,
            rule: rule.step,
            data,
            inputs_file,
            observer: self.observer.clone(),
            most_points: None,
            watched: Vec::new(),
            marked_steps: Vec::new(),
            own_start,
            index_posterior: Arc::default(),
            is_coarse: self.is_coarse,
            hides_teacher: false,
            given_at_limit: None,
        };
        self.give_observables(&mut plan, with_steps)?;
        self.check_observed_goal(&plan)?;
        Ok(plan)
    }

    /// The start, after its name, if it is a registered one.
    fn own_start(&self, variables: Variables) -> Result<Option<FoundStart>, LabError> {
        self.registry.find_start(&with_numbers(self.text("init"), variables))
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

    fn student(&self, teacher: &Teacher) -> Result<Arc<dyn Link>, LabError> {
        match (self.get("student"), teacher.unit_link()) {
            (Some(spelling), _) => self.registry.find_link_for("student", spelling),
            (None, Some(link)) => Ok(link.clone()),
            (None, None) => {
                let problem =
                    "a neuron has one index and the teacher has several; give its link, such as relu or quadratic";
                Err(LabError::setting("student", problem))
            }
        }
    }

    /// Completes the student of `task`, and checks that the loss suits it.
    fn give_readout(
        &self,
        task: &mut Task,
        width: usize,
        is_trained: bool,
        variables: Variables,
    ) -> Result<Readout, LabError> {
        let readout = match self.get("readout") {
            Some(text) => Readout::parse(text, variables)?,
            None => task.usual_readout(width),
        };
        task.readout = readout.weights(width);
        task.is_network = task.indices > 1 || width > 1 || readout != Readout::default() || is_trained;

        let domain = task.loss.domain;
        if domain != Domain::Any {
            domain.check(task.student, task.label_range())?;
            domain.check_readout(&task.readout, is_trained)?;
        }
        Ok(readout)
    }

    /// Where the two kinds are the same, it is the coupled one.
    fn decay(&self, rule: Option<&BuiltInRule>, strength: f64) -> Result<Decay, LabError> {
        let decay = self.choice_or("decay", rule.map_or(Decay::Coupled, BuiltInRule::usual_decay))?;
        let is_either = strength == 0.0
            || matches!(
                rule,
                Some(BuiltInRule::Descent | BuiltInRule::Langevin(_) | BuiltInRule::Annealing(_))
            );
        Ok(if is_either { Decay::Coupled } else { decay })
    }

    fn start(&self, data: Option<&Dataset>, variables: Variables) -> Result<Start, LabError> {
        let is_stored = data.is_some_and(|data| data.start().is_some());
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

    fn radius(&self, task: &Task, init: Start, method: Method, variables: Variables) -> Result<f64, LabError> {
        let is_on_sphere = task.geometry == Geometry::Sphere;
        let usual = || match (init, task.data.and_then(|data| data.start())) {
            _ if is_on_sphere => 1.0,
            (Start::File, Some(start)) => norm(start),
            _ => task.usual_radius(init, self.get("eta").is_none().then_some(method)),
        };
        let radius = self.positive_or("init_radius", variables, usual)?;
        Ok(if is_on_sphere { 1.0 } else { radius })
    }

    fn noise(&self, data: Option<&Dataset>, variables: Variables) -> Result<f64, LabError> {
        let noise = self.number("noise", variables)?;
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

    /// A seed is no formula, since a double cannot hold every one.
    fn seed(&self) -> Result<u64, LabError> {
        let text = self.text("seed");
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
    let stored = data.and_then(|data| data.directions());
    let indices = stored.map_or(teacher.indices(), |directions| directions.len() / d);
    if indices > d {
        let problem = format!("the teacher's {indices} orthogonal directions do not fit in dimension {d}; raise it");
        return Err(LabError::setting("d", problem));
    }
    Ok(indices)
}

fn lacks_teacher(data: Option<&Dataset>) -> bool {
    data.is_some_and(|data| data.directions().is_none())
}
