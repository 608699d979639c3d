//! The δ above which A*'s top eigenvector overlaps θ*, against the truncation level M.

use std::ops::RangeInclusive;

use sindex_links::{Hard, Link, LinkError, Smooth};
use sindex_report::{Axis, Color, Datum, Plot, Series, significant};
use sindex_theory::{LabelLaw, best_truncation};

use crate::error::FigureError;
use crate::paper::figure::Figure;
use crate::paper::panel::Panel;
use crate::paper::sources::context::Context;
use crate::reduce::points::spaced;

pub(crate) const FIGURE: Figure = Figure::new("spectral-threshold", draw);

/// The range of log₂ M.
const LOG_LEVELS: RangeInclusive<f64> = -1.0..=6.0;
/// The straight pieces of a curve: ten for each doubling of M.
const SEGMENTS: u32 = 70;
/// The M of the paper's figures.
const PAPER_LEVEL: f64 = 8.0;
/// No spectral method has a lower threshold in real phase retrieval.
const LEAST_THRESHOLD: f64 = 0.5;

const SETTINGS: &str = "The δ at which λ* = λ̄ in Appendix C. It is computed, not simulated; dots mark the best M.";

/// Gives a link for each level.
type Family<L> = fn(f64) -> Result<L, LinkError>;

fn draw(_: &Context) -> Result<Panel, FigureError> {
    // The threshold grows without bound at small M, so the axis is cut.
    let y_axis = Axis::log2("threshold δ").between(0.4, 64.0);
    let mut plot = Plot::new("Spectral threshold against truncation", Axis::log2("M"), y_axis);
    let hard = add_family(&mut plot, "hard", Color::Category(0), Hard::new);
    let smooth = add_family(&mut plot, "smooth", Color::Category(1), Smooth::new);
    plot.mark_y(LEAST_THRESHOLD, "best of any spectral method");

    Ok(Panel {
        title: "The spectral threshold δ_c against M".into(),
        plot: Some(plot),
        settings: SETTINGS.into(),
        paper: "Its theorems take M large, and its figures M = 8.".into(),
        measured: format!("The threshold δ_c {hard}; it {smooth}."),
        ..Panel::default()
    })
}

/// Draws a family's threshold and its best level, and returns a sentence on them.
fn add_family<L: Link>(plot: &mut Plot, name: &str, color: Color, family: Family<L>) -> String {
    let log_levels = spaced(*LOG_LEVELS.start(), *LOG_LEVELS.end(), SEGMENTS);
    let levels = log_levels.into_iter().map(f64::exp2);
    let thresholds = levels.filter_map(|level| Some(Datum::new(level, threshold(family, level)?)));
    plot.add(Series::dashed(thresholds).labelled(name).colored(color));

    let Some((best_level, least)) = best_truncation(family) else {
        return String::new();
    };
    let best = Series::points([Datum::new(best_level, least)]);
    plot.add(best.named(format!("best, {name}")).colored(color));

    let in_paper = significant(threshold(family, PAPER_LEVEL).unwrap_or(f64::NAN), 4);
    format!("is {in_paper} for {name}:{PAPER_LEVEL}, and at best {least:.3}, at M = {best_level:.2}")
}

/// `None` at a level where no δ is enough.
fn threshold<L: Link>(family: Family<L>, level: f64) -> Option<f64> {
    let link = family(level).ok()?;
    LabelLaw::new(&link).ok()?.threshold().ok()?
}
