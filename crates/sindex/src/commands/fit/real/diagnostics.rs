//! What a reader needs to judge a fit.

use sindex_fit::{Family, Fit, Penalty, StopReason};
use sindex_model::vector::norm;
use sindex_report::{Table, significant};

use super::fitted::Fitted;
use crate::commands::fit::text::{Diagnostic, ENTRY_DIGITS, ERROR_DIGITS, SUMMARY_DIGITS, VALUE_DIGITS, first_few};

/// No approximation is good enough to tell smaller p-values apart.
const LEAST_P_VALUE: f64 = 0.0001;
/// Entries of two exact solutions are the same within this share of ‖θ‖.
const SAME_ENTRY: f64 = 1e-6;

/// What a reader needs to judge a fit, the verdict first. Lines that do not apply are left out.
pub(super) fn fit_diagnostics(fitted: &Fitted) -> Vec<Diagnostic> {
    let fit = &fitted.fit;
    let lines = [
        ("Verdict", Some(format!("{}: {}", fit.verdict.name(), fit.reason))),
        ("Data", Some(size(fit))),
        ("Link", Some(link(fit))),
        ("Chosen", fit.link_choice.clone()),
        (
            "Family",
            (fit.family != Family::Gaussian).then(|| fit.family.to_string()),
        ),
        (
            "Outcome",
            fitted
                .outcomes
                .as_ref()
                .map(|words| format!("the chance of `{}`, against `{}`", words[1], words[0])),
        ),
        ("Penalty", penalty(fit)),
        ("Outliers", outliers(fit)),
        ("Saturated", saturated(fit)),
        ("Intercept", with_error(fit.intercept, fit.intercept_error)),
        ("Offset", with_error(fit.offset, fit.offset_error)),
        ("Solver", Some(solver(fit))),
        ("Residual", residual(fit)),
        ("R²", r_squared(fit)),
        ("Noise", noise(fit)),
        ("Rank", Some(fit.rank.to_string())),
        ("Condition", condition(fit)),
        ("‖θ‖", Some(significant(norm(&fit.theta), VALUE_DIGITS))),
        ("Error", estimated_error(fit)),
        ("True error", true_error(fitted)),
        ("Sign", sign(fit)),
        ("Second θ", second_solution(fitted)),
    ];
    lines
        .into_iter()
        .filter_map(|(heading, text)| Some(Diagnostic { heading, text: text? }))
        .collect()
}

/// The first `most` entries of θ, with their columns' names and any standard errors; under noise, with their effects in
/// standard units and any p-values too. Of a sparse θ, those that are not 0 come first.
pub(super) fn fit_table(fitted: &Fitted, most: usize) -> Table {
    let fit = &fitted.fit;
    let is_noisy = fit.stop_reason() != StopReason::Exact;
    let listed = |list: Option<&Vec<f64>>, spell: fn(f64) -> String| {
        list.map(|list| Vec::from_iter(list.iter().copied().map(spell)))
    };
    let columns = [
        ("column", Some(fitted.columns.clone())),
        (
            "theta",
            listed(Some(&fit.theta), |entry| significant(entry, ENTRY_DIGITS)),
        ),
        (
            "standard error",
            listed(fit.standard_errors.as_ref(), |error| significant(error, ERROR_DIGITS)),
        ),
        (
            "effect",
            listed(is_noisy.then_some(&fit.effects), |effect| format!("{effect:.3}")),
        ),
        ("p-value", listed(fit.p_values.as_ref().filter(|_| is_noisy), p_value)),
    ];
    let columns: Vec<_> = columns
        .into_iter()
        .filter_map(|(heading, cells)| Some((heading, cells?)))
        .collect();

    let mut order: Vec<usize> = (0..fit.theta.len()).collect();
    order.sort_by_key(|&entry| fit.penalty == Penalty::Sparse && fit.theta[entry] == 0.0);
    let mut table = Table::new(columns.iter().map(|(heading, _)| *heading));
    for entry in order.into_iter().take(most) {
        table.push(columns.iter().map(|(_, cells)| cells[entry].clone()));
    }
    table
}

fn p_value(p: f64) -> String {
    if p < LEAST_P_VALUE {
        return format!("< {LEAST_P_VALUE}");
    }
    significant(p, ERROR_DIGITS)
}

fn size(fit: &Fit) -> String {
    let delta = significant(fit.n as f64 / fit.d as f64, SUMMARY_DIGITS);
    format!("{} rows, {} columns (δ = {delta})", fit.n, fit.d)
}

fn penalty(fit: &Fit) -> Option<String> {
    let columns = fit.effective_columns?;
    Some(match fit.penalty_strength {
        Some(strength) => format!(
            "a ridge of {}, which leaves {columns:.1} degrees of freedom",
            significant(strength, SUMMARY_DIGITS)
        ),
        None => format!("sparse, with {columns} of {} entries not 0", fit.d),
    })
}

fn saturated(fit: &Fit) -> Option<String> {
    (fit.saturated_rows > 0).then(|| format!("{} rows", fit.saturated_rows))
}

fn link(fit: &Fit) -> String {
    if fit.spline.is_none() {
        return fit.link.clone();
    }
    let Some(named) = &fit.named_link else {
        return format!("{}, a penalised spline", fit.link);
    };
    let extras = if named.offset {
        "an intercept and an offset"
    } else {
        "an intercept"
    };
    format!(
        "{}, a penalised spline; the link {}, with {extras}, fits as well",
        fit.link, named.link
    )
}

fn outliers(fit: &Fit) -> Option<String> {
    let numbers = first_few(fit.outliers.iter().map(usize::to_string));
    match fit.outliers.len() {
        0 => None,
        1 => Some(format!("row {numbers}")),
        _ => Some(format!("rows {numbers}")),
    }
}

fn with_error(value: Option<f64>, error: Option<f64>) -> Option<String> {
    let value = significant(value?, VALUE_DIGITS);
    Some(match error {
        Some(error) => format!("{value} ± {}", significant(error, ERROR_DIGITS)),
        None => value,
    })
}

fn r_squared(fit: &Fit) -> Option<String> {
    let held_out = fit
        .held_out_r_squared
        .map(|value| format!(", and {value:.4} on held-out rows"));
    let of_line = fit
        .line_r_squared
        .map(|value| format!(", where a straight line has {value:.4}"));
    Some(format!(
        "{:.4}{}{}",
        fit.r_squared?,
        held_out.unwrap_or_default(),
        of_line.unwrap_or_default()
    ))
}

/// It is shown by where it differs from θ, or from −θ if that is nearer.
fn second_solution(fitted: &Fitted) -> Option<String> {
    let (theta, second) = (&fitted.fit.theta, &fitted.fit.second_solution.as_ref()?.theta);
    let differing = |sign: f64| -> Vec<usize> {
        let differs = |&column: &usize| (sign * second[column] - theta[column]).abs() > SAME_ENTRY * norm(theta);
        (0..theta.len().min(second.len())).filter(differs).collect()
    };
    let sign = if differing(-1.0).len() < differing(1.0).len() {
        -1.0
    } else {
        1.0
    };

    let entry = |column: usize| {
        format!(
            "{} = {}",
            fitted.columns[column],
            significant(sign * second[column], VALUE_DIGITS)
        )
    };
    let intercept = fitted.fit.second_solution.as_ref()?.intercept;
    let intercept = intercept.map(|value| format!("the intercept {}", significant(sign * value, VALUE_DIGITS)));
    let changes: Vec<String> = differing(sign).into_iter().map(entry).chain(intercept).collect();
    Some(format!(
        "the labels are the same with {}",
        first_few(changes.into_iter())
    ))
}

fn solver(fit: &Fit) -> String {
    let starts = if fit.restarts == 1 { "start" } else { "starts" };
    let ending = match fit.stop {
        "exact" => "the fit is exact",
        "converged" => "it converged",
        "steps" => "its steps ran out",
        other => other,
    };
    format!("{}, best of {} {starts}; {ending}", fit.solver, fit.restarts)
}

fn residual(fit: &Fit) -> Option<String> {
    let residual = significant(fit.residual?, SUMMARY_DIGITS);
    Some(format!("{residual} of the labels' norm"))
}

fn noise(fit: &Fit) -> Option<String> {
    let level = significant(fit.noise?, SUMMARY_DIGITS);
    let growth = match fit.noise_power {
        1 => ", with a variance that grows like the signal",
        2 => ", growing like the signal",
        _ => "",
    };
    Some(level + growth)
}

fn condition(fit: &Fit) -> Option<String> {
    let condition = significant(fit.condition?, ERROR_DIGITS);
    Some(format!("{condition}, with rows and columns scaled"))
}

fn estimated_error(fit: &Fit) -> Option<String> {
    let error = significant(norm(fit.standard_errors.as_deref()?), ERROR_DIGITS);
    Some(format!("about {error} in norm, from the standard errors"))
}

fn true_error(fitted: &Fitted) -> Option<String> {
    let error = significant(fitted.error_sq?.sqrt(), ERROR_DIGITS);
    Some(format!("{error} in norm, against the file's θ*"))
}

fn sign(fit: &Fit) -> Option<String> {
    let text = match (&fit.spline, fit.intercept) {
        (Some(_), _) => "−θ fits as well, under the mirrored link",
        (None, Some(_)) => "−θ fits as well, with the opposite intercept; the largest entry is made positive",
        (None, None) => "−θ fits as well; the largest entry is made positive",
    };
    fit.sign_ambiguous.then(|| text.into())
}
