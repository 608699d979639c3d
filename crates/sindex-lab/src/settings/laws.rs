//! The laws of drawn data: the settings `covariance`, `inputs` and `teacher_prior`.

use std::ops::RangeInclusive;

use sindex_model::{Covariance, Inputs, TeacherPrior};

use super::formula::{Variables, evaluate};
use super::given::Settings;
use crate::error::LabError;

/// With a steeper law the last variances leave the range of single precision.
const EXPONENTS: RangeInclusive<f64> = 0.0..=8.0;
/// Beside a stronger spike the other entries are lost in its rounding.
const STRENGTHS: RangeInclusive<f64> = 0.0..=1e12;
/// Student's law has a variance above 2 degrees of freedom, but close to 2 no sample shows it.
const DEGREES: RangeInclusive<f64> = 2.1..=1e6;

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Laws {
    /// `None` for the identity.
    pub(crate) covariance: Option<Covariance>,
    pub(crate) inputs: Inputs,
    pub(crate) prior: TeacherPrior,
}

/// A setting's value, as `name` or `name:formula`.
struct Spelling<'a> {
    key: &'static str,
    text: &'a str,
    name: String,
    formula: Option<&'a str>,
    variables: Variables<'a>,
}

impl Spelling<'_> {
    fn parts(&self) -> (&str, bool) {
        (&self.name, self.formula.is_some())
    }

    fn number(&self, range: RangeInclusive<f64>) -> Result<f64, LabError> {
        let value = evaluate(self.key, self.formula.unwrap_or_default(), self.variables)?;
        if !range.contains(&value) {
            let (text, least, most) = (self.text, range.start(), range.end());
            return Err(LabError::setting(
                self.key,
                format!("in `{text}` the value must be from {least} to {most}, not {value}"),
            ));
        }
        Ok(value)
    }

    fn refuse<T>(&self, known: &str) -> Result<T, LabError> {
        Err(LabError::setting(
            self.key,
            format!("`{}` is not one of {known}", self.text),
        ))
    }
}

impl Settings {
    /// The file that `inputs` names, if it is no law. A file has a dot in its name.
    pub(crate) fn inputs_file(&self) -> Option<&str> {
        let is_law = |text: &str| text.trim().to_lowercase().starts_with("student:");
        self.get("inputs").filter(|text| text.contains('.') && !is_law(text))
    }

    pub(super) fn laws(&self, has_data: bool, variables: Variables) -> Result<Laws, LabError> {
        let spelling = |key: &'static str| {
            let text = self.get(key)?;
            let (name, formula) = text
                .split_once(':')
                .map_or((text, None), |(name, rest)| (name, Some(rest)));
            let (name, formula) = (
                name.trim().to_lowercase(),
                formula.filter(|formula| !formula.is_empty()),
            );
            Some(Spelling {
                key,
                text,
                name,
                formula,
                variables,
            })
        };
        let has_file = self.inputs_file().is_some();
        let covariance = spelling("covariance").map_or(Ok(None), covariance)?;
        let inputs = spelling("inputs")
            .filter(|_| !has_file)
            .map_or(Ok(Inputs::Gaussian), inputs)?;
        let prior = match spelling("teacher_prior").map_or(Ok(TeacherPrior::Uniform), prior)? {
            // On isotropic rows the two are one.
            TeacherPrior::Uniform if covariance.is_none() && !has_file => TeacherPrior::Unit,
            prior => prior,
        };

        let refusal = match () {
            _ if has_data && covariance.is_some() => Some(("covariance", "the data file sets X; leave this out")),
            _ if has_file && covariance.is_some() => {
                Some(("covariance", "the file of inputs has its own; leave this out"))
            }
            _ if has_data && inputs != Inputs::Gaussian => Some(("inputs", "the data file sets X; leave this out")),
            _ if has_data && prior != TeacherPrior::Unit => {
                Some(("teacher_prior", "the data file sets the labels; leave this out"))
            }
            _ if self.is_limit() && inputs != Inputs::Gaussian => Some((
                "inputs",
                "the limit is computed for Gaussian rows; leave this out, or give a finite d",
            )),
            _ if self.is_limit() && matches!(prior, TeacherPrior::Power(_)) => Some((
                "teacher_prior",
                "its entries have no law at d = ∞; leave this out, or give a finite d",
            )),
            _ => None,
        };
        refusal.map_or(
            Ok(Laws {
                covariance,
                inputs,
                prior,
            }),
            |(key, problem)| Err(LabError::setting(key, problem)),
        )
    }
}

fn covariance(given: Spelling) -> Result<Option<Covariance>, LabError> {
    let above_zero = |range| Ok::<_, LabError>(Some(given.number(range)?).filter(|&value| value > 0.0));
    match given.parts() {
        ("identity", false) => Ok(None),
        ("power", true) => Ok(above_zero(EXPONENTS)?.map(Covariance::Power)),
        ("spike", true) => Ok(above_zero(STRENGTHS)?.map(Covariance::Spike)),
        _ => given.refuse("identity, power:α or spike:λ, as in power:1"),
    }
}

fn inputs(given: Spelling) -> Result<Inputs, LabError> {
    match given.parts() {
        ("gaussian", false) => Ok(Inputs::Gaussian),
        ("rademacher", false) => Ok(Inputs::Rademacher),
        ("student", true) => Ok(Inputs::Student(given.number(DEGREES)?)),
        _ => given.refuse("gaussian, rademacher, student:ν as in student:5, or a file with its ending"),
    }
}

fn prior(given: Spelling) -> Result<TeacherPrior, LabError> {
    match given.parts() {
        ("unit", false) => Ok(TeacherPrior::Unit),
        ("uniform", false) => Ok(TeacherPrior::Uniform),
        ("sparse", true) => Ok(TeacherPrior::Sparse(given.number(0.0..=1.0)?)),
        ("power", true) => Ok(TeacherPrior::Power(given.number(EXPONENTS)?)),
        _ => given.refuse("uniform, unit, sparse:ρ or power:α, as in sparse:0.1"),
    }
}
