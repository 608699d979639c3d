//! Checking a link's derivatives against finite differences.

use crate::Link;

/// The step of the differences, which balances their error against rounding.
const STEP: f64 = 1e-5;
/// Each point is probed at these multiples of the step.
const STENCIL: [f64; 5] = [-2.0, -1.0, 0.0, 1.0, 2.0];
/// The relative gap allowed between a derivative and its difference.
const TOLERANCE: f64 = 1e-4;
/// Rounding errors allowed in a value, in units of its last place.
const ROUNDINGS: f64 = 64.0;

/// A derivative that disagrees with finite differences.
#[derive(Debug, Clone, Copy, PartialEq, thiserror::Error)]
#[error(
    "the link's {} derivative at z = {z} is given as {given}, and differences give {by_differences}; correct its formula",
    if *order == 1 { "first" } else { "second" }
)]
#[non_exhaustive]
pub struct DerivativeError {
    /// 1 for σ′, 2 for σ″.
    pub order: usize,
    /// Where it disagrees.
    pub z: f64,
    /// What the link says.
    pub given: f64,
    /// The central difference of σ for σ′, and of σ′ for σ″.
    pub by_differences: f64,
}

/// Compares σ′ and σ″ with finite differences at 200 points from −5 to 5, to a relative 1e-4.
///
/// ```
/// struct Cube;
///
/// impl sindex_links::Link for Cube {
///     fn at(&self, z: f64) -> [f64; 3] {
///         [z * z * z, 3.0 * z * z, 3.0 * z]
///     }
/// }
///
/// assert_eq!(sindex_links::check_derivatives(&Cube).unwrap_err().order, 2);
/// ```
pub fn check_derivatives(link: &dyn Link) -> Result<(), DerivativeError> {
    // In thousandths, and off the round numbers where kinks lie.
    let thousandths = (-4987..5000).step_by(50);
    let points: Vec<f64> = thousandths.map(|z| f64::from(z) / 1000.0).collect();
    check_derivatives_at(link, &points)
}

/// The same at `points`. Beside a kink it is enough that the difference on one side agrees.
pub fn check_derivatives_at(link: &dyn Link, points: &[f64]) -> Result<(), DerivativeError> {
    let probes = points.iter().flat_map(|z| STENCIL.map(|offset| z + offset * STEP));
    let values = link.at_each(&probes.collect::<Vec<f64>>());
    let (stencils, _) = values.as_chunks::<5>();

    for order in [1, 2] {
        let comparisons: Vec<Comparison> = stencils.iter().map(|stencil| Comparison::new(stencil, order)).collect();
        let typical = median_size(&comparisons);

        let mut located = points.iter().zip(&comparisons);
        if let Some((&z, wrong)) = located.find(|(_, comparison)| !comparison.agrees(typical)) {
            return Err(DerivativeError {
                order,
                z,
                given: wrong.given,
                by_differences: wrong.central,
            });
        }
    }
    Ok(())
}

/// One derivative at one point, and its second-order differences.
struct Comparison {
    given: f64,
    backward: f64,
    central: f64,
    forward: f64,
    rounding: f64,
}

impl Comparison {
    fn new(stencil: &[[f64; 3]; 5], order: usize) -> Self {
        let [far_below, below, here, above, far_above] = stencil.map(|derivatives| derivatives[order - 1]);
        Self {
            given: stencil[2][order],
            backward: (3.0 * here - 4.0 * below + far_below) / (2.0 * STEP),
            central: (above - below) / (2.0 * STEP),
            forward: (4.0 * above - 3.0 * here - far_above) / (2.0 * STEP),
            rounding: ROUNDINGS * f64::EPSILON * here.abs() / STEP,
        }
    }

    /// Near a zero of the derivative the gap is measured against its `typical` size.
    fn agrees(&self, typical: f64) -> bool {
        let is_close = |difference: f64| {
            let allowed = TOLERANCE * difference.abs().max(typical) + self.rounding;
            difference.is_finite() && (self.given - difference).abs() <= allowed
        };
        [self.central, self.backward, self.forward].into_iter().any(is_close)
    }
}

fn median_size(comparisons: &[Comparison]) -> f64 {
    let sizes = comparisons.iter().map(|comparison| comparison.central.abs());
    let mut sizes: Vec<f64> = sizes.filter(|size| size.is_finite() && *size > 0.0).collect();
    sizes.sort_by(f64::total_cmp);
    sizes.get(sizes.len() / 2).copied().unwrap_or(0.0)
}
