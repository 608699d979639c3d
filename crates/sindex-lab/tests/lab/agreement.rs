//! On drawn settings, every engine and design that accepts them agrees with `plain` in stop reasons and in law.

use std::collections::BTreeSet;

use sindex_lab::{Control, TrialResult};
use sindex_model::Stream;

use crate::own::{settings, trials};

/// Each way is set against `plain` on a stored X, whose trials the first three share.
const WAYS: [&str; 10] = [
    "engine=batched design=stored",
    "engine=krylov design=stored",
    "engine=subspace design=stored",
    "engine=chain",
    "engine=plain design=lazy",
    "engine=krylov design=lazy",
    "engine=subspace design=lazy",
    "engine=plain design=fast",
    "engine=krylov design=fast",
    "engine=subspace design=fast",
];
const LINKS: [&str; 10] = [
    "link=quadratic",
    "link=hard:8",
    "link=smooth:3",
    "link=abs",
    "link=relu",
    "link=tanh",
    "link=hermite:3",
    "link=sign(z)",
    "link=sign(z) student=tanh",
    "link=hard:4 student=quadratic",
];
/// Factors of the step: constant, from 0, after a wait, down to 0, from nearly 0, and every other step.
const SCHEDULES: [&str; 6] = [
    "1",
    "min(1,t/10)",
    "max(0,sign(t-12))",
    "max(0,1-t/20)",
    "min(1,exp(20*t-400))",
    "(t-2*floor(t/2))",
];
/// Most engines serve descent alone, so half of the draws are that.
const RULES: [&str; 10] = [
    "descent",
    "descent",
    "descent",
    "descent",
    "descent",
    "momentum:0.5",
    "nesterov:0.5",
    "muon",
    "adamw",
    "langevin:0.01",
];
/// Kolmogorov and Smirnov's critical value at level 1e-5, which thousands of comparisons can afford.
const KS_CRITICAL: f64 = 2.47;
/// The normal quantile of the same level.
pub const Z_CRITICAL: f64 = 4.42;
/// The one known difference, which the manual gives: `plain` judges θ on the 36 rows that pushed it there.
const SATURATED_ON_ITS_OWN_ROWS: u64 = 304;

fn pick<'a>(stream: &mut Stream, options: &[&'a str]) -> &'a str {
    options[stream.index(options.len())]
}

fn drawn_settings(case: u64) -> String {
    let stream = &mut Stream::new("agreement", &[case]);
    let link = pick(stream, &LINKS);
    let loss = pick(stream, &["squared", "squared", "correlation", "amplitude"]);
    let geometry = pick(stream, &["euclidean", "euclidean", "sphere"]);
    let noise = pick(stream, &["0", "0", "0.3", "2"]);
    let size = pick(
        stream,
        &["d=2 delta=30", "d=6 delta=10", "d=12 delta=3", "d=8 delta=20"],
    );
    let start = pick(stream, &["init=random", "init_radius=1", "init=overlap:-0.5"]);
    let stop = pick(stream, &["stop=converged", "stop=never", "stop_overlap=0.8"]);

    // From far too small to far too large.
    let eta = 10f64.powf(-2.5 + 3.5 * stream.uniform());
    let method = match pick(stream, &["gd", "sgd"]) {
        "gd" => format!("steps=40 eta={eta:.4}"),
        _ => format!("method=sgd batch={} eta={eta:.4}/d", pick(stream, &["1", "1", "5"])),
    };
    format!("{link} loss={loss} geometry={geometry} noise={noise} {size} {start} {stop} {method}")
}

/// The same, with a schedule, a rule and weight decay, each of which may be absent.
fn drawn_settings_with_rules(case: u64) -> String {
    let stream = &mut Stream::new("agreement of rules", &[case]);
    let schedule = pick(stream, &SCHEDULES);
    let rule = pick(stream, &RULES);

    let words = drawn_settings(case);
    let decay = match words.contains("geometry=sphere") {
        true => "0",
        false => pick(stream, &["0", "0.1", "3"]),
    };
    // The step size is the last word.
    format!("{words}*{schedule} rule={rule} weight_decay={decay}")
}

/// The stop reason whose share differs, if one does.
pub fn differing_reason(a: &[TrialResult], b: &[TrialResult]) -> Option<String> {
    let reasons: BTreeSet<&String> = a.iter().chain(b).map(|trial| &trial.stop).collect();
    reasons.into_iter().find_map(|reason| {
        let count = |trials: &[TrialResult]| trials.iter().filter(|trial| &trial.stop == reason).count() as f64;
        let (in_a, in_b) = (count(a), count(b));
        let variance = (in_a + in_b) * (1.0 - (in_a + in_b) / (2 * a.len()) as f64);
        ((in_a - in_b).abs() > Z_CRITICAL * variance.sqrt()).then(|| format!("{reason}: {in_a} against {in_b}"))
    })
}

/// Kolmogorov and Smirnov's test, for samples of one size.
pub fn differ_in_law(a: &[f64], b: &[f64]) -> bool {
    // Rounded, so that the last digits of a limit such as overlap² 1, or of a huge norm, are ties.
    let rounded = |value: &f64| (value.asinh() * 1e3).round();
    let mut values: Vec<(f64, f64)> = a.iter().map(|value| (rounded(value), 1.0)).collect();
    values.extend(b.iter().map(|value| (rounded(value), -1.0)));
    values.sort_by(|left, right| left.0.total_cmp(&right.0));

    let mut gap = 0.0;
    values.chunk_by(|left, right| left.0 == right.0).any(|ties| {
        gap += ties.iter().map(|(_, side)| side).sum::<f64>();
        gap.abs() > KS_CRITICAL * (2.0 * a.len() as f64).sqrt()
    })
}

/// The result whose law differs, if one does.
fn differing_result(a: &[TrialResult], b: &[TrialResult]) -> Option<String> {
    // The chain has no empirical loss.
    let mut fields = TrialResult::FIELDS.iter().filter(|(name, _)| *name != "loss");
    let differing = fields.find(|(_, field)| {
        let values = |trials: &[TrialResult]| -> Vec<f64> {
            trials
                .iter()
                .map(|trial| field(trial).unwrap_or(f64::INFINITY))
                .collect()
        };
        differ_in_law(&values(a), &values(b))
    });
    differing.map(|(name, _)| format!("the law of {name}"))
}

fn difference(a: &[TrialResult], b: &[TrialResult]) -> Option<String> {
    differing_reason(a, b).or_else(|| differing_result(a, b))
}

/// The trials, unless the settings are refused.
fn accepted(words: &str) -> Option<Vec<TrialResult>> {
    let run = settings(words).resolve().ok()?;
    Some(run.execute(&Control::new()).unwrap())
}

/// The ways that accepted the settings, `plain`'s stop reasons, and how the others differed from it.
#[derive(Default)]
struct Comparison {
    ways: BTreeSet<&'static str>,
    reasons: BTreeSet<String>,
    faults: Vec<String>,
}

impl Comparison {
    fn add(&mut self, words: &str) {
        let Some(plain) = accepted(&format!("{words} engine=plain design=stored")) else {
            return;
        };
        self.reasons.extend(plain.iter().map(|trial| trial.stop.clone()));

        for way in WAYS {
            if let Some(other) = accepted(&format!("{words} {way}")) {
                self.ways.insert(way);
                let fault = difference(&plain, &other).map(|fault| format!("{words} {way}: {fault}"));
                self.faults.extend(fault);
            }
        }
    }
}

fn compare(draw: fn(u64) -> String, cases: impl IntoIterator<Item = u64>, count: usize) -> Comparison {
    let mut comparison = Comparison::default();
    for case in cases {
        comparison.add(&format!("{} trials={count} block=1 seed={case}", draw(case)));
    }
    assert!(comparison.faults.is_empty(), "{}", comparison.faults.join("\n"));
    comparison
}

fn assert_agreement(draw: fn(u64) -> String, cases: u64, count: usize) {
    let cases = (0..cases).filter(|&case| case != SATURATED_ON_ITS_OWN_ROWS);
    let Comparison { ways, reasons, .. } = compare(draw, cases, count);
    assert_eq!(ways.len(), WAYS.len(), "{ways:?}");
    for reason in ["steps", "converged", "reached", "diverged", "saturated", "flat"] {
        assert!(reasons.contains(reason), "no trial ended as {reason}");
    }
}

#[test]
fn engines_agree_with_plain() {
    assert_agreement(drawn_settings, 100, 150);
}

#[test]
fn engines_agree_with_plain_under_schedules_rules_and_weight_decay() {
    assert_agreement(drawn_settings_with_rules, 100, 80);
}

#[test]
fn engines_agree_with_plain_on_hard_cases() {
    let chain_with_a_loss_below_zero = [80, 302, 310];
    let large_steps_on_the_sphere = [22, 193, 605];
    let overflowing_steps = [131, 147];
    compare(drawn_settings, chain_with_a_loss_below_zero, 400);
    compare(drawn_settings, large_steps_on_the_sphere, 400);
    compare(drawn_settings, overflowing_steps, 400);
}

#[test]
fn subspace_follows_a_theta_that_grows_by_orders_at_each_step() {
    let words =
        "link=quadratic loss=correlation geometry=euclidean noise=2 d=12 delta=3 init_radius=1 eta=8 trials=100";
    let [plain, subspace] = ["plain", "subspace"].map(|engine| accepted(&format!("{words} engine={engine}")).unwrap());
    for (plain, subspace) in plain.iter().zip(subspace) {
        assert_eq!(plain.steps, subspace.steps);
        assert!((plain.overlap_sq.unwrap() - subspace.overlap_sq.unwrap()).abs() < 1e-3);
    }
}

#[test]
#[ignore = "takes minutes; `cargo xtask agreement` runs it"]
fn engines_agree_with_plain_at_length() {
    assert_agreement(drawn_settings, 1500, 400);
}

#[test]
#[ignore = "takes a minute; `cargo xtask agreement` runs it"]
fn engines_agree_with_plain_under_rules_at_length() {
    assert_agreement(drawn_settings_with_rules, 700, 200);
}

#[test]
fn the_chain_diverges_as_often_as_plain() {
    for words in ["link=relu eta=4.5/d", "eta=0.25/d delta=20"] {
        let run = |engine: &str| trials(&format!("method=sgd d=64 trials=200 block=1 engine={engine} {words}"));
        let (plain, mut chain) = (run("plain"), run("chain"));
        assert_eq!(difference(&plain, &chain), None, "{words}");

        // The comparison sees a chain that calls these trials sound.
        for trial in chain.iter_mut().filter(|trial| trial.diverged()) {
            trial.stop = "steps".into();
        }
        assert!(differing_reason(&plain, &chain).is_some(), "{words}");
    }
}
