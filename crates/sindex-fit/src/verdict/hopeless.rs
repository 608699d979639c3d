//! Defects that show in the data before any fit.

use crate::problem::instance::Problem;
use crate::verdict::reason::Defect;

/// Why no fit at all could determine θ, if that is so.
pub(crate) fn find_defect(problem: &Problem) -> Option<Defect> {
    let x = problem.x;
    let d = x.d();
    let rank = x.rank();

    if x.n() <= unknowns(problem) {
        return Some(too_few_rows(problem));
    }
    if rank < d && problem.centres.is_some() {
        return Some(Defect::DependentWithIntercept { rank, d });
    }
    if let Some(column) = x.scaled.column_scales().iter().position(|&scale| scale == 0.0) {
        return Some(Defect::ZeroColumn { column, rank, d });
    }
    if rank < d {
        return Some(Defect::DependentColumns { rank, d });
    }
    equal_labels(problem.samples.labels)
}

pub(crate) fn equal_labels(labels: &[f64]) -> Option<Defect> {
    labels
        .iter()
        .all(|&label| label == labels[0])
        .then_some(Defect::EqualLabels)
}

pub(crate) fn too_few_rows(problem: &Problem) -> Defect {
    Defect::TooFewRows {
        n: problem.x.n(),
        unknowns: unknowns(problem),
    }
}

fn unknowns(problem: &Problem) -> usize {
    problem.x.d() + problem.response.fitted_extras()
}
