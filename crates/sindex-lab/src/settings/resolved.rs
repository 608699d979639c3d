//! Settings with their final values.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use serde_json::{Map, Value};
use sindex_losses::Geometry;
use sindex_model::Precision;
use sindex_optim::StopRule;

use super::choices::{Choice, Decay, DesignKind, EngineKind, Goal, Loss, Method, by_word};
use super::readout::Readout;
use super::start::Start;
use crate::data::StoredOptions;

/// The name of the default step rule.
pub(super) const DESCENT: &str = "descent";

/// Every setting with its final value. The fields are the [`KEYS`](crate::KEYS); `None` marks one that the
/// method does not use.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(remote = "Self")]
#[non_exhaustive]
#[allow(missing_docs)]
pub struct Resolved {
    pub link: String,
    pub student: String,
    pub noise: f64,
    #[serde(skip_serializing_if = "is_own")]
    pub loss: Loss,
    /// The name of a registered loss, which is stored in the place of `loss`.
    #[serde(rename(serialize = "loss"), default, skip_serializing_if = "Option::is_none")]
    pub(crate) own_loss: Option<String>,
    pub method: Method,
    /// Stored only if it is not `descent`.
    #[serde(default = "descent", skip_serializing_if = "is_descent")]
    pub rule: String,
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
    /// This and `success` are values of the `goal`.
    pub stop_overlap: Option<f64>,
    pub success: f64,
    pub engine: EngineKind,
    pub design: DesignKind,
    pub memory: Option<f64>,
    #[serde(with = "by_word")]
    pub precision: Precision,
    pub record_every: u64,
    /// Settings that were stored without a goal went by overlap².
    #[serde(default = "overlap_sq")]
    pub goal: Goal,
    /// The teacher's k. From here on a setting is stored only if it differs from its default.
    #[serde(default = "one", skip_serializing_if = "is_one")]
    pub indices: usize,
    #[serde(default = "one", skip_serializing_if = "is_one")]
    pub width: usize,
    #[serde(default, skip_serializing_if = "is_default")]
    pub readout: Readout,
    #[serde(default, skip_serializing_if = "is_default")]
    pub eta_readout: f64,
    /// The formula of a step size that follows the step. `eta` is then its largest value.
    #[serde(default, skip_serializing_if = "is_default")]
    pub eta_schedule: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub weight_decay: f64,
    #[serde(default = "coupled", skip_serializing_if = "is_coupled")]
    pub decay: Decay,
    #[serde(default = "one", skip_serializing_if = "is_one")]
    pub repeat: usize,
    #[serde(default, skip_serializing_if = "is_default")]
    pub covariance: Option<String>,
    /// How the data file is read.
    #[serde(flatten)]
    pub(crate) reading: StoredOptions,
}

impl Resolved {
    /// The loss as `--loss` spells it.
    pub fn loss_name(&self) -> String {
        self.own_loss.clone().unwrap_or_else(|| self.loss.to_string())
    }

    /// Whether the step rule is `descent`.
    pub fn is_plain_descent(&self) -> bool {
        is_descent(&self.rule)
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

    /// The settings that are stored only if they differ from their defaults, each with that default.
    pub(crate) fn omitted_defaults() -> [(&'static str, Value); 10] {
        [
            ("rule", DESCENT.into()),
            ("indices", 1.into()),
            ("width", 1.into()),
            ("readout", 1.0.into()),
            ("eta_readout", 0.0.into()),
            ("eta_schedule", Value::Null),
            ("weight_decay", 0.0.into()),
            ("decay", coupled().to_string().into()),
            ("repeat", 1.into()),
            ("covariance", Value::Null),
        ]
    }

    /// One setting as JSON holds it, or its default if that is not stored.
    pub fn value_of(&self, key: &str) -> Option<Value> {
        let default = || Self::omitted_defaults().into_iter().find(|(name, _)| *name == key);
        self.to_map().remove(key).or_else(|| Some(default()?.1))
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
        Self::deserialize(Value::Object(map)).map_err(de::Error::custom)
    }
}

fn is_own(loss: &Loss) -> bool {
    *loss == Loss::Own
}

fn descent() -> String {
    DESCENT.into()
}

fn is_descent(rule: &str) -> bool {
    rule == DESCENT
}

fn overlap_sq() -> Goal {
    Goal::OverlapSq
}

fn coupled() -> Decay {
    Decay::Coupled
}

fn is_coupled(decay: &Decay) -> bool {
    *decay == coupled()
}

fn one() -> usize {
    1
}

fn is_one(count: &usize) -> bool {
    *count == 1
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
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
