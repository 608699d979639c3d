//! Which rows are held out together.

use sindex_model::Stream;

use crate::problem::Problem;
use crate::rows::partition::Partition;

/// Phase retrieval fails abruptly for lack of rows, so a fold takes only one in this many of the points to spare.
const SPARE_POINTS_PER_HELD: usize = 6;
/// More points would not tell more.
const LARGEST_FOLD: usize = 4096;
/// Folds are fitted until this many points have been held out, or there have been this many folds.
const ENOUGH_POINTS: usize = 100;
const MOST_FOLDS: usize = 8;

pub(super) struct Fold {
    /// The rows that are predicted.
    pub(super) held: Vec<usize>,
    /// The rows that the fit must not see: those, and any with the x or the group of one of them.
    pub(super) unseen: Vec<usize>,
}

pub(super) struct Folds<'a> {
    pub(super) folds: Vec<Fold>,
    /// The sets of rows that were dealt whole.
    pub(super) units: &'a Partition,
}

impl<'a> Folds<'a> {
    /// Some of `rows`, by groups if there are any, and otherwise by points.
    pub(super) fn new(problem: &Problem<'a>, rows: &[usize]) -> Self {
        let pool = problem.pool;
        if pool.groups.joins_rows() {
            let by_groups = Self::of_units(problem, rows, pool.groups);

            // Where every group has the same masks, none can be held out without taking the masks from the others.
            let used = problem.used_rows().count();
            let takes_others = |fold: &Fold| fold.unseen.len() - fold.held.len() > used - fold.unseen.len();
            if !(pool.points.joins_rows() && by_groups.folds.iter().any(takes_others)) {
                return by_groups;
            }
        }
        Self::of_units(problem, rows, pool.points)
    }

    fn of_units(problem: &Problem, rows: &[usize], units: &'a Partition) -> Self {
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
        let count = ENOUGH_POINTS.div_ceil(fold_points).min(MOST_FOLDS);
        Self {
            folds: std::iter::from_fn(next_fold).take(count).collect(),
            units,
        }
    }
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
