//! A θ that is not generic needs tests of its own: zeros and ties can allow a second solution that no stress shows.

use std::f64::consts::TAU;

use crate::error::PhaseError;
use crate::operator::design::{Design, Field, Structure};
use crate::problem::{Candidate, Problem};
use crate::vector::{Complex, modulus, phase};

/// Sizes are 0, or tied, within this share of their root mean square; or within this many misfits, if that is more.
const SAME_SIZE: f64 = 1e-9;
const SAME_MISFITS: f64 = 100.0;
/// Of m sizes, chance ties fewer than this many times m²·tolerance.
const CHANCE_TIES: f64 = 4.0;
/// Under masks a θ of k pixels can move if the masks repeat on them, which for random ±1 has a chance of 4^(1 − k).
const MOST_MOVABLE_PIXELS: usize = 64;
/// With two solutions alike, this many starts all end at the same one once in 4000. A small θ gets twice as many.
const CONFIRMATIONS: usize = 12;
const MOST_ENTRIES_OF_SMALL: usize = 64;
/// One start in this many must be exact.
const STARTS_PER_CONFIRMATION: usize = 5;
/// Exact solutions that differ by more than this share of Xθ are two.
const DISTINCT: f64 = 1e-3;

/// What further starts showed.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Rival {
    /// Another exact solution, at this relative distance.
    Found(f64),
    /// Too few starts were exact to say that there is none, or the labels or the masks suggest one.
    NotRuledOut,
}

/// The start of this number, which must be one that the search has not made.
pub(crate) type Restart<'a> = &'a dyn Fn(usize) -> Result<Candidate, PhaseError>;

/// Where a θ is not generic.
pub(crate) struct Pattern {
    /// For each entry, whether it is more than rounding.
    pub(crate) support: Vec<bool>,
    has_ties: bool,
    /// Whether the labels are like those of a single entry: a few values, or one for each mask. Starts seldom find that θ.
    pub(crate) has_few_values: bool,
}

impl Pattern {
    pub(crate) fn of(design: &Design, theta: &[Complex], z: &[Complex], misfit: f64) -> Self {
        let tolerance = SAME_SIZE.max(SAME_MISFITS * misfit);
        let sizes: Vec<f64> = theta
            .iter()
            .zip(&design.column_lengths)
            .map(|(entry, length)| entry.norm() * length)
            .collect();
        let least = tolerance * sindex_model::vector::norm(&sizes) / (sizes.len() as f64).sqrt();
        let support: Vec<bool> = sizes.iter().map(|&size| size > least).collect();

        let amplitudes = Ties::among(
            z.iter().zip(&design.gains).map(|(&z, gain)| modulus(z) * gain),
            tolerance,
        );
        let mut has_ties = has_tied_entries(theta, tolerance) || amplitudes.are_special;
        if design.field == Field::Complex {
            // Entries on one line through 0, as those of a real θ are, have squares of one phase.
            let lines = theta.iter().map(|&entry| phase(entry).powu(2).arg() + TAU);
            has_ties |= Ties::among(lines, tolerance).are_special;
        }

        Self {
            support,
            has_ties,
            has_few_values: design.d() > 1 && amplitudes.distinct <= design.n() / design.rows_of_frame(),
        }
    }

    pub(crate) fn nonzeros(&self) -> usize {
        self.support.iter().filter(|&&is_in| is_in).count()
    }

    /// Whether only further starts can show a second solution.
    pub(crate) fn needs_starts(&self, structure: Structure) -> bool {
        let is_special = self.has_ties || self.nonzeros() < self.support.len();
        match structure {
            Structure::Generic => false,
            Structure::Masks => is_special && self.nonzeros() <= MOST_MOVABLE_PIXELS,
            Structure::Arbitrary => is_special,
        }
    }
}

/// Entries may be in any units, so their sizes are compared as logarithms, which are moved clear of 0.
fn has_tied_entries(theta: &[Complex], tolerance: f64) -> bool {
    let logs = theta.iter().map(|entry| entry.norm().max(f64::MIN_POSITIVE).ln());
    let least = logs.clone().fold(f64::INFINITY, f64::min);
    Ties::among(logs.map(|log| log - least + 1.0), tolerance).are_special
}

struct Ties {
    distinct: usize,
    /// Whether one of the sizes is 0, or more are tied than chance would make.
    are_special: bool,
}

impl Ties {
    /// For one size or more.
    fn among(sizes: impl Iterator<Item = f64>, tolerance: f64) -> Self {
        let mut sizes: Vec<f64> = sizes.collect();
        let count = sizes.len() as f64;
        let gap = tolerance * sindex_model::vector::norm(&sizes) / count.sqrt();
        sizes.sort_unstable_by(f64::total_cmp);

        let ties = sizes.windows(2).filter(|pair| pair[1] - pair[0] <= gap).count();
        Self {
            distinct: sizes.len() - ties,
            are_special: sizes[0] <= gap || ties as f64 > CHANCE_TIES * count * count * tolerance,
        }
    }
}

/// Starts again, from the start `first` on, until enough starts have found the same θ or one has found another.
pub(crate) fn search(
    problem: &Problem,
    found: &Candidate,
    first: usize,
    restart: Restart,
) -> Result<Option<Rival>, PhaseError> {
    let is_small = problem.design.d() <= MOST_ENTRIES_OF_SMALL;
    let needed = if is_small { 2 * CONFIRMATIONS } else { CONFIRMATIONS };

    let mut confirmations = 0;
    for index in first..first + STARTS_PER_CONFIRMATION * needed {
        let candidate = restart(index)?;
        if !candidate.is_exact() {
            continue;
        }

        let distance = problem.distance(&candidate.coordinates, &found.coordinates);
        if distance > DISTINCT {
            return Ok(Some(Rival::Found(distance)));
        }
        confirmations += 1;
        if confirmations == needed {
            return Ok(None);
        }
    }
    Ok(Some(Rival::NotRuledOut))
}
