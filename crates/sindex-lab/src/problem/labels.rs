//! The labels of drawn rows.

use std::sync::{Mutex, PoisonError};

use sindex_model::{Design, GroupMap};
use sindex_network::Teacher;

use crate::error::LabError;
use crate::settings::Plan;

/// Those that each of some `teachers`, one after another, gives the rows of `design`, without noise.
pub(super) fn clean_labels(plan: &Plan, design: &mut dyn Design, teachers: &[f64]) -> Result<Vec<Vec<f64>>, LabError> {
    let (n, indices) = (design.n(), plan.settings.indices);
    let count = teachers.len() / (indices * design.d());
    if !plan.settings.has_wide_teacher() {
        let mut z = vec![0.0; count * indices * n];
        design.mul(teachers, &mut z)?;
        return Ok(z.chunks(indices * n).map(|z| plan.teacher.labels(z)).collect());
    }

    let labels = Mutex::new(vec![vec![0.0; n]; count]);
    let by_blocks = ByBlocks {
        teacher: &plan.teacher,
        labels,
    };
    design.scan_groups(teachers, &by_blocks, &mut vec![0.0; count])?;
    Ok(by_blocks.labels.into_inner().unwrap_or_else(PoisonError::into_inner))
}

/// Labels a block of rows at a time, since all indices of a wide teacher would take as much memory as X.
struct ByBlocks<'a> {
    teacher: &'a Teacher,
    labels: Mutex<Vec<Vec<f64>>>,
}

impl GroupMap for ByBlocks<'_> {
    fn width(&self) -> usize {
        self.teacher.indices()
    }

    fn sum_count(&self) -> usize {
        1
    }

    fn apply(&self, group: usize, first_row: usize, z: &mut [f64], _sums: &mut [f64]) {
        let found = self.teacher.labels(z);
        let mut labels = self.labels.lock().unwrap_or_else(PoisonError::into_inner);
        labels[group][first_row..][..found.len()].copy_from_slice(&found);
    }
}

/// Clean `labels` as a trial sees them. So many successive ones are `sharing` each draw of the noise.
pub(super) fn observed(plan: &Plan, trial: usize, mut labels: Vec<f64>, sharing: usize) -> Result<Vec<f64>, LabError> {
    let (noise, mut stream) = (plan.settings.noise, plan.model()?.stream("noise", trial));
    for rows in labels.chunks_mut(sharing) {
        // Adding 0 turns a label of −0 into 0.
        let offset = if noise > 0.0 { noise * stream.normal() } else { 0.0 };
        rows.iter_mut().for_each(|label| *label += offset);
    }
    if plan.is_coarse {
        clip_tails(&mut labels);
    }
    Ok(labels)
}

/// A limit may rest on labels so large that no repeat has any, and fewer rows alone hardly show that. So a coarse run also
/// lacks its largest few.
fn clip_tails(labels: &mut [f64]) {
    const CLIPPED: usize = 8;

    let mut sizes: Vec<f64> = labels.iter().map(|label| label.abs()).collect();
    let Some(place) = sizes.len().checked_sub(CLIPPED + 1) else {
        return;
    };
    let (_, &mut most, _) = sizes.select_nth_unstable_by(place, f64::total_cmp);
    labels.iter_mut().for_each(|label| *label = label.min(most).max(-most));
}
