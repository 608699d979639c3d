//! Where each cell of a sweep goes: in which curve, and at which x.

use sindex_lab::{CellResults, Registry, Results};
use sindex_report::Color;

use crate::plots::sweep::bars::Bars;
use crate::plots::sweep::formula::AxisFormula;
use crate::plots::sweep::grid::{coordinate, is_numeric, spelled};
use crate::plots::sweep::measure::Reading;
use crate::reduce::group::group_by;
use crate::reduce::words::setting_symbol;

/// The colours that [`Color::Category`] has before they repeat.
const CATEGORY_COLORS: usize = 8;

/// What runs along the horizontal axis.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum Horizontal {
    /// The steps of recorded paths.
    Step,
    /// The trials of one cell.
    Trial,
    /// A numeric setting.
    Setting(String),
}

impl Horizontal {
    /// The name in a request.
    pub(super) fn key(&self) -> &str {
        match self {
            Self::Step => "step",
            Self::Trial => "trial",
            Self::Setting(key) => key,
        }
    }
}

/// A sweep with its axes chosen.
pub(super) struct Layout<'a> {
    pub(super) results: &'a Results,
    pub(super) x: Horizontal,
    /// What x, and the result, are taken through before they are drawn.
    pub(super) x_formula: Option<AxisFormula>,
    pub(super) y_formula: Option<AxisFormula>,
    /// The settings that tell curves apart.
    pub(super) curve_keys: Vec<String>,
    pub(super) bars: Bars,
    /// Where the cells' links are looked up.
    pub(super) registry: &'a Registry,
}

/// The cells of one curve: at least one.
pub(super) struct Group<'a> {
    /// Empty if nothing tells it from others.
    pub(super) name: String,
    pub(super) color: Color,
    pub(super) cells: Vec<&'a CellResults>,
}

impl Group<'_> {
    pub(super) fn name_or_measured(&self) -> &str {
        if self.name.is_empty() { "measured" } else { &self.name }
    }
}

/// A cell at its place on the horizontal axis.
pub(super) struct Placed<'a> {
    pub(super) x: f64,
    pub(super) cell: &'a CellResults,
}

impl<'a> Layout<'a> {
    /// The cells of each curve.
    pub(super) fn groups(&self) -> Vec<Group<'a>> {
        let mut groups = group_by(&self.results.cells, |cell| self.curve_name(cell));
        if self.has_ordered_curves() {
            let value = |cells: &[&CellResults]| coordinate(cells[0], &self.curve_keys[0]).unwrap_or(f64::NAN);
            groups.sort_by(|a, b| value(&a.1).total_cmp(&value(&b.1)));
        }
        let count = groups.len();
        let is_shaded = self.has_ordered_curves() || count > CATEGORY_COLORS;

        let mut colored = Vec::new();
        for (index, (name, cells)) in groups.into_iter().enumerate() {
            let color = if is_shaded {
                Color::Ordered(index, count)
            } else {
                Color::Category(index)
            };
            colored.push(Group { name, color, cells });
        }
        colored
    }

    /// Where a value of the setting, or a step, lies on the horizontal axis.
    pub(super) fn shown_x(&self, cell: &CellResults, x: f64) -> f64 {
        self.x_formula.as_ref().map_or(x, |formula| formula.at(cell, x))
    }

    /// Whether it is against steps that were recorded evenly in ln t.
    pub(super) fn is_in_log_time(&self) -> bool {
        let is_in_log_time = |cell: &CellResults| cell.settings.record_per_doubling.is_some();
        self.x == Horizontal::Step && self.results.cells.iter().all(is_in_log_time)
    }

    /// The start has no place in logarithmic time.
    pub(super) fn shows_step(&self, step: f64) -> bool {
        step > 0.0 || !self.is_in_log_time()
    }

    /// A value of the result on the vertical axis.
    pub(super) fn shown_y(&self, cell: &CellResults, y: f64) -> f64 {
        self.y_formula.as_ref().map_or(y, |formula| formula.at(cell, y))
    }

    pub(super) fn shown_reading(&self, cell: &CellResults, reading: Reading) -> Reading {
        self.y_formula
            .as_ref()
            .map_or(reading, |formula| formula.of_reading(cell, reading))
    }

    /// The name of the horizontal axis in a sentence.
    pub(super) fn x_symbol(&self) -> &str {
        match (&self.x_formula, self.x.key()) {
            (Some(formula), _) => &formula.text,
            (None, "link") => "M",
            (None, key) => setting_symbol(key),
        }
    }

    /// The cells that have an x, in its order.
    pub(super) fn along_x(&self, cells: &[&'a CellResults]) -> Vec<Placed<'a>> {
        let place = |&cell: &&'a CellResults| {
            let x = self.shown_x(cell, coordinate(cell, self.x.key())?);
            x.is_finite().then_some(Placed { x, cell })
        };
        let mut placed: Vec<Placed> = cells.iter().filter_map(place).collect();
        placed.sort_by(|a, b| a.x.total_cmp(&b.x));
        placed
    }

    /// The label of the cell's series, and its values of the curve keys.
    fn curve_name(&self, cell: &CellResults) -> String {
        let mut parts = Vec::from_iter(cell.label.clone());
        for key in &self.curve_keys {
            if let Some(value) = spelled(cell, key) {
                parts.push(format!("{} = {value}", setting_symbol(key)));
            }
        }
        parts.join(", ")
    }

    /// Whether one number alone tells the curves apart.
    fn has_ordered_curves(&self) -> bool {
        let has_series = self.results.cells.first().is_some_and(|cell| cell.label.is_some());
        match &self.curve_keys[..] {
            [key] => !has_series && is_numeric(self.results, key),
            _ => false,
        }
    }
}
