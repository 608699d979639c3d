//! Which rows have the same x, up to a factor.
//!
//! Two rows measure the same thing if their |z| are in one proportion under every θ. Two random θ show that for any kind
//! of X: for repeated rows and masks, for a mask at two exposures, and for the mirrored pixels of real masks and a real θ.

use rayon::prelude::*;
use sindex_model::Stream;

use super::partition::Partition;
use crate::operator::products::Products;
use crate::vector::{modulus, norm};

/// Sizes of about 1 are the same within this. Chance ties both sizes of two among 10⁷ rows once in 10⁴ designs.
const SAME_SIZE: f64 = 1e-9;

/// A row, and its |z| under each θ.
type Sizes = (usize, [f64; 2]);

/// The sets of rows with the same x. A row of zeros is in none.
pub(crate) fn find(products: &mut Products) -> Partition {
    let design = products.design;
    let stream = &mut Stream::new("phase points", &[]);
    let mut rows: Vec<Sizes> = (0..design.n()).map(|row| (row, [0.0; 2])).collect();

    for probe in 0..2 {
        let mut z = products.image(&design.random_coordinates(stream));
        // With one column all rows are in proportion, and only their lengths tell them apart.
        if design.rank() == 1 {
            z.iter_mut().zip(&design.gains).for_each(|(z, gain)| *z *= gain);
        }
        let typical = norm(&z) / (z.len() as f64).sqrt();
        for ((_, sizes), &z) in rows.iter_mut().zip(&z) {
            sizes[probe] = modulus(z) / typical;
        }
    }
    rows.retain(|&(row, _)| design.gains[row] > 0.0);

    let mut leaders: Vec<usize> = (0..design.n()).collect();
    for alike in ties(&mut rows, 0) {
        for same in ties(alike, 1) {
            let first = same.iter().map(|&(row, _)| row).min().unwrap_or_default();
            same.iter().for_each(|&(row, _)| leaders[row] = first);
        }
    }
    Partition::of_leaders(leaders)
}

/// The runs of several rows with the same size under one θ.
fn ties(rows: &mut [Sizes], probe: usize) -> impl Iterator<Item = &mut [Sizes]> {
    rows.par_sort_unstable_by(|a, b| a.1[probe].total_cmp(&b.1[probe]));
    rows.chunk_by_mut(move |a, b| b.1[probe] - a.1[probe] <= SAME_SIZE)
        .filter(|run| run.len() > 1)
}
