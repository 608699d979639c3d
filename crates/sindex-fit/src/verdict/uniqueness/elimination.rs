//! Gram-Schmidt on the rows, in an order that makes other rows dependent early.
//!
//! Each pivot row leaves a sign open, and each row that the pivots so far span is a check on those signs. Sparse and
//! grouped designs reach checks after a few pivots, in whatever basis they are given.

use sindex_model::Stream;
use sindex_model::vector::{dot, norm, project_out};

use crate::error::FitError;
use crate::operator::dense::Dense;
use crate::vector::{ascending_order, times};
use crate::verdict::uniqueness::rival::Solution;

/// So many pivots may follow each other without a check, which is half a million patterns of signs.
pub(super) const MOST_FREE_SIGNS: usize = 20;
/// Elimination is not tried if n·d², its work, is above this.
const MOST_WORK: usize = 4_000_000_000;
/// Nor if X has more entries than this, as it is held twice.
const MOST_ENTRIES: usize = 1 << 25;
/// A pivot's distance from the earlier ones is at least this share of the greatest, or errors would grow.
const LEAST_PIVOT: f64 = 0.05;

/// A pivot, and the rows that become dependent with it. All are places among the rows that are eliminated.
pub(super) struct Level {
    pub(super) pivot: usize,
    pub(super) checks: Vec<usize>,
}

pub(super) struct Elimination {
    pub(super) levels: Vec<Level>,
    /// Each row along the axes that the pivots open. Entries past a row's level are 0.
    pub(super) coordinates: Dense,
}

/// None if the rows are too many, or have too few dependencies to check signs by. `has_sign` marks the rows with z ≠ 0.
pub(super) fn eliminate(
    solution: &Solution,
    rows: &[usize],
    has_sign: &[bool],
) -> Result<Option<Elimination>, FitError> {
    let (n, d) = (has_sign.len(), solution.rows.problem.x.d());
    if n * d > MOST_ENTRIES || n * d * d > MOST_WORK {
        return Ok(None);
    }

    let mut rest = Remainders::new(solution, rows)?;
    let mut coordinates = Dense::from_fn(n, d, |_, _| ())?;
    let mut levels = Vec::new();
    let mut free_signs = 0;

    for axis in 0..d {
        solution.rows.problem.progress.check()?;
        let pivot = if d <= MOST_FREE_SIGNS {
            rest.farthest()
        } else {
            rest.most_telling(has_sign)
        };
        let Some(pivot) = pivot else {
            return Ok(None);
        };
        let mut checks = rest.remove(pivot, |row, coordinate| coordinates.row_mut(row)[axis] = coordinate);
        checks.retain(|&row| row != pivot);

        free_signs = if checks.is_empty() {
            free_signs + usize::from(has_sign[pivot])
        } else {
            0
        };
        if free_signs > MOST_FREE_SIGNS {
            return Ok(None);
        }
        levels.push(Level { pivot, checks });
    }
    Ok(Some(Elimination { levels, coordinates }))
}

/// What the pivots so far leave of each row.
struct Remainders {
    parts: Dense,
    lengths: Vec<f64>,
    /// The rows with something left.
    open: Vec<usize>,
    negligible_length: f64,
    /// A random direction, along which parallel parts have equal cosines.
    probe: Vec<f64>,
    tolerance: f64,
}

impl Remainders {
    fn new(solution: &Solution, rows: &[usize]) -> Result<Self, FitError> {
        let parts = solution.rows.dense(rows)?;
        Ok(Self {
            lengths: parts.rows().map(norm).collect(),
            open: (0..parts.n()).collect(),
            // Scaled rows have a length of √d.
            negligible_length: solution.tolerance * (parts.d() as f64).sqrt(),
            probe: Stream::new("parallel rows", &[]).direction(parts.d()),
            tolerance: solution.tolerance,
            parts,
        })
    }

    fn farthest(&self) -> Option<usize> {
        self.open
            .iter()
            .copied()
            .max_by(|&a, &b| self.lengths[a].total_cmp(&self.lengths[b]))
    }

    /// A row that opens no sign; or else the one that brings the most checks; or else the nearest.
    fn most_telling(&self, has_sign: &[bool]) -> Option<usize> {
        let least_length = LEAST_PIVOT * self.lengths[self.farthest()?];
        let by_length = |a: &usize, b: &usize| self.lengths[*a].total_cmp(&self.lengths[*b]);
        let sound: Vec<usize> = self
            .open
            .iter()
            .copied()
            .filter(|&row| self.lengths[row] >= least_length)
            .collect();

        let without_sign = sound.iter().copied().filter(|&row| !has_sign[row]).max_by(by_length);
        without_sign
            .or_else(|| self.most_parallel(&sound).into_iter().max_by(by_length))
            .or_else(|| sound.iter().copied().min_by(by_length))
    }

    /// The largest set of two or more of `rows` whose parts are parallel, or an empty one.
    fn most_parallel(&self, rows: &[usize]) -> Vec<usize> {
        let cosine = |&row: &usize| dot(self.parts.row(row), &self.probe).abs() / self.lengths[row];
        let cosines: Vec<f64> = rows.iter().map(cosine).collect();

        let order = ascending_order(&cosines);
        let sets = order.chunk_by(|&a, &b| cosines[b] - cosines[a] <= self.tolerance * cosines[b]);
        let largest = sets.filter(|set| set.len() > 1).max_by_key(|set| set.len());
        largest.unwrap_or_default().iter().map(|&place| rows[place]).collect()
    }

    /// Takes the pivot's direction out of each open row, tells `record` how much, and returns the rows that close.
    fn remove(&mut self, pivot: usize, mut record: impl FnMut(usize, f64)) -> Vec<usize> {
        let axis = times(self.parts.row(pivot), self.lengths[pivot].recip());
        for &row in &self.open {
            record(row, project_out(&axis, self.parts.row_mut(row)));
            self.lengths[row] = norm(self.parts.row(row));
        }

        let (closed, open) = self
            .open
            .iter()
            .partition(|&&row| self.lengths[row] <= self.negligible_length);
        self.open = open;
        closed
    }
}
