//! Labels that a plane separates. The likelihood then grows for ever along one direction of θ.

use crate::error::FitError;
use crate::observation::family::Family;
use crate::observation::shape::Shape;
use crate::operator::gram::Gram;
use crate::operator::jacobian::Jacobian;
use crate::problem::candidate::Candidate;
use crate::problem::instance::Problem;
use crate::verdict::reason::Ambiguity;

/// A label at a limit of the link counts as reached by a mean within this share of the mean label.
const REACHED: f64 = 1e-6;

/// A solver drives the separated rows to the link's limits, and the others then leave a direction of θ unseen.
pub(crate) fn check(problem: &Problem, fit: &Candidate) -> Result<Option<Ambiguity>, FitError> {
    let labels = problem.samples.labels;
    let (least, greatest) = problem.response.limits();
    let is_at_limit = |label: f64| label <= least || label >= greatest;

    // An offset moves the limits, so labels that lie beyond them are no outcomes.
    let are_at_limits = !problem.response.fits_offset && labels.iter().all(|&label| is_at_limit(label));
    let are_outcomes = problem.family != Family::Gaussian || are_at_limits;
    if problem.response.shape != Shape::Monotone || !are_outcomes {
        return Ok(None);
    }

    let slack = REACHED * problem.samples.mean_label().abs();
    let is_open = |(&label, residual): (&f64, &f64)| f64::from(!is_at_limit(label) || residual.abs() > slack);
    let open: Vec<f64> = labels.iter().zip(&fit.residuals).map(is_open).collect();
    let rows = open.iter().filter(|&&is_open| is_open == 0.0).count();
    if rows == 0 {
        return Ok(None);
    }

    let gram = Gram::new(&Jacobian::of_rows(&problem.x.scaled, open), problem.progress)?;
    Ok((gram.inverse()?.rank() < problem.x.rank()).then_some(Ambiguity::Separated { rows }))
}
