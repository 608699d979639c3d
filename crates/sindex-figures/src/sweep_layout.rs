//! Drawing a sweep once its axes are chosen: as curves, a heat map or thresholds.

use sindex_lab::stats::{self, Estimate};
use sindex_lab::{CellResults, Field, Loss, Method, PathPoint, Results, Start, TrialResult};
use sindex_report::{Axis, Color, Datum, HeatMap, Plot, Series};

use crate::axes::{axis_for, coordinate, group_name, is_numeric, spelled, symbol, varying};
use crate::overlay::{link_of, spectral_curve};
use crate::reduce::{LogFits, Needed, datum, group_by, mean_path};
use crate::sweep_plot::refuse;
use crate::{FigureError, Picture};

const MOST_CURVES: usize = 40;

pub(crate) fn named<T>(fields: &[(&str, Field<T>)], name: &str) -> Option<Field<T>> {
    fields.iter().find(|(known, _)| *known == name).map(|&(_, field)| field)
}

/// Each trial's value of the result `name`.
fn values(cell: &CellResults, name: &str) -> Vec<f64> {
    let succeeded =
        |trial: &TrialResult| f64::from(!trial.diverged() && trial.overlap_sq >= Some(cell.settings.success));
    named(TrialResult::FIELDS, name).map_or_else(
        || cell.trials.iter().map(succeeded).collect(),
        |field| cell.values(field),
    )
}

fn estimate(cell: &CellResults, name: &str) -> Option<Estimate> {
    match name {
        "success" => cell.success_fraction(),
        // Errors spread over decades, where a mean shows only the worst trial.
        "error_sq" => stats::median(&values(cell, name)),
        _ => stats::mean(&values(cell, name)),
    }
}

/// The overlap² that spectral theory predicts for a cell, where its trials end at A*'s top eigenvector.
fn prediction(cell: &CellResults) -> Option<f64> {
    let settings = &cell.settings;
    let is_power_method =
        settings.student == "quadratic" && settings.loss == Loss::Correlation && settings.method != Method::Sgd;
    let applies = (is_power_method || (settings.init == Start::Spectral && settings.steps == 0))
        && settings.data.is_none()
        && settings.noise == 0.0;
    let link = link_of(settings).ok().filter(|_| applies)?;
    let d = link.range().1.is_infinite().then_some(settings.d);
    Some(spectral_curve(&*link, d, &[settings.delta], |limit| limit.overlap_sq).ok()?[0].y)
}

/// The cells of one curve, with its name and colour.
type Group<'a> = (String, Color, Vec<&'a CellResults>);

pub(crate) struct Layout<'a> {
    pub(crate) results: &'a Results,
    /// The settings that tell curves apart.
    pub(crate) others: Vec<String>,
    pub(crate) x: String,
    pub(crate) y: String,
}

impl Layout<'_> {
    pub(crate) fn groups(&self, keys: &[String]) -> Vec<Group<'_>> {
        let groups = group_by(&self.results.cells, |cell| group_name(cell, keys));
        let (count, is_ordered) = (
            groups.len(),
            keys.len() == 1 && is_numeric(self.results, &keys[0]) && self.results.cells[0].label.is_none(),
        );
        let color = |index: usize| {
            if is_ordered || count > 8 {
                Color::Ordered(index, count)
            } else {
                Color::Category(index)
            }
        };
        groups
            .into_iter()
            .enumerate()
            .map(|(index, (name, cells))| (name, color(index), cells))
            .collect()
    }

    /// The cells that have an x, in its order.
    fn along_x<'c>(&self, cells: &[&'c CellResults]) -> Vec<(f64, &'c CellResults)> {
        let mut placed: Vec<_> = cells
            .iter()
            .filter_map(|&cell| Some((coordinate(cell, &self.x)?, cell)))
            .collect();
        placed.sort_by(|a, b| a.0.total_cmp(&b.0));
        placed
    }

    fn data(&self, cells: &[&CellResults]) -> Result<Vec<Datum>, FigureError> {
        Ok(match (&*self.x, named(PathPoint::FIELDS, &self.y)) {
            ("step", Some(field)) if cells[0].settings.record_every > 0 => mean_path(&cells[0].trials, field)
                .into_iter()
                .map(|(step, mean)| datum(step, mean))
                .collect(),
            ("step", _) => {
                return refuse(
                    "x",
                    "`step` needs record_every in the sweep, and one of overlap_sq, norm, error_sq or loss as y".into(),
                );
            }
            ("trial", _) => values(cells[0], &self.y)
                .into_iter()
                .enumerate()
                .map(|(trial, value)| Datum::new(trial as f64, value))
                .collect(),
            _ => self
                .along_x(cells)
                .into_iter()
                .map(|(x, cell)| estimate(cell, &self.y).map_or(Datum::new(x, f64::NAN), |found| datum(x, found)))
                .collect(),
        })
    }

    pub(crate) fn curves(&self) -> Result<Picture, FigureError> {
        let groups = self.groups(&self.others);
        if groups.len() > MOST_CURVES {
            return refuse(
                "plot",
                format!(
                    "{} curves are too many to read; ask for a heat map with two settings as x and y, or plot summary.csv",
                    groups.len()
                ),
            );
        }
        let curves = groups
            .iter()
            .map(|(_, _, cells)| self.data(cells))
            .collect::<Result<Vec<_>, _>>()?;
        let (xs, ys) = (
            curves.iter().flatten().map(|datum| datum.x),
            curves.iter().flatten().map(|datum| datum.y),
        );
        let (x_axis, y_axis) = (axis_for(&self.x, xs), axis_for(&self.y, ys));
        let title = format!(
            "{} against {}",
            symbol(&self.y),
            if self.x == "link" { "M" } else { symbol(&self.x) }
        );
        let (mut plot, mut has_theory) = (Plot::new(&title, x_axis, y_axis), false);
        for ((name, color, cells), data) in groups.into_iter().zip(curves) {
            let series = if self.x == "trial" {
                Series::points(data)
            } else {
                Series::curve(data)
            }
            .colored(color);
            plot.add(if name.is_empty() { series } else { series.labelled(name) });
            let placed = self.along_x(&cells).into_iter().filter(|_| self.y == "overlap_sq");
            let theory: Vec<Datum> = placed
                .filter_map(|(x, cell)| Some(Datum::new(x, prediction(cell)?)))
                .collect();
            has_theory |= theory.len() > 1;
            plot.add(Series::dashed(if theory.len() > 1 { theory } else { Vec::new() }).colored(color));
        }
        if has_theory {
            plot.add(Series::dashed([]).labelled("theory of v₁(A*)").colored(Color::Ink));
        }
        Ok(Picture::of(plot, format!("{title}; bands are 95% intervals.")))
    }

    pub(crate) fn heat_map(&self, rows: &str, result: &str) -> Result<Picture, FigureError> {
        let names = |key: &str| {
            let mut cells: Vec<&CellResults> = self.results.cells.iter().collect();
            cells.sort_by_cached_key(|cell| coordinate(cell, key).map(f64::to_bits));
            group_by(cells, |cell| spelled(cell, key).unwrap_or_default())
                .into_iter()
                .map(|(name, _)| name)
                .collect::<Vec<_>>()
        };
        let (across, up) = (names(&self.x), names(rows));
        let place = |cell: &CellResults| [self.x.as_str(), rows].map(|key| spelled(cell, key).unwrap_or_default());
        let cells: std::collections::HashMap<_, _> =
            self.results.cells.iter().map(|cell| (place(cell), cell)).collect();
        if cells.len() < self.results.cells.len() {
            return refuse(
                "y",
                format!(
                    "a heat map needs one cell for each {} and {rows}, and this sweep varies more",
                    self.x
                ),
            );
        }
        let value = |column: usize, row: usize| {
            cells
                .get(&[across[column].clone(), up[row].clone()])
                .and_then(|cell| estimate(cell, result))
                .map_or(f64::NAN, |found| found.value)
        };
        let map = HeatMap::new(
            symbol(result),
            (symbol(&self.x).into(), across.clone()),
            (symbol(rows).into(), up.clone()),
            value,
        );
        Ok(Picture::of_map(
            map,
            format!("{} over {} and {}.", symbol(result), symbol(&self.x), symbol(rows)),
        ))
    }

    pub(crate) fn thresholds(&self, level: f64) -> Result<Picture, FigureError> {
        if !varying(self.results).contains(&self.x) || self.x == "d" {
            return refuse(
                "threshold",
                "the sweep needs an axis besides d, such as delta, along which the level is reached".into(),
            );
        }
        // Errors and losses fall as a run does better.
        let sign = if matches!(&*self.y, "error_sq" | "loss") {
            -1.0
        } else {
            1.0
        };
        let title = format!("The {} at which {} reaches {level}", symbol(&self.x), symbol(&self.y));
        let mut fits = LogFits::new(Plot::new(
            &title,
            Axis::log2("d (logarithmic)"),
            Axis::linear(symbol(&self.x)),
        ));
        let keys: Vec<String> = self.others.iter().filter(|&key| key != "d").cloned().collect();
        for (name, color, cells) in self.groups(&keys) {
            let needed = |(d, cells): (usize, Vec<&CellResults>)| {
                let placed = self
                    .along_x(&cells)
                    .into_iter()
                    .filter(|(_, cell)| !cell.trials.is_empty());
                let (xs, groups): (Vec<f64>, Vec<Vec<f64>>) = placed
                    .map(|(x, cell)| (x, values(cell, &self.y).iter().map(|value| sign * value).collect()))
                    .unzip();
                (!xs.is_empty()).then(|| (d as f64, Needed::crossing(&xs, &groups, sign * level)))
            };
            let mut points: Vec<_> = group_by(cells, |cell| cell.settings.d)
                .into_iter()
                .filter_map(needed)
                .collect();
            points.sort_by(|a, b| a.0.total_cmp(&b.0));
            fits.add(if name.is_empty() { "measured" } else { &name }, color, &points);
        }
        let (plot, _, slopes) = fits.finish();
        Ok(Picture::of(plot, format!("{title}. {slopes}")))
    }
}
