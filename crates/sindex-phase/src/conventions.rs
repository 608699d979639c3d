//! Whether the data was saved under another of the usual conventions, and fits under that.

use crate::error::PhaseError;
use crate::observation::model::{Detector, Model, Saturation};
use crate::observation::readings::Readings;
use crate::operator::camera::MaskChange;
use crate::problem::{Candidate, Problem};
use crate::solve::refine::Refined;
use crate::solve::{background, start};
use crate::steps::{Steps, Trained};
use crate::verdict::reason::{Convention, Reason};

/// In the order tried.
const MASK_CONVENTIONS: [(MaskChange, Convention); 5] = [
    (MaskChange::Conjugate, Convention::ConjugateMasks),
    (MaskChange::Invert, Convention::InvertedMasks),
    (MaskChange::Transpose, Convention::TransposedMasks),
    (MaskChange::Mirror, Convention::MirroredMasks),
    (MaskChange::Flip, Convention::FlippedMasks),
];
/// A brief start earns a whole fit if its misfit is below this share of that of a brief start under the
/// convention that has failed.
const PROMISING_SHARE: f64 = 0.8;
/// Under a fit that passes, another convention must lower the sum of squares by this factor.
const DECISIVE_RATIO: f64 = 2.0;
/// Labels are clipped if so many share the largest value, and at least this share of all.
const FEWEST_CLIPPED: usize = 3;
const CLIPPED_SHARE: f64 = 0.002;

/// The convention that fits far better than the one of `trained`, which was judged for this `reason`.
pub(crate) fn find(
    steps: &Steps,
    problem: &Problem,
    trained: &Trained,
    reason: &Reason,
) -> Result<Option<Convention>, PhaseError> {
    match reason {
        Reason::Predicts(_) => after_pass(steps, problem, &trained.refined),
        Reason::NoPrediction | Reason::UnrelatedMasks | Reason::Unconfirmed => after_failure(steps, problem),
        _ => Ok(None),
    }
}

/// Amplitudes for intensities, or the reverse; or saturation if the labels are clipped, since amplitudes would mimic it.
fn other_link(problem: &Problem) -> Option<(Readings, Convention)> {
    let model = problem.readings.model;
    if model.saturation != Saturation::Never {
        return None;
    }
    let under = |detector, saturation| {
        problem.readings_under(Model {
            detector,
            saturation,
            ..model
        })
    };
    if model.detector == Detector::Amplitude {
        return Some((under(Detector::Intensity, Saturation::Never), Convention::Intensities));
    }

    let saturating = under(Detector::Intensity, Saturation::Somewhere);
    let clipped = problem.used_rows().filter(|&row| saturating.is_on_ceiling(row)).count();
    if clipped >= FEWEST_CLIPPED && clipped as f64 >= CLIPPED_SHARE * problem.used_rows().count() as f64 {
        return Some((saturating, Convention::Saturated));
    }
    Some((under(Detector::Amplitude, Saturation::Never), Convention::Amplitudes))
}

/// Two wrong conventions predict rows, with a θ that is far off. The wrong link orders the rows as the right one does,
/// and by Babinet's principle inverted masks give the same frames, except near the frequency 0.
fn after_pass(steps: &Steps, problem: &Problem, own: &Refined) -> Result<Option<Convention>, PhaseError> {
    // A few clipped rows only add to the error.
    if let Some((readings, convention)) = &other_link(problem).filter(|other| other.1 != Convention::Saturated) {
        let other = &problem.read_as(Some(readings));
        let moved = Candidate {
            response: readings.guess,
            ..own.candidate.clone()
        };
        if is_far_better(problem, own, other, start::settle(other, &mut other.products(), moved)?)? {
            return Ok(Some(*convention));
        }
    }

    let is_inverted = with_masks_changed(steps, problem, MaskChange::Invert, &|_, other| {
        is_far_better(problem, own, other, start::brief(other)?)
    })?;
    Ok(is_inverted.then_some(Convention::InvertedMasks))
}

/// Both are fitted under the precisions that `own` has chosen, which favour it.
fn is_far_better(problem: &Problem, own: &Refined, other: &Problem, start: Candidate) -> Result<bool, PhaseError> {
    if start.misfit > own.candidate.misfit {
        return Ok(false);
    }
    let own_least = background::least_squares(problem, own.candidate.clone(), &own.precisions)?;
    let ratio = own_least.squares / background::least_squares(other, start, &own.precisions)?.squares;
    Ok(ratio > DECISIVE_RATIO && background::is_beyond_chance(problem, ratio))
}

fn after_failure(steps: &Steps, problem: &Problem) -> Result<Option<Convention>, PhaseError> {
    let to_beat = PROMISING_SHARE * start::brief(problem)?.misfit;
    let passes = |steps: &Steps, other: &Problem| {
        Ok(start::brief(other)?.misfit < to_beat && !steps.judge(other, &steps.train(other)?)?.reason.is_failure())
    };

    if let Some((readings, convention)) = &other_link(problem)
        && passes(steps, &problem.read_as(Some(readings)))?
    {
        return Ok(Some(*convention));
    }
    for (change, convention) in MASK_CONVENTIONS {
        if with_masks_changed(steps, problem, change, &passes)? {
            return Ok(Some(convention));
        }
    }
    Ok(None)
}

/// The answer of `test` about the problem under the changed masks; false if there are none.
fn with_masks_changed(
    steps: &Steps,
    problem: &Problem,
    change: MaskChange,
    test: &dyn Fn(&Steps, &Problem) -> Result<bool, PhaseError>,
) -> Result<bool, PhaseError> {
    let Some(sensing) = &steps.sensing.with_masks_changed(change) else {
        return Ok(false);
    };
    let design = &sensing.prepare(problem.design.field, problem.progress)?;
    let changed = Problem { design, ..*problem };
    let readings = &changed.readings_under(problem.readings.model);
    test(&Steps { sensing, ..*steps }, &changed.read_as(Some(readings)))
}
