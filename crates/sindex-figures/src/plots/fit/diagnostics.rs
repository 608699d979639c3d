//! What a reader needs to judge a fit.

use sindex_fit::Fit;
use sindex_lab::Fitted;
use sindex_model::vector::norm;
use sindex_report::{Table, significant};

/// Significant digits of an entry of θ.
const ENTRY_DIGITS: usize = 7;
/// Of other fitted values.
const VALUE_DIGITS: usize = 6;
/// Of a ratio or a level that describes the data.
const SUMMARY_DIGITS: usize = 3;
/// Of an error, which is itself known only roughly.
const ERROR_DIGITS: usize = 2;

/// One headed line about a fit.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// What the line is about, such as `Verdict` or `Noise`.
    pub heading: &'static str,
    /// What was found, in words for a reader.
    pub text: String,
}

/// What a reader needs to judge a fit, the verdict first. Lines that do not apply are left out.
pub fn fit_diagnostics(fitted: &Fitted) -> Vec<Diagnostic> {
    let fit = &fitted.fit;
    let lines = [
        ("Verdict", Some(format!("{}: {}", fit.verdict.name(), fit.reason))),
        ("Data", Some(size(fit))),
        ("Link", Some(fit.link.clone())),
        ("Saturated", saturated(fit)),
        ("Offset", offset(fit)),
        ("Solver", Some(solver(fit))),
        ("Residual", residual(fit)),
        ("Noise", noise(fit)),
        ("Rank", Some(fit.rank.to_string())),
        ("Condition", condition(fit)),
        ("‖θ‖", Some(significant(norm(&fit.theta), VALUE_DIGITS))),
        ("Error", estimated_error(fit)),
        ("True error", true_error(fitted)),
        ("Sign", sign(fit)),
    ];
    lines
        .into_iter()
        .filter_map(|(heading, text)| Some(Diagnostic { heading, text: text? }))
        .collect()
}

/// The first `most` entries of θ, with their columns' names and their standard errors.
pub fn fit_table(fitted: &Fitted, most: usize) -> Table {
    let errors = fitted.fit.standard_errors.as_deref().unwrap_or_default();
    let entries = fitted.columns.iter().zip(&fitted.fit.theta).take(most);

    let mut table = Table::new(["column", "theta", "standard error"]);
    for (index, (name, &entry)) in entries.enumerate() {
        let error = errors.get(index).map(|&error| significant(error, ERROR_DIGITS));
        table.push([
            name.clone(),
            significant(entry, ENTRY_DIGITS),
            error.unwrap_or_default(),
        ]);
    }
    table
}

fn size(fit: &Fit) -> String {
    let delta = significant(fit.n as f64 / fit.d as f64, SUMMARY_DIGITS);
    format!("{} rows, {} columns (δ = {delta})", fit.n, fit.d)
}

fn saturated(fit: &Fit) -> Option<String> {
    (fit.saturated_rows > 0).then(|| format!("{} rows", fit.saturated_rows))
}

fn offset(fit: &Fit) -> Option<String> {
    let offset = significant(fit.offset?, VALUE_DIGITS);
    Some(match fit.offset_error {
        Some(error) => format!("{offset} ± {}", significant(error, ERROR_DIGITS)),
        None => offset,
    })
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
    fit.sign_ambiguous
        .then(|| "−θ fits as well; the largest entry is made positive".into())
}
