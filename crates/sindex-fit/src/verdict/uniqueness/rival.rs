//! Looks for a rival: a θ other than ± the fitted one that gives each informative row the same |z|.
//!
//! A rival is fixed by its signs on a basis of d rows. For few columns all patterns are tried, which is a proof.

use sindex_model::vector::{axpy, dot};

use crate::error::FitError;
use crate::operator::products::Products;
use crate::vector::{rms, times};
use crate::verdict::informative::InformativeRows;
use crate::verdict::reason::Ambiguity;
use crate::verdict::uniqueness::dual_basis::dual_basis;

/// Up to this many columns every pattern is tried, which is at most half a million.
const MOST_COLUMNS: usize = 20;
/// On a ±1 design, a θ with one or two nonzero entries can have them moved or swapped. It gives this many |z|.
const SUSPECT_SIZES: usize = 2;

/// Entries of the scaled `z` count as equal up to `tolerance` of their root mean square.
pub(super) fn check(rows: &InformativeRows, z: &[f64], tolerance: f64) -> Result<Option<Ambiguity>, FitError> {
    if rows.problem.x.d() <= MOST_COLUMNS {
        let has_rival = has_rival(rows, z, tolerance * rms(z))?;
        return Ok(has_rival.then_some(Ambiguity::RivalSigns));
    }
    let is_suspect = rows.distinct_sizes(z, tolerance) <= SUSPECT_SIZES;
    Ok(is_suspect.then_some(Ambiguity::TwoLabelValues))
}

/// A set of flips, with a bit for each.
#[derive(Clone, Copy)]
struct Pattern(u32);

impl Pattern {
    /// All sets of `flips` flips but the empty one.
    fn all(flips: usize) -> impl Iterator<Item = Self> {
        (1..1 << flips).map(Self)
    }

    /// Those of `items`, one for each flip, that are in the set.
    fn select<T>(self, items: &[T]) -> impl Iterator<Item = &T> {
        let chosen = items
            .iter()
            .enumerate()
            .filter(move |(flip, _)| self.0 & (1 << flip) != 0);
        chosen.map(|(_, item)| item)
    }
}

/// A row that refuted a pattern. Such rows refute nearly all later ones, without a pass over X.
struct Witness {
    row: usize,
    /// What each flip subtracts from its z.
    effects: Vec<f64>,
}

fn has_rival(rows: &InformativeRows, z: &[f64], slack: f64) -> Result<bool, FitError> {
    let x = rows.problem.x;
    let flips = sign_flips(rows, z, slack)?;
    let changes_size = |row: usize, z_change: f64| ((z[row] - z_change).abs() - z[row].abs()).abs() > slack;
    let mut witnesses: Vec<Witness> = Vec::new();

    for pattern in Pattern::all(flips.len()) {
        let refutes = |witness: &Witness| changes_size(witness.row, pattern.select(&witness.effects).sum());
        if witnesses.iter().any(refutes) {
            continue;
        }

        rows.problem.progress.check()?;
        let mut theta_change = vec![0.0; x.d()];
        for flip in pattern.select(&flips) {
            axpy(1.0, flip, &mut theta_change);
        }
        let z_changes = x.design().forward(&theta_change)?;
        let Some(row) = rows.indices().find(|&row| changes_size(row, z_changes[row])) else {
            return Ok(true);
        };

        let mut entries = vec![0.0; x.d()];
        rows.read_row(row, &mut entries);
        let effects = flips.iter().map(|flip| dot(flip, &entries)).collect();
        witnesses.push(Witness { row, effects });
    }
    Ok(false)
}

/// For each row of a basis, what flipping its sign alone subtracts from θ.
fn sign_flips(rows: &InformativeRows, z: &[f64], slack: f64) -> Result<Vec<Vec<f64>>, FitError> {
    let basis = dual_basis(rows)?;
    let with_a_sign = basis.iter().filter(|row| z[row.index].abs() > slack);
    // The first keeps its sign, as −θ is no rival.
    let flipped = with_a_sign.skip(1);
    Ok(flipped.map(|row| times(&row.dual, 2.0 * z[row.index])).collect())
}
