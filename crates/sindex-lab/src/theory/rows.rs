//! The columns of each table of theory.

use std::sync::LazyLock;

use serde_json::{Value, json};
use sindex_links::{Hard, Smooth};
use sindex_theory::{
    ComplexEvolution, Ensemble, IndexPosterior, LARGEST_THRESHOLD, LabelLaw, LabelPosterior, PhaseBounds, Population,
    Quadrature, TheoryError, weak_recovery_threshold,
};

use super::inputs::Inputs;
use super::lists::MAX_ROWS;
use crate::error::LabError;

/// A JSON object for each row.
pub(super) type Rows = Result<Vec<Value>, LabError>;

const FINITE_HINT: &str = "`theory bbp` with a value for d gives the prediction at that dimension";
/// The threshold is flat at its minimum, so the best level is known only to one part in this many.
const LEVEL_RESOLUTION: f64 = 1e5;
/// Theorem 4.1 starts at a radius of at most d to this power.
const START_EXPONENT: i32 = -15;
/// The share by which a radius typed as that bound may exceed it through rounding.
const ROUNDING: f64 = 1e-12;
/// The gap λ₁ − λ₂ that the bounds of Appendix D assume.
const LEAST_GAP: f64 = 1.99;
/// The largest δ that theory takes.
const LARGEST_DELTA: f64 = 1e12;

pub(super) fn link_values(inputs: &Inputs) -> Rows {
    let z = inputs.get("z");
    let [sigma, dsigma, d2sigma] = inputs.link.at(z);
    Ok(vec![
        json!({ "z": z, "sigma": sigma, "dsigma": dsigma, "d2sigma": d2sigma }),
    ])
}

pub(super) fn constants(inputs: &Inputs) -> Rows {
    let law = LabelLaw::new(inputs.link)?;
    let (constants, generative) = (law.constants(), law.generative_exponent());
    if inputs.noise() > 0.0 {
        inputs
            .note("noise leaves the generative exponent as it is, but the transformation is that of labels without it");
    }
    Ok(vec![json!({
        "c1": constants.c1,
        "c2": constants.c2,
        "he1": law.hermite(1),
        "he2": law.hermite(2),
        "he3": law.hermite(3),
        "he4": law.hermite(4),
        "sigma_sq": constants.sigma_sq + inputs.noise().powi(2),
        "information_exponent": constants.information_exponent,
        "generative_exponent": generative.map(|(exponent, _)| exponent),
        "transformation": generative.map(|(_, function)| function.to_string()),
    })])
}

pub(super) fn bbp(inputs: &Inputs) -> Rows {
    let (delta, d) = (inputs.get("delta"), inputs.optional("d"));
    let prediction = match d {
        Some(_) if inputs.noise() > 0.0 => {
            let problem = "the finite-d prediction is for noiseless labels; measure it with `spectrum`";
            return Err(LabError::setting("noise", problem));
        }
        Some(d) => sindex_theory::finite_bbp(inputs.link, d, delta),
        None => inputs.bounded_law().and_then(|law| law.bbp(delta)),
    };
    let limit = match prediction {
        Err(degenerate @ TheoryError::Unbounded) => {
            inputs.note(format!("{degenerate}; {FINITE_HINT}"));
            None
        }
        prediction => Some(prediction?),
    };
    if limit.is_some_and(|limit| limit.lambda_min.is_infinite()) {
        inputs.note(format!(
            "the labels are unbounded below, so lambda_min diverges; {FINITE_HINT}"
        ));
    }

    Ok(vec![json!({
        "delta": delta,
        "lambda_bar": limit.map(|limit| limit.lambda_bar),
        "lambda_star": limit.map(|limit| limit.lambda_star),
        "overlap_sq": limit.map_or(0.0, |limit| limit.overlap_sq),
        "lambda1": limit.map(|limit| limit.lambda1),
        "lambda2": limit.map(|limit| limit.lambda2),
        "lambda_min": limit.map(|limit| limit.lambda_min),
        "d": d,
        "degenerate": limit.is_none(),
    })])
}

pub(super) fn density(inputs: &Inputs) -> Rows {
    let (delta, eigenvalue) = (inputs.get("delta"), inputs.get("eigenvalue"));
    let density = LabelLaw::new(inputs.link)?.density(delta, eigenvalue)?;
    Ok(vec![
        json!({ "delta": delta, "eigenvalue": eigenvalue, "density": density }),
    ])
}

pub(super) fn threshold(inputs: &Inputs) -> Rows {
    let has_one_index = inputs.teacher.indices() == 1;
    let delta_weak = match weak_recovery_threshold(inputs.teacher, inputs.noise()) {
        // The other threshold needs less of the link.
        Err(unresolved @ TheoryError::Unresolved { .. }) => {
            inputs.note(format!("there is no delta_weak: {unresolved}"));
            None
        }
        Ok(None) if has_one_index => {
            note_no_weak_threshold(inputs);
            None
        }
        Ok(None) => {
            inputs.note("these labels say nothing about z and z·zᵀ, so no efficient method starts at any δ up to 2000");
            None
        }
        found => found?,
    };
    let delta_c = if has_one_index {
        spectral_threshold(inputs)?
    } else {
        None
    };
    Ok(vec![json!({ "delta_c": delta_c, "delta_weak": delta_weak })])
}

fn note_no_weak_threshold(inputs: &Inputs) {
    inputs.note(format!(
        "there is no delta_weak: these labels say too little about z and z² for message passing to start, at any δ \
         up to {LARGEST_THRESHOLD:e}"
    ));
}

fn spectral_threshold(inputs: &Inputs) -> Result<Option<f64>, TheoryError> {
    let transitions = match inputs.bounded_law().and_then(|law| law.transitions()) {
        Err(degenerate @ TheoryError::Unbounded) => {
            inputs.note(format!("{degenerate}; {FINITE_HINT}"));
            return Ok(None);
        }
        Err(negative @ TheoryError::NeverPositive) => {
            inputs.note(format!("there is no delta_c: {negative}"));
            return Ok(None);
        }
        found => found?,
    };
    match transitions[..] {
        [] => inputs.note(
            "labels of this link do not weight large z² enough: A*'s top eigenvector never overlaps θ*, at any δ up \
             to 1e12",
        ),
        [_] => {}
        [_, lost, ..] => inputs.note(format!(
            "under {}, the overlap vanishes again at δ = {lost:.4}; `theory bbp` gives it at each δ",
            inputs.link.name()
        )),
    }
    Ok(transitions.first().copied())
}

pub(super) fn best_truncation(inputs: &Inputs) -> Rows {
    let best = match inputs.link.name().split_once(':') {
        Some(("hard", _)) => sindex_theory::best_truncation(Hard::new),
        Some(("smooth", _)) => sindex_theory::best_truncation(Smooth::new),
        _ => None,
    };
    let (level, delta_c) =
        best.ok_or_else(|| LabError::setting("link", "only the families hard and smooth have a level M"))?;

    let level = (level * LEVEL_RESOLUTION).round() / LEVEL_RESOLUTION;
    Ok(vec![json!({ "M": level, "delta_c": delta_c })])
}

pub(super) fn optimal_spectral(inputs: &Inputs) -> Rows {
    let delta = inputs.get("delta");
    if inputs.teacher.indices() > 1 {
        return optimal_spectral_of_several(inputs, delta);
    }
    let posterior = LabelPosterior::new(inputs.link)?.with_noise(inputs.noise())?;
    let overlap_sq = posterior.optimal_overlap_sq(delta)?;
    let has_threshold = overlap_sq > 0.0 || posterior.optimal_overlap_sq(LARGEST_DELTA)? > 0.0;
    if !has_threshold {
        inputs.note(format!(
            "labels of this link say nothing about z², so no spectral method overlaps θ* at any δ up to \
             {LARGEST_THRESHOLD:e}; other methods may, as `theory amp` shows",
        ));
    }
    let overlap_sq = if_resolved(overlap_sq, has_threshold, delta);
    Ok(vec![json!({ "delta": delta, "overlap_sq": overlap_sq })])
}

fn optimal_spectral_of_several(inputs: &Inputs, delta: f64) -> Rows {
    let cosines_sq = IndexPosterior::new(inputs.teacher, inputs.noise())?.optimal_cosines_sq(delta)?;
    let mean = cosines_sq.iter().sum::<f64>() / cosines_sq.len() as f64;
    let mut row = json!({ "delta": delta, "overlap_sq": mean });
    for (number, cosine_sq) in (1..).zip(cosines_sq) {
        row[format!("cosine_sq_{number}")] = json!(cosine_sq);
    }
    Ok(vec![row])
}

/// An overlap is not known beyond the δ up to which its threshold was sought in vain.
fn if_resolved(overlap_sq: f64, has_threshold: bool, delta: f64) -> Option<f64> {
    (has_threshold || delta <= LARGEST_THRESHOLD).then_some(overlap_sq)
}

pub(super) fn population(inputs: &Inputs) -> Rows {
    let state = inputs
        .landscape()
        .at(inputs.get("norm"), inputs.get("angle"), &Quadrature::fine())?;
    Ok(vec![json!({
        "norm": state.norm,
        "angle": state.angle,
        "loss": state.loss,
        "A": state.a,
        "B": state.b,
    })])
}

pub(super) fn descent(inputs: &Inputs) -> Rows {
    let [norm, angle, eta, steps] = ["norm", "angle", "eta", "steps"].map(|name| inputs.get(name));
    if !(0.0..=MAX_ROWS as f64).contains(&steps) {
        return Err(LabError::setting("steps", format!("must be from 0 to {MAX_ROWS}")));
    }

    let path = inputs.landscape().descend(norm, angle, eta, steps.round() as usize)?;
    let row = |(step, state): (usize, &Population)| {
        json!({
            "eta": eta,
            "step": step,
            "norm": state.norm,
            "angle": state.angle,
            "overlap_sq": state.angle.cos().powi(2),
            "loss": state.loss,
        })
    };
    Ok(path.iter().enumerate().map(row).collect())
}

pub(super) fn phases(inputs: &Inputs) -> Rows {
    let [d, delta, eta, radius, level] = ["d", "delta", "eta", "init_radius", "M"].map(|name| inputs.get(name));
    let bounds = PhaseBounds::new(d, eta, level, radius)?;
    let limit = LabelLaw::new(inputs.link)?.bbp(delta)?;

    let (_, plateau) = inputs.link.range();
    let hypothesis = |holds: bool| if holds { "met" } else { "unmet" };
    Ok(vec![json!({
        "d": d,
        "eta": eta,
        "r0": radius,
        "delta": delta,
        "t_angle": bounds.t_angle,
        "t_angle_sharp": limit.sharp_t_angle(d, eta),
        "t_norm": bounds.t_norm,
        "t_norm_sharp": limit.sharp_t_norm(d, eta, radius),
        "eta_max": bounds.eta_max,
        "r_d": bounds.r_d,
        "lambda1": limit.lambda1,
        "lambda2": limit.lambda2,
        "hypothesis_link": hypothesis(plateau == level),
        "hypothesis_eta": hypothesis(eta <= bounds.eta_max),
        "hypothesis_r0": hypothesis(radius <= d.powi(START_EXPONENT) * (1.0 + ROUNDING)),
        "hypothesis_gap": hypothesis(limit.lambda1 - limit.lambda2 >= LEAST_GAP),
        "hypothesis_delta": "unknown",
        "delta_over_M4": delta / level.powi(4),
    })])
}

pub(super) fn amp(inputs: &Inputs) -> Rows {
    let evolution = inputs.state_evolution()?;
    let delta = inputs.get("delta");
    let overlap_sq = evolution.overlap_sq(delta)?;

    let (delta_weak, delta_exact) = (evolution.weak_threshold(), evolution.exact_threshold());
    if delta_weak.is_none() {
        note_no_weak_threshold(inputs);
    } else if delta_exact.is_none() {
        inputs.note(
            "there is no delta_exact: with noise, or a link of steps, the error falls with δ but never reaches 0",
        );
    }
    let overlap_sq = if_resolved(overlap_sq, delta_weak.is_some(), delta);
    Ok(vec![json!({
        "delta": delta,
        "mse": overlap_sq.map(|overlap_sq| 1.0 - overlap_sq),
        "overlap_sq": overlap_sq,
        "delta_weak": delta_weak,
        "delta_exact": delta_exact,
    })])
}

pub(super) fn complex_amp(inputs: &Inputs) -> Rows {
    static EVOLUTIONS: LazyLock<[ComplexEvolution; 2]> =
        LazyLock::new(|| [Ensemble::Gaussian, Ensemble::Haar].map(ComplexEvolution::new));

    if !["quadratic", "abs"].contains(&inputs.link.name().as_str()) || inputs.noise() > 0.0 {
        let problem = "the theory is for intensities or amplitudes without noise; leave out the link and the noise";
        return Err(LabError::setting("complex", problem));
    }
    let ([gaussian, haar], delta) = (&*EVOLUTIONS, inputs.get("delta"));
    let mse = gaussian.mse(delta)?;
    Ok(vec![json!({
        "delta": delta,
        "mse": mse,
        "overlap_sq": 1.0 - mse,
        "delta_weak": gaussian.weak_threshold(),
        "delta_exact": gaussian.exact_threshold(),
        "mse_haar": haar.mse(delta)?,
        "delta_weak_haar": haar.weak_threshold(),
        "delta_exact_haar": haar.exact_threshold(),
    })])
}
