//! Each kind of check can fail: with a broken gradient, a wrong constant or a wrong rate.

use std::sync::Arc;

use sindex_lab::Control;
use sindex_links::{Link, Smooth};

use super::{flow, gaussian, linear_phase, population, spectrum};
use crate::setup::{Checked, Setup};
use crate::{Checker, Hypotheses, Verdict};

/// The smooth link with a slope that is 1% too steep.
struct Broken(Smooth);

impl Link for Broken {
    fn at(&self, z: f64) -> [f64; 3] {
        let [value, slope, bend] = self.0.at(z);
        [value, 1.01 * slope, bend]
    }

    fn kinks(&self) -> &[f64] {
        self.0.kinks()
    }
}

fn verdict(link: Arc<dyn Link>, check: impl Fn(&Setup) -> Checked) -> Verdict {
    check(&Setup {
        link,
        level: 8.0,
        d: 24,
        delta: 10.0,
        seed: 0,
        quick: true,
        control: &Control::new(),
    })
    .unwrap()
    .verdict
}

fn smooth() -> Arc<dyn Link> {
    Arc::new(Smooth::new(8.0).unwrap())
}

#[test]
fn identities_notice_a_broken_gradient() {
    for check in [
        flow::lyapunov,
        flow::hessian_and_jacobian,
        linear_phase::expansion,
        population::decomposition,
    ] {
        assert_eq!(verdict(smooth(), check), Verdict::Holds);
        assert_eq!(
            verdict(Arc::new(Broken(Smooth::new(8.0).unwrap())), check),
            Verdict::Violated
        );
    }
    assert_eq!(verdict(smooth(), gaussian::closed_form), Verdict::Violated);
}

#[test]
fn inequalities_notice_a_wrong_constant() {
    assert_eq!(
        verdict(smooth(), |setup| linear_phase::remainder_below(setup, 8.0)),
        Verdict::Holds
    );
    // A typical θ gives about 0.012, so only a search that works refutes this.
    assert_eq!(
        verdict(smooth(), |setup| linear_phase::remainder_below(setup, 0.025)),
        Verdict::Violated
    );
    assert_eq!(verdict(smooth(), population::cone_under_error), Verdict::Holds);
    let too_large = |setup: &Setup| {
        population::cone_escape(setup, 3.0, |state, cone| {
            (state.a.max(1.0).recip(), 1.05 * state.b * cone.sin())
        })
    };
    assert_eq!(verdict(smooth(), too_large), Verdict::Violated);
    assert_eq!(
        verdict(Arc::new(Broken(Smooth::new(8.0).unwrap())), spectrum::ordering),
        Verdict::Violated
    );
}

#[test]
fn scalings_notice_a_wrong_rate() {
    assert_eq!(
        verdict(smooth(), |setup| spectrum::deviation_at_rate(setup, 0.5)),
        Verdict::Holds
    );
    assert_eq!(
        verdict(smooth(), |setup| spectrum::deviation_at_rate(setup, 1.0)),
        Verdict::Violated
    );
}

#[test]
fn a_violation_outside_the_hypotheses_refutes_nothing() {
    let report = Checker::new()
        .with_quick(true)
        .with_link(smooth())
        .check(&["eq-b.2"], &Control::new())
        .unwrap()
        .remove(0);
    assert_eq!(
        (report.verdict, report.hypotheses, report.is_refutation()),
        (Verdict::Violated, Hypotheses::Unmet, false)
    );
}
