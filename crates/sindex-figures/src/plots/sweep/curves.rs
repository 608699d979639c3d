//! A sweep as curves of one result.

use sindex_lab::{CellResults, TrialResult};
use sindex_report::{Axis, Color, Datum, Plot, Series};

use crate::error::FigureError;
use crate::plots::sweep::bars::Bars;
use crate::plots::sweep::caveats::{lost_bars, lost_trials, unknown_limits};
use crate::plots::sweep::grid::coordinate;
use crate::plots::sweep::laws::{self, CurveLaw};
use crate::plots::sweep::layout::{Group, Horizontal, Layout, Placed};
use crate::plots::sweep::limits::{Overlay, add_limits};
use crate::plots::sweep::marks::{ReadingAt, add_key, add_marks};
use crate::plots::sweep::measure::{Measure, Reading};
use crate::plots::sweep::picture::Picture;
use crate::plots::sweep::prediction::predicted_overlap_sq;
use crate::reduce::law::Law;
use crate::reduce::paths::{MeanAtStep, mean_path_of};
use crate::reduce::points::Extent;
use crate::reduce::words::setting_symbol;

/// More could not be told apart, nor listed in the legend.
const MOST_CURVES: usize = 40;
/// An axis whose ends differ by more than this factor is logarithmic.
const LOG2_RATIO: f64 = 25.0;
/// Its ticks are powers of 2, unless they would be fractions or its ends differ by more than this.
const LOG10_RATIO: f64 = 2000.0;
/// The top of an axis of fractions, which keeps a curve at 1 off the frame.
const ABOVE_ONE: f64 = 1.02;

pub(super) fn draw(
    layout: &Layout,
    measure: Measure,
    overlay: Overlay,
    law: Option<Law>,
) -> Result<Picture, FigureError> {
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
    let mut plot = empty_plot(layout, measure, &curves, law);

    let mut has_theory = false;
    let mut laws = Vec::new();
    for (group, readings) in groups.iter().zip(&curves) {
        plot.add(series(layout, group, readings, law));
        if let Some(law) = law {
            let fitted = CurveLaw::fit(law, readings);
            fitted.draw(&mut plot, law, group.color);
            laws.push(fitted);
        }
        add_marks(&mut plot, readings, group.color);
        if let Some(theory) = predicted(layout, group, measure) {
            plot.add(Series::dashed(theory).colored(group.color));
            has_theory = true;
        }
    }
    if has_theory {
        plot.add(Series::dashed([]).labelled("theory of v₁(A*)").colored(Color::Ink));
    }
    let of_limits = add_limits(&mut plot, layout, &groups, measure, overlay)?;
    add_key(&mut plot, &curves);

    let caption = caption(layout, measure, plot.title()) + &of_limits;
    let Some(law) = law else {
        return Ok(Picture::new(plot, caption));
    };
    let coefficients: Vec<_> = groups
        .iter()
        .zip(&laws)
        .map(|(group, fitted)| (group.name_or_measured().into(), fitted.coefficient()))
        .collect();
    let caption = caption + &laws::describe(law, layout.x_symbol(), &coefficients, &laws);
    Ok(Picture::new(plot, caption).with_laws(law, &coefficients))
}

fn caption(layout: &Layout, measure: Measure, title: &str) -> String {
    let results = layout.results;
    let mut caption = match layout.x {
        Horizontal::Trial => format!("{title}."),
        _ => format!(
            "{title}{}.{}",
            layout.bars.in_words(),
            lost_bars(results, measure, layout.bars)
        ),
    };
    caption += &lost_trials(results, measure);
    caption += &unknown_limits(results);

    if let Horizontal::Setting(key) = &layout.x {
        let unplaced = results.cells.iter().filter(|cell| coordinate(cell, key).is_none());
        match unplaced.count() {
            0 => {}
            count => {
                caption += &format!(
                    " {count} of {} cells have no {key}, and are left out.",
                    results.cells.len()
                )
            }
        }
    }
    caption
}

fn measured(layout: &Layout, group: &Group, measure: Measure) -> Result<Vec<ReadingAt>, FigureError> {
    // Against steps or trials every varying setting is a curve key, so a group is one cell.
    let cell = group.cells[0];
    let readings = match layout.x {
        Horizontal::Step => {
            let readings = against_steps(cell, measure)?.into_iter();
            readings
                .filter(|at| at.reading == Reading::Diverged || layout.shows_step(at.x))
                .collect()
        }
        Horizontal::Trial => against_trials(cell, measure),
        Horizontal::Setting(_) => return Ok(against_setting(layout, &layout.along_x(&group.cells), measure)),
    };
    let shown = |at: ReadingAt| ReadingAt {
        x: layout.shown_x(cell, at.x),
        reading: layout.shown_reading(cell, at.reading),
    };
    Ok(readings.into_iter().map(shown).collect())
}

fn against_steps(cell: &CellResults, measure: Measure) -> Result<Vec<ReadingAt>, FigureError> {
    if !measure.is_along_path() || cell.settings.record_every == 0 {
        let problem = "`step` needs record_every in the sweep, and as y one of overlap_sq, norm, error_sq, loss, risk or \
                       what it observes";
        return Err(FigureError::refusal("x", problem));
    }
    if measure.of_cell(cell) == Reading::Diverged {
        let reading = Reading::Diverged;
        return Ok(vec![ReadingAt { x: 0.0, reading }]);
    }

    let means = mean_path_of(cell, measure.key());
    let reading_at = |(index, at): (usize, &MeanAtStep)| {
        // One mark at its end speaks for the whole path.
        let is_marked = index + 1 == means.len() && !measure.is_whole(cell);
        let reading = if is_marked {
            Reading::Incomplete(at.mean)
        } else {
            Reading::Value(at.mean)
        };
        ReadingAt { x: at.step, reading }
    };
    Ok(means.iter().enumerate().map(reading_at).collect())
}

fn against_trials(cell: &CellResults, measure: Measure) -> Vec<ReadingAt> {
    let reading_at = |trial: &TrialResult| ReadingAt {
        x: trial.trial as f64,
        reading: measure.of_trial(trial, cell),
    };
    cell.trials.iter().map(reading_at).collect()
}

fn against_setting(layout: &Layout, cells: &[Placed], measure: Measure) -> Vec<ReadingAt> {
    let reading_at = |placed: &Placed| ReadingAt {
        x: placed.x,
        reading: layout.shown_reading(placed.cell, measure.of_cell(placed.cell)),
    };
    cells.iter().map(reading_at).collect()
}

/// What is no value leaves a gap in the curve.
fn point(at: &ReadingAt, bars: Bars) -> Datum {
    match at.reading.estimate() {
        Some(estimate) => bars.datum(at.x, estimate),
        None => Datum::new(at.x, f64::NAN),
    }
}

/// The theory of a group, if it covers enough cells to make a line.
fn predicted(layout: &Layout, group: &Group, measure: Measure) -> Option<Vec<Datum>> {
    if measure != Measure::OverlapSq {
        return None;
    }
    let point = |placed: &Placed| {
        Some(Datum::new(
            placed.x,
            layout.shown_y(placed.cell, predicted_overlap_sq(placed.cell, layout.registry)?),
        ))
    };
    let theory: Vec<Datum> = layout.along_x(&group.cells).iter().filter_map(point).collect();
    (theory.len() > 1).then_some(theory)
}

/// Points that have a law through them are not joined as well.
fn series(layout: &Layout, group: &Group, readings: &[ReadingAt], law: Option<Law>) -> Series {
    let data = readings.iter().map(|at| point(at, layout.bars));
    let series = match layout.x {
        Horizontal::Trial => Series::points(data),
        _ if law.is_some() => Series::points(data),
        Horizontal::Step | Horizontal::Setting(_) => Series::curve(data),
    };
    let series = series.colored(group.color);
    if group.name.is_empty() {
        return series;
    }
    series.labelled(&group.name)
}

/// The title, and axes that suit `curves`, or on which `law` is straight.
fn empty_plot(layout: &Layout, measure: Measure, curves: &[Vec<ReadingAt>], law: Option<Law>) -> Plot {
    let y_label = match (&layout.y_formula, &layout.x) {
        (Some(formula), _) => formula.text.clone(),
        (None, Horizontal::Setting(_)) => measure.typical_name(),
        (None, Horizontal::Step | Horizontal::Trial) => measure.symbol().into(),
    };
    let title = format!("{y_label} against {}", layout.x_symbol());

    let drawn = || {
        curves
            .iter()
            .flatten()
            .map(|at| at.bound().unwrap_or_else(|| point(at, Bars::None)))
    };
    let xs = Extent::of(drawn().map(|datum| datum.x));
    let ys = Extent::of(drawn().map(|datum| datum.y));
    // A formula has none of its subject's usual range.
    let y_key = if layout.y_formula.is_some() { "" } else { measure.key() };

    let x_axis = x_axis_for_law(layout, xs, law);
    Plot::new(title, x_axis, y_axis_for_law(y_key, &y_label, ys, law))
}

pub(super) fn x_axis_for_law(layout: &Layout, values: Extent, law: Option<Law>) -> Axis {
    let label = x_label(layout);
    match law {
        Some(_) => logarithmic(label, values),
        None if layout.is_in_log_time() => logarithmic(label, values),
        None if layout.x_formula.is_some() => axis("", label, values),
        None => axis(layout.x.key(), label, values),
    }
}

pub(super) fn y_axis_for_law(key: &str, label: &str, values: Extent, law: Option<Law>) -> Axis {
    match law {
        Some(Law::Power) => logarithmic(label, values),
        Some(Law::Log) => Axis::linear(label),
        None => axis(key, label, values),
    }
}

fn x_label<'a>(layout: &'a Layout) -> &'a str {
    let has_built_in_link = |cell: &CellResults| sindex_links::parse(&cell.settings.link).is_ok();
    match layout.x.key() {
        _ if layout.x_formula.is_some() => layout.x_symbol(),
        "link" if layout.results.cells.iter().all(has_built_in_link) => "truncation level M",
        "link" => "level M",
        "delta" => "δ = n/d",
        other => setting_symbol(other),
    }
}

/// Logarithmic if the values are positive and span a wide range.
fn axis(key: &str, label: &str, values: Extent) -> Axis {
    if matches!(key, "overlap_sq" | "hessian_overlap_sq" | "success") {
        return Axis::linear(label).between(0.0, ABOVE_ONE);
    }
    if values.low <= 0.0 || key == "overlap" {
        return Axis::linear(label);
    }

    if values.high / values.low > LOG2_RATIO || key == "d" {
        return logarithmic(label, values);
    }
    Axis::linear(label)
}

fn logarithmic(label: &str, values: Extent) -> Axis {
    if values.high / values.low > LOG10_RATIO || values.low < 1.0 {
        return Axis::log10(label);
    }
    Axis::log2(label)
}
