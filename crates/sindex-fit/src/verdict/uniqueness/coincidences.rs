//! What makes a θ special: entries of θ or of z that are zero, or equal in size.
//!
//! Each kind confines θ to a subspace. If θ is generic within that, the stress matrix finds its rivals there.

use sindex_model::Stream;
use sindex_model::vector::{axpy, normalize};
use sindex_spectral::Symmetric;

use crate::error::FitError;
use crate::operator::dense::Dense;
use crate::operator::products::Products;
use crate::vector::{ascending_order, gathered, rms};
use crate::verdict::reason::Ambiguity;
use crate::verdict::uniqueness::accident::ROUNDING;
use crate::verdict::uniqueness::rival::Solution;

/// Coincidences that chance gives less often than this are taken seriously at once.
const NEGLIGIBLE_CHANCE: f64 = 1e-3;
/// Otherwise it takes twice as many as chance gives, and this many more.
const EXCESS_OVER_CHANCE: f64 = 4.0;
/// A direction meets the constraints if its eigenvalue in their Gram matrix is below this.
const NULL_EIGENVALUE: f64 = 1e-10;
const BLOCK_ROWS: usize = 2048;
/// On a ±1 design, a θ with one or two nonzero entries can have them moved or swapped. It gives this many |z|.
const SUSPECT_SIZES: usize = 2;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    ZeroEntries,
    EqualEntries,
    ZeroLabels,
    EqualLabels,
}

impl Kind {
    pub(super) fn ambiguity(self) -> Ambiguity {
        match self {
            Self::ZeroEntries => Ambiguity::JoinedByZeros,
            _ => Ambiguity::RivalSigns,
        }
    }
}

/// The places of some values, grouped by size.
struct Sizes {
    zeros: Vec<usize>,
    /// Of the others, from the least.
    groups: Vec<Vec<usize>>,
}

impl Sizes {
    /// Sizes count as equal up to `tolerance` of themselves. Only `places` are looked at.
    fn new(
        values: &[f64],
        places: impl Iterator<Item = usize>,
        is_zero: impl Fn(usize) -> bool,
        tolerance: f64,
    ) -> Self {
        let (zeros, others): (Vec<usize>, Vec<usize>) = places.partition(|&place| is_zero(place));
        let sizes: Vec<f64> = others.iter().map(|&place| values[place].abs()).collect();

        let order = ascending_order(&sizes);
        let groups = order.chunk_by(|&smaller, &larger| sizes[larger] - sizes[smaller] <= tolerance * sizes[larger]);
        Self {
            zeros,
            groups: groups.map(|group| gathered(&others, group)).collect(),
        }
    }

    /// Enough pairs of equal size to imply all others.
    fn ties(&self) -> impl Iterator<Item = [usize; 2]> {
        let neighbours = self.groups.iter().flat_map(|group| group.windows(2));
        neighbours.map(|pair| [pair[0], pair[1]])
    }

    fn tied_pairs(&self) -> f64 {
        self.groups.iter().map(|group| pairs_among(group.len())).sum()
    }

    fn all_pairs(&self) -> f64 {
        pairs_among(self.groups.iter().map(Vec::len).sum())
    }
}

fn pairs_among(count: usize) -> f64 {
    (count * count.saturating_sub(1) / 2) as f64
}

fn exceeds_chance(count: f64, expected: f64) -> bool {
    let is_rare = expected < NEGLIGIBLE_CHANCE && count > 0.0;
    is_rare || count > 2.0 * expected + EXCESS_OVER_CHANCE
}

pub(super) struct Coincidences<'a> {
    solution: &'a Solution<'a>,
    /// θ for the columns as they were given, in whose units it may have ties.
    theta: Vec<f64>,
    entries: Sizes,
    labels: Sizes,
    /// Pairs of rows with the same |z| that are not copies of each other.
    tied_rows: f64,
    kinds: Vec<Kind>,
}

impl<'a> Coincidences<'a> {
    pub(super) fn of(solution: &'a Solution<'a>) -> Result<Self, FitError> {
        let Solution {
            rows, fit, tolerance, ..
        } = *solution;
        let x = rows.problem.x;

        let theta = x.scaled.unscale_theta(&fit.theta);
        let least_entry = tolerance * rms(&fit.theta);
        let entries = Sizes::new(
            &theta,
            0..x.d(),
            |column| fit.theta[column].abs() <= least_entry,
            tolerance,
        );

        let is_zero = |row: usize| !solution.has_sign(row);
        let labels = Sizes::new(&fit.z, rows.indices(), is_zero, tolerance);
        let mut probe = x.design().forward(&Stream::new("copied rows", &[]).direction(x.d()))?;
        probe
            .iter_mut()
            .enumerate()
            .for_each(|(row, z)| *z *= x.scaled.gain(row));
        let copies = Sizes::new(&probe, rows.indices(), is_zero, ROUNDING);
        let tied_rows = (labels.tied_pairs() - copies.tied_pairs()).max(0.0);

        let found = [
            (Kind::ZeroEntries, !entries.zeros.is_empty()),
            (
                Kind::EqualEntries,
                exceeds_chance(entries.tied_pairs(), tolerance * entries.all_pairs()),
            ),
            (
                Kind::ZeroLabels,
                exceeds_chance(labels.zeros.len() as f64, tolerance * rows.count() as f64),
            ),
            (
                Kind::EqualLabels,
                exceeds_chance(tied_rows, tolerance * labels.all_pairs()),
            ),
        ];
        let kinds = found
            .into_iter()
            .filter_map(|(kind, is_found)| is_found.then_some(kind));
        Ok(Self {
            solution,
            theta,
            entries,
            labels,
            tied_rows,
            kinds: kinds.collect(),
        })
    }

    pub(super) fn kinds(&self) -> &[Kind] {
        &self.kinds
    }

    pub(super) fn are_none(&self) -> bool {
        self.kinds.is_empty()
    }

    pub(super) fn leave_two_values(&self) -> bool {
        self.labels.groups.len() + usize::from(!self.labels.zeros.is_empty()) <= SUSPECT_SIZES
    }

    /// How often two different rows have the same |z|, as they do if X and θ hold few digits.
    pub(super) fn chance_of_tie(&self) -> f64 {
        (self.tied_rows / self.labels.all_pairs().max(1.0)).max(self.solution.tolerance)
    }

    /// Rows that span the scaled θ with these coincidences; none if that is a line, which holds no rival.
    pub(super) fn subspace(&self, kind: Kind) -> Result<Option<Dense>, FitError> {
        let basis = match kind {
            Kind::ZeroEntries => self.spanned_by(self.entries.groups.iter().flat_map(|group| group.chunks(1))),
            Kind::EqualEntries => self.spanned_by(self.entries.groups.iter().map(Vec::as_slice)),
            Kind::ZeroLabels => self.keeping_labels(&[])?,
            Kind::EqualLabels => self.keeping_labels(&self.labels.ties().collect::<Vec<_>>())?,
        };
        (basis.len() > 1)
            .then(|| Dense::of_rows(self.theta.len(), &basis))
            .transpose()
    }

    /// The part of θ in each group of columns.
    fn spanned_by<'g>(&self, groups: impl Iterator<Item = &'g [usize]>) -> Vec<Vec<f64>> {
        let column_scales = self.solution.rows.problem.x.scaled.column_scales();
        let part = |group: &[usize]| {
            let mut part = vec![0.0; self.theta.len()];
            for &column in group {
                part[column] = self.theta[column].signum() / column_scales[column];
            }
            normalize(&mut part);
            part
        };
        groups.map(part).collect()
    }

    /// A basis of the θ that have z = 0 where this one has, and keep the `ties`.
    fn keeping_labels(&self, ties: &[[usize; 2]]) -> Result<Vec<Vec<f64>>, FitError> {
        let x = &self.solution.rows.problem.x.scaled;
        let zeros = &self.labels.zeros;
        let mut other = vec![0.0; x.d()];

        let mut read_constraint = |index: usize, constraint: &mut [f64]| {
            let Some(tie) = index.checked_sub(zeros.len()) else {
                return x.read_row(zeros[index], 1.0, constraint);
            };
            let [first, second] = ties[tie];
            let sign = |row: usize| self.solution.z[row].signum();
            x.read_row(first, sign(first), constraint);
            x.read_row(second, sign(second) * x.gain(second) / x.gain(first), &mut other);
            axpy(-1.0, &other, constraint);
        };

        // There may be a constraint for each row of X, so they are summed a block at a time.
        let mut gram = vec![0.0; x.d() * x.d()];
        let count = zeros.len() + ties.len();
        for first in (0..count).step_by(BLOCK_ROWS) {
            let rows = BLOCK_ROWS.min(count - first);
            let block = Dense::from_fn(rows, x.d(), |index, row| read_constraint(first + index, row))?;
            axpy(1.0, block.weighted_gram(&vec![1.0; rows]).entries(), &mut gram);
        }

        // Scaled rows have a squared length of d.
        let pairs = Symmetric::from_fn(x.d(), |row, column| gram[row * x.d() + column] / x.d() as f64).eigenpairs()?;
        let least = NULL_EIGENVALUE * pairs.first().map_or(1.0, |pair| pair.value.max(1.0));
        Ok(pairs
            .into_iter()
            .filter(|pair| pair.value < least)
            .map(|pair| pair.vector)
            .collect())
    }
}
