//! A sweep as the x at which a result reaches a level, against d.

use sindex_lab::CellResults;
use sindex_lab::stats::Estimate;
use sindex_report::{Axis, Plot};

use crate::error::FigureError;
use crate::plots::sweep::bars::Bars;
use crate::plots::sweep::caveats::{limits_left_out, lost_bars, lost_trials};
use crate::plots::sweep::grid::varying_keys;
use crate::plots::sweep::layout::{Layout, Placed};
use crate::plots::sweep::measure::{Measure, Reading};
use crate::plots::sweep::picture::Picture;
use crate::reduce::group::{distinct, group_by};
use crate::reduce::law::Law;
use crate::reduce::log_fits::LogFits;
use crate::reduce::needed::{Needed, NeededAt};

pub(super) fn draw(mut layout: Layout, measure: Measure, level: f64, law: Law) -> Result<Picture, FigureError> {
    // d runs along the axis here, so it tells no curves apart.
    layout.curve_keys.retain(|key| key != "d");

    let x_key = layout.x.key();
    let is_varied = varying_keys(layout.results).iter().any(|key| key == x_key);
    if !is_varied || x_key == "d" {
        let problem = "the sweep needs an axis besides d, such as delta, along which the level is reached";
        return Err(FigureError::refusal("threshold", problem));
    }

    let title = format!(
        "The {} at which {} reaches {level}",
        layout.x_symbol(),
        measure.typical_name()
    );
    let y_axis = match law {
        Law::Log => Axis::linear(layout.x_symbol()),
        Law::Power => Axis::log10(layout.x_symbol()),
    };
    let mut fits = LogFits::new(Plot::new(&title, Axis::log2("dimension d"), y_axis)).with_law(law);
    for group in layout.groups() {
        let points = crossings(&layout, group.cells.clone(), measure, level);
        fits.add(group.name_or_measured(), group.color, &points);
    }

    let summary = fits.finish();
    let caveats = [
        lost_bars(layout.results, measure, Bars::Interval),
        &lost_trials(layout.results, measure),
        limits_left_out(layout.results),
    ]
    .concat();
    let caption = format!("{title}; bars are 95% intervals. {}{caveats}", summary.slopes);
    Ok(Picture::new(summary.plot, caption).with_laws(law, &summary.coefficients))
}

/// The crossing in each dimension of which something is known, in increasing d.
fn crossings<'a>(layout: &Layout<'a>, cells: Vec<&'a CellResults>, measure: Measure, level: f64) -> Vec<NeededAt> {
    let read = |(d, cells): (usize, Vec<&'a CellResults>)| (d, Curve::of(&layout.along_x(&cells), measure));
    let finite = cells.into_iter().filter(|cell| !cell.settings.is_limit());
    let curves: Vec<(usize, Curve)> = group_by(finite, |cell| cell.settings.d).into_iter().map(read).collect();

    // More of most settings helps, and more noise harms; but a curve that crosses the level shows its own way.
    let expected = if measure.falls() == (layout.x.key() == "noise") {
        Trend::Rising
    } else {
        Trend::Falling
    };
    let seen = distinct(curves.iter().filter_map(|(_, curve)| curve.trend_across(level)));
    let trend = if let [only] = seen[..] { only } else { expected };

    let crossing = |(d, curve): &(usize, Curve)| {
        let needed = curve.crossing(level, trend)?;
        Some(NeededAt { d: *d, needed })
    };
    let mut points: Vec<NeededAt> = curves.iter().filter_map(crossing).collect();
    points.sort_by_key(|point| point.d);
    points
}

/// How a measure changes as x grows.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Trend {
    Rising,
    Falling,
}

/// The readings in one dimension, in increasing x.
struct Curve(Vec<(f64, Reading)>);

impl Curve {
    fn of(cells: &[Placed], measure: Measure) -> Self {
        let read = |placed: &Placed| (placed.x, measure.of_cell(placed.cell));
        Self(cells.iter().map(read).collect())
    }

    /// Its trend, if it starts and ends on different sides of `level`.
    fn trend_across(&self, level: f64) -> Option<Trend> {
        let mut sides = self.0.iter().filter_map(|&(_, reading)| is_above(reading, level));
        match (sides.next()?, sides.next_back()?) {
            (false, true) => Some(Trend::Rising),
            (true, false) => Some(Trend::Falling),
            _ => None,
        }
    }

    fn crossing(&self, level: f64, trend: Trend) -> Option<Needed> {
        // A crossing is sought on a rising curve.
        let (rising, rising_level): (fn(Estimate) -> Estimate, f64) = match trend {
            Trend::Rising => (std::convert::identity, level),
            Trend::Falling => (Estimate::negated, -level),
        };
        let value_at = |&(x, reading): &(f64, Reading)| Some((x, rising(reading.estimate()?)));
        let values: Vec<(f64, Estimate)> = self.0.iter().filter_map(value_at).collect();

        let censored_above = self
            .0
            .iter()
            .filter(|&&(_, reading)| reading.estimate().is_none() && is_above(reading, level) == Some(true));
        let mut censored_above = censored_above.map(|&(x, _)| x);
        let needed = Needed::crossing(&values, rising_level);

        // A bound beyond the level says on which side its cell lies, and never where between cells the level is.
        match (needed, trend) {
            (Some(Needed::Measured(found)), _) if self.has_gap_around(found.value) => {
                let mut reached = values.iter().map(|&(x, _)| x);
                reached.find(|&x| x >= found.value).map(Needed::AtMost)
            }
            (None | Some(Needed::AtLeast(_)), Trend::Rising) => censored_above.next().map(Needed::AtMost).or(needed),
            (None, Trend::Falling) => censored_above.next_back().map(Needed::AtLeast),
            _ => needed,
        }
    }

    /// Whether a cell next to `x` has no value.
    fn has_gap_around(&self, x: f64) -> bool {
        let (before, after) = self.0.split_at(self.0.partition_point(|&(place, _)| place < x));
        let mut neighbours = before.last().into_iter().chain(after.first());
        neighbours.any(|(_, reading)| reading.estimate().is_none())
    }
}

/// `None` if the reading does not tell.
fn is_above(reading: Reading, level: f64) -> Option<bool> {
    match reading {
        Reading::AtLeast(bound) => (bound >= level).then_some(true),
        reading => Some(reading.estimate()?.value >= level),
    }
}
