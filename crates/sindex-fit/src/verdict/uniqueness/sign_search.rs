//! Tries every pattern of signs on a basis of rows, and drops a branch as soon as a dependent row refutes it.
//!
//! Where it ends, this is a proof for any θ. It always does for 20 columns, and mostly for a sparse X.

use sindex_model::vector::dot;

use crate::error::FitError;
use crate::problem::candidate::Candidate;
use crate::vector::gathered;
use crate::verdict::uniqueness::elimination::{Elimination, eliminate};
use crate::verdict::uniqueness::rival::Solution;

/// The search gives up after this many multiplications, which take a fraction of a second.
const MOST_WORK: usize = 300_000_000;
/// What a product with one row costs besides its multiplications.
const WORK_OF_A_ROW: usize = 20;

pub(super) enum Found {
    Rival(Candidate),
    Nothing,
    TooManyPatterns,
}

/// A sign that is still to be tried.
struct Branch {
    level: usize,
    is_flipped: bool,
    /// Whether this or an earlier sign is flipped.
    has_flip: bool,
}

pub(super) fn search(solution: &Solution) -> Result<Found, FitError> {
    if let Some(sample) = solution.rows.sample() {
        match search_among(solution, &sample)? {
            Some(Found::Nothing) => return Ok(Found::Nothing),
            None if !solution.rows.look_sparse() => return Ok(Found::TooManyPatterns),
            _ => {}
        }
    }
    let rows: Vec<usize> = solution.rows.indices().collect();
    Ok(search_among(solution, &rows)?.unwrap_or(Found::TooManyPatterns))
}

/// None if these rows give no checks to search by.
fn search_among(solution: &Solution, rows: &[usize]) -> Result<Option<Found>, FitError> {
    let has_sign: Vec<bool> = rows.iter().map(|&row| solution.has_sign(row)).collect();
    let elimination = eliminate(solution, rows, &has_sign)?;
    elimination
        .map(|elimination| try_patterns(solution, rows, &has_sign, &elimination))
        .transpose()
}

fn try_patterns(
    solution: &Solution,
    rows: &[usize],
    has_sign: &[bool],
    elimination: &Elimination,
) -> Result<Found, FitError> {
    // The first sign is kept, as −θ is no rival.
    let levels = &elimination.levels;
    let first_sign = levels.iter().position(|level| has_sign[level.pivot]);
    let branches_at = |level: usize, has_flip: bool| {
        let may_flip = has_sign[levels[level].pivot] && Some(level) != first_sign;
        let signs = [false, true]
            .into_iter()
            .filter(move |&is_flipped| may_flip || !is_flipped);
        signs.map(move |is_flipped| Branch {
            level,
            is_flipped,
            has_flip: has_flip || is_flipped,
        })
    };

    let mut change = Change::new(elimination, gathered(&solution.z, rows), solution.slack);
    let mut pending: Vec<Branch> = branches_at(0, false).collect();
    while let Some(branch) = pending.pop() {
        if change.work > MOST_WORK {
            return Ok(Found::TooManyPatterns);
        }
        if !change.extend(&branch) {
            continue;
        }

        if branch.level + 1 < levels.len() {
            pending.extend(branches_at(branch.level + 1, branch.has_flip));
        } else if branch.has_flip {
            let mut is_flipped = vec![false; solution.z.len()];
            rows.iter()
                .enumerate()
                .for_each(|(place, &row)| is_flipped[row] = change.flips(place));
            // A pattern that passes every check and then fails has met rounding, and nothing is proved.
            return Ok(solution
                .flipped(&is_flipped)?
                .map_or(Found::TooManyPatterns, Found::Rival));
        }
    }
    Ok(Found::Nothing)
}

/// What a rival subtracts from θ, along the axes of the levels so far. That must be 0 or 2z in each row.
struct Change<'a> {
    elimination: &'a Elimination,
    z: Vec<f64>,
    slack: f64,
    coordinates: Vec<f64>,
    work: usize,
}

impl<'a> Change<'a> {
    fn new(elimination: &'a Elimination, z: Vec<f64>, slack: f64) -> Self {
        Self {
            elimination,
            z,
            slack,
            coordinates: Vec::new(),
            work: 0,
        }
    }

    /// Goes back to the branch's level and sets its sign. False if a check refutes that.
    fn extend(&mut self, branch: &Branch) -> bool {
        let level = &self.elimination.levels[branch.level];
        self.coordinates.truncate(branch.level);

        let wanted = if branch.is_flipped {
            2.0 * self.z[level.pivot]
        } else {
            0.0
        };
        let missing = wanted - self.in_row(level.pivot);
        self.coordinates
            .push(missing / self.elimination.coordinates.row(level.pivot)[branch.level]);

        !branch.has_flip || level.checks.iter().all(|&row| self.keeps_size(row))
    }

    fn keeps_size(&mut self, row: usize) -> bool {
        let z = self.z[row];
        ((z - self.in_row(row)).abs() - z.abs()).abs() <= self.slack
    }

    fn flips(&mut self, row: usize) -> bool {
        self.in_row(row).abs() > self.z[row].abs()
    }

    fn in_row(&mut self, row: usize) -> f64 {
        let known = self.coordinates.len();
        self.work += known + WORK_OF_A_ROW;
        dot(&self.elimination.coordinates.row(row)[..known], &self.coordinates)
    }
}
