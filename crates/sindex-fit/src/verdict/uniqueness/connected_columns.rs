//! Groups of columns that share no row can change sign apart. A column whose entry of θ is zero connects nothing.

use crate::vector::rms;
use crate::verdict::informative::InformativeRows;
use crate::verdict::reason::Ambiguity;

/// Entries of the scaled `theta` count as zero up to `tolerance` of their root mean square.
pub(super) fn check(rows: &InformativeRows, theta: &[f64], tolerance: f64) -> Option<Ambiguity> {
    let least_entry = tolerance * rms(theta);
    let is_nonzero = |&column: &usize| theta[column].abs() > least_entry;
    let support: Vec<usize> = (0..theta.len()).filter(is_nonzero).collect();

    let groups = group_by_shared_rows(rows, &support);
    let apart = groups.iter().position(|&group| group != groups[0])?;
    Some(Ambiguity::SeparateColumns(support[0], support[apart]))
}

/// A number for each of `columns`, which is the same for those that a chain of shared rows connects.
fn group_by_shared_rows(rows: &InformativeRows, columns: &[usize]) -> Vec<usize> {
    let mut groups: Vec<usize> = (0..columns.len()).collect();
    let mut group_count = columns.len();
    let mut row = vec![0.0; rows.problem.x.d()];

    for index in rows.indices() {
        if group_count <= 1 {
            break;
        }
        rows.read_row(index, &mut row);
        let in_row = columns.iter().zip(&groups).filter(|&(&column, _)| row[column] != 0.0);
        let mut touched: Vec<usize> = in_row.map(|(_, &group)| group).collect();
        touched.sort_unstable();
        touched.dedup();
        if touched.len() < 2 {
            continue;
        }

        for group in &mut groups {
            if touched.binary_search(group).is_ok() {
                *group = touched[0];
            }
        }
        group_count -= touched.len() - 1;
    }
    groups
}
