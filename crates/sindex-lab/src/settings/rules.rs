//! The built-in step rules, by name.

use sindex_losses::Geometry;
use sindex_optim::{Adam, BoxedStep, GradientStep, Langevin, Momentum, Muon, Resizable, Scheduled, SignDescent};

use super::choices::Decay;
use super::formula::{Variables, evaluate};
use super::resolved::DESCENT;
use super::step_size::{StepSize, in_step, is_schedule};
use crate::error::LabError;

const KEY: &str = "rule";
pub(super) const SPELLINGS: [&str; 8] = [
    DESCENT,
    "momentum:β",
    "nesterov:β",
    "adam",
    "adamw",
    "sign",
    "muon",
    "langevin:T",
];
/// The β of a rule that is spelled without one.
const USUAL_BETA: f64 = 0.9;
const USUAL_MUON_BETA: f64 = 0.95;

#[derive(Debug, Clone, PartialEq)]
pub(super) enum BuiltInRule {
    Descent,
    Momentum(f64),
    Nesterov(f64),
    Adam,
    AdamW,
    Sign,
    Muon(f64),
    Langevin(f64),
    /// Langevin dynamics whose temperature is this formula in the step.
    Annealing(String),
}

/// How far a rule moves θ in a step of size 1.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Reach {
    /// By this many times a steady gradient.
    Gradients(f64),
    /// By about 1 in each entry, whatever the gradient.
    UnitEntries,
    /// By about 1 in each neuron.
    UnitNeurons,
}

/// Whether this program has a rule of this spelling without registering one.
pub(crate) fn is_built_in_rule(spelling: &str) -> bool {
    matches!(BuiltInRule::parse(spelling), Ok(Some(_)))
}

/// What must change with d for a rule to follow one path.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Scaling {
    Nothing,
    /// Its step goes as 1/√d, since it moves each entry by that much.
    Step,
    /// Its temperature goes as 1/d.
    Temperature,
}

/// `None` for a rule that is not built in.
pub(crate) fn scaling_of(spelling: &str) -> Option<Scaling> {
    Some(match BuiltInRule::parse(spelling).ok()?? {
        BuiltInRule::Langevin(_) | BuiltInRule::Annealing(_) => Scaling::Temperature,
        rule if rule.reach() == Reach::UnitEntries => Scaling::Step,
        _ => Scaling::Nothing,
    })
}

impl BuiltInRule {
    /// `None` for an unknown name.
    pub(super) fn parse(spelling: &str) -> Result<Option<Self>, LabError> {
        let (name, parameter) = match spelling.split_once(':') {
            Some((name, parameter)) => (name, Some(parameter)),
            None => (spelling, None),
        };
        let name = name.trim().to_lowercase();
        let number = || parameter.map(|text| evaluate(KEY, text, &[])).transpose();
        let refuse = |problem: String| LabError::setting(KEY, problem);

        let alone = |rule: Self| match parameter {
            None => Ok(rule),
            Some(_) => Err(refuse(format!("{name} takes no parameter; leave out the colon"))),
        };
        let beta = |usual: f64| match number()?.unwrap_or(usual) {
            beta @ 0.0..1.0 => Ok(beta.abs()),
            beta => Err(refuse(format!(
                "β must be from 0 to below 1, not {beta}; write it as in {name}:{usual}"
            ))),
        };
        let temperature = || match number()? {
            Some(temperature @ 0.0..) => Ok(temperature.abs()),
            _ => Err(refuse(
                "langevin needs a temperature of 0 or more, as in langevin:1e-4".into(),
            )),
        };

        Ok(Some(match name.as_str() {
            DESCENT => alone(Self::Descent)?,
            "momentum" => Self::Momentum(beta(USUAL_BETA)?),
            "nesterov" => Self::Nesterov(beta(USUAL_BETA)?),
            "adam" => alone(Self::Adam)?,
            "adamw" => alone(Self::AdamW)?,
            "sign" => alone(Self::Sign)?,
            "muon" => Self::Muon(beta(USUAL_MUON_BETA)?),
            "langevin" => match parameter.filter(|text| is_schedule(text)) {
                Some(formula) => Self::Annealing(formula.trim().into()),
                None => Self::Langevin(temperature()?),
            },
            _ => return Ok(None),
        }))
    }

    /// The weight decay that the rule's authors give it.
    pub(super) fn usual_decay(&self) -> Decay {
        match self {
            Self::AdamW | Self::Muon(_) => Decay::Decoupled,
            _ => Decay::Coupled,
        }
    }

    pub(super) fn reach(&self) -> Reach {
        match *self {
            Self::Descent | Self::Langevin(_) | Self::Annealing(_) => Reach::Gradients(1.0),
            Self::Momentum(beta) | Self::Nesterov(beta) => Reach::Gradients((1.0 - beta).recip()),
            Self::Adam | Self::AdamW | Self::Sign => Reach::UnitEntries,
            Self::Muon(_) => Reach::UnitNeurons,
        }
    }

    /// Only descent has a spherical form of its own. The others are Euclidean.
    pub(super) fn step(
        &self,
        size: &StepSize,
        geometry: Geometry,
        variables: Variables,
        steps: u64,
    ) -> Result<BoxedStep, LabError> {
        let eta = size.largest;
        Ok(match *self {
            Self::Descent => sized(GradientStep::new(eta, geometry), size),
            Self::Momentum(beta) => sized(Momentum::new(eta, beta), size),
            Self::Nesterov(beta) => sized(Momentum::nesterov(eta, beta), size),
            Self::Adam | Self::AdamW => sized(Adam::new(eta), size),
            Self::Sign => sized(SignDescent::new(eta), size),
            Self::Muon(beta) => sized(Muon::new(eta, beta), size),
            Self::Langevin(temperature) => sized(Langevin::new(eta, temperature), size),
            Self::Annealing(ref formula) => {
                let (temperature, _) = in_step(KEY, formula, variables, steps)?;
                sized(
                    Langevin::annealed(eta, move |step| temperature.at(step as f64)[0]),
                    size,
                )
            }
        })
    }
}

fn sized(rule: impl Resizable + Send + Sync + 'static, size: &StepSize) -> BoxedStep {
    match size.schedule.clone() {
        Some(schedule) => BoxedStep::new(Scheduled::new(rule, move |step| schedule.at(step as f64)[0])),
        None => BoxedStep::new(rule),
    }
}

impl std::fmt::Display for BuiltInRule {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match *self {
            Self::Descent => f.write_str(DESCENT),
            Self::Momentum(beta) => write!(f, "momentum:{beta}"),
            Self::Nesterov(beta) => write!(f, "nesterov:{beta}"),
            Self::Adam => f.write_str("adam"),
            Self::AdamW => f.write_str("adamw"),
            Self::Sign => f.write_str("sign"),
            Self::Muon(USUAL_MUON_BETA) => f.write_str("muon"),
            Self::Muon(beta) => write!(f, "muon:{beta}"),
            Self::Langevin(temperature) => write!(f, "langevin:{temperature}"),
            Self::Annealing(ref formula) => write!(f, "langevin:{formula}"),
        }
    }
}
