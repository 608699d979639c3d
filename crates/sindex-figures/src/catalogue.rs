//! Every figure, in the order of the report.

use crate::panel::Panel;
use crate::reproduction::Context;
use crate::{FigureError, claims, figure1, figure2, recovery, separation, theory};

pub(crate) struct Figure {
    /// Names the figure and its files.
    pub(crate) id: &'static str,
    /// Other names that select it.
    groups: &'static [&'static str],
    /// The sweep files that it reads.
    pub(crate) experiments: &'static [&'static str],
    /// The sweep files of which it runs single cells, as it needs them.
    pub(crate) searches: &'static [&'static str],
    pub(crate) draw: fn(&Context) -> Result<Panel, FigureError>,
}

const fn figure(
    id: &'static str,
    groups: &'static [&'static str],
    experiments: &'static [&'static str],
    draw: fn(&Context) -> Result<Panel, FigureError>,
) -> Figure {
    Figure {
        id,
        groups,
        experiments,
        searches: &[],
        draw,
    }
}

impl Figure {
    const fn searching(self, searches: &'static [&'static str]) -> Self {
        Self { searches, ..self }
    }
}

const FULL_BATCH: &[&str] = &["separation-quadratic", "separation-truncated"];

pub(crate) const FIGURES: &[Figure] = &[
    figure(
        "separation-quarter",
        &["separation"],
        &["separation-sgd"],
        separation::quarter,
    )
    .searching(FULL_BATCH),
    figure(
        "separation-half",
        &["separation"],
        &["separation-sgd"],
        separation::half,
    )
    .searching(FULL_BATCH),
    figure("fig1c-wide", &["separation"], &[], separation::wide_figure_1c).searching(&["separation-quadratic"]),
    figure(
        "fig2c-wide",
        &["separation"],
        &["separation-steps"],
        separation::wide_figure_2c,
    ),
    figure("escape-time", &["separation"], &[], separation::escape_time).searching(&["escape"]),
    figure("fig1a", &["paper", "fig1"], &["fig1a"], figure1::quadratic),
    figure("fig1b", &["paper", "fig1"], &["fig1b"], figure1::truncated),
    figure(
        "fig1b-escaped",
        &["paper", "fig1", "fig1b"],
        &["fig1b"],
        figure1::escaped,
    ),
    figure(
        "fig1b-stop-rule",
        &["paper", "fig1"],
        &["fig1b", "fig1b-every-step"],
        figure1::stop_rule,
    ),
    figure("fig1c", &["paper", "fig1"], &["fig1a"], figure1::thresholds),
    figure("fig2a", &["paper", "fig2"], &["fig2"], figure2::overlap),
    figure("fig2b", &["paper", "fig2"], &["fig2"], figure2::norm),
    figure("fig2c", &["paper", "fig2"], &["fig2"], figure2::steps_needed),
    figure("fig2d", &["paper", "fig2"], &["fig2"], figure2::error),
    figure("fig1b-smooth", &["theory"], &["fig1b-smooth"], theory::smooth_link),
    figure("spectrum-density", &["theory"], &[], theory::histogram),
    figure("spectrum-eigenvalues", &["theory"], &[], theory::eigenvalues),
    figure("spectrum-overlap", &["theory"], &[], theory::eigenvector),
    figure("spectrum-gap", &["theory"], &[], theory::gap_along_a_run),
    figure("spectral-threshold", &["theory"], &[], theory::thresholds),
    figure("claims", &["theory"], &[], claims::table),
    figure("recovery", &[], &[], recovery::success),
    figure("recovery-overlap", &["recovery"], &[], recovery::overlap),
];

/// The names that select figures: groups first, then single panels.
pub fn figure_names() -> Vec<&'static str> {
    let groups = FIGURES.iter().flat_map(|figure| figure.groups.iter().copied());
    let mut seen = std::collections::HashSet::new();
    ["all"]
        .into_iter()
        .chain(groups)
        .chain(FIGURES.iter().map(|figure| figure.id))
        .filter(|name| seen.insert(*name))
        .collect()
}

/// The figures that `names` select; the paper's if there are none.
pub(crate) fn select(names: &[&str]) -> Result<Vec<&'static Figure>, FigureError> {
    let mut names: Vec<String> = names.iter().map(|name| name.to_lowercase()).collect();
    if let Some(name) = names.iter().find(|name| !figure_names().contains(&name.as_str())) {
        return Err(FigureError::Unknown {
            name: name.clone(),
            known: figure_names().join(", "),
        });
    } else if names.is_empty() {
        names.push("paper".into());
    }
    let is_chosen = |figure: &&Figure| {
        names
            .iter()
            .any(|name| name == "all" || name == figure.id || figure.groups.contains(&name.as_str()))
    };
    Ok(FIGURES.iter().filter(is_chosen).collect())
}
