//! δ*(t), the least δ with an outlier after t steps, beside the δ at which runs escape.

use sindex_lab::Threshold;
use sindex_lab::stats::Estimate;
use sindex_report::{Axis, Color, Plot, Series, Table};

use crate::error::FigureError;
use crate::paper::figure::Figure;
use crate::paper::panel::Panel;
use crate::paper::shared::dimensions::color_of;
use crate::paper::shared::passage::needed_in_words;
use crate::paper::shared::provenance::listed;
use crate::paper::sources::context::Context;
use crate::reduce::log_fits::SortedPoints;
use crate::reduce::needed::Needed;
use crate::reduce::points::datum;

pub(crate) const FIGURE: Figure = Figure::new("landscape-transition", draw).reading(&[TRANSITION, ESCAPE]);

const TRANSITION: &str = "landscape-transition";
const ESCAPE: &str = "landscape-escape";

const PAPER: &str = "Theorem 3.2 has descent succeed at a constant δ, since an eigenvalue stays clear of the bulk all along \
    the path. It gives no value of that δ.";

fn draw(context: &Context) -> Result<Panel, FigureError> {
    let (transitions, escapes) = (context.results(TRANSITION)?, context.results(ESCAPE)?);
    let at_its_step = |search: &Threshold| Some((search.point.settings.steps as f64, Needed::found_by(search)?));
    let curve: Vec<(f64, Needed)> = transitions.thresholds.iter().filter_map(at_its_step).collect();
    let last_step = curve.last().map_or(0.0, |&(step, _)| step);

    let mut plot = Plot::new(
        "The Hessian's transition, and escape",
        Axis::log2("1 + steps"),
        Axis::linear("δ = n/d").with_zero(),
    );
    let mut table = Table::new(["threshold", "δ"]);
    let shifted = curve.iter().map(|&(step, needed)| (1.0 + step, needed));
    SortedPoints::of(shifted).draw_joined(&mut plot, "outlier along θ*, d = ∞", Color::Ink);
    for &(step, needed) in &curve {
        table.push([format!("δ*({step})"), needed_in_words(needed)]);
    }

    let mut in_largest_d = None;
    for search in &escapes.thresholds {
        let (d, Some(Needed::Measured(delta))) = (search.point.settings.d, Needed::found_by(search)) else {
            continue;
        };
        let level = Series::dashed([1.0, 1.0 + last_step].map(|x| datum(x, delta)));
        plot.add(level.labelled(format!("half escape, d = {d}")).colored(color_of(d)));
        table.push([format!("escape at d = {d}"), needed_in_words(Needed::Measured(delta))]);
        in_largest_d = Some((d, delta));
    }

    Ok(Panel {
        title: "The Hessian's transition against the threshold of escape".into(),
        plot: Some(plot),
        settings: format!(
            "Link smooth:8, correlation loss on the sphere, η = 0.1. δ*(t) is where half of the repeats on {} rows have an \
             outlier, with the overlap held at 0. Escape is overlap² ½ within the paper's T steps, on the fast design. Bars \
             and bands are 95% intervals.",
            listed(&transitions, |settings| settings.rows.unwrap_or_default())
        ),
        paper: PAPER.into(),
        measured: comparison(&curve, in_largest_d),
        table: Some(table),
        ..Panel::default()
    })
}

/// They agree if the interval of escape meets that of the last δ*(t).
fn comparison(curve: &[(f64, Needed)], escape: Option<(usize, Estimate)>) -> String {
    let (Some(&(first_step, first)), Some(&(step, Needed::Measured(last))), Some((d, escape))) =
        (curve.first(), curve.last(), escape)
    else {
        return "The searches gave too little to compare the Hessian's transition with escape.".into();
    };
    let verdict = match (escape.high < last.low, escape.low > last.high) {
        (true, _) => "Runs escape with fewer samples than the Hessian needs to keep an outlier",
        (_, true) => "Runs need more samples to escape than the Hessian needs to keep an outlier",
        _ => "Runs escape at about the δ at which the Hessian keeps an outlier",
    };
    let [first, last, escape] = [first, Needed::Measured(last), Needed::Measured(escape)].map(needed_in_words);
    format!(
        "{verdict}: δ* goes from {first} at step {first_step} to {last} at step {step}, and at d = {d} half escape at {escape}."
    )
}
