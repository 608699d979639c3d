//! The rows' coordinates, as a design that the ordinary engines can run on.

use sindex_model::{AxisGaussian, Precision, RowLaw, Stream};

use crate::error::MeanFieldError;
use crate::limit::MeanField;
use crate::rows::stratified_sizes;

/// X at d = ∞ for a run that takes at most `gradients` new directions. One of small steps takes far fewer than it has steps.
///
/// θ* is the first axis, and the start may lie in the first two. Rows come in pairs that differ only in the sign of
/// ⟨x, θ*⟩. Under an even link they cancel each other's pull on an overlap of 0, which would otherwise be of order 1/√rows.
/// Any full-batch engine of [`sindex_optim::Optimizer`] runs on it, with a rule that commutes with rotations and draws no noise.
///
/// ```
/// use sindex_links::{Hard, Link};
/// use sindex_losses::{Correlation, Geometry, Objective};
/// use sindex_model::{Design, Precision, Stream};
/// use sindex_optim::{GradientStep, Optimizer, Trial};
///
/// let mut x = sindex_mean_field::in_coordinates(20_000, 6.0, 40, Precision::F32, &Stream::new("example", &[0]))?;
/// let (teacher, start) = (x.vector(&[1.0])?, x.vector(&[0.3, 0.95])?);
/// let (link, mut y) = (Hard::new(8.0)?, vec![0.0; 20_000]);
/// x.mul(&teacher, &mut y)?;
/// y.iter_mut().for_each(|y| *y = link.at(*y)[0]);
///
/// let trial = Trial::new(&y, &start).with_teacher(&teacher);
/// let optimizer = Optimizer::new(Objective::new(&link, &Correlation), 40);
/// let outcomes = optimizer.descend(&mut x, &GradientStep::new(0.1, Geometry::Sphere), &[trial])?;
/// assert!(outcomes[0].last.overlap_sq > Some(0.6));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn in_coordinates(
    rows: usize,
    delta: f64,
    gradients: usize,
    precision: Precision,
    stream: &Stream,
) -> Result<AxisGaussian, MeanFieldError> {
    MeanField::check_size(delta, rows)?;
    let sizes = stratified_sizes(rows / 2, &mut stream.branch(0))?;
    let fields: Vec<f64> = sizes.into_iter().flat_map(|size| [size, -size]).collect();

    let (dimension, axes) = (fields.len() as f64 / delta, MeanField::axes(gradients));
    let mut design = AxisGaussian::new(
        fields.len(),
        dimension,
        axes,
        precision,
        RowLaw::Twins,
        stream.branch(1),
    )?;
    design.open_given(&fields)?;
    design.open_random()?;
    Ok(design)
}
