//! Names for a program's own links, teachers, losses, step rules, starts and observables.

use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::Arc;

use sindex_links::{Link, LinkError};
use sindex_losses::{Geometry, RowLoss};
use sindex_network::{NetworkError, Teacher};
use sindex_optim::{BoxedStep, DecoupledDecay, OnSphere, Step, WeightDecay, check_class};

use super::choices::{Decay, not_one_of};
use super::formula::Variables;
use super::losses::FoundLoss;
use super::named::Named;
use super::own_start::OwnStart;
use super::rules::{BuiltInRule, SPELLINGS};
use super::shelf::{Parameter, Shelf};
use super::step_size::StepSize;
use crate::error::LabError;
use crate::observe::{MakeObservable, Observable, Watched};

type MakeLink = dyn Fn(f64) -> Box<dyn Link> + Send + Sync;
type MakeLoss = dyn Fn(f64) -> Arc<dyn RowLoss> + Send + Sync;
type MakeRule = dyn Fn(f64, f64) -> BoxedStep + Send + Sync;
type MakeTeacher = dyn Fn(&str) -> Result<Teacher, NetworkError> + Send + Sync;
type MakeStart = dyn Fn(f64) -> Arc<dyn OwnStart> + Send + Sync;
type MakeObservables = dyn Fn(f64) -> Arc<MakeObservable> + Send + Sync;

/// What settings can name: the built-in links, losses, step rules, starts and observables, and a program's own.
///
/// A registered name is spelled `name` or `name:number`, in any letter case. The number is the parameter that its
/// maker gets, and is 1 when left out. A name starts with a letter and holds letters, digits, `-` and `_`.
///
/// ```
/// use sindex_lab::{Control, Registry, Settings};
///
/// /// σ(z) = ln(1 + z²).
/// struct LogIntensity;
///
/// impl sindex_links::Link for LogIntensity {
///     fn at(&self, z: f64) -> [f64; 3] {
///         let inner = 1.0 + z * z;
///         [inner.ln(), 2.0 * z / inner, 2.0 * (1.0 - z * z) / (inner * inner)]
///     }
/// }
///
/// let registry = Registry::builtin().link("log-intensity", |_| LogIntensity);
/// let settings = Settings::new().with_registry(&registry).with("link", "log-intensity")?;
/// let trials = settings.with("d", 16)?.with("eta", 0.2)?.resolve()?.execute(&Control::new())?;
/// assert!(trials[0].overlap_sq.is_some_and(|overlap_sq| overlap_sq > 0.999));
/// # Ok::<(), sindex_lab::LabError>(())
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Registry {
    links: Shelf<MakeLink>,
    losses: Shelf<MakeLoss>,
    rules: Shelf<MakeRule>,
    teachers: Shelf<MakeTeacher>,
    starts: Shelf<MakeStart>,
    observables: Shelf<MakeObservables>,
}

/// A step rule as settings ask for it.
#[derive(Clone, Copy)]
pub(super) struct RuleRequest<'a> {
    pub(super) spelling: &'a str,
    pub(super) size: &'a StepSize,
    pub(super) weight_decay: f64,
    pub(super) decay: Decay,
    pub(super) geometry: Geometry,
    pub(super) width: usize,
    /// What a temperature in the step may use, and the steps of the run.
    pub(super) variables: Variables<'a>,
    pub(super) steps: u64,
}

/// A registered start, after its tidied name.
pub(super) type FoundStart = (String, Arc<dyn OwnStart>);

/// A step rule that settings named.
pub(crate) struct FoundRule {
    pub(super) name: String,
    pub(super) is_own: bool,
    pub(super) fingerprint: Option<String>,
    pub(crate) step: BoxedStep,
}

impl Registry {
    /// The built-in names alone.
    pub fn builtin() -> Self {
        Self::default()
    }

    /// Adds a link, made from its parameter.
    pub fn link<L: Link + 'static>(mut self, name: &str, make: impl Fn(f64) -> L + Send + Sync + 'static) -> Self {
        let make = move |parameter| Box::new(make(parameter)) as Box<dyn Link>;
        self.links.add(name, Parameter::Taken, Arc::new(make));
        self
    }

    /// Adds a loss, made from its parameter. Its default step comes from its second derivative.
    pub fn loss<L: RowLoss + 'static>(mut self, name: &str, make: impl Fn(f64) -> L + Send + Sync + 'static) -> Self {
        let make = move |parameter| Arc::new(make(parameter)) as Arc<dyn RowLoss>;
        self.losses.add(name, Parameter::Taken, Arc::new(make));
        self
    }

    /// Adds a step rule, made from the step size η. On the sphere a Euclidean rule is wrapped in [`OnSphere`].
    pub fn rule<S>(mut self, name: &str, make: impl Fn(f64) -> S + Send + Sync + 'static) -> Self
    where
        S: Step + Send + Sync + 'static,
    {
        let make = move |eta, _| BoxedStep::new(make(eta));
        self.rules.add(name, Parameter::Refused, Arc::new(make));
        self
    }

    /// Adds a step rule, made from the step size η and its parameter.
    pub fn rule_with_parameter<S>(mut self, name: &str, make: impl Fn(f64, f64) -> S + Send + Sync + 'static) -> Self
    where
        S: Step + Send + Sync + 'static,
    {
        let make = move |eta, parameter| BoxedStep::new(make(eta, parameter));
        self.rules.add(name, Parameter::Taken, Arc::new(make));
        self
    }

    /// Adds a teacher of two or more `indices`, under the setting `link`. `labels` is as [`Teacher::labels`].
    pub fn teacher(
        mut self,
        name: &str,
        indices: usize,
        labels: impl Fn(&[f64]) -> Vec<f64> + Clone + Send + Sync + 'static,
    ) -> Self {
        let make = move |name: &str| Teacher::of_function(name, indices, labels.clone());
        self.teachers.add(name, Parameter::Refused, Arc::new(make));
        self
    }

    /// Adds a start, made from its parameter.
    pub fn start<S: OwnStart + 'static>(mut self, name: &str, make: impl Fn(f64) -> S + Send + Sync + 'static) -> Self {
        let make = move |parameter| Arc::new(make(parameter)) as Arc<dyn OwnStart>;
        self.starts.add(name, Parameter::Taken, Arc::new(make));
        self
    }

    /// Adds an observable, which is made from its parameter for each trial.
    pub fn observable<O>(mut self, name: &str, make: impl Fn(f64) -> O + Send + Sync + 'static) -> Self
    where
        O: Observable + 'static,
    {
        let make = Arc::new(make);
        let with_parameter = move |parameter| {
            let make = make.clone();
            Arc::new(move || Box::new(make(parameter)) as Box<dyn Observable>) as Arc<MakeObservable>
        };
        self.observables.add(name, Parameter::Taken, Arc::new(with_parameter));
        self
    }

    /// Refuses a name that is ill-formed, one of the paper's, or registered twice. Whatever uses the registry checks this.
    pub fn check(&self) -> Result<(), LabError> {
        self.links.check("link")?;
        self.losses.check("loss")?;
        self.teachers.check("link")?;
        self.starts.check("init")?;
        self.observables.check("observe")?;
        self.rules.check("rule")
    }

    /// The registered links.
    pub fn link_names(&self) -> Vec<&str> {
        self.links.names()
    }

    /// The registered losses.
    pub fn loss_names(&self) -> Vec<&str> {
        self.losses.names()
    }

    /// The registered step rules.
    pub fn rule_names(&self) -> Vec<&str> {
        self.rules.names()
    }

    /// The registered observables.
    pub fn observable_names(&self) -> Vec<&str> {
        self.observables.names()
    }

    /// The link with this spelling: a registered one, or one that [`sindex_links::parse`] reads.
    pub fn find_link(&self, spelling: &str) -> Result<Arc<dyn Link>, LabError> {
        self.find_link_for("link", spelling)
    }

    /// The same, as the value of `key`.
    pub(crate) fn find_link_for(&self, key: &'static str, spelling: &str) -> Result<Arc<dyn Link>, LabError> {
        self.check()?;
        if let Some(found) = self.links.find(key, spelling)? {
            let link = (found.make)(found.parameter);
            return Ok(Arc::new(Named { name: found.name, link }));
        }

        sindex_links::parse(spelling).map_err(|error| {
            let registered = self.link_names().join(", ");
            if matches!(error, LinkError::Unknown(_) | LinkError::Formula(_)) && !registered.is_empty() {
                return LabError::setting(key, format!("{error}; this program also has {registered}"));
            }
            LabError::setting(key, error)
        })
    }

    /// The teacher with this spelling: a registered one, a formula in z1 … zk, or any link.
    pub fn find_teacher(&self, spelling: &str) -> Result<Teacher, LabError> {
        if let Some(found) = self.teachers.find("link", spelling)? {
            self.check()?;
            return (found.make)(&found.name).map_err(|error| LabError::setting("link", error));
        }
        if let Err(LinkError::SeveralIndices(_)) = sindex_links::parse(spelling)
            && !self.is_own_link(spelling)
        {
            return Teacher::parse(spelling).map_err(|error| LabError::setting("link", error));
        }
        Ok(self.find_link(spelling)?.into())
    }

    pub(super) fn is_own_link(&self, spelling: &str) -> bool {
        matches!(self.links.find("link", spelling), Ok(Some(_)))
    }

    pub(crate) fn find_loss(&self, spelling: &str) -> Result<FoundLoss, LabError> {
        match self.losses.find("loss", spelling)? {
            Some(found) => Ok(FoundLoss::named(found.name, (found.make)(found.parameter))),
            None => FoundLoss::built_in(spelling, &self.loss_names()),
        }
    }

    /// The built-in rule with this spelling, unless a registered one has it.
    pub(super) fn built_in_rule(&self, spelling: &str) -> Result<Option<BuiltInRule>, LabError> {
        match self.rules.find("rule", spelling)? {
            Some(_) => Ok(None),
            None => BuiltInRule::parse(spelling),
        }
    }

    /// The registered observable with this spelling, after its tidied name.
    pub(super) fn find_observable(&self, spelling: &str) -> Result<Option<(String, Watched)>, LabError> {
        let Some(found) = self.observables.find("observe", spelling)? else {
            return Ok(None);
        };
        let watched = Watched::new(&found.name, (found.make)(found.parameter));
        Ok(Some((found.name, watched)))
    }

    /// The registered start with this spelling.
    pub(super) fn find_start(&self, spelling: &str) -> Result<Option<FoundStart>, LabError> {
        let found = self.starts.find("init", spelling)?;
        Ok(found.map(|found| (found.name, (found.make)(found.parameter))))
    }

    pub(super) fn find_rule(&self, request: RuleRequest) -> Result<FoundRule, LabError> {
        let bare = self.find_bare_rule(request)?;
        let (name, mut step) = (bare.name, bare.step);
        if request.weight_decay > 0.0 {
            step = match request.decay {
                Decay::Coupled => BoxedStep::new(WeightDecay::new(step, request.weight_decay)),
                Decay::Decoupled => BoxedStep::new(DecoupledDecay::new(step, request.weight_decay)),
            };
        }

        let step = match step.geometry() {
            own if own == request.geometry => step,
            Geometry::Euclidean => BoxedStep::new(OnSphere::new(step)),
            own => {
                let problem = format!("{name} works in the geometry {own} only; set `geometry` to that");
                return Err(LabError::setting("rule", problem));
            }
        };
        Ok(FoundRule { name, step, ..bare })
    }

    fn find_bare_rule(&self, request: RuleRequest) -> Result<FoundRule, LabError> {
        let RuleRequest { spelling, size, .. } = request;
        let Some(found) = self.rules.find("rule", spelling)? else {
            let known = SPELLINGS.into_iter().chain(self.rule_names()).map(String::from);
            let rule = BuiltInRule::parse(spelling)?.ok_or_else(|| not_one_of("rule", spelling, known))?;
            return Ok(FoundRule {
                name: rule.to_string(),
                is_own: false,
                fingerprint: None,
                step: rule.step(size, request.geometry, request.variables, request.steps)?,
            });
        };

        let name = found.name;
        if size.schedule.is_some() {
            let problem = format!("the registered rule {name} is made with one step size; leave out t");
            return Err(LabError::setting("eta", problem));
        }
        let step = (found.make)(size.largest, found.parameter);
        check_class(&step).map_err(|error| LabError::setting("rule", format!("{name} claims a class: {error}")))?;
        if request.width > 1 && step.geometry() == Geometry::Sphere {
            let problem =
                format!("{name} keeps one vector on the sphere, not each neuron; register its Euclidean form");
            return Err(LabError::setting("rule", problem));
        }
        Ok(FoundRule {
            name,
            is_own: true,
            fingerprint: step.fingerprint(),
            step,
        })
    }
}

// Makers are only called, so a panic in one leaves the registry whole.
impl UnwindSafe for Registry {}
impl RefUnwindSafe for Registry {}
