//! Defects that show in the data before any fit.

use crate::problem::instance::Problem;
use crate::verdict::reason::Defect;

/// Why no fit at all could determine θ, if that is so.
pub(crate) fn find_defect(problem: &Problem) -> Option<Defect> {
    let Problem { x, labels, .. } = problem;
    let d = x.d();
    let rank = x.rank();

    let unknowns = d + problem.response.fitted_extras();
    if x.n() <= unknowns {
        return Some(Defect::TooFewRows { n: x.n(), unknowns });
    }
    if let Some(column) = x.scaled.column_scales().iter().position(|&scale| scale == 0.0) {
        return Some(Defect::ZeroColumn { column, rank, d });
    }
    if rank < d {
        return Some(Defect::DependentColumns { rank, d });
    }
    if labels.iter().all(|&label| label == labels[0]) {
        return Some(Defect::EqualLabels);
    }
    None
}
