//! Registered links, losses and rules, in runs, theory and stored sweeps.

use sindex_lab::{Control, DesignKind, Engine, Loss, Registry, Resolved, Results, Scale, Shard, Sweep, TheoryQuery};
use sindex_links::{Hard, Quadratic};
use sindex_losses::{Correlation, Squared};
use sindex_model::error_sq;
use sindex_optim::StepClass;

use crate::own::{Scaled, registry, resolved, settings, trials};

#[test]
fn copies_of_the_built_in_parts_give_the_built_in_results() {
    for common in ["d=16 eta=0.02 steps=200 trials=3", "d=16 method=sgd passes=2 noise=0.1"] {
        let builtin = trials(&format!("{common} link=hard:4"));
        assert_eq!(
            trials(&format!("{common} link=CAPPED:4.0 loss=l2 rule=silent")),
            builtin
        );
        assert_ne!(trials(&format!("{common} link=capped")), builtin);
    }
    assert_eq!(
        trials("d=16 eta=0.01 steps=50 rule=scaled:2"),
        trials("d=16 eta=0.02 steps=50")
    );

    let on_sphere = |rule: &str| trials(&format!("d=16 loss=correlation link=smooth:8 steps=30 rule={rule}")).remove(0);
    assert!(error_sq(&on_sphere("silent").theta, &on_sphere("descent").theta, false) < 1e-24);
}

#[test]
fn a_rule_gets_only_the_engines_of_its_class() {
    use {DesignKind::*, Engine::*};
    let cases = [
        (
            "d=512 trials=2",
            [(Batched, Stored), (Batched, Stored), (Subspace, Lazy)],
        ),
        (
            "d=128 link=quadratic loss=correlation",
            [(Plain, Stored), (Plain, Stored), (Krylov, Stored)],
        ),
        ("d=64 method=sgd", [(Plain, Stored), (Plain, Stored), (Chain, Fresh)]),
        ("d=8000 steps=50", [(Plain, Stored), (Plain, Lazy), (Subspace, Lazy)]),
    ];
    for (words, expected) in cases {
        let chosen = ["silent", "isotropic", "along"].map(|rule| {
            let run = resolved(&format!("{words} rule={rule}"));
            (run.settings().engine, run.settings().design)
        });
        assert_eq!(chosen, expected, "{words}");
    }
}

#[test]
fn faults_name_their_cause() {
    for (words, cause) in [
        ("rule=isotropic engine=subspace", "class AlongGradient"),
        ("rule=isotropic engine=chain method=sgd", "class AlongGradient"),
        (
            "rule=isotropic engine=krylov link=quadratic loss=correlation",
            "class AlongGradient",
        ),
        ("rule=silent design=lazy", "class Isotropic"),
        ("rule=liar:2", "declare a weaker class"),
        ("rule=silent:2", "takes no parameter"),
        ("rule=silent method=flow", "takes no steps"),
        ("rule=lion", "muon, langevin:T, silent"),
        (
            "loss=own",
            "not one of squared, correlation, amplitude, huber:c, logistic, cross-entropy, l2",
        ),
        ("link=caped", "also has capped"),
        ("student=capped:x", "`student`: the parameter must be a number"),
    ] {
        let message = settings(words).resolve().unwrap_err().to_string();
        assert!(message.contains(cause), "{words}: {message}");
    }

    for (name, cause) in [
        ("hard", "built in"),
        ("quadratic", "built in"),
        ("squared", "built in"),
        ("descent", "built in"),
        ("a b", "only letters"),
        ("", "a letter"),
        ("capped", "twice"),
    ] {
        let faulty = registry().link(name, |_| Quadratic);
        let message = settings("").with_registry(&faulty).resolve().unwrap_err().to_string();
        assert!(message.contains(cause), "{name}: {message}");
    }
}

#[test]
fn theory_takes_a_registered_link() {
    let threshold = |link: &str| {
        let query = TheoryQuery::new("threshold").unwrap().with_registry(&registry());
        query
            .with("link", link)
            .unwrap()
            .execute(&Control::new())
            .unwrap()
            .rows
            .remove(0)
    };
    assert_eq!(
        threshold("capped:4")["delta_c"].as_f64().unwrap(),
        threshold("hard:4")["delta_c"]
    );
    assert_eq!(threshold("capped:4")["link"], "capped");
}

#[test]
fn settings_keep_their_names_through_json() {
    let own = resolved("loss=l2:3 rule=scaled:0.5").settings().clone();
    let json = serde_json::to_value(&own).unwrap();
    assert_eq!(
        (own.loss, &json["loss"], &json["rule"]),
        (Loss::Own, &"l2:3".into(), &"scaled:0.5".into())
    );
    assert_eq!(serde_json::from_value::<Resolved>(json).unwrap(), own);
}

const GRID: &str = "d = 8\nsteps = 20\ntrials = 2\nlink = 'mine'\nloss = 'mine'\nrule = ['descent', 'mine']";

fn mine(level: f64, is_squared: bool, factor: f64) -> Registry {
    let class = StepClass::Anything;
    let registry = Registry::builtin()
        .link("mine", move |_| Hard::new(level).unwrap())
        .rule("mine", move |eta| Scaled { eta, factor, class });
    if is_squared {
        registry.loss("mine", |_| Squared)
    } else {
        registry.loss("mine", |_| Correlation)
    }
}

#[test]
fn a_folder_is_read_without_its_names_and_refused_under_other_definitions() {
    let folder = tempfile::tempdir().unwrap();
    let grid = format!("{GRID}\neta = 0.01");
    let execute = |registry: Registry| {
        let sweep = Sweep::parse_with(&grid, Scale::Standard, &registry).unwrap();
        sweep.execute(folder.path(), Shard::WHOLE, &Control::new())
    };

    let results = execute(mine(8.0, true, 2.0)).unwrap();
    assert_eq!(results.progress(), (4, 4));
    assert_eq!(Results::read(folder.path()).unwrap(), results);
    assert_eq!(execute(mine(8.0, true, 2.0)).unwrap(), results);

    let table = std::fs::read_to_string(folder.path().join("results.csv")).unwrap();
    let rows: Vec<Vec<&str>> = table.lines().map(|line| line.split(',').collect()).collect();
    let column = |name: &str| {
        let index = rows[0].iter().position(|cell| *cell == name).unwrap();
        rows[1..].iter().map(|row| row[index]).collect::<Vec<_>>()
    };
    assert_eq!(column("rule"), ["descent", "descent", "mine", "mine"]);
    assert_eq!(column("loss_name"), ["mine"; 4]);

    for edited in [mine(7.0, true, 2.0), mine(8.0, false, 2.0), mine(8.0, true, 3.0)] {
        let message = execute(edited).unwrap_err().to_string();
        assert!(message.contains("another definition of mine"), "{message}");
    }
}
