//! What follows from settings with their final values, and how they are stored.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};
use serde_json::{Map, Value};
use sindex_data::ReadOptions;

use super::choices::{Choice, Goal, Loss};
use super::keys::{Resolved, optional_fields};
use super::readout::Readout;
use super::start::{OWN, Start};

/// The name of the rule that steps along the gradient and does nothing else.
pub(super) const DESCENT: &str = "descent";
/// How d = ∞ is spelled in results.
pub(crate) const INFINITE: &str = "inf";
/// The optional settings that say only what is recorded.
const OF_RECORDS: [&str; 2] = ["observe", "record_per_doubling"];

impl Resolved {
    /// The loss as the setting `loss` spells it.
    pub fn loss_name(&self) -> String {
        self.own_loss.clone().unwrap_or_else(|| self.loss.to_string())
    }

    /// The goal as the setting `goal` spells it, which is the name of a result.
    pub fn goal_name(&self) -> String {
        self.own_goal.clone().unwrap_or_else(|| self.goal.to_string())
    }

    /// Whether d is infinite.
    pub fn is_limit(&self) -> bool {
        self.rows.is_some()
    }

    /// Whether the step rule is `descent`.
    pub fn is_plain_descent(&self) -> bool {
        self.rule == DESCENT
    }

    /// Whether there is more to the model than one neuron with the output weight 1, and a teacher of one index.
    pub fn is_network(&self) -> bool {
        self.indices > 1 || self.width > 1 || self.readout != Readout::default() || self.eta_readout > 0.0
    }

    /// Whether the teacher is a sum of several neurons, by the setting `teacher_width`.
    pub fn has_wide_teacher(&self) -> bool {
        self.teacher_width > 1
    }

    /// How many `cosines_sq` a network has; none for the single-index model.
    pub fn cosines(&self) -> usize {
        if self.has_wide_teacher() {
            self.indices
        } else if self.is_network() {
            self.width.min(self.indices)
        } else {
            0
        }
    }

    /// One setting as JSON holds it.
    pub fn value_of(&self, key: &str) -> Option<Value> {
        self.to_map().remove(key)
    }

    /// As in `d = 256, n = 2560`, or `d = ∞, δ = 10`.
    pub fn size_in_words(&self) -> String {
        match self.is_limit() {
            true => format!("d = ∞, δ = {}", self.delta),
            false => format!("d = {}, n = {}", self.d, self.n),
        }
    }

    /// The optional settings that have another value than the one at which they do nothing.
    pub fn options_set(&self) -> OptionsSet {
        OptionsSet::among(&self.to_map())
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
    /// setting gets no shortcut and no curve by being forgotten. How a file is read, and what is recorded, concern none of them.
    pub fn first_beyond(&self, understands: &[&str]) -> Option<&'static str> {
        let is_beyond =
            |key: &&str| !understands.contains(key) && !ReadOptions::KEYS.contains(key) && !OF_RECORDS.contains(key);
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

/// The fields of some settings, each as it is.
struct Fields<'a>(&'a Resolved);

impl Serialize for Fields<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        Resolved::serialize(self.0, out)
    }
}

impl Serialize for Resolved {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        if !self.is_limit() {
            return Fields(self).serialize(out);
        }
        let mut fields = serde_json::to_value(Fields(self)).map_err(ser::Error::custom)?;
        fields["d"] = INFINITE.into();
        fields["n"] = Value::Null;
        fields.serialize(out)
    }
}

/// Any name is a loss, a start or a goal here, so that results can be read without the program that registered it.
impl<'de> Deserialize<'de> for Resolved {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let mut map = Map::deserialize(from)?;
        set_name_apart(&mut map, "loss", Loss::Own, |name| Loss::from_word(name).is_some());
        set_name_apart(&mut map, "init", OWN, |name| Start::parse(name, &[]).is_ok());
        set_name_apart(&mut map, "goal", Goal::Observed, |name| Goal::from_word(name).is_some());

        let number = |key: &str| map.get(key)?.as_f64();
        if let Some((rows, delta)) = number("rows").zip(number("delta")) {
            map.insert("d".into(), dimension_of(rows as usize, delta).into());
            map.insert("n".into(), (rows as usize).into());
        }
        // The version that stored them may not have had every setting.
        for (key, neutral) in optional_fields() {
            map.entry(key).or_insert_with(|| neutral.value());
        }
        Self::deserialize(Value::Object(map)).map_err(de::Error::custom)
    }
}

/// Moves a name that `is_built_in` does not know from `key` to its own field, and leaves the `word` for all such names.
fn set_name_apart(map: &mut Map<String, Value>, key: &str, word: impl ToString, is_built_in: fn(&str) -> bool) {
    if let Some(Value::String(name)) = map.get_mut(key)
        && !is_built_in(name)
    {
        let name = std::mem::replace(name, word.to_string());
        map.insert(format!("own_{key}"), name.into());
    }
}

/// The d that stands in for ∞.
pub(super) fn dimension_of(rows: usize, delta: f64) -> usize {
    (rows as f64 / delta).round() as usize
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
