//! The theory that is laid over a sweep's curves, where it applies.

use sindex_lab::{CellResults, Loss, Method, Registry, Resolved, Start};

use crate::reduce::spectral::{finite_overlap_curve, limit_curve};

/// The optional settings under which the prediction may hold.
const UNDERSTANDS: &[&str] = &["teacher_prior", "rule", "eta_schedule", "weight_decay", "decay"];

/// The overlap² that spectral theory predicts for a cell, where its trials end at A*'s top eigenvector. There is none
/// for a link that this program does not know.
pub(super) fn predicted_overlap_sq(cell: &CellResults, registry: &Registry) -> Option<f64> {
    let settings = &cell.settings;
    let is_noiseless_model = settings.data.is_none() && settings.noise == 0.0;
    let is_understood = settings.options_set().first_beyond(UNDERSTANDS).is_none();
    let stays_at_spectral_start = settings.init == Start::Spectral && settings.steps == 0;
    let ends_at_top_eigenvector = stays_at_spectral_start || is_power_method(settings);
    if !is_noiseless_model || !is_understood || !ends_at_top_eigenvector {
        return None;
    }

    let link = registry.find_link(&settings.link).ok()?;
    let (_, largest_label) = link.range();
    // Unbounded labels have no limit that a finite d is close to.
    let curve = if largest_label.is_infinite() && !settings.is_limit() {
        finite_overlap_curve(&*link, settings.d, &[settings.delta])
    } else {
        limit_curve(&*link, &[settings.delta], |limit| limit.overlap_sq)
    };
    Some(curve.ok()?.first()?.y)
}

/// Whether each step multiplies θ by I + ηA*.
fn is_power_method(settings: &Resolved) -> bool {
    settings.student == "quadratic"
        && settings.loss == Loss::Correlation
        && settings.method != Method::Sgd
        && settings.is_plain_descent()
}
