//! The population risk.

use std::borrow::Cow;
use std::sync::{Arc, Mutex};

use sindex_links::Link;

use crate::cubature::Cubature;
use crate::dense::axpy;
use crate::error::{NetworkError, require_shape};
use crate::overlaps::Overlaps;
use crate::series::{Unit, mean_square};
use crate::teacher::Teacher;

const FINE_POINTS: usize = 1 << 14;
const COARSE_POINTS: usize = 1 << 12;
/// The rules that are kept for the next risk: a fine and a coarse one. Making one takes longer than a small trial.
const KEPT_RULES: usize = 2;

/// ½·E(f(x) − g(z))² for a Gaussian x, without label noise.
///
/// The square itself is averaged over Sobol points, so its error is a share of the risk however small that is. Under a
/// wide teacher it is a Hermite series in the overlaps.
#[derive(Debug, Clone)]
pub struct Risk<'a> {
    teacher: &'a Teacher,
    student: &'a dyn Link,
    /// With the labels at its nodes. A wide teacher needs none.
    rule: Option<(Arc<Cubature>, Vec<f64>)>,
    /// Without a variance of the labels it is not, whatever a rule would give.
    is_finite: bool,
}

impl<'a> Risk<'a> {
    /// For students of this `width`, on 16,384 points.
    pub fn fine(teacher: &'a Teacher, student: &'a dyn Link, width: usize) -> Self {
        Self::new(teacher, student, width, FINE_POINTS)
    }

    /// The same on 4096 points, for the many states of a path.
    pub fn coarse(teacher: &'a Teacher, student: &'a dyn Link, width: usize) -> Self {
        Self::new(teacher, student, width, COARSE_POINTS)
    }

    fn new(teacher: &'a Teacher, student: &'a dyn Link, width: usize, points: usize) -> Self {
        let rule = teacher.as_wide().is_none().then(|| {
            let rule = shared_rule(teacher.indices() + width, points);
            let labels = teacher.labels_at(&rule.nodes);
            (rule, labels)
        });
        Self {
            teacher,
            student,
            rule,
            is_finite: teacher.has_variance(),
        }
    }

    /// The risk of one state; NaN if that has overflowed.
    pub fn at(&self, overlaps: &Overlaps) -> Result<f64, NetworkError> {
        let has_width = |(rule, _): &(Arc<Cubature>, _)| overlaps.indices() + overlaps.width() == rule.nodes.rows();
        require_shape(
            overlaps.indices() == self.teacher.indices() && self.rule.as_ref().is_none_or(has_width),
            "the overlaps must have the teacher's indices and the width that the risk was made for",
        )?;
        if !overlaps.is_finite() {
            return Ok(f64::NAN);
        }
        if !self.is_finite {
            return Ok(f64::INFINITY);
        }
        let Some((rule, labels)) = &self.rule else {
            return Ok(self.by_series(overlaps));
        };

        let (law, nodes) = (overlaps.law(), &rule.nodes);
        let labels = match &law.indices {
            Some(indices) => Cow::Owned(self.teacher.labels_at(&indices.times(nodes))),
            None => Cow::Borrowed(labels),
        };

        let fields = law.fields.times(nodes);
        let [mut activations, mut slopes, mut predictions] = [(); 3].map(|()| vec![0.0; fields.columns()]);
        for (neuron, &weight) in overlaps.readout().iter().enumerate() {
            self.student.block(fields.row(neuron), &mut activations, &mut slopes);
            axpy(weight, &activations, &mut predictions);
        }

        let misses = predictions.iter().zip(labels.iter());
        let squares: Vec<f64> = misses.map(|(prediction, label)| (prediction - label).powi(2)).collect();
        Ok(0.5 * rule.mean(&squares))
    }

    fn by_series(&self, overlaps: &Overlaps) -> f64 {
        let (student, of_teacher) = (self.student, self.teacher.as_wide().into_iter());
        let of_teacher = of_teacher.flat_map(|(link, readout)| {
            readout.iter().map(|weight| Unit {
                link: &**link,
                weight: -weight,
            })
        });
        let of_student = overlaps.readout().iter().map(|&weight| Unit { link: student, weight });
        0.5 * mean_square(
            &Vec::from_iter(of_teacher.chain(of_student)),
            &overlaps.joint_covariance(),
        )
    }
}

fn shared_rule(dimension: usize, points: usize) -> Arc<Cubature> {
    static KEPT: Mutex<Vec<Arc<Cubature>>> = Mutex::new(Vec::new());

    // No thread waits for the lock, so a process that was forked while it was held goes on without.
    let fits = |rule: &&Arc<Cubature>| (rule.nodes.rows(), rule.nodes.columns()) == (dimension, points);
    if let Some(rule) = KEPT.try_lock().ok().and_then(|kept| kept.iter().find(fits).cloned()) {
        return rule;
    }

    let rule = Arc::new(Cubature::sobol(dimension, points, 0));
    if let Ok(mut kept) = KEPT.try_lock() {
        kept.insert(0, rule.clone());
        kept.truncate(KEPT_RULES);
    }
    rule
}
