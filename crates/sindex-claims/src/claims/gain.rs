//! The time of spherical descent, from the gain of a vanishing overlap at d = ∞.

use sindex_lab::stats;
use sindex_losses::{Correlation, Geometry, Objective};
use sindex_mean_field::MeanField;
use sindex_optim::GradientStep;

use crate::evidence::finding::{Checked, Finding};
use crate::probe::setup::Setup;

/// Figure 1's step.
const ETA: f64 = 0.1;
/// The exponent of G is taken between these steps, each four times the last.
const STEPS: [usize; 3] = [4, 16, 64];
/// The rows for each unit of δ. At the last step that leaves a bias in ln G of about δ/1000.
const ROWS_PER_DELTA: f64 = 4000.0;
/// Beyond these δ the rows would be too few, or take too long.
const DELTAS: std::ops::RangeInclusive<f64> = 1.0..=250.0;
/// At this exponent escape takes d steps. Below it a rise may be only the end of the start's transient.
const LINEAR_TIME_EXPONENT: f64 = 0.5;

/// G = t^α means escape within d^(1/2α) steps. So escape takes no power of d if the local exponent α keeps rising.
pub(crate) fn outgrows_every_power(setup: &Setup) -> Checked {
    if !DELTAS.contains(&setup.delta) {
        let reason = format!("measured only for δ from {} to {}", DELTAS.start(), DELTAS.end());
        return Ok(Finding::inconclusive(reason));
    }
    let limit = MeanField::new(&*setup.link, setup.delta, (ROWS_PER_DELTA * setup.delta) as usize)?;
    let objective = Objective::new(&*setup.link, &Correlation);
    let rule = GradientStep::new(ETA, Geometry::Sphere);
    let [first, middle, last] = STEPS;

    let (mut rises, mut last_exponents) = (Vec::new(), Vec::new());
    for repeat in 0..setup.repeats() {
        let stream = setup.stream().branch(repeat as u64);
        let curve = limit.gain_watched(objective, &rule, last, stream, |_| setup.control.flow())?;
        setup.control.check()?;
        if curve.breakdown.is_some() {
            return Ok(Finding::inconclusive("the estimate of the gain broke down"));
        }

        let exponent = |from: usize, to: usize| (curve.gains[to] / curve.gains[from]).log((to / from) as f64);
        rises.push(exponent(middle, last) - exponent(first, middle));
        last_exponents.push(exponent(middle, last));
    }

    let Some((rise, exponent)) = stats::mean(&rises).zip(stats::mean(&last_exponents)) else {
        return Ok(Finding::inconclusive("no repeat was run"));
    };
    let what = format!("the rise of the gain's local exponent from step {middle} to {last}");
    let excess = exponent.map(|exponent| exponent - LINEAR_TIME_EXPONENT);
    Ok(Finding::rising(&what, rise).and(Finding::rising("its excess over ½", excess)))
}
