//! Every claim has its expected verdict, none holds on nothing, and each kind of check can fail: with a broken
//! gradient, a wrong constant or a wrong rate.

use std::sync::Arc;

use sindex_lab::Control;
use sindex_links::{Hard, Link, Smooth};

use super::population::Allowance;
use super::{descent, flow, gaussian, linear_phase, population, spectrum};
use crate::Hypotheses::{Met, Unknown, Unmet};
use crate::Verdict::{Holds, Inconclusive, Violated};
use crate::evidence::finding::{Checked, Finding};
use crate::probe::search::{OUT_OF_SCOPE, maximise_in_box};
use crate::probe::setup::{Effort, Setup};
use crate::{CLAIMS, Checker, Hypotheses, Meaning, Report, Verdict, tally};

/// Every claim at the quick settings, in the catalogue's order.
const EXPECTED: &[(&str, Verdict, Hypotheses)] = &[
    ("thm-3.1", Holds, Unknown),
    ("eq-a.5", Holds, Met),
    ("thm-3.2", Holds, Unknown),
    ("thm-3.2-time", Holds, Unknown),
    // Three samples at each d leave the exponent's interval too wide. With ten it holds.
    ("thm-4.1", Inconclusive, Unknown),
    ("prop-b.1", Holds, Unknown),
    ("eq-b.2", Holds, Met),
    ("lem-b.2", Holds, Unknown),
    ("thm-b.3", Holds, Unknown),
    ("eq-b.9", Holds, Met),
    ("prop-b.4", Holds, Met),
    ("prop-b.5", Holds, Unknown),
    ("eq-b.23", Holds, Met),
    ("prop-c.1", Holds, Unmet),
    ("prop-d.1", Holds, Unknown),
    // This and the other violations are stated for a larger d or δ.
    ("lem-d.2", Violated, Unknown),
    ("eq-d.4", Holds, Met),
    ("lem-d.3", Holds, Unknown),
    ("lem-d.4", Holds, Met),
    ("lem-d.5", Holds, Met),
    ("lem-d.6", Holds, Met),
    ("lem-d.7", Violated, Unknown),
    ("lem-d.8", Holds, Unknown),
    ("lem-d.11", Holds, Met),
    ("lem-d.12", Holds, Met),
    ("lem-d.13", Violated, Unknown),
    ("prop-d.14", Holds, Unknown),
    ("eq-d.28", Violated, Unknown),
    ("prop-d.15", Holds, Unknown),
    ("lem-d.16", Holds, Met),
    ("lem-d.17", Holds, Met),
    ("lem-d.18", Holds, Met),
    ("lem-d.19", Holds, Met),
    ("lem-d.20", Holds, Unknown),
    ("lem-d.22", Holds, Met),
    // As for Theorem 4.1.
    ("prop-d.26", Inconclusive, Unknown),
    ("eq-d.96", Holds, Met),
    ("lem-d.27", Holds, Met),
];

/// These are about X and Gaussian measure. They use the link's M, and none of its values.
const INDEPENDENT_OF_LINK: [&str; 9] = [
    "lem-b.2", "lem-d.2", "lem-d.3", "lem-d.7", "lem-d.11", "lem-d.12", "lem-d.13", "lem-d.22", "lem-d.27",
];

const LEVEL: f64 = 8.0;

/// The smooth link with a slope that is 1% too steep.
struct TooSteep(Smooth);

impl Link for TooSteep {
    fn at(&self, z: f64) -> [f64; 3] {
        let [value, slope, second_derivative] = self.0.at(z);
        [value, 1.01 * slope, second_derivative]
    }

    fn kinks(&self) -> &[f64] {
        self.0.kinks()
    }
}

/// A truncated link with no values.
struct Undefined;

impl Link for Undefined {
    fn at(&self, _: f64) -> [f64; 3] {
        [f64::NAN; 3]
    }

    fn truncation(&self) -> Option<f64> {
        Some(LEVEL)
    }
}

fn smooth() -> Smooth {
    Smooth::new(LEVEL).unwrap()
}

fn setup(link: impl Link + 'static, control: &Control) -> Setup<'_> {
    Setup {
        link: Arc::new(link),
        level: LEVEL,
        d: 24,
        delta: 10.0,
        seed: 0,
        effort: Effort::Quick,
        control,
    }
}

fn verdict(link: impl Link + 'static, check: impl Fn(&Setup) -> Checked) -> Verdict {
    check(&setup(link, &Control::new())).unwrap().verdict()
}

fn reports_with(link: impl Link + 'static, ids: &[&str]) -> Vec<Report> {
    let checker = Checker::new().with_quick(true).with_d(8).with_link(Arc::new(link));
    checker.check(ids, &Control::new()).unwrap()
}

#[test]
fn every_claim_has_its_expected_verdict() {
    let reports = Checker::new().with_quick(true).check(&[], &Control::new()).unwrap();

    for (report, &expected) in reports.iter().zip(EXPECTED) {
        assert_eq!(
            (report.id, report.verdict, report.hypotheses),
            expected,
            "{}",
            report.measured
        );
    }
    assert_eq!(reports.len(), EXPECTED.len(), "each claim needs an expected verdict");

    // Each violation goes away at a larger size, and the tally says that they refute nothing.
    for report in reports.iter().filter(|report| report.verdict == Violated) {
        assert_eq!(report.meaning, Meaning::UnknownConstants, "{}", report.id);
        assert!(report.holds_from.is_some(), "{}: {}", report.id, report.measured);
    }
    let tally = tally(&reports);
    assert!(tally.contains("gives no constant: lem-d.2, lem-d.7, lem-d.13, eq-d.28.\nNone of these"));
}

#[test]
fn no_claim_about_the_link_holds_for_a_link_with_no_values() {
    let control = Control::new();
    // The smallest sample will do, since no size can help.
    let setup = setup(Undefined, &control).with_d(4).with_delta(1.0);

    for claim in CLAIMS.iter().filter(|claim| !INDEPENDENT_OF_LINK.contains(&claim.id)) {
        let finding = claim.measure(&setup).unwrap();
        assert_ne!(finding.verdict(), Holds, "{}: {finding:?}", claim.id);
    }
}

#[test]
fn a_run_that_ends_at_its_start_shows_nothing() {
    // At d = 3 about a quarter of all starts are already inside the widest cone.
    let control = Control::new();
    let setup = Setup {
        effort: Effort::Full,
        ..setup(Undefined, &control).with_d(3)
    };

    assert_eq!(descent::cone(&setup).unwrap().verdict(), Inconclusive);
    assert_eq!(descent::angle_after_search(&setup).unwrap().fit, None);
}

#[test]
fn the_gain_is_no_more_than_a_power_at_a_small_delta() {
    let control = Control::new();
    // At δ = 1 the exponent does rise, but from below 0.
    for delta in [1.0, 2.0, 3.0] {
        let setup = setup(Hard::new(LEVEL).unwrap(), &control).with_delta(delta);
        assert_eq!(super::gain::outgrows_every_power(&setup).unwrap().verdict(), Violated);
    }
}

#[test]
fn a_linear_phase_of_no_steps_shows_nothing() {
    // The ball of radius √(M/(2d)) is smaller than the start.
    let link = Hard::new(1e-40).unwrap();

    let reports = reports_with(link, &["lem-d.4", "lem-d.5", "lem-d.6"]);

    let verdicts: Vec<Verdict> = reports.iter().map(|report| report.verdict).collect();
    assert_eq!(verdicts, [Inconclusive; 3]);
}

#[test]
fn a_search_that_meets_no_value_shows_nothing() {
    for (everywhere, expected) in [(0.0, Holds), (f64::NAN, Inconclusive), (OUT_OF_SCOPE, Inconclusive)] {
        let check = |setup: &Setup| {
            let worst = maximise_in_box(setup, [0.0..=1.0], |_| Ok(everywhere))?;
            Ok(Finding::at_most("x", worst, 1.0))
        };
        assert_eq!(verdict(smooth(), check), expected);
    }
}

#[test]
fn identities_notice_a_broken_gradient() {
    for check in [
        flow::lyapunov,
        flow::hessian_and_jacobian,
        linear_phase::expansion,
        population::decomposition,
    ] {
        assert_eq!(verdict(smooth(), check), Holds);
        assert_eq!(verdict(TooSteep(smooth()), check), Violated);
    }
    assert_eq!(verdict(smooth(), gaussian::closed_form), Violated);
}

#[test]
fn inequalities_notice_a_wrong_constant() {
    let remainder_below = |constant| verdict(smooth(), |setup| linear_phase::remainder_below(setup, constant));
    assert_eq!(remainder_below(8.0), Holds);
    // A typical θ gives about 0.012, so only a search that works refutes this.
    assert_eq!(remainder_below(0.025), Violated);

    let with_too_large_error = |setup: &Setup| {
        population::stays_in_cone(setup, 3.0, |state, cone| Allowance {
            eta: state.a.max(1.0).recip(),
            error: 1.05 * state.b * cone.sin(),
        })
    };
    assert_eq!(verdict(smooth(), population::cone_under_error), Holds);
    assert_eq!(verdict(smooth(), with_too_large_error), Violated);

    assert_eq!(verdict(TooSteep(smooth()), spectrum::ordering), Violated);
}

#[test]
fn scalings_notice_a_wrong_rate() {
    let at_rate = |exponent| verdict(smooth(), |setup| spectrum::deviation_at_rate(setup, exponent));

    assert_eq!(at_rate(0.5), Holds);
    assert_eq!(at_rate(1.0), Violated);
}

#[test]
fn a_violation_outside_the_hypotheses_refutes_nothing() {
    let report = reports_with(smooth(), &["eq-b.2"]).remove(0);

    assert_eq!((report.verdict, report.hypotheses), (Violated, Unmet));
    assert!(!report.is_refutation());
    assert_eq!(report.meaning, Meaning::OutsideHypotheses);
}

#[test]
fn a_violation_under_the_hypotheses_is_called_a_refutation() {
    let reports = reports_with(TooSteep(smooth()), &["lem-d.16"]);

    assert_eq!(reports[0].meaning, Meaning::Refuted);
    assert!(tally(&reports).ends_with("Contradicts the paper, whose hypotheses hold at these settings: lem-d.16."));
}

#[test]
fn the_limits_of_a_measurement_refute_nothing() {
    for (id, link, d, delta, expected) in [
        ("lem-d.16", "sign(z)", 8, 10.0, Meaning::OutsideHypotheses),
        ("lem-d.6", "hard:1000", 8, 10.0, Meaning::Consistent),
        ("eq-b.23", "smooth:8", 4, 0.5, Meaning::Consistent),
    ] {
        let checker = Checker::new().with_quick(true).with_d(d).with_delta(delta);
        let checker = checker.with_link(sindex_links::parse(link).unwrap());

        let report = checker.check(&[id], &Control::new()).unwrap().remove(0);
        assert_eq!(report.meaning, expected, "{id}: {}", report.measured);
    }
}
