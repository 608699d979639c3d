//! Formulas against values worked by hand.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sindex_formula::{Formula, FormulaError};

fn value(text: &str) -> f64 {
    Formula::parse(text).unwrap().eval(&[("d", 4.0), ("M", 8.0)]).unwrap()
}

#[test]
fn precedence_is_that_of_papers() {
    let cases = [
        ("-d^2", -16.0),
        ("2^3^2", 512.0),
        ("d^-2", 0.0625),
        ("d**-2*32", 2.0),
        ("1e-3", 0.001),
        (" 8 / 2 / 2 ", 2.0),
        ("1-2-3", -4.0),
        ("min(d^2, M) + max(1,-2)", 9.0),
        ("2*-d", -8.0),
        ("-d+1", -3.0),
        ("ceil(.5)", 1.0),
    ];
    for (text, expected) in cases {
        assert_eq!(value(text), expected, "{text}");
    }
    assert!((value("1000*ln(d)^2") - 1921.8120556728056).abs() < 1e-9);
}

#[test]
fn faults_are_named() {
    for (text, cause) in [
        ("0.1/", "a number"),
        ("(1", "`)`"),
        ("2d", "operator"),
        ("0,5", "operator"),
        ("foo(1)", "known function"),
        ("min(1)", "second argument"),
        ("", "a number"),
    ] {
        let message = Formula::parse(text).unwrap_err().to_string();
        assert!(message.contains(cause), "{text}: {message}");
    }
    assert!(
        Formula::parse("x")
            .unwrap()
            .eval(&[("d", 1.0)])
            .unwrap_err()
            .to_string()
            .contains("`x`")
    );
    assert_eq!(Formula::parse(&"(".repeat(40)), Err(FormulaError::TooLarge));
    assert_eq!(value(&format!("{}1", "-".repeat(498))), 1.0);
}

#[test]
fn a_stabilized_formula_is_the_same_function_and_stays_finite() {
    let ln_2 = std::f64::consts::LN_2;
    // With the value and the slope at z = 2000.
    for (text, far) in [
        ("ln(1 + exp(z))", [2000.0, 1.0]),
        ("log(exp(3*z) + 2)", [6000.0, 3.0]),
        ("log2(1 + 2^z)", [2000.0, 1.0]),
        ("ln((exp(z) + exp(-z))/2)", [2000.0 - ln_2, 1.0]),
        ("ln(1 + exp(z) + 2*exp(2*z))", [4000.0 + ln_2, 2.0]),
        ("exp(z)/(1 + exp(z))", [1.0, 0.0]),
        ("z/(2 + exp(z))", [0.0, 0.0]),
        ("-ln(1/(1 + exp(z)))", [2000.0, 1.0]),
        ("-ln(1 - 1/(1 + exp(-z)))", [2000.0, 1.0]),
    ] {
        let formula = Formula::parse(text).unwrap();
        let [literal, stable] = [&formula, &formula.stabilized()].map(|form| form.function_of("z").unwrap());
        for z in [-3.0, -0.2, 0.0, 1.7] {
            let mut pairs = literal.at(z).into_iter().zip(stable.at(z));
            assert!(pairs.all(|(a, b)| (a - b).abs() < 1e-13), "{text} at {z}");
        }

        let mut pairs = stable.at(2000.0).into_iter().zip(far);
        assert!(pairs.all(|(a, b)| (a - b).abs() < 1e-11), "{text}");
        assert!(stable.at(-2000.0).iter().all(|entry| entry.is_finite()), "{text}");
    }
}

#[test]
fn a_long_sum_under_a_logarithm_stays_small() {
    let formula = Formula::parse(&format!("ln({}1)", "exp(z)+".repeat(60))).unwrap();
    let value = formula.stabilized().eval(&[("z", 0.0)]).unwrap();
    assert!((value - 61f64.ln()).abs() < 1e-12);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn parentheses_change_nothing(text in "[-+*/^() d2.eé]{0,8}") {
        if let Ok(formula) = Formula::parse(&text) {
            prop_assert_eq!(Formula::parse(&format!("({text})")), Ok(formula));
        }
    }
}
