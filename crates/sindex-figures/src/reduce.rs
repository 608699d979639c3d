//! Reductions that several figures share.

use sindex_lab::stats::{self, Estimate, Line};
use sindex_lab::{CellResults, PathPoint, Results, TrialResult};
use sindex_report::{Color, Datum, Plot, Series, Table, significant};

/// The squared overlaps whose cost Figures 1(c) and 2(c) plot.
pub(crate) const TARGETS: [f64; 5] = [0.1, 0.2, 0.3, 0.4, 0.5];

pub(crate) fn datum(x: f64, estimate: Estimate) -> Datum {
    Datum::new(x, estimate.value).within(estimate.low, estimate.high)
}

/// An estimate of a quantity that lies in [0, 1].
pub(crate) fn unit_datum(x: f64, estimate: Estimate) -> Datum {
    datum(x, estimate.map(|value| value.clamp(0.0, 1.0)))
}

/// `value [low, high]`.
pub(crate) fn bracketed(estimate: Estimate) -> String {
    let end = |value: f64| {
        if value.is_finite() {
            significant(value, 3)
        } else {
            "unbounded".into()
        }
    };
    format!(
        "{} [{}, {}]",
        end(estimate.value),
        end(estimate.low),
        end(estimate.high)
    )
}

/// The largest difference between measured points and a prediction at the same δ, and where it is.
pub(crate) fn largest_gap(measured: &[Datum], predicted: &[Datum]) -> String {
    let gaps = measured
        .iter()
        .zip(predicted)
        .map(|(measured, predicted)| (measured.y - predicted.y, measured.x));
    gaps.max_by(|a, b| a.0.abs().total_cmp(&b.0.abs()))
        .map_or_else(String::new, |(gap, delta)| format!("{gap:+.3} at δ = {delta}"))
}

/// Items that share a key, in the order of first appearance.
pub(crate) fn group_by<T, K: PartialEq>(items: impl IntoIterator<Item = T>, key: impl Fn(&T) -> K) -> Vec<(K, Vec<T>)> {
    let mut groups: Vec<(K, Vec<T>)> = Vec::new();
    for item in items {
        let key = key(&item);
        match groups.iter_mut().rfind(|(known, _)| *known == key) {
            Some((_, group)) => group.push(item),
            None => groups.push((key, vec![item])),
        }
    }
    groups
}

/// The cells of each dimension, with its colour.
pub(crate) fn by_dimension(results: &Results) -> Vec<(usize, Color, Vec<&CellResults>)> {
    let groups = group_by(&results.cells, |cell| cell.settings.d);
    let count = groups.len();
    groups
        .into_iter()
        .enumerate()
        .map(|(index, (d, cells))| (d, Color::Ordered(index, count), cells))
        .collect()
}

pub(crate) fn overlaps(cell: &CellResults) -> Vec<f64> {
    cell.values(|trial| trial.overlap_sq)
}

/// The distinct values of a setting, as text.
pub(crate) fn listed<T: ToString>(results: &Results, setting: impl Fn(&CellResults) -> T) -> String {
    group_by(&results.cells, |cell| setting(cell).to_string())
        .into_iter()
        .map(|(value, _)| value)
        .collect::<Vec<_>>()
        .join(", ")
}

/// The size of a sweep, and how its trials ended.
pub(crate) fn provenance(results: &Results) -> String {
    let stops = group_by(results.cells.iter().flat_map(|cell| &cell.trials), |trial| {
        trial.stop.clone()
    });
    let stops: Vec<String> = stops
        .iter()
        .map(|(stop, trials)| format!("{} {stop}", trials.len()))
        .collect();
    format!(
        "d = {}. Trials a point: {}. Seed {}, precision {}, engine {}. Ends: {}.",
        listed(results, |cell| cell.settings.d),
        listed(results, |cell| cell.settings.trials),
        listed(results, |cell| cell.settings.seed),
        listed(results, |cell| cell.settings.precision),
        listed(results, |cell| cell.settings.engine),
        stops.join(", ")
    )
}

/// The mean of `field` over trials at each step that all of them recorded.
pub(crate) fn mean_path(trials: &[TrialResult], field: impl Fn(&PathPoint) -> Option<f64>) -> Vec<(f64, Estimate)> {
    let paths: Vec<&[PathPoint]> = trials
        .iter()
        .filter(|trial| !trial.diverged())
        .map(|trial| &trial.path[..])
        .collect();
    let at = |(index, point): (usize, &PathPoint)| {
        let values = paths.iter().map(|path| {
            path.get(index)
                .filter(|other| other.step == point.step)
                .and_then(&field)
        });
        Some((point.step as f64, stats::mean(&values.collect::<Option<Vec<f64>>>()?)?))
    };
    paths
        .first()
        .map(|path| path.iter().enumerate().filter_map(at).collect())
        .unwrap_or_default()
}

/// The step, interpolated, at which `field` first reaches `level`.
pub(crate) fn first_passage(path: &[PathPoint], level: f64, field: impl Fn(&PathPoint) -> Option<f64>) -> Option<f64> {
    let index = path.iter().position(|point| field(point) >= Some(level))?;
    let (before, after) = (&path[index.saturating_sub(1)], &path[index]);
    let share = if index == 0 {
        0.0
    } else {
        (level - field(before)?) / (field(after)? - field(before)?)
    };
    Some(before.step as f64 + share * (after.step - before.step) as f64)
}

/// What is needed to reach a target, or what is known when the measurements do not bracket it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Needed {
    Measured(Estimate),
    AtLeast(f64),
    AtMost(f64),
}

impl Needed {
    pub(crate) fn scaled(self, factor: f64) -> Self {
        match self {
            Self::Measured(estimate) => Self::Measured(estimate.map(|value| factor * value)),
            Self::AtLeast(bound) => Self::AtLeast(factor * bound),
            Self::AtMost(bound) => Self::AtMost(factor * bound),
        }
    }

    /// Where the mean of each group, as a monotone spline in `xs`, reaches `level`.
    pub(crate) fn crossing(xs: &[f64], groups: &[Vec<f64>], level: f64) -> Self {
        let estimate = stats::crossing(xs, groups, level);
        match estimate.value {
            f64::INFINITY => Self::AtLeast(xs.last().map_or(0.0, |&x| x)),
            f64::NEG_INFINITY => Self::AtMost(xs.first().map_or(0.0, |&x| x)),
            _ => Self::Measured(estimate),
        }
    }
}

/// What is needed against d, for several labelled series, each fitted by a + b·ln d. Bounds stay out of the fits.
pub(crate) struct LogFits {
    pub(crate) plot: Plot,
    pub(crate) table: Table,
    pub(crate) lines: Vec<(String, Option<Line>)>,
    bound_keys: [bool; 2],
}

impl LogFits {
    pub(crate) fn new(plot: Plot) -> Self {
        let table = Table::new([
            "series",
            "b",
            "b low",
            "b high",
            "a",
            "points fitted",
            "bounds left out",
        ]);
        Self {
            plot,
            table,
            lines: Vec::new(),
            bound_keys: [false; 2],
        }
    }

    pub(crate) fn add(&mut self, label: &str, color: Color, points: &[(f64, Needed)]) {
        let (mut measured, mut at_least, mut at_most) = (Vec::new(), Vec::new(), Vec::new());
        for &(d, needed) in points {
            match needed {
                Needed::Measured(estimate) => measured.push((d, estimate)),
                Needed::AtLeast(bound) => at_least.push(Datum::new(d, bound)),
                Needed::AtMost(bound) => at_most.push(Datum::new(d, bound)),
            }
        }
        self.bound_keys = [
            self.bound_keys[0] || !at_least.is_empty(),
            self.bound_keys[1] || !at_most.is_empty(),
        ];
        let line = Line::fit(
            &measured
                .iter()
                .map(|&(d, estimate)| (d.ln(), estimate))
                .collect::<Vec<_>>(),
        );
        let numbers = line.map(|line| {
            [line.slope.value, line.slope.low, line.slope.high, line.intercept].map(|value| significant(value, 3))
        });
        let counts = [measured.len(), points.len() - measured.len()].map(|count| count.to_string());
        self.table.push(
            [label.to_string()]
                .into_iter()
                .chain(numbers.unwrap_or_default())
                .chain(counts),
        );
        if let Some(line) = line {
            self.plot.add(
                Series::dashed(measured.iter().map(|&(d, _)| datum(d, line.at(d.ln()))))
                    .named(format!("fit, {label}"))
                    .colored(color),
            );
        }
        self.plot.add(
            Series::points(measured.iter().map(|&(d, estimate)| datum(d, estimate)))
                .labelled(label)
                .colored(color),
        );
        self.plot.add(Series::at_least(at_least).named(label).colored(color));
        self.plot.add(Series::at_most(at_most).named(label).colored(color));
        self.lines.push((label.into(), line));
    }

    /// The plot, the table, and a sentence that gives each slope.
    pub(crate) fn finish(mut self) -> (Plot, Table, String) {
        let keys = [
            Series::at_least([]).labelled("at least"),
            Series::at_most([]).labelled("at most"),
        ];
        keys.into_iter()
            .zip(self.bound_keys)
            .filter(|&(_, used)| used)
            .for_each(|(key, _)| self.plot.add(key));
        let slope = |(label, line): &(String, Option<Line>)| {
            format!(
                "{label}: {}",
                line.map_or("too few points".into(), |line| bracketed(line.slope))
            )
        };
        let slopes: Vec<String> = self.lines.iter().map(slope).collect();
        (
            self.plot,
            self.table,
            format!("The slope b of a + b·ln d is, for {}.", slopes.join("; for ")),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn unbracketed_targets_are_bounds_and_stay_out_of_the_fit() {
        let groups = [vec![0.2, 0.2], vec![0.4, 0.4]];
        assert_eq!(Needed::crossing(&[1.0, 2.0], &groups, 0.1), Needed::AtMost(1.0));
        assert_eq!(Needed::crossing(&[1.0, 2.0], &groups, 0.5), Needed::AtLeast(2.0));
        let exact = |d: f64| (d, Needed::Measured(Estimate::around(1.0 + 2.0 * d.ln(), 0.1)));
        let mut fits = LogFits::new(Plot::new(
            "",
            sindex_report::Axis::log2(""),
            sindex_report::Axis::linear(""),
        ));
        fits.add(
            "",
            Color::Ink,
            &[exact(2.0), exact(8.0), exact(9.0), (99.0, Needed::AtLeast(1.0))],
        );
        assert!((fits.lines[0].1.unwrap().slope.value - 2.0).abs() < 1e-12);
    }
}
