//! The account of a fit, as lines, a picture and a page.

use sindex_lab::Fitted;
use sindex_report::{Axis, Color, Datum, Format, Plot, Section, Series, Table, significant};

use crate::FigureError;
use crate::overlay::spaced;

const MOST_POINTS: usize = 3000;

/// What a reader needs to judge a fit, as headed lines.
#[doc(hidden)]
pub fn fit_account(fitted: &Fitted) -> Vec<(&'static str, String)> {
    let (fit, number) = (&fitted.fit, |value: f64| significant(value, 3));
    let stop = match fit.stop {
        "exact" => "the fit is exact",
        "converged" => "it converged",
        "steps" => "its steps ran out",
        other => other,
    };
    let growth = [
        "",
        ", with a variance that grows like the signal",
        ", growing like the signal",
    ];
    let norm = sindex_model::vector::norm;
    let lines = [
        ("Verdict", Some(format!("{}: {}", fit.verdict.name(), fit.reason))),
        (
            "Data",
            Some(format!(
                "{} rows, {} columns (δ = {})",
                fit.n,
                fit.d,
                number(fit.n as f64 / fit.d as f64)
            )),
        ),
        ("Link", Some(fit.link.clone())),
        (
            "Saturated",
            (fit.saturated_rows > 0).then(|| format!("{} rows", fit.saturated_rows)),
        ),
        (
            "Offset",
            fit.offset.map(|offset| {
                significant(offset, 6)
                    + &fit
                        .offset_error
                        .map(|error| format!(" ± {}", significant(error, 2)))
                        .unwrap_or_default()
            }),
        ),
        (
            "Solver",
            Some(format!(
                "{}, best of {} start{}; {stop}",
                fit.solver,
                fit.restarts,
                if fit.restarts == 1 { "" } else { "s" }
            )),
        ),
        (
            "Residual",
            fit.residual
                .map(|residual| format!("{} of the labels' norm", number(residual))),
        ),
        (
            "Noise",
            fit.noise
                .map(|noise| number(noise) + growth.get(fit.noise_power as usize).unwrap_or(&"")),
        ),
        ("Rank", Some(fit.rank.to_string())),
        (
            "Condition",
            fit.condition
                .map(|condition| format!("{}, with rows and columns scaled", significant(condition, 2))),
        ),
        ("‖θ‖", Some(significant(norm(&fit.theta), 6))),
        (
            "Error",
            fit.standard_errors.as_deref().map(|errors| {
                format!(
                    "about {} in norm, from the standard errors",
                    significant(norm(errors), 2)
                )
            }),
        ),
        (
            "True error",
            fitted
                .error_sq
                .map(|error| format!("{} in norm, against the file's θ*", significant(error.sqrt(), 2))),
        ),
        (
            "Sign",
            fit.sign_ambiguous
                .then(|| "−θ fits as well; the largest entry is made positive".into()),
        ),
    ];
    lines
        .into_iter()
        .filter_map(|(heading, text)| Some((heading, text?)))
        .collect()
}

/// The first `most` entries of θ, with their names and standard errors.
#[doc(hidden)]
pub fn fit_table(fitted: &Fitted, most: usize) -> Table {
    let mut table = Table::new(["column", "theta", "standard error"]);
    for (at, (name, &entry)) in fitted.columns.iter().zip(&fitted.fit.theta).take(most).enumerate() {
        let error = fitted.fit.standard_errors.as_ref().and_then(|errors| errors.get(at));
        table.push([
            name.clone(),
            significant(entry, 7),
            error.map(|&error| significant(error, 2)).unwrap_or_default(),
        ]);
    }
    table
}

/// The labels against ⟨x, θ⟩, under the link. Of many rows, evenly spaced ones are drawn.
pub fn fit_plot(fitted: &Fitted) -> Plot {
    let (fit, z) = (&fitted.fit, &fitted.fitted.z);
    let rows = z
        .iter()
        .zip(&fitted.labels)
        .step_by(z.len().div_ceil(MOST_POINTS).max(1));
    let (low, high) = rows
        .clone()
        .fold((f64::MAX, f64::MIN), |(low, high), (&z, _)| (low.min(z), high.max(z)));
    let curve = spaced(low, high, 300)
        .into_iter()
        .map(|z| Datum::new(z, fit.label_at(z)));
    let link = fit
        .level
        .map_or_else(|| fit.link.clone(), |level| format!("hard:{}", significant(level, 4)));
    Plot::new(
        format!("The labels under the fit: {}", fit.verdict.name()),
        Axis::linear("⟨x, θ⟩"),
        Axis::linear("y"),
    )
    .with(Series::cloud(rows.map(|(&z, &y)| Datum::new(z, y))).labelled("rows"))
    .with(Series::dashed(curve).labelled(link).colored(Color::Ink))
}

/// One HTML page with the account, the picture and θ.
pub fn fit_page(fitted: &Fitted, source: &str) -> Result<String, FigureError> {
    let account = fit_account(fitted).into_iter();
    let account = account.fold(Section::new("fit", "The fit"), |section, (heading, text)| {
        section.with_note(heading, text)
    });
    let theta = Section::new("theta", "θ").with_table(fit_table(fitted, usize::MAX));
    let sections = [(account, Some(fit_plot(fitted).render(Format::Svg)?)), (theta, None)];
    Ok(sindex_report::page(
        &format!("The fit of {source}"),
        "The model is y ≈ σ(⟨x, θ⟩), with the link σ named below.",
        &sections,
    ))
}
