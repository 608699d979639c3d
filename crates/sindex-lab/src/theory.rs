//! The tables of theory, and the columns of each.

use std::cell::OnceCell;

use serde_json::{Value, json};
use sindex_links::{Hard, Link, Smooth};
use sindex_theory::{LabelLaw, LabelPosterior, Landscape, PhaseBounds, Quadrature, StateEvolution, TheoryError};

use crate::LabError;

pub(crate) const MAX_ROWS: usize = 100_000;

type Evaluate = fn(&Inputs, &mut Vec<String>) -> Result<Vec<Value>, LabError>;

/// One table that [`TheoryQuery`](crate::TheoryQuery) can compute.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct TheoryTable {
    /// Its name.
    pub name: &'static str,
    /// What it gives.
    pub help: &'static str,
    /// Its parameters besides the link, each with its default; an empty default means that it may be left out.
    pub parameters: &'static [(&'static str, &'static str)],
    pub(crate) evaluate: Evaluate,
}

const fn table(
    name: &'static str,
    help: &'static str,
    parameters: &'static [(&'static str, &'static str)],
    evaluate: Evaluate,
) -> TheoryTable {
    TheoryTable {
        name,
        help,
        parameters,
        evaluate,
    }
}

/// Every table.
pub const THEORY_TABLES: &[TheoryTable] = &[
    table("link", "σ, σ′ and σ″", &[("z", "-4:4:0.5")], link_values),
    table(
        "constants",
        "c¹σ, c²σ, Hermite coefficients and the information exponent",
        &[("noise", "")],
        constants,
    ),
    table(
        "bbp",
        "the limits of A*'s eigenvalues and overlap; with d, the finite-d prediction",
        &[("d", ""), ("delta", "10"), ("noise", "")],
        bbp,
    ),
    table(
        "density",
        "the limiting density of A*'s eigenvalues",
        &[("delta", "10"), ("eigenvalue", "0:8:0.5")],
        density,
    ),
    table(
        "threshold",
        "the δ above which A*'s top eigenvector overlaps θ*",
        &[("noise", "")],
        threshold,
    ),
    table(
        "best-truncation",
        "the M with the least threshold, in the link's family",
        &[],
        best_truncation,
    ),
    table(
        "optimal-spectral",
        "the best overlap² of any spectral method",
        &[("delta", "10"), ("noise", "")],
        optimal_spectral,
    ),
    table(
        "population",
        "the population loss and its gradient Aθ − Bθ*",
        &[("norm", "1"), ("angle", "0.5"), ("noise", "")],
        population,
    ),
    table(
        "descent",
        "population descent in norm and angle",
        &[
            ("norm", "0.001"),
            ("angle", "1.5"),
            ("eta", "0.02"),
            ("steps", "200"),
            ("noise", ""),
        ],
        descent,
    ),
    table(
        "phases",
        "the phase bounds of Appendix D, and sharp predictions",
        &[
            ("d", "1024"),
            ("delta", "10"),
            ("eta", "0.1/M^2"),
            ("init_radius", "1/d^2"),
        ],
        phases,
    ),
    table(
        "amp",
        "the error of Bayes-optimal message passing, by state evolution",
        &[("delta", "0.4:1.3:0.05")],
        amp,
    ),
];

pub(crate) struct Inputs<'a> {
    pub(crate) link: &'a dyn Link,
    pub(crate) student: &'a dyn Link,
    pub(crate) values: &'a [(&'a str, f64)],
    /// Shared by the rows of one link.
    pub(crate) evolution: &'a OnceCell<Result<StateEvolution, TheoryError>>,
}

impl Inputs<'_> {
    pub(crate) fn noise(&self) -> f64 {
        self.optional("noise").unwrap_or(0.0)
    }

    fn landscape(&self) -> Landscape<'_> {
        Landscape::new(self.link)
            .with_student(self.student)
            .with_noise(self.noise())
    }

    /// The law of the labels. Gaussian noise makes them unbounded.
    fn bounded_law(&self) -> Result<LabelLaw, TheoryError> {
        if self.noise() > 0.0 {
            Err(TheoryError::Unbounded)
        } else {
            LabelLaw::new(self.link)
        }
    }

    pub(crate) fn optional(&self, name: &str) -> Option<f64> {
        self.values
            .iter()
            .find(|(known, _)| *known == name)
            .map(|&(_, value)| value)
    }

    fn get(&self, name: &str) -> f64 {
        self.optional(name).unwrap_or(f64::NAN)
    }
}

fn link_values(inputs: &Inputs, _: &mut Vec<String>) -> Result<Vec<Value>, LabError> {
    let [sigma, dsigma, d2sigma] = inputs.link.at(inputs.get("z"));
    Ok(vec![
        json!({ "z": inputs.get("z"), "sigma": sigma, "dsigma": dsigma, "d2sigma": d2sigma }),
    ])
}

fn constants(inputs: &Inputs, _: &mut Vec<String>) -> Result<Vec<Value>, LabError> {
    let law = LabelLaw::new(inputs.link)?;
    let constants = law.constants();
    Ok(vec![json!({
        "c1": constants.c1, "c2": constants.c2, "he1": law.hermite(1), "he2": law.hermite(2), "he3": law.hermite(3),
        "he4": law.hermite(4), "sigma_sq": constants.sigma_sq + inputs.noise().powi(2), "information_exponent": constants.information_exponent,
    })])
}

const FINITE_HINT: &str = "`theory bbp` with a value for d gives the prediction at that dimension";

fn bbp(inputs: &Inputs, notes: &mut Vec<String>) -> Result<Vec<Value>, LabError> {
    let (delta, d) = (inputs.get("delta"), inputs.optional("d"));
    if d.is_some() && inputs.noise() > 0.0 {
        return Err(LabError::setting(
            "noise",
            "the finite-d prediction is for noiseless labels; measure it with `spectrum`",
        ));
    }
    let limit = match d.map_or_else(
        || inputs.bounded_law()?.bbp(delta),
        |d| sindex_theory::finite_bbp(inputs.link, d, delta),
    ) {
        Err(degenerate @ TheoryError::Unbounded) => {
            notes.push(format!("{degenerate}; {FINITE_HINT} (--d 1024)"));
            None
        }
        limit => Some(limit?),
    };
    let field = |field: fn(sindex_theory::Bbp) -> f64| limit.map(field);
    Ok(vec![json!({
        "delta": delta, "lambda_bar": field(|limit| limit.lambda_bar), "lambda_star": field(|limit| limit.lambda_star),
        "overlap_sq": field(|limit| limit.overlap_sq).unwrap_or(0.0), "lambda1": field(|limit| limit.lambda1),
        "lambda2": field(|limit| limit.lambda2), "lambda_min": field(|limit| limit.lambda_min), "d": d, "degenerate": limit.is_none(),
    })])
}

fn density(inputs: &Inputs, _: &mut Vec<String>) -> Result<Vec<Value>, LabError> {
    let (delta, x) = (inputs.get("delta"), inputs.get("eigenvalue"));
    Ok(vec![
        json!({ "delta": delta, "eigenvalue": x, "density": LabelLaw::new(inputs.link)?.density(delta, x)? }),
    ])
}

fn threshold(inputs: &Inputs, notes: &mut Vec<String>) -> Result<Vec<Value>, LabError> {
    let delta_c = match inputs.bounded_law().and_then(|law| law.threshold()) {
        Ok(None) => {
            Err("labels of this link do not weight large z² enough: A*'s top eigenvector never overlaps θ*".into())
        }
        Err(degenerate @ TheoryError::Unbounded) => Err(format!("{degenerate}; {FINITE_HINT}")),
        found => Ok(found?),
    };
    Ok(vec![
        json!({ "delta_c": delta_c.map_err(|note| notes.push(note)).ok() }),
    ])
}

fn best_truncation(inputs: &Inputs, _: &mut Vec<String>) -> Result<Vec<Value>, LabError> {
    let best = match inputs.link.name().split_once(':') {
        Some(("hard", _)) => sindex_theory::best_truncation(Hard::new),
        Some(("smooth", _)) => sindex_theory::best_truncation(Smooth::new),
        _ => None,
    };
    let (level, delta_c) =
        best.ok_or_else(|| LabError::setting("link", "only the families hard and smooth have a level M"))?;
    Ok(vec![json!({ "M": (level * 1e5).round() / 1e5, "delta_c": delta_c })])
}

fn optimal_spectral(inputs: &Inputs, _: &mut Vec<String>) -> Result<Vec<Value>, LabError> {
    let delta = inputs.get("delta");
    Ok(vec![
        json!({ "delta": delta, "overlap_sq": LabelPosterior::new(inputs.link)?.with_noise(inputs.noise())?.optimal_overlap_sq(delta)? }),
    ])
}

fn population(inputs: &Inputs, _: &mut Vec<String>) -> Result<Vec<Value>, LabError> {
    let state = inputs
        .landscape()
        .at(inputs.get("norm"), inputs.get("angle"), &Quadrature::fine())?;
    Ok(vec![
        json!({ "norm": state.norm, "angle": state.angle, "loss": state.loss, "A": state.a, "B": state.b }),
    ])
}

fn descent(inputs: &Inputs, _: &mut Vec<String>) -> Result<Vec<Value>, LabError> {
    let [norm, angle, eta, steps] = ["norm", "angle", "eta", "steps"].map(|name| inputs.get(name));
    if !(0.0..=MAX_ROWS as f64).contains(&steps) {
        return Err(LabError::setting("steps", format!("must be from 0 to {MAX_ROWS}")));
    }
    let path = inputs.landscape().descend(norm, angle, eta, steps.round() as usize)?;
    let row = |(step, state): (usize, &sindex_theory::Population)| json!({ "eta": eta, "step": step, "norm": state.norm, "angle": state.angle, "overlap_sq": state.angle.cos().powi(2), "loss": state.loss });
    Ok(path.iter().enumerate().map(row).collect())
}

fn phases(inputs: &Inputs, _: &mut Vec<String>) -> Result<Vec<Value>, LabError> {
    let [d, delta, eta, radius, level] = ["d", "delta", "eta", "init_radius", "M"].map(|name| inputs.get(name));
    let (bounds, limit) = (
        PhaseBounds::new(d, eta, level, radius)?,
        LabelLaw::new(inputs.link)?.bbp(delta)?,
    );
    let verdict = |holds: bool| if holds { "met" } else { "unmet" };
    Ok(vec![json!({
        "d": d, "eta": eta, "r0": radius, "delta": delta,
        "t_angle": bounds.t_angle, "t_angle_sharp": limit.sharp_t_angle(d, eta),
        "t_norm": bounds.t_norm, "t_norm_sharp": limit.sharp_t_norm(d, eta, radius),
        "eta_max": bounds.eta_max, "r_d": bounds.r_d, "lambda1": limit.lambda1, "lambda2": limit.lambda2,
        "hypothesis_link": verdict(inputs.link.range().1 == level),
        "hypothesis_eta": verdict(eta <= bounds.eta_max),
        "hypothesis_r0": verdict(radius <= d.powi(-15) * (1.0 + 1e-12)),
        "hypothesis_gap": verdict(limit.lambda1 - limit.lambda2 >= 1.99),
        "hypothesis_delta": "unknown", "delta_over_M4": delta / level.powi(4),
    })])
}

fn amp(inputs: &Inputs, _: &mut Vec<String>) -> Result<Vec<Value>, LabError> {
    let evolution = inputs
        .evolution
        .get_or_init(|| StateEvolution::new(inputs.link))
        .as_ref()
        .map_err(Clone::clone)?;
    let (delta, overlap_sq) = (inputs.get("delta"), evolution.overlap_sq(inputs.get("delta"))?);
    Ok(vec![json!({
        "delta": delta, "mse": 1.0 - overlap_sq, "overlap_sq": overlap_sq,
        "delta_weak": evolution.weak_threshold(), "delta_exact": evolution.exact_threshold(),
    })])
}
