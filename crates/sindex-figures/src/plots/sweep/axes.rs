//! Which setting of a sweep runs along the horizontal axis.

use sindex_lab::{KEYS, Results, TrialResult};

use crate::error::FigureError;
use crate::plots::sweep::formula::AxisFormula;
use crate::plots::sweep::grid::is_numeric;
use crate::plots::sweep::layout::Horizontal;
use crate::plots::sweep::measure::Measure;

/// The settings of a sweep, by the part that they can play in its picture.
pub(super) struct Keys {
    /// Those that vary, best horizontal axis first.
    pub(super) varying: Vec<String>,
    /// Those that the request gives a curve for each value.
    pub(super) grouped: Vec<String>,
    /// Those that vary, are numbers, and have no other part: the candidates for an axis.
    pub(super) free: Vec<String>,
}

impl Keys {
    pub(super) fn new(results: &Results, varying: Vec<String>, grouped: Vec<String>, y_key: &str) -> Self {
        let mut free = varying.clone();
        // `steps` and `success` as y are results, though settings have those names too.
        let is_y = |key: &str| key == y_key && Measure::from_key(y_key, results).is_none();
        free.retain(|key| is_numeric(results, key) && !grouped.contains(key) && !is_y(key));
        Self { varying, grouped, free }
    }
}

pub(super) fn named_horizontal(name: &str, results: &Results, keys: &Keys) -> Result<Horizontal, FigureError> {
    let key = match tidy(name).as_str() {
        "step" => return Ok(Horizontal::Step),
        "trial" => return Ok(Horizontal::Trial),
        "m" => "link".to_string(),
        other => other.to_string(),
    };
    if !is_numeric(results, &key) {
        let varying = keys.varying.join(", ");
        let problem = format!("`{key}` is not a numeric setting or `step`; this sweep varies {varying}");
        return Err(FigureError::refusal("x", problem));
    }
    Ok(Horizontal::Setting(key))
}

/// What runs along the curves of a formula, and the variable that stands for it: the steps of recorded paths, if it
/// names them, and otherwise the best axis among the settings that it depends on.
pub(super) fn horizontal_of(formula: &AxisFormula, results: &Results, keys: &Keys) -> (Horizontal, String) {
    let named = formula.keys();
    let has_paths = has_paths(results);
    let is_step = |key: &&String| *key == "step" || (*key == "steps" && has_paths && !keys.varying.contains(key));
    if let Some(step) = named.iter().find(is_step) {
        return (Horizontal::Step, step.clone());
    }

    // n and δ stand for each other.
    let names_samples = named.iter().any(|key| key == "n" || key == "delta");
    let matters = |key: &&String| named.contains(key) || (names_samples && matches!(key.as_str(), "n" | "delta"));
    let key = keys
        .free
        .iter()
        .find(matters)
        .or(keys.free.first())
        .cloned()
        .unwrap_or("d".into());
    (Horizontal::Setting(key.clone()), key)
}

pub(super) fn automatic_horizontal(results: &Results, keys: &Keys) -> Horizontal {
    let has_paths = has_paths(results);
    match keys.free.first() {
        // Paths in several dimensions are compared as in Figure 2, with a curve for each.
        Some(key) if has_paths && key == "d" => Horizontal::Step,
        Some(key) => Horizontal::Setting(key.clone()),
        None if has_paths => Horizontal::Step,
        None => Horizontal::Trial,
    }
}

/// At d = ∞ a path is kept even where none was asked for.
fn has_paths(results: &Results) -> bool {
    results.cells.iter().any(|cell| cell.settings.record_every > 0)
}

pub(super) fn trials(results: &Results) -> impl Iterator<Item = &TrialResult> {
    results.cells.iter().flat_map(|cell| &cell.trials)
}

/// A name as a user typed it, as a key.
pub(super) fn tidy(name: &str) -> String {
    name.trim().to_lowercase().replace('-', "_")
}

pub(super) fn is_setting(key: &str) -> bool {
    KEYS.iter().any(|known| known.name == key)
}
