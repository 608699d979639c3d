//! The separation in the paper's title, and the time that spherical descent takes.

use sindex_lab::stats::{Estimate, Line};
use sindex_lab::{CellResults, TrialResult};
use sindex_report::{Axis, Color, Datum, Plot, Series, Table, significant};
use sindex_theory::LabelLaw;

use crate::overlay::link_of;
use crate::panel::Panel;
use crate::reduce::{LogFits, Needed, TARGETS, bracketed, datum, group_by, provenance};
use crate::reproduction::Context;
use crate::search::{Ladder, median_passage, passage};
use crate::{FigureError, figure2};

fn d_axis() -> Axis {
    Axis::log10("dimension d")
}

fn final_overlap(trial: &TrialResult) -> f64 {
    trial.overlap_sq.unwrap_or(0.0)
}

/// One row for each cell that was run.
fn cell_table<'a>(cells: impl IntoIterator<Item = &'a CellResults>, target: f64) -> Table {
    let mut table = Table::new([
        "method",
        "link",
        "d",
        "delta",
        "eta",
        "design",
        "max_steps",
        "trials",
        "reached",
        "mean_final_overlap_sq",
    ]);
    for CellResults { settings, trials, .. } in cells {
        let reached = trials.iter().filter(|trial| passage(trial, target).is_some()).count();
        let mean = trials.iter().map(final_overlap).sum::<f64>() / trials.len() as f64;
        let numbers =
            [settings.d as f64, settings.delta, settings.eta.unwrap_or_default()].map(|value| significant(value, 6));
        let counts = [
            settings.design.to_string(),
            settings.steps.to_string(),
            trials.len().to_string(),
            reached.to_string(),
            significant(mean, 4),
        ];
        table.push(
            [settings.method.to_string(), settings.link.clone()]
                .into_iter()
                .chain(numbers)
                .chain(counts),
        );
    }
    table
}

fn separation(context: &Context, target: f64, name: &str) -> Result<Panel, FigureError> {
    let plot = Plot::new(
        format!("Samples needed to reach overlap² {name}"),
        d_axis(),
        Axis::linear("δ = n/d").with_zero(),
    );
    let (mut fits, one_pass) = (LogFits::new(plot), context.results("separation-sgd")?);
    let mut tried: Vec<CellResults> = one_pass
        .cells
        .iter()
        .filter(|cell| cell.settings.stop_overlap == Some(target))
        .cloned()
        .collect();
    let samples = |cell: &CellResults| {
        (
            cell.settings.d as f64,
            median_passage(cell, target).scaled((cell.settings.d as f64).recip()),
        )
    };
    fits.add(
        "one-pass SGD, hard:8",
        Color::Category(1),
        &tried.iter().map(samples).collect::<Vec<_>>(),
    );

    let ladders = Ladder::all(context, "separation-quadratic")?
        .into_iter()
        .chain(Ladder::all(context, "separation-truncated")?);
    for ((link, ladders), color) in group_by(ladders, |ladder| ladder.link.clone())
        .into_iter()
        .zip([4, 0, 2])
    {
        let mut points = Vec::new();
        for mut ladder in ladders {
            let needed = match &*link {
                "quadratic" => ladder.needed(target, final_overlap)?,
                _ => ladder.needed(0.5, |trial| passage(trial, target).is_some().into())?,
            };
            points.push((ladder.d as f64, needed));
            tried.extend(ladder.tried.into_values());
        }
        fits.add(&format!("full batch, {link}"), Color::Category(color), &points);
    }
    if let Ok(Some(threshold)) = LabelLaw::new(&*link_of(&tried[0].settings)?).and_then(|law| law.threshold()) {
        fits.plot.mark_y(threshold, "spectral threshold, hard:8");
    }
    let (plot, table, measured) = fits.finish();
    Ok(Panel {
        title: format!("The separation: samples needed for overlap² {name}"),
        plot: Some(plot),
        settings: format!(
            "Correlation loss on the sphere. One-pass SGD: the median n/d at which overlap² first reaches {name}, at the best of seven step \
             sizes, chosen on other seeds. Full batch, η = 0.1: with a truncated link, the δ at which half of the trials reach it; with the \
             quadratic link, the δ at which the mean final overlap² does. δ is found by bisection. Where trials get fewer steps than \
             T = 1000 ln²d, a trapped one is censored: the point is then an upper bound, drawn as a triangle and kept out of the fit."
        ),
        paper: "One-pass SGD, and full batch with the quadratic link, need δ ≳ log d. Full batch with a truncated link needs only a constant δ. \
            It plots no SGD.".into(),
        measured,
        table: Some(table),
        cells: Some(cell_table(&tried, target)),
    })
}

pub(crate) fn quarter(context: &Context) -> Result<Panel, FigureError> {
    separation(context, 0.25, "¼")
}

pub(crate) fn half(context: &Context) -> Result<Panel, FigureError> {
    separation(context, 0.5, "½")
}

pub(crate) fn wide_figure_1c(context: &Context) -> Result<Panel, FigureError> {
    let mut fits = LogFits::new(Plot::new(
        "Samples needed, quadratic link",
        d_axis(),
        Axis::linear("δ needed").with_zero(),
    ));
    let mut ladders = Ladder::all(context, "separation-quadratic")?;
    for (index, target) in TARGETS.into_iter().enumerate() {
        let points = ladders
            .iter_mut()
            .map(|ladder| Ok((ladder.d as f64, ladder.needed(target, final_overlap)?)));
        fits.add(
            &format!("overlap² {target}"),
            Color::Ordered(index, TARGETS.len()),
            &points.collect::<Result<Vec<_>, FigureError>>()?,
        );
    }
    let (plot, table, measured) = fits.finish();
    Ok(Panel {
        title: "Figure 1(c), over a wider range of d".into(),
        plot: Some(plot),
        settings: "As Figure 1(c), with δ found by bisection, and a lazy design above d = 512.".into(),
        paper: "The δ needed is a straight line in log d.".into(),
        measured,
        table: Some(table),
        cells: None,
    })
}

pub(crate) fn wide_figure_2c(context: &Context) -> Result<Panel, FigureError> {
    let results = context.results("separation-steps")?;
    let (plot, table, measured) = figure2::step_fits(&results, d_axis())?.finish();
    Ok(Panel {
        title: "Figure 2(c), over a wider range of d".into(),
        plot: Some(plot),
        settings: format!(
            "As Figure 2(c), with a lazy design above d = 512. {}",
            provenance(&results)
        ),
        paper: "The steps needed are a straight line in log d.".into(),
        measured,
        table: Some(table),
        cells: None,
    })
}

pub(crate) fn escape_time(context: &Context) -> Result<Panel, FigureError> {
    let cells = context
        .cells("escape")?
        .iter()
        .map(|cell| context.cell(cell))
        .collect::<Result<Vec<_>, _>>()?;
    let mut plot = Plot::new(
        "Steps to escape, hard:8",
        d_axis(),
        Axis::log10("median steps to overlap² ¼"),
    );
    let mut table = Table::new([
        "δ",
        "d measured",
        "steps/ln d, first",
        "steps/ln d, last",
        "p in (ln d)^p",
        "over budget at d",
    ]);
    let groups = group_by(&cells, |cell| cell.settings.delta);
    for (index, (delta, cells)) in groups.iter().enumerate() {
        let (mut measured, mut bounds) = (Vec::new(), Vec::new());
        for cell in cells {
            match (cell.settings.d as f64, median_passage(cell, 0.25)) {
                (d, Needed::Measured(steps)) => measured.push((d, steps, cell.settings.steps as f64)),
                (d, _) => bounds.push(Datum::new(d, cell.settings.steps as f64)),
            }
        }
        let logs: Vec<(f64, Estimate)> = measured
            .iter()
            .map(|&(d, steps, _)| (d.ln().ln(), steps.map(|steps| steps.max(1.0).ln())))
            .collect();
        let ends = [measured.first(), measured.last()];
        let [first, last] = ends.map(|end| {
            end.map(|(d, steps, _)| significant(steps.value / d.ln(), 3))
                .unwrap_or_default()
        });
        let range = ends
            .into_iter()
            .flatten()
            .map(|(d, ..)| d.to_string())
            .collect::<Vec<_>>()
            .join(" to ");
        let over = bounds
            .iter()
            .map(|bound| bound.x.to_string())
            .collect::<Vec<_>>()
            .join(", ");
        table.push([
            delta.to_string(),
            range,
            first,
            last,
            Line::fit(&logs).map(|line| bracketed(line.slope)).unwrap_or_default(),
            over,
        ]);
        let (label, color) = (format!("δ = {delta}"), Color::Ordered(index, groups.len()));
        plot.add(
            Series::curve(
                measured
                    .iter()
                    .map(|&(d, steps, budget)| datum(d, steps.map(|steps| steps.min(budget)))),
            )
            .labelled(&label)
            .colored(color),
        );
        plot.add(Series::at_least(bounds).named(label).colored(color));
    }
    let mut dimensions: Vec<f64> = cells.iter().map(|cell| cell.settings.d as f64).collect();
    dimensions.sort_by(f64::total_cmp);
    dimensions.dedup();
    plot.add(
        Series::dashed(dimensions.into_iter().map(|d| Datum::new(d, 2.0 * d.ln())))
            .labelled("2 ln d, for scale")
            .colored(Color::Ink),
    );
    Ok(Panel {
        title: "The running time of spherical descent".into(),
        plot: Some(plot.with(Series::at_least([]).labelled("over budget"))),
        settings: "Link hard:8, correlation loss, sphere, η = 0.1. The budget is 2000 steps on stored designs and 600 on lazy ones; where half \
            of the trials exceed it, the median is a bound. Bands end at the budget.".into(),
        paper: "The running time of the spherical dynamics is its first open problem.".into(),
        measured: "The table fits steps ∝ (ln d)^p to the medians within budget; p near 1 is growth like ln d. Medians over budget are left \
            out, so where there are any, p understates the growth.".into(),
        table: Some(table),
        cells: Some(cell_table(&cells, 0.25)),
    })
}
