//! The keys of the run at d = ∞ that the trials of a finite d follow.
//!
//! It has the same δ and the same steps. A batch keeps its share of the rows, and what a rule does to each entry is scaled
//! to the larger d.

use serde_json::{Map, Value};

use crate::error::LabError;
use crate::settings::{
    COARSENING, Decay, INFINITE, Method, Resolved, Scaling, Start, scaling_of, substituted, usual_rows,
};

const KEY: &str = "mean_field";
const UNDERSTANDS: &[&str] = &[
    "rule",
    "eta_schedule",
    "weight_decay",
    "decay",
    "indices",
    "width",
    "readout",
    "eta_readout",
    "repeat",
    "persistence",
];
/// The settings that carry over as they are, if the method uses them and they do anything.
const KEPT: [&str; 16] = [
    "link",
    "student",
    "loss",
    "noise",
    "method",
    "geometry",
    "delta",
    "seed",
    "init",
    "init_radius",
    "width",
    "eta_readout",
    "weight_decay",
    "repeat",
    "persistence",
    "passes",
];
/// A picture can do with this many times fewer rows than a run has.
const ECONOMY: usize = 4;

pub(super) fn refuse<T>(problem: &str) -> Result<T, LabError> {
    Err(LabError::setting(KEY, format!("{problem}; leave this out")))
}

/// All but how far it goes, and what it records. `start` takes the place of a random one.
pub(super) fn keys_at_limit(settings: &Resolved, start: Option<f64>) -> Result<Map<String, Value>, LabError> {
    if settings.data.is_some() {
        return refuse("the limit is that of drawn Gaussian data, not of a data file");
    }
    if let Some(key) = settings.options_set().first_beyond(UNDERSTANDS) {
        return refuse(&format!("the limit does not understand `{key}`"));
    }
    if settings.init == Start::Own {
        return refuse("the limit cannot know how a registered start changes with d");
    }

    let (mut keys, options) = (settings.to_map(), settings.options_set());
    keys.retain(|key, value| KEPT.contains(&key.as_str()) && !value.is_null() && !options.leaves_out(key));
    let mut set = |key: &str, value: String| keys.insert(key.into(), value.into());
    set("d", INFINITE.into());
    set("stop", "never".into());
    if let Some(cosine) = start {
        set("init", Start::Overlap(cosine).into());
    }
    if settings.weight_decay > 0.0 {
        set("decay", settings.decay.to_string());
    }

    let rows = usual_rows(settings.delta) / ECONOMY;
    match settings.batch {
        // So many copies of each row make every batch whole, in the coarse run too.
        Some(batch) => {
            set("rows", rows.next_multiple_of(COARSENING * settings.n).to_string());
            set("batch", format!("{batch}*(n/{})", settings.n))
        }
        None => set("rows", rows.to_string()),
    };
    if settings.method != Method::Flow {
        let (rule, eta) = rule_and_step(settings)?;
        set("rule", rule);
        set("eta", eta);
    }
    keys.insert("readout".into(), settings.value_of("readout").unwrap_or_default());
    Ok(keys)
}

fn rule_and_step(settings: &Resolved) -> Result<(String, String), LabError> {
    let number = |word: &str| match word {
        "d" => Some(settings.d.to_string()),
        "n" => Some(settings.n.to_string()),
        "steps" => Some(settings.steps.to_string()),
        "batch" => Some(settings.batch.unwrap_or(settings.n).to_string()),
        _ => None,
    };
    let constant = || settings.eta.unwrap_or_default().to_string();
    let eta = settings
        .eta_schedule
        .as_ref()
        .map_or_else(constant, |formula| substituted(formula, number));
    let (rule, d) = (substituted(&settings.rule, number), settings.d);

    Ok(match (scaling_of(&settings.rule), rule.split_once(':')) {
        (Some(Scaling::Temperature), Some((name, temperature))) => (format!("{name}:({temperature})*{d}/d"), eta),
        (Some(Scaling::Step), _) if settings.decay == Decay::Decoupled => {
            return refuse("this rule's step shrinks with d, and its decoupled weight decay would vanish with it");
        }
        (Some(Scaling::Step), _) => (rule, format!("({eta})*sqrt({d}/d)")),
        _ => (settings.rule.clone(), eta),
    })
}
