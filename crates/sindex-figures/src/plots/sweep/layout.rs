//! Where each cell of a sweep goes: in which curve, and at which x.

use sindex_lab::{CellResults, Registry, Results};
use sindex_report::Color;

use crate::plots::sweep::grid::{coordinate, is_numeric, spelled};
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
    /// The settings that tell curves apart.
    pub(super) curve_keys: Vec<String>,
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

/// A cell at its place on the horizontal axis.
pub(super) struct Placed<'a> {
    pub(super) x: f64,
    pub(super) cell: &'a CellResults,
}

impl<'a> Layout<'a> {
    /// The cells of each curve.
    pub(super) fn groups(&self) -> Vec<Group<'a>> {
        let groups = group_by(&self.results.cells, |cell| self.curve_name(cell));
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

    /// The cells that have an x, in its order.
    pub(super) fn along_x(&self, cells: &[&'a CellResults]) -> Vec<Placed<'a>> {
        let place = |&cell: &&'a CellResults| {
            let x = coordinate(cell, self.x.key())?;
            Some(Placed { x, cell })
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
