//! The path from a finite overlap, as a problem that the ordinary engines can run.

use sindex_model::{AxisGaussian, Design, RowLaw, Stream};
use sindex_optim::Trial;

use crate::error::MeanFieldError;
use crate::limit::MeanField;
use crate::rows::MirroredRows;

/// A design, labels, a teacher and a start, in coordinates: θ* is the first axis, and the start lies in the first two.
///
/// Any full-batch engine of [`sindex_optim::Optimizer`] runs it, with a rule that commutes with rotations.
///
/// ```
/// use sindex_links::Hard;
/// use sindex_losses::{Correlation, Geometry, Objective};
/// use sindex_mean_field::MeanField;
/// use sindex_model::Stream;
/// use sindex_optim::{GradientStep, Optimizer};
///
/// let link = Hard::new(8.0)?;
/// let mut problem = MeanField::new(&link, 6.0, 20_000)?.path_problem(0.3, 1.0, 40, Stream::new("example", &[0]))?;
/// let (design, trial) = problem.parts();
/// let optimizer = Optimizer::new(Objective::new(&link, &Correlation), 40);
/// let outcomes = optimizer.descend(design, &GradientStep::new(0.1, Geometry::Sphere), &[trial])?;
/// assert!(outcomes[0].last.overlap_sq > Some(0.6));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct PathProblem {
    design: AxisGaussian,
    labels: Vec<f64>,
    teacher: Vec<f64>,
    start: Vec<f64>,
}

impl PathProblem {
    /// What an engine takes. The design remembers its products, so it serves one run.
    pub fn parts(&mut self) -> (&mut dyn Design, Trial<'_>) {
        let trial = Trial::new(&self.labels, &self.start).with_teacher(&self.teacher);
        (&mut self.design, trial)
    }
}

impl MeanField<'_> {
    /// A start of this `radius` with the cosine `overlap` to θ*. A run that needs more than `gradients` new directions
    /// ends with [`Stop::Memory`](sindex_optim::Stop::Memory); one of small steps needs far fewer than it has steps.
    pub fn path_problem(
        &self,
        overlap: f64,
        radius: f64,
        gradients: usize,
        stream: Stream,
    ) -> Result<PathProblem, MeanFieldError> {
        MeanFieldError::unless(overlap.abs() <= 1.0, "the overlap", "from −1 to 1", overlap)?;
        MeanFieldError::unless(radius > 0.0 && radius.is_finite(), "the radius", "positive", radius)?;

        let MirroredRows { fields, labels } = MirroredRows::draw(self, &mut stream.branch(0))?;
        let (rows, axes) = (fields.len(), Self::axes(gradients));
        let dimension = rows as f64 / self.delta;
        let mut design = AxisGaussian::new(rows, dimension, axes, self.precision, RowLaw::Twins, stream.branch(1))?;
        design.open_given(&fields)?;
        design.open_random()?;

        let across = (1.0 - overlap * overlap).sqrt();
        Ok(PathProblem {
            teacher: design.vector(&[1.0])?,
            start: design.vector(&[radius * overlap, radius * across])?,
            design,
            labels,
        })
    }
}
