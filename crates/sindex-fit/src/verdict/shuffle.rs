//! Labels that look like the real ones, and depend on no θ.
//!
//! They move only among rows of like gain, so that a fit earns nothing from strong rows having large labels.

use crate::observation::weights::typical_signals;
use crate::problem::candidate::Candidate;
use crate::problem::instance::Problem;
use crate::vector::ascending_order;

/// Groups hold √n rows, but at least this many, or too many labels would stay in place.
const LEAST_GROUP_ROWS: usize = 8;

/// Successive shuffles take these in turn.
const TRANSFERS: [Transfer; 2] = [Transfer::Unchanged, Transfer::Rescaled];

/// What happens to a label that moves to another row.
#[derive(Debug, Clone, Copy)]
enum Transfer {
    Unchanged,
    /// Its signal is scaled to the new row's gain. The strongest rows differ much even within their group.
    Rescaled,
}

pub(super) struct Shuffler<'a> {
    problem: &'a Problem<'a>,
    /// The numbers of the rows, in the order of their scales.
    order: Vec<usize>,
    typical_signals: Vec<f64>,
    /// The label of a row without signal.
    baseline: f64,
}

impl<'a> Shuffler<'a> {
    pub(super) fn new(problem: &'a Problem<'a>, fit: &Candidate) -> Self {
        let x = &problem.x.scaled;
        Self {
            problem,
            order: ascending_order(x.row_scales()),
            typical_signals: typical_signals(x, problem.response, &fit.z, fit.extras),
            baseline: problem.response.label_at_zero(fit.extras),
        }
    }

    /// The labels of shuffle number `index`.
    pub(super) fn labels(&self, index: usize) -> Vec<f64> {
        let transfer = TRANSFERS[index % TRANSFERS.len()];
        let group_rows = self.order.len().isqrt().max(LEAST_GROUP_ROWS);
        let mut stream = self.problem.shuffle_stream(index);

        let mut labels = vec![0.0; self.order.len()];
        for group in self.order.chunks(group_rows) {
            let mut sources = group.to_vec();
            stream.shuffle(&mut sources);
            for (&target, source) in group.iter().zip(sources) {
                labels[target] = self.moved_label(source, target, transfer);
            }
        }
        labels
    }

    fn moved_label(&self, source: usize, target: usize, transfer: Transfer) -> f64 {
        let label = self.problem.samples.labels[source];
        match transfer {
            Transfer::Unchanged => label,
            Transfer::Rescaled => {
                let ratio = self.typical_signals[target] / self.typical_signals[source];
                self.baseline + (label - self.baseline) * ratio
            }
        }
    }
}
