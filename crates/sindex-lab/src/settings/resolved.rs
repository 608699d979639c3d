//! Settings with their final values.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use serde_json::{Map, Value};
use sindex_losses::Geometry;
use sindex_model::Precision;
use sindex_optim::StopRule;

use super::choices::{Choice, DesignKind, EngineKind, Loss, Method, by_word};
use super::start::Start;
use crate::data::StoredOptions;

/// The name of the built-in step rule.
pub(crate) const DESCENT: &str = "descent";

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
    pub stop_overlap: Option<f64>,
    pub success: f64,
    pub engine: EngineKind,
    pub design: DesignKind,
    pub memory: Option<f64>,
    #[serde(with = "by_word")]
    pub precision: Precision,
    pub record_every: u64,
    /// How the data file is read.
    #[serde(flatten)]
    pub(crate) reading: StoredOptions,
}

impl Resolved {
    /// The loss as `--loss` spells it.
    pub fn loss_name(&self) -> String {
        self.own_loss.clone().unwrap_or_else(|| self.loss.to_string())
    }

    /// Whether the step rule is the built-in one.
    pub fn is_plain_descent(&self) -> bool {
        is_descent(&self.rule)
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
