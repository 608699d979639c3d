//! Picks d rows that are far from dependent, and inverts them: Gram-Schmidt with pivoting.

use sindex_model::vector::{axpy, dot, normalize, project_out};

use crate::error::FitError;
use crate::operator::products::Products;
use crate::vector::times;
use crate::verdict::informative::InformativeRows;

/// A second pass of Gram-Schmidt removes what rounding left of the first.
const ORTHOGONALISATION_PASSES: usize = 2;

pub(super) struct BasisRow {
    pub(super) index: usize,
    /// The scaled θ that gives z = 1 on this row, and 0 on the others of the basis.
    pub(super) dual: Vec<f64>,
}

/// For rows of full rank.
pub(super) fn dual_basis(rows: &InformativeRows) -> Result<Vec<BasisRow>, FitError> {
    let x = rows.problem.x;
    let mut design = x.design();
    let read = |index: usize| {
        let mut row = vec![0.0; x.d()];
        rows.read_row(index, &mut row);
        row
    };

    // An orthonormal basis of the rows chosen so far, and each row's squared distance from their span.
    let mut axes: Vec<Vec<f64>> = Vec::new();
    let mut distances_sq: Vec<f64> = (0..x.n()).map(read).map(|row| dot(&row, &row)).collect();
    let mut basis: Vec<BasisRow> = Vec::new();

    for _ in 0..x.d() {
        let farthest = rows
            .indices()
            .max_by(|&a, &b| distances_sq[a].total_cmp(&distances_sq[b]));
        let Some(index) = farthest else {
            break;
        };
        let row = read(index);

        let mut axis = orthogonal_part(&row, &axes);
        let distance = normalize(&mut axis);
        for (distance_sq, along) in distances_sq.iter_mut().zip(design.forward(&axis)?) {
            *distance_sq -= along * along;
        }

        // The earlier duals must vanish on the new row too.
        let dual = times(&axis, distance.recip());
        for earlier in &mut basis {
            axpy(-dot(&row, &earlier.dual), &dual, &mut earlier.dual);
        }
        basis.push(BasisRow { index, dual });
        axes.push(axis);
    }
    Ok(basis)
}

fn orthogonal_part(row: &[f64], axes: &[Vec<f64>]) -> Vec<f64> {
    let mut rest = row.to_vec();
    for _ in 0..ORTHOGONALISATION_PASSES {
        for axis in axes {
            project_out(axis, &mut rest);
        }
    }
    rest
}
