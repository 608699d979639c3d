//! From the given rows to pooled ones: equal rows become one with a count, and each row gets its unit.

use sindex_model::vector::{dot, sum};

use crate::error::{FitError, check_entries};
use crate::observation::family::Family;
use crate::samples::given::Samples;
use crate::samples::pooled::{Columns, Grouping, Pooled, Subset};
use crate::samples::repeats::{Points, joined, renumbered};
use crate::vector::{entrywise, gathered, times};

/// Rows are held out in this many parts.
pub(crate) const FOLDS: usize = 5;
/// An experiment cannot spare any of its points if it has no more than this, or than this many for each unknown.
const FEW_POINTS: usize = 9;
const FEW_POINTS_PER_UNKNOWN: f64 = 1.5;

/// Pooled rows, and the way back to the given ones.
pub(crate) struct Pool<'a> {
    subset: Subset<'a>,
    /// For each given row that repeats an earlier one, the numbers of that one and of itself.
    repeats: Vec<(usize, usize)>,
}

/// Given rows that are equal in everything.
#[derive(Clone, Copy)]
struct Cell {
    /// The first of them.
    row: usize,
    /// The number of their x.
    point: usize,
    group: Option<usize>,
    label: f64,
    precision: f64,
    count: f64,
}

impl Cell {
    fn order(&self, other: &Self) -> std::cmp::Ordering {
        (self.point.cmp(&other.point))
            .then(self.label.total_cmp(&other.label))
            .then(self.precision.total_cmp(&other.precision))
            .then(self.group.cmp(&other.group))
    }
}

impl<'a> Pool<'a> {
    /// For samples that have been checked. Rows of weight or count 0 are left out.
    pub(crate) fn new(samples: Samples<'a>, family: Family) -> Result<Self, FitError> {
        let mut cells = single_cells(samples)?;
        let repeats = merge(&mut cells, samples);
        let grouping = grouping(&cells, samples.x.d());
        let has_replicates = has_replicates(&cells);
        if let Grouping::Designed { .. } = grouping {
            cells = cells.into_iter().flat_map(split_among_folds).collect();
        }
        let units = units(&cells, grouping);

        // Back in the given order, X need not be copied if no row repeats.
        let mut by_row: Vec<(usize, usize)> = cells.iter().map(|cell| cell.row).zip(0..).collect();
        by_row.sort_unstable();
        let order: Vec<usize> = by_row.into_iter().map(|(_, cell)| cell).collect();
        let (cells, units) = (gathered(&cells, &order), gathered(&units, &order));
        if cells.len() != samples.x.n() {
            // Later steps would name a bad value by its place in the copy.
            check_entries(samples.x, cells.iter().map(|cell| cell.row))?;
        }

        let column = |read: fn(&Cell) -> f64| -> Vec<f64> { cells.iter().map(read).collect() };
        let mut precisions = column(|cell| cell.precision);
        if family == Family::Gaussian && are_equal(&precisions) {
            precisions.fill(1.0);
        }
        let counts = column(|cell| cell.count);
        let repeated = if has_replicates {
            counts.clone()
        } else {
            as_copies(&counts)
        };

        let columns = Columns {
            labels: column(|cell| cell.label),
            weights: unless_ones(entrywise(&precisions, &repeated)),
            precisions: unless_ones(precisions),
            counts: unless_ones(counts).filter(|_| has_replicates),
            units,
            grouping,
            numbers: cells.iter().map(|cell| samples.number_of(cell.row)).collect(),
        };
        let rows = cells.iter().map(|cell| cell.row).collect();
        Ok(Self {
            subset: Subset::new(samples.x, rows, columns)?,
            repeats,
        })
    }

    pub(crate) fn samples(&self) -> Pooled<'_> {
        self.subset.samples()
    }

    /// The `numbers` of some pooled rows, and those of the given rows that repeat them, in order.
    pub(crate) fn with_repeats(&self, mut numbers: Vec<usize>) -> Vec<usize> {
        numbers.sort_unstable();
        numbers.dedup();
        let repeats = self
            .repeats
            .iter()
            .filter(|(first, _)| numbers.binary_search(first).is_ok());
        let mut all: Vec<usize> = repeats.map(|&(_, repeat)| repeat).collect();
        all.extend(numbers);
        all.sort_unstable();
        all
    }
}

/// One for each row that counts, in the order of their x.
fn single_cells(samples: Samples) -> Result<Vec<Cell>, FitError> {
    let are_whole = |values: &[f64]| values.iter().all(|value| value.fract() == 0.0);
    let are_outcomes = samples.labels.iter().all(|&label| label == 0.0 || label == 1.0);

    let n = samples.labels.len();
    let (mut precisions, mut counts) = (vec![1.0; n], vec![1.0; n]);
    for (factors, may_count) in [(samples.weights, are_outcomes), (samples.counts, true)] {
        match factors {
            Some(factors) if may_count && are_whole(factors) => counts = entrywise(&counts, factors),
            Some(factors) => precisions = entrywise(&precisions, factors),
            None => {}
        }
    }

    let rows: Vec<usize> = (0..n).filter(|&row| precisions[row] * counts[row] > 0.0).collect();
    if rows.is_empty() {
        return Err(FitError::ZeroWeights);
    }
    let cell = |(row, point): (usize, usize)| Cell {
        row,
        point,
        group: samples.groups.map(|groups| groups[row]),
        label: samples.labels[row] + 0.0,
        precision: precisions[row],
        count: counts[row],
    };
    Ok(Points::new(samples.x, rows).numbered().map(cell).collect())
}

/// Makes one of equal cells, and returns [`Pool::repeats`].
fn merge(cells: &mut Vec<Cell>, samples: Samples) -> Vec<(usize, usize)> {
    let mut repeats = Vec::new();
    cells.sort_by(Cell::order);
    cells.dedup_by(|later, first| {
        let is_same = later.order(first).is_eq();
        if is_same {
            first.count += later.count;
            repeats.push((samples.number_of(first.row), samples.number_of(later.row)));
        }
        is_same
    });
    repeats
}

/// Whether some x comes with different labels. If none does, a row that repeats is a copy and no new observation.
fn has_replicates(cells: &[Cell]) -> bool {
    let differ = |pair: &[Cell]| pair[0].point == pair[1].point && pair[0].label != pair[1].label;
    cells.windows(2).any(differ)
}

fn grouping(cells: &[Cell], d: usize) -> Grouping {
    let points = cells.last().map_or(0, |cell| cell.point + 1);
    let are_few = points <= FEW_POINTS || points as f64 <= FEW_POINTS_PER_UNKNOWN * (d + 1) as f64;

    if cells.iter().any(|cell| cell.group.is_some()) {
        Grouping::Given
    } else if points == cells.len() {
        Grouping::None
    } else if are_few && has_replicates(cells) {
        Grouping::Designed { points }
    } else {
        Grouping::SameX
    }
}

/// A cell's observations in parts, one for each fold, which differ in size by one at most.
fn split_among_folds(cell: Cell) -> impl Iterator<Item = Cell> {
    let size = move |part: usize| ((cell.count - part as f64) / FOLDS as f64).ceil();
    let parts = (0..FOLDS).map(size).filter(|&count| count > 0.0);
    parts.map(move |count| Cell { count, ..cell })
}

fn units(cells: &[Cell], grouping: Grouping) -> Vec<usize> {
    let points: Vec<usize> = cells.iter().map(|cell| cell.point).collect();
    match grouping {
        Grouping::None | Grouping::SameX => points,
        Grouping::Designed { .. } => (0..cells.len()).collect(),
        Grouping::Given => {
            let groups = renumbered(cells.iter().filter_map(|cell| cell.group));
            let joined = joined(&groups, &points);
            // Where every subject gets the same doses, joining them would leave nothing to hold out.
            let may_join = largest_unit(&joined) <= largest_unit(&groups).max(cells.len() / FOLDS);
            if may_join { joined } else { groups }
        }
    }
}

fn largest_unit(units: &[usize]) -> usize {
    let mut sizes = vec![0; units.len()];
    units.iter().for_each(|&unit| sizes[unit] += 1);
    sizes.into_iter().max().unwrap_or(0)
}

/// Copies weigh a row and tell nothing new, so their weights are scaled to sum to Kish's effective number of rows.
fn as_copies(counts: &[f64]) -> Vec<f64> {
    if are_equal(counts) {
        return vec![1.0; counts.len()];
    }
    times(counts, sum(counts) / dot(counts, counts))
}

fn are_equal(values: &[f64]) -> bool {
    values.iter().all(|&value| value == values[0])
}

fn unless_ones(values: Vec<f64>) -> Option<Vec<f64>> {
    values.iter().any(|&value| value != 1.0).then_some(values)
}
