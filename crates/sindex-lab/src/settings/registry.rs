//! Names for a program's own links, losses and step rules.

use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::Arc;

use sindex_links::{Link, LinkError};
use sindex_losses::{Amplitude, Correlation, Geometry, RowLoss, Squared};
use sindex_optim::{BoxedStep, GradientStep, OnSphere, Step, check_class};

use super::choices::{Choice, Loss, not_one_of};
use super::named::Named;
use super::resolved::DESCENT;
use super::shelf::{Parameter, Shelf, name_fault};
use crate::error::LabError;

type MakeLink = dyn Fn(f64) -> Box<dyn Link> + Send + Sync;
type MakeLoss = dyn Fn(f64) -> Arc<dyn RowLoss> + Send + Sync;
type MakeRule = dyn Fn(f64, f64) -> BoxedStep + Send + Sync;

/// The links, losses and step rules that settings can name: the built-in ones, and a program's own.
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
}

/// A loss that settings named.
pub(crate) struct FoundLoss {
    pub(super) kind: Loss,
    pub(super) own_name: Option<String>,
    pub(crate) rows: Arc<dyn RowLoss>,
}

/// A step rule that settings named.
pub(crate) struct FoundRule {
    pub(super) name: String,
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

    /// Adds a loss, made from its parameter. It has the defaults of the squared loss.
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

    /// Refuses a name that is ill-formed, built in, or registered twice. Whatever uses the registry checks this.
    pub fn check(&self) -> Result<(), LabError> {
        self.links.check("link")?;
        self.losses.check("loss")?;
        self.rules.check("rule")
    }

    /// Whether `name` is well-formed, and neither built in nor registered.
    pub fn is_free(&self, name: &str) -> bool {
        let name = name.to_lowercase();
        let registered = [self.link_names(), self.loss_names(), self.rule_names()].concat();
        name_fault(&name).is_none() && !registered.contains(&name.as_str())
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

    pub(super) fn is_own_link(&self, spelling: &str) -> bool {
        matches!(self.links.find("link", spelling), Ok(Some(_)))
    }

    pub(crate) fn find_loss(&self, spelling: &str) -> Result<FoundLoss, LabError> {
        if let Some(found) = self.losses.find("loss", spelling)? {
            return Ok(FoundLoss {
                kind: Loss::Own,
                rows: (found.make)(found.parameter),
                own_name: Some(found.name),
            });
        }

        let (kind, rows): (Loss, Arc<dyn RowLoss>) = match Loss::from_word(spelling) {
            Some(kind @ Loss::Squared) => (kind, Arc::new(Squared)),
            Some(kind @ Loss::Correlation) => (kind, Arc::new(Correlation)),
            Some(kind @ Loss::Amplitude) => (kind, Arc::new(Amplitude)),
            Some(Loss::Own) | None => {
                let builtin = Loss::ALL.iter().filter(|&&loss| loss != Loss::Own).map(Loss::to_string);
                let registered = self.loss_names().into_iter().map(String::from);
                return Err(not_one_of("loss", spelling, builtin.chain(registered)));
            }
        };
        Ok(FoundLoss {
            kind,
            own_name: None,
            rows,
        })
    }

    pub(crate) fn find_rule(&self, spelling: &str, eta: f64, geometry: Geometry) -> Result<FoundRule, LabError> {
        if spelling.trim().eq_ignore_ascii_case(DESCENT) {
            return Ok(FoundRule {
                name: DESCENT.into(),
                step: BoxedStep::new(GradientStep::new(eta, geometry)),
            });
        }
        let Some(found) = self.rules.find("rule", spelling)? else {
            let known = [DESCENT].into_iter().chain(self.rule_names());
            return Err(not_one_of("rule", spelling, known.map(String::from)));
        };

        let (name, step) = (found.name, (found.make)(eta, found.parameter));
        check_class(&step).map_err(|error| LabError::setting("rule", format!("{name} claims a class: {error}")))?;
        let step = match step.geometry() {
            own if own == geometry => step,
            Geometry::Euclidean => BoxedStep::new(OnSphere::new(step)),
            own => {
                let problem = format!("{name} works in the geometry {own} only; set `geometry` to that");
                return Err(LabError::setting("rule", problem));
            }
        };
        Ok(FoundRule { name, step })
    }
}

// Makers are only called, so a panic in one leaves the registry whole.
impl UnwindSafe for Registry {}
impl RefUnwindSafe for Registry {}
