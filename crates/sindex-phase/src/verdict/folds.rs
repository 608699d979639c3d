//! Which rows are held out together.

use std::borrow::Cow;

use sindex_model::Stream;

use crate::operator::design::Design;
use crate::problem::Problem;
use crate::rows::partition::Partition;

/// Phase retrieval fails abruptly for lack of rows, so a fold takes only one in this many of the points to spare.
pub(crate) const SPARE_POINTS_PER_HELD: usize = 6;
/// More points would not tell more.
const LARGEST_FOLD: usize = 4096;
/// Each costs a fit, so there are no more however few points they hold.
const MOST_FOLDS: usize = 8;
/// A speckle of this many pixels across makes neighbours alike.
const LEAST_SPECKLE: f64 = 1.5;
/// The side of a patch, in speckles.
const PATCH_SPECKLES: f64 = 3.0;

/// Folds are dealt until there are so many, and they hold so many points.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Enough {
    pub(crate) folds: usize,
    pub(crate) points: usize,
}

pub(crate) struct Fold {
    /// The rows that are predicted.
    pub(crate) held: Vec<usize>,
    /// The rows that the fit must not see: those, and any with the x or the group of one of them.
    pub(crate) unseen: Vec<usize>,
}

pub(crate) struct Folds<'a> {
    pub(crate) folds: Vec<Fold>,
    /// The sets of rows that were dealt whole.
    pub(crate) units: Cow<'a, Partition>,
}

impl<'a> Folds<'a> {
    /// Some of `rows`, by groups if there are any, and otherwise by patches or points. Any θ predicts a row of zeros, so
    /// those are in none.
    pub(crate) fn of_lit_rows(problem: &Problem<'a>, rows: &[usize], enough: Enough) -> Self {
        let rows: &Vec<usize> = &rows
            .iter()
            .copied()
            .filter(|&row| problem.design.gains[row] > 0.0)
            .collect();
        let pool = problem.pool;
        if pool.groups.joins_rows() {
            let by_groups = Self::of_units(problem, rows, Cow::Borrowed(pool.groups), enough);

            // Where every group has the same masks, none can be held out without taking the masks from the others.
            let used = problem.used_rows().count();
            let takes_others = |fold: &Fold| fold.unseen.len() - fold.held.len() > used - fold.unseen.len();
            if !(pool.points.joins_rows() && by_groups.folds.iter().any(takes_others)) {
                return by_groups;
            }
        }
        Self::of_units(
            problem,
            rows,
            patches(problem.design).map_or(Cow::Borrowed(pool.points), Cow::Owned),
            enough,
        )
    }

    pub(crate) fn held_rows(&self) -> usize {
        self.folds.iter().map(|fold| fold.held.len()).sum()
    }

    /// Whether each leaves more rows than there are unknowns.
    pub(crate) fn leave_enough_rows(&self, problem: &Problem) -> bool {
        let used = problem.used_rows().count();
        self.folds
            .iter()
            .all(|fold| used - fold.unseen.len() > problem.design.unknowns())
    }

    fn of_units(problem: &Problem, rows: &[usize], units: Cow<'a, Partition>, enough: Enough) -> Self {
        let points = problem.pool.points.among(rows.iter().copied()).len();
        let spare = points.saturating_sub(problem.design.unknowns());
        let fold_points = (spare / SPARE_POINTS_PER_HELD).clamp(1, LARGEST_FOLD);
        let fold_rows = fold_points * rows.len() / points.max(1);

        let mut sizes = vec![0; problem.design.n()];
        rows.iter().for_each(|&row| sizes[units.of(row)] += 1);
        let mut order = units.among(rows.iter().copied());
        Stream::new("phase folds", &[problem.seed]).shuffle(&mut order);

        let mut order = order.into_iter();
        let next_fold = || {
            let mut is_held = vec![false; sizes.len()];
            let mut filled = 0;
            while filled < fold_rows
                && let Some(unit) = order.next()
            {
                is_held[unit] = true;
                filled += sizes[unit];
            }
            (filled > 0).then(|| Fold::new(problem, rows, |row| is_held[units.of(row)]))
        };
        let count = enough.points.div_ceil(fold_points).clamp(enough.folds, MOST_FOLDS);
        Self {
            folds: std::iter::from_fn(next_fold).take(count).collect(),
            units,
        }
    }
}

/// Rectangles of a few speckles, if the frames are oversampled. There any θ that fits a pixel's neighbours predicts it.
fn patches(design: &Design) -> Option<Partition> {
    let frame = design.frame?;
    let sides = frame.speckle.map(|pixels| {
        if pixels < LEAST_SPECKLE {
            1
        } else {
            (PATCH_SPECKLES * pixels).round() as usize
        }
    });
    let [height, width] = frame.shape;

    let corner = |row: usize| row - row / width % height % sides[0] * width - row % width % sides[1];
    (sides != [1, 1]).then(|| Partition::of_leaders((0..design.n()).map(corner).collect()))
}

impl Fold {
    fn new(problem: &Problem, rows: &[usize], is_held: impl Fn(usize) -> bool) -> Self {
        let points = problem.pool.points;
        let held: Vec<usize> = rows.iter().copied().filter(|&row| is_held(row)).collect();

        let mut is_held_point = vec![false; problem.design.n()];
        held.iter().for_each(|&row| is_held_point[points.of(row)] = true);
        let is_unseen = |&row: &usize| is_held(row) || is_held_point[points.of(row)];
        Self {
            unseen: problem.used_rows().filter(is_unseen).collect(),
            held,
        }
    }
}
