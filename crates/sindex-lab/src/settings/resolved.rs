//! What follows from settings with their final values, and how they are stored.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use serde_json::{Map, Value};
use sindex_data::ReadOptions;

use super::choices::{Choice, Loss};
use super::keys::{Resolved, optional_fields};
use super::readout::Readout;

/// The name of the rule that steps along the gradient and does nothing else.
pub(super) const DESCENT: &str = "descent";

impl Resolved {
    /// The loss as the setting `loss` spells it.
    pub fn loss_name(&self) -> String {
        self.own_loss.clone().unwrap_or_else(|| self.loss.to_string())
    }

    /// Whether the step rule is `descent`.
    pub fn is_plain_descent(&self) -> bool {
        self.rule == DESCENT
    }

    /// Whether there is more to the model than one neuron with the output weight 1, and a teacher of one index.
    pub fn is_network(&self) -> bool {
        self.indices > 1 || self.width > 1 || self.readout != Readout::default() || self.eta_readout > 0.0
    }

    /// How many principal cosines a network has; none for the single-index model.
    pub(crate) fn cosines(&self) -> usize {
        if self.is_network() {
            self.width.min(self.indices)
        } else {
            0
        }
    }

    /// One setting as JSON holds it.
    pub fn value_of(&self, key: &str) -> Option<Value> {
        self.to_map().remove(key)
    }

    /// The optional settings that have another value than the one at which they do nothing.
    pub fn options_set(&self) -> OptionsSet {
        OptionsSet::among(&self.to_map())
    }

    /// What formulas may use, if the links have this truncation `level`.
    pub(super) fn variables(&self, level: Option<f64>) -> Vec<(&'static str, f64)> {
        formula_variables(self.n, self.d, self.delta, self.width, level)
    }

    /// The settings by name, as JSON holds them.
    pub fn to_map(&self) -> Map<String, Value> {
        match serde_json::to_value(self) {
            Ok(Value::Object(map)) => map,
            _ => Map::new(),
        }
    }
}

/// The names of some optional settings.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct OptionsSet(Vec<&'static str>);

impl OptionsSet {
    /// Those that are set in a [`Resolved::to_map`].
    pub(crate) fn among(settings: &Map<String, Value>) -> Self {
        let set = optional_fields().filter(|(key, neutral)| settings.get(*key).is_some_and(|value| !neutral.is(value)));
        Self(set.map(|(key, _)| key).collect())
    }

    /// The first that is not among those that an engine, a design or a theory `understands`. That rules it out, so a new
    /// setting gets no shortcut and no curve by being forgotten. How a file is read concerns none of them.
    pub fn first_beyond(&self, understands: &[&str]) -> Option<&'static str> {
        let is_beyond = |key: &&str| !understands.contains(key) && !ReadOptions::KEYS.contains(key);
        self.0.iter().copied().find(is_beyond)
    }

    /// Adds those of `other`.
    pub(crate) fn join(mut self, other: Self) -> Self {
        self.0.retain(|key| !other.0.contains(key));
        self.0.extend(other.0);
        self
    }

    /// Whether `key` is optional, and none of these.
    pub(crate) fn leaves_out(&self, key: &str) -> bool {
        !self.0.contains(&key) && optional_fields().any(|(name, _)| name == key)
    }
}

impl Serialize for Resolved {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        Self::serialize(self, out)
    }
}

/// Any name is a loss here, so that results can be read without the program that registered it.
impl<'de> Deserialize<'de> for Resolved {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let mut map = Map::deserialize(from)?;
        if let Some(Value::String(name)) = map.get_mut("loss")
            && Loss::from_word(name).is_none()
        {
            let name = std::mem::replace(name, Loss::Own.to_string());
            map.insert("own_loss".into(), name.into());
        }
        // The version that stored them may not have had every setting.
        for (key, neutral) in optional_fields() {
            map.entry(key).or_insert_with(|| neutral.value());
        }
        Self::deserialize(Value::Object(map)).map_err(de::Error::custom)
    }
}

pub(super) fn formula_variables(
    n: usize,
    d: usize,
    delta: f64,
    width: usize,
    level: Option<f64>,
) -> Vec<(&'static str, f64)> {
    let mut variables = vec![("d", d as f64), ("n", n as f64), ("delta", delta)];
    variables.extend(level.map(|level| ("M", level)));
    variables.push(("width", width as f64));
    variables
}
