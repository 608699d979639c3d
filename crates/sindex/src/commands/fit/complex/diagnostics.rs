//! What a reader needs to judge a complex fit.

use sindex_fit::Penalty;
use sindex_phase::{ComplexFit, Family};
use sindex_report::{Table, significant};

use super::retrieved::Retrieved;
use super::unknowable::unknowable;
use crate::commands::fit::text::{Diagnostic, ENTRY_DIGITS, ERROR_DIGITS, SUMMARY_DIGITS, VALUE_DIGITS, first_few};

/// The verdict first. Of several fits, only what they share; [`complex_table`] has a row for each.
pub(super) fn complex_diagnostics(retrieved: &Retrieved) -> Vec<Diagnostic> {
    let mut lines = vec![(
        "Verdict",
        Some(format!("{}: {}", retrieved.verdict(), retrieved.reason())),
    )];
    if let Some(fit) = retrieved.fits.first() {
        lines.push((
            "Unknowable",
            Some(unknowable(&retrieved.fits, &retrieved.recording).join("; ")),
        ));
        lines.push(("Data", Some(size(fit, &retrieved.shape))));
        let nonzeros = || retrieved.entries().filter(|entry| entry.norm() > 0.0).count();
        lines.push((
            "Penalty",
            (fit.penalty == Penalty::Sparse).then(|| format!("sparse: {} entries are not 0", nonzeros())),
        ));
        lines.push((
            "Family",
            (fit.family != Family::Gaussian).then(|| fit.family.to_string()),
        ));
    }
    if let [fit] = &retrieved.fits[..] {
        lines.extend(of_single_fit(
            fit,
            retrieved
                .relative_errors
                .as_ref()
                .and_then(|errors| errors.first().copied()),
        ));
    } else {
        lines.push(("Error", spread_of_errors(&retrieved.fits)));
    }

    lines
        .into_iter()
        .filter_map(|(heading, text)| Some(Diagnostic { heading, text: text? }))
        .collect()
}

fn of_single_fit(fit: &ComplexFit, true_error: Option<f64>) -> [(&'static str, Option<String>); 9] {
    let share = |error: f64| format!("{} of ‖θ‖", significant(error, ERROR_DIGITS));
    let starts = format!(
        "{}; {} of {} starts agree",
        fit.stop, fit.agreeing_restarts, fit.restarts
    );
    let r_squared = fit.r_squared.map(|own| match fit.held_out_r_squared {
        Some(held_out) => format!("{own:.4}, and {held_out:.4} on held-out rows"),
        None => format!("{own:.4}"),
    });
    let outliers = format!(
        "{} rows left out: {}",
        fit.outliers.len(),
        first_few(fit.outliers.iter().map(usize::to_string))
    );

    [
        ("Link", Some(fit.link.clone())),
        ("Outliers", (!fit.outliers.is_empty()).then_some(outliers)),
        (
            "Saturated",
            (fit.saturated_rows > 0).then(|| format!("{} rows", fit.saturated_rows)),
        ),
        ("Offset", fit.offset.map(|offset| significant(offset, VALUE_DIGITS))),
        ("Solver", Some(starts)),
        ("R²", r_squared),
        (
            "Noise",
            fit.held_out_r_squared
                .and(fit.noise)
                .map(|noise| significant(noise, SUMMARY_DIGITS)),
        ),
        (
            "Error",
            fit.relative_standard_error
                .map(|error| format!("about {}", share(error))),
        ),
        ("True error", true_error.map(share)),
    ]
}

/// Of the fits that have one.
fn spread_of_errors(fits: &[ComplexFit]) -> Option<String> {
    let mut errors: Vec<f64> = fits.iter().filter_map(|fit| fit.relative_standard_error).collect();
    errors.sort_by(f64::total_cmp);
    let [median, largest] =
        [errors.get(errors.len() / 2)?, errors.last()?].map(|&error| significant(error, ERROR_DIGITS));
    Some(format!(
        "about {median} of a row's length in the median row, and {largest} in the worst"
    ))
}

fn size(fit: &ComplexFit, shape: &[usize]) -> String {
    let delta = significant(fit.n as f64 / fit.d as f64, SUMMARY_DIGITS);
    let shape: Vec<String> = shape.iter().map(usize::to_string).collect();
    let field = if fit.real { "real" } else { "complex" };
    format!("{} rows, and a {field} θ of {} (δ = {delta})", fit.n, shape.join(" × "))
}

/// The first `most` entries of a single θ, or the first `most` of several fits.
pub(super) fn complex_table(retrieved: &Retrieved, most: usize) -> Table {
    let number = |value: Option<f64>, digits| value.map(|value| significant(value, digits)).unwrap_or_default();
    if let [fit] = &retrieved.fits[..] {
        let mut table = Table::new(["entry", "real", "imaginary", "magnitude", "phase"]);
        for (place, entry) in (1usize..).zip(&fit.theta).take(most) {
            let parts = [entry.re, entry.im, entry.norm(), entry.arg()].map(|part| significant(part, ENTRY_DIGITS));
            table.push([place.to_string()].into_iter().chain(parts));
        }
        return table;
    }

    let mut table = Table::new(["column", "verdict", "R²", "error", "starts"]);
    for (column, fit) in (1usize..).zip(&retrieved.fits).take(most) {
        table.push([
            column.to_string(),
            fit.verdict.to_string(),
            number(fit.r_squared, VALUE_DIGITS),
            number(fit.relative_standard_error, ERROR_DIGITS),
            fit.restarts.to_string(),
        ]);
    }
    table
}
