//! A sweep as curves of one result.

use sindex_lab::CellResults;
use sindex_report::{Axis, Color, Datum, Plot, Series};

use crate::error::FigureError;
use crate::plots::sweep::layout::{Group, Horizontal, Layout, Placed};
use crate::plots::sweep::measure::Measure;
use crate::plots::sweep::picture::Picture;
use crate::plots::sweep::prediction::predicted_overlap_sq;
use crate::reduce::paths::mean_path;
use crate::reduce::points::{Extent, datum};
use crate::reduce::words::symbol;

/// More could not be told apart, nor listed in the legend.
const MOST_CURVES: usize = 40;
/// An axis whose ends differ by more than this factor has ticks at powers of 2.
const LOG2_RATIO: f64 = 25.0;
/// And by more than this, at powers of 10.
const LOG10_RATIO: f64 = 2000.0;
/// The top of an axis of fractions, which keeps a curve at 1 off the frame.
const ABOVE_ONE: f64 = 1.02;

pub(super) fn draw(layout: &Layout, measure: Measure) -> Result<Picture, FigureError> {
    let groups = layout.groups();
    if groups.len() > MOST_CURVES {
        let problem = format!(
            "{} curves are too many to read; ask for a heat map with two settings as x and y, or plot summary.csv",
            groups.len()
        );
        return Err(FigureError::refusal("plot", problem));
    }

    let mut curves = Vec::new();
    for group in &groups {
        curves.push(measured(layout, group, measure)?);
    }
    let mut plot = empty_plot(layout, measure, &curves);

    let mut has_theory = false;
    for (group, data) in groups.iter().zip(curves) {
        plot.add(series(layout, group, data));
        if let Some(theory) = predicted(layout, group, measure) {
            plot.add(Series::dashed(theory).colored(group.color));
            has_theory = true;
        }
    }
    if has_theory {
        plot.add(Series::dashed([]).labelled("theory of v₁(A*)").colored(Color::Ink));
    }

    let caption = format!("{}; bands are 95% intervals.", plot.title());
    Ok(Picture::of_plot(plot, caption))
}

fn measured(layout: &Layout, group: &Group, measure: Measure) -> Result<Vec<Datum>, FigureError> {
    // Against steps or trials every varying setting is a curve key, so a group is one cell.
    match layout.x {
        Horizontal::Step => against_steps(group.cells[0], measure),
        Horizontal::Trial => Ok(against_trials(group.cells[0], measure)),
        Horizontal::Setting(_) => Ok(against_setting(&layout.along_x(&group.cells), measure)),
    }
}

fn against_steps(cell: &CellResults, measure: Measure) -> Result<Vec<Datum>, FigureError> {
    let is_recorded = cell.settings.record_every > 0;
    let Some(field) = measure.along_path().filter(|_| is_recorded) else {
        let problem = "`step` needs record_every in the sweep, and one of overlap_sq, norm, error_sq or loss as y";
        return Err(FigureError::refusal("x", problem));
    };
    let means = mean_path(&cell.trials, field);
    Ok(means.into_iter().map(|at| datum(at.step, at.mean)).collect())
}

fn against_trials(cell: &CellResults, measure: Measure) -> Vec<Datum> {
    let values = measure.values(cell).into_iter().enumerate();
    values.map(|(trial, value)| Datum::new(trial as f64, value)).collect()
}

/// A cell without a result leaves a gap in the curve.
fn against_setting(cells: &[Placed], measure: Measure) -> Vec<Datum> {
    let point = |placed: &Placed| match measure.estimate(placed.cell) {
        Some(estimate) => datum(placed.x, estimate),
        None => Datum::new(placed.x, f64::NAN),
    };
    cells.iter().map(point).collect()
}

/// The theory of a group, if it covers enough cells to make a line.
fn predicted(layout: &Layout, group: &Group, measure: Measure) -> Option<Vec<Datum>> {
    if measure != Measure::OverlapSq {
        return None;
    }
    let point = |placed: &Placed| {
        Some(Datum::new(
            placed.x,
            predicted_overlap_sq(placed.cell, layout.registry)?,
        ))
    };
    let theory: Vec<Datum> = layout.along_x(&group.cells).iter().filter_map(point).collect();
    (theory.len() > 1).then_some(theory)
}

fn series(layout: &Layout, group: &Group, data: Vec<Datum>) -> Series {
    let series = match layout.x {
        Horizontal::Trial => Series::points(data),
        Horizontal::Step | Horizontal::Setting(_) => Series::curve(data),
    };
    let series = series.colored(group.color);
    if group.name.is_empty() {
        return series;
    }
    series.labelled(&group.name)
}

/// The title, and axes that suit `curves`.
fn empty_plot(layout: &Layout, measure: Measure, curves: &[Vec<Datum>]) -> Plot {
    let x_key = layout.x.key();
    let x_symbol = if x_key == "link" { "M" } else { symbol(x_key) };
    let title = format!("{} against {x_symbol}", measure.symbol());

    let xs = Extent::of(curves.iter().flatten().map(|datum| datum.x));
    let ys = Extent::of(curves.iter().flatten().map(|datum| datum.y));
    let x_axis = axis(x_key, x_label(layout), xs);
    let y_axis = axis(measure.key(), measure.symbol(), ys);
    Plot::new(title, x_axis, y_axis)
}

fn x_label<'a>(layout: &'a Layout) -> &'a str {
    let has_built_in_link = |cell: &CellResults| sindex_links::parse(&cell.settings.link).is_ok();
    match layout.x.key() {
        "link" if layout.results.cells.iter().all(has_built_in_link) => "truncation level M",
        "link" => "level M",
        "delta" => "δ = n/d",
        other => symbol(other),
    }
}

/// Logarithmic if the values are positive and span a wide range.
fn axis(key: &str, label: &str, values: Extent) -> Axis {
    if matches!(key, "overlap_sq" | "success") {
        return Axis::linear(label).between(0.0, ABOVE_ONE);
    }
    if values.low <= 0.0 {
        return Axis::linear(label);
    }

    let ratio = values.high / values.low;
    if ratio > LOG10_RATIO {
        return Axis::log10(label);
    }
    if ratio > LOG2_RATIO || key == "d" {
        return Axis::log2(label);
    }
    Axis::linear(label)
}
