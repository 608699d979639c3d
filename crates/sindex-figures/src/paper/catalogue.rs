//! Every figure, in the order of the report, and the names that select them.

use crate::error::FigureError;
use crate::paper::figure::Figure;
use crate::paper::figures::{
    claims, escape_time, fig1_designs, fig1a, fig1b, fig1b_escaped, fig1b_smooth, fig1b_stop_rule, fig1c, fig2a, fig2b,
    fig2c, fig2c_wide, fig2d, landscape_hessian, landscape_methods, landscape_transition, networks_committee,
    networks_indices, networks_repeat, recovery, recovery_complex, recovery_overlap, spectral_threshold,
    spectrum_density, spectrum_eigenvalues, spectrum_gap, spectrum_overlap, structure_exponents, structure_inputs,
    structure_scaling, threshold_level, threshold_passes, threshold_samples, whole,
};
use crate::reduce::group::distinct;

/// The name that selects every figure.
const EVERYTHING: &str = "all";
/// The group that is made when none is named.
const DEFAULT_GROUP: &str = "paper";

const CATALOGUE: &[Entry] = &[
    Entry::new(threshold_samples::FIGURE, &["threshold", "separation"]),
    Entry::new(escape_time::FIGURE, &["threshold", "separation"]),
    Entry::new(threshold_passes::FIGURE, &["threshold"]),
    Entry::new(threshold_level::FIGURE, &["threshold"]),
    Entry::new(fig2c_wide::FIGURE, &["separation"]),
    Entry::new(whole::FIRST, &["paper"]),
    Entry::new(fig1a::FIGURE, &["paper", "fig1"]),
    Entry::new(fig1b::FIGURE, &["paper", "fig1"]),
    Entry::new(fig1b_escaped::FIGURE, &["paper", "fig1", "fig1b"]),
    Entry::new(fig1b_stop_rule::FIGURE, &["paper", "fig1"]),
    Entry::new(fig1c::FIGURE, &["paper", "fig1"]),
    Entry::new(fig1_designs::FIGURE, &["paper", "fig1"]),
    Entry::new(whole::SECOND, &["paper"]),
    Entry::new(fig2a::FIGURE, &["paper", "fig2"]),
    Entry::new(fig2b::FIGURE, &["paper", "fig2"]),
    Entry::new(fig2c::FIGURE, &["paper", "fig2"]),
    Entry::new(fig2d::FIGURE, &["paper", "fig2"]),
    Entry::new(fig1b_smooth::FIGURE, &["theory"]),
    Entry::new(spectrum_density::FIGURE, &["theory"]),
    Entry::new(spectrum_eigenvalues::FIGURE, &["theory"]),
    Entry::new(spectrum_overlap::FIGURE, &["theory"]),
    Entry::new(spectrum_gap::FIGURE, &["theory"]),
    Entry::new(spectral_threshold::FIGURE, &["theory"]),
    Entry::new(claims::FIGURE, &["theory"]),
    Entry::new(landscape_hessian::FIGURE, &["landscape"]),
    Entry::new(landscape_transition::FIGURE, &["landscape"]),
    Entry::new(landscape_methods::FIGURE, &["landscape"]),
    Entry::new(structure_inputs::FIGURE, &["structure"]),
    Entry::new(structure_exponents::FIGURE, &["structure"]),
    Entry::new(structure_scaling::FIGURE, &["structure"]),
    Entry::new(recovery::FIGURE, &[]),
    Entry::new(recovery_overlap::FIGURE, &["recovery"]),
    Entry::new(recovery_complex::FIGURE, &["recovery"]),
    Entry::new(networks_committee::FIGURE, &["networks"]),
    Entry::new(networks_repeat::FIGURE, &["networks"]),
    Entry::new(networks_indices::FIGURE, &["networks"]),
];

struct Entry {
    figure: Figure,
    /// The names that select it, besides its own.
    groups: &'static [&'static str],
}

impl Entry {
    const fn new(figure: Figure, groups: &'static [&'static str]) -> Self {
        Self { figure, groups }
    }

    fn answers_to(&self, name: &str) -> bool {
        name == EVERYTHING || name == self.figure.id || self.groups.contains(&name)
    }
}

/// The names that select figures: groups first, then single panels.
pub fn figure_names() -> Vec<&'static str> {
    let groups = CATALOGUE.iter().flat_map(|entry| entry.groups).copied();
    distinct([EVERYTHING].into_iter().chain(groups).chain(ids()))
}

/// The id of every figure.
pub(super) fn ids() -> impl Iterator<Item = &'static str> {
    CATALOGUE.iter().map(|entry| entry.figure.id)
}

/// The figures that `names` select; the paper's if there are none.
pub(super) fn select(names: &[&str]) -> Result<Vec<&'static Figure>, FigureError> {
    let names = if names.is_empty() { &[DEFAULT_GROUP] } else { names };
    let names: Vec<String> = names.iter().map(|name| name.to_lowercase()).collect();

    let known = figure_names();
    if let Some(name) = names.iter().find(|name| !known.contains(&name.as_str())) {
        return Err(FigureError::Unknown {
            name: name.clone(),
            known: known.join(", "),
        });
    }

    let is_chosen = |entry: &&Entry| names.iter().any(|name| entry.answers_to(name));
    Ok(CATALOGUE.iter().filter(is_chosen).map(|entry| &entry.figure).collect())
}
