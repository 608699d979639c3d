//! The population risk.

use std::borrow::Cow;

use sindex_links::Link;

use crate::cubature::Cubature;
use crate::error::{NetworkError, require_shape};
use crate::overlaps::Overlaps;
use crate::teacher::Teacher;

const COARSE_POINTS: usize = 1 << 12;
/// The most entries of a fine rule, which takes fewer points above 64 dimensions.
const MOST_ENTRIES: usize = 1 << 22;

/// ½·E(f(x) − g(z))² for a Gaussian x, without label noise.
///
/// The square itself is averaged over Sobol points, so its error is a share of the risk however small that is.
#[derive(Debug, Clone)]
pub struct Risk<'a> {
    teacher: &'a Teacher,
    student: &'a dyn Link,
    rule: Cubature,
    labels: Vec<f64>,
}

impl<'a> Risk<'a> {
    /// For students of this `width`, on up to 65,536 points.
    pub fn fine(teacher: &'a Teacher, student: &'a dyn Link, width: usize) -> Self {
        let affordable = MOST_ENTRIES / teacher.indices().saturating_add(width);
        Self::new(teacher, student, width, affordable.next_power_of_two())
    }

    /// The same on 4096 points, for the many states of a path.
    pub fn coarse(teacher: &'a Teacher, student: &'a dyn Link, width: usize) -> Self {
        Self::new(teacher, student, width, COARSE_POINTS)
    }

    fn new(teacher: &'a Teacher, student: &'a dyn Link, width: usize, points: usize) -> Self {
        let rule = Cubature::sobol(teacher.indices() + width, points, 0);
        Self {
            teacher,
            student,
            labels: teacher.labels_at(&rule.nodes),
            rule,
        }
    }

    /// The risk of one state; NaN if that has overflowed.
    pub fn at(&self, overlaps: &Overlaps) -> Result<f64, NetworkError> {
        let nodes = &self.rule.nodes;
        require_shape(
            overlaps.indices() == self.teacher.indices() && overlaps.indices() + overlaps.width() == nodes.rows(),
            "the overlaps must have the teacher's indices and the width that the risk was made for",
        )?;
        if !overlaps.is_finite() {
            return Ok(f64::NAN);
        }

        let law = overlaps.law();
        let labels = match &law.indices {
            Some(indices) => Cow::Owned(self.teacher.labels_at(&indices.times(nodes))),
            None => Cow::Borrowed(&self.labels),
        };

        let fields = law.fields.times(nodes);
        let (mut activations, mut slopes) = (fields.clone(), fields.clone());
        self.student
            .block(fields.entries(), activations.entries_mut(), slopes.entries_mut());

        let predictions = activations.weighted_sum(overlaps.readout());
        let misses = predictions.iter().zip(labels.iter());
        let squares: Vec<f64> = misses.map(|(prediction, label)| (prediction - label).powi(2)).collect();
        Ok(0.5 * self.rule.mean(&squares))
    }
}
