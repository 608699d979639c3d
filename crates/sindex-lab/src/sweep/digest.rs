//! The name under which a cell's trials are stored: a hash of everything that they depend on.

use serde_json::Value;
use sha2::{Digest, Sha256};
use sindex_model::vector::normalize;
use sindex_optim::{BoxedStep, Step};

use crate::settings::{Goal, Loss, OptionsSet, Plan, Resolved};

/// Bytes of the hash that are kept.
const DIGEST_BYTES: usize = 10;
/// The settings that `auto` decides, or that follow from its choice.
const CHOSEN_KEYS: [&str; 4] = ["engine", "design", "block", "memory"];
/// Where a registered link or loss is probed: off the round numbers where kinks lie, and out to the tails.
const PROBES: [f64; 12] = [-4.7, -2.9, -1.3, -0.37, 0.013, 0.29, 0.83, 1.7, 2.3, 3.1, 4.3, 9.7];

/// The digest of a settled plan. `data` is the fingerprint of its data file.
pub(super) fn digest(plan: &Plan, data: &[u8]) -> String {
    let hash = Sha256::new()
        .chain_update(identity(&plan.settings, &[]))
        .chain_update(data)
        .chain_update(own_definitions(plan))
        .finalize();
    hash[..DIGEST_BYTES].iter().map(|byte| format!("{byte:02x}")).collect()
}

/// What is asked to be learned, whichever engine computes it.
pub(super) fn question(settings: &Resolved) -> String {
    identity(settings, &CHOSEN_KEYS)
}

/// The settings that a trial's result depends on, less those `left_out`, as text.
fn identity(settings: &Resolved, left_out: &[&str]) -> String {
    let mut map = settings.to_map();
    let options_set = OptionsSet::among(&map);
    // Keys that are unset or neutral are left out, so that a key added later does not orphan stored results.
    map.retain(|key, value| match key.as_str() {
        "trials" | "data" | "labels" | "target" | "success" => false,
        "goal" => settings.stop_overlap.is_some() && settings.goal != Goal::OverlapSq,
        "student" => *value != settings.link,
        "noise" => *value != 0.0,
        "init" => *value != "random",
        key => !value.is_null() && !left_out.contains(&key) && !options_set.leaves_out(key),
    });
    map.sort_keys();
    Value::Object(map).to_string()
}

/// Some values of each registered link, teacher, loss and rule, or its fingerprint; empty if there is none. A user edits
/// these between runs and keeps their names, and trials of the old definition must not pass for trials of the new.
fn own_definitions(plan: &Plan) -> String {
    let mut values = Vec::new();
    for link in &plan.own_links {
        values.extend(values_and_slopes(link.at_each(&PROBES)));
    }
    if plan.teacher.is_opaque() {
        let index = |number: usize| PROBES.iter().cycle().skip(5 * number).take(PROBES.len());
        values.extend(
            plan.teacher
                .labels(&Vec::from_iter((0..plan.teacher.indices()).flat_map(index).copied())),
        );
    }
    if plan.settings.loss == Loss::Own {
        let mut labels = PROBES.map(f64::abs);
        labels.rotate_left(PROBES.len() / 4);
        values.extend(values_and_slopes(plan.loss_definition.at_each(&PROBES, &labels)));
    }
    if plan.has_own_rule && plan.rule_fingerprint.is_none() {
        // A rule that draws its own noise has no values to keep.
        let steps = first_steps(plan.rule.clone());
        if steps == first_steps(plan.rule.clone()) {
            values.extend(steps);
        }
    }

    // Rounded, since machines differ in the last digits of functions such as exp.
    let of_values = values.iter().map(|value| format!("{value:.6e} "));
    let of_observables = plan.watched.iter().map(|watched| watched.fingerprint.clone());
    let of_start = plan.own_start.iter().map(|start| start.fingerprint());
    of_values
        .chain(of_observables)
        .chain(of_start)
        .chain(plan.rule_fingerprint.clone())
        .collect()
}

fn values_and_slopes(derivatives: Vec<[f64; 3]>) -> impl Iterator<Item = f64> {
    derivatives.into_iter().flat_map(|[value, slope, _]| [value, slope])
}

/// How far each entry of θ moves in a few steps, on gradients from small to large.
fn first_steps(mut rule: BoxedStep) -> Vec<f64> {
    let mut theta = PROBES;
    theta.reverse();
    normalize(&mut theta);

    let mut moves = Vec::new();
    for size in [0.01, 1.0, 100.0] {
        let before = theta;
        rule.advance(&mut theta, &PROBES.map(|entry| size * entry));
        moves.extend(theta.iter().zip(before).map(|(after, before)| after - before));
    }
    moves
}
