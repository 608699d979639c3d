//! Settings as a user gives them, and as they are once resolved.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use sindex_formula::Formula;

use crate::choices::{Choice, by_word};
use crate::{DesignKind, Engine, Geometry, LabError, Loss, Method, Precision, Start, StopRule, keys};

/// Values for some of the [`KEYS`](crate::KEYS). What is left out follows the paper.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Settings(pub(crate) BTreeMap<&'static str, String>);

/// Named values that a formula may use.
pub(crate) type Variables<'a> = &'a [(&'a str, f64)];

impl Settings {
    /// No values: Figure 2 at d = 256.
    pub fn new() -> Self {
        Self::default()
    }

    /// The same with `key` set. The value is checked by [`Settings::resolve`].
    pub fn with(mut self, key: &str, value: impl ToString) -> Result<Self, LabError> {
        self.0.insert(keys::canonical(key, &[])?, value.to_string());
        Ok(self)
    }

    /// The value given for `key`.
    pub fn get(&self, key: &str) -> Option<&str> {
        self.0.get(key).map(String::as_str)
    }

    /// One of `T`'s words. `None` if the key is absent, or `auto` where that is allowed.
    pub(crate) fn choice<T: Choice>(&self, key: &'static str) -> Result<Option<T>, LabError> {
        let Some(text) = self.get(key).map(str::trim) else {
            return Ok(None);
        };
        let auto = matches!(key, "engine" | "design").then(|| ("auto".to_string(), None));
        let words: Vec<_> = auto
            .into_iter()
            .chain(T::ALL.iter().map(|&choice| (choice.to_string(), Some(choice))))
            .collect();
        words
            .iter()
            .find(|(word, _)| word.eq_ignore_ascii_case(text))
            .map(|&(_, choice)| choice)
            .ok_or_else(|| {
                let words: Vec<&str> = words.iter().map(|(word, _)| word.as_str()).collect();
                LabError::setting(key, format!("`{text}` is not one of {}", words.join(", ")))
            })
    }

    /// A finite number, from a formula.
    pub(crate) fn number(&self, key: &'static str, default: &str, variables: Variables) -> Result<f64, LabError> {
        let text = self.get(key).unwrap_or(default);
        let value = Formula::parse(text)
            .and_then(|formula| formula.eval(variables))
            .map_err(|error| LabError::setting(key, error))?;
        if value.is_finite() {
            Ok(value)
        } else {
            Err(LabError::setting(
                key,
                format!("`{text}` is {value}; it must be finite"),
            ))
        }
    }

    pub(crate) fn positive(&self, key: &'static str, default: &str, variables: Variables) -> Result<f64, LabError> {
        match self.number(key, default, variables)? {
            value if value >= 1e-300 => Ok(value),
            value => Err(LabError::setting(
                key,
                format!("must be positive (at least 1e-300), not {value:?}"),
            )),
        }
    }

    /// A whole number from `least` to `most`. A formula in the variables is rounded; a bare fraction is refused.
    pub(crate) fn count(
        &self,
        key: &'static str,
        default: &str,
        [least, most]: [u64; 2],
        variables: Variables,
    ) -> Result<u64, LabError> {
        let value = self.number(key, default, variables)?;
        let is_fraction = value.fract() != 0.0 && self.get(key).is_some_and(|text| text.trim().parse::<f64>().is_ok());
        if is_fraction || !(least as f64..=most as f64).contains(&value.round()) {
            return Err(LabError::setting(
                key,
                format!("must be a whole number, at least {least} and at most {most}, not {value}"),
            ));
        }
        Ok(value.round() as u64)
    }
}

/// Every setting with its final value. The fields are the [`KEYS`](crate::KEYS); `None` marks one that the
/// method does not use.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[allow(missing_docs)]
pub struct Resolved {
    pub link: String,
    pub student: String,
    pub noise: f64,
    pub loss: Loss,
    pub method: Method,
    #[serde(with = "by_word")]
    pub geometry: Geometry,
    pub d: usize,
    pub n: usize,
    pub delta: f64,
    pub data: Option<String>,
    pub labels: Option<String>,
    pub target: Option<String>,
    pub eta: Option<f64>,
    pub steps: u64,
    pub time: Option<f64>,
    pub batch: Option<usize>,
    pub passes: Option<u64>,
    pub init: Start,
    pub init_radius: f64,
    pub trials: usize,
    pub seed: u64,
    pub block: usize,
    #[serde(with = "by_word")]
    pub stop: StopRule,
    pub stop_overlap: Option<f64>,
    pub success: f64,
    pub engine: Engine,
    pub design: DesignKind,
    pub memory: Option<f64>,
    #[serde(with = "by_word")]
    pub precision: Precision,
    pub record_every: u64,
}

impl Resolved {
    /// The settings by name.
    #[doc(hidden)]
    pub fn to_map(&self) -> Map<String, Value> {
        match serde_json::to_value(self) {
            Ok(Value::Object(map)) => map,
            _ => Map::new(),
        }
    }
}
