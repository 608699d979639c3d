//! A user's own operator. Whatever the solvers need of it is estimated from its products with random vectors.

use faer::Mat;
use sindex_model::Stream;

use super::design::{Design, Factors, Field, Gram, Kernel, Structure, empty_places, reciprocal};
use super::hermitian::Eigen;
use crate::error::{PhaseError, check_finite};
use crate::progress::Progress;
use crate::vector::{Complex, axpy, dot, inner, norm, normals, scale, zeros};

/// Two products that should agree may differ by this share, which allows for an operator in single precision.
const AGREEMENT: f64 = 1e-4;
/// The products from which the lengths of the rows, and of the columns, are estimated: each to about 10%.
const PROBES: usize = 32;
/// Lengths whose logarithms spread less than this count as equal, since their estimates would only add scatter.
const LEAST_SPREAD: f64 = 0.25;
/// The nodes of the quadrature for UᴴU's spectrum.
const LANCZOS_STEPS: usize = 20;
/// A Lanczos vector that shrinks by more than this has exhausted the spectrum.
const EXHAUSTED: f64 = 1e-6;

/// An X that is known only by its products. Both may be called from several threads at once.
pub trait Operator: Send + Sync {
    /// The number of rows, and that of columns.
    fn shape(&self) -> (usize, usize);

    /// Writes Xθ to `z`.
    fn forward(&self, theta: &[Complex], z: &mut [Complex]);

    /// Writes Xᴴz to `theta`: the product with the conjugate transpose.
    fn adjoint(&self, z: &[Complex], theta: &mut [Complex]);
}

/// U: the operator with its rows and columns scaled.
struct Scaled<'a> {
    operator: &'a dyn Operator,
    row_factors: Vec<f64>,
    column_factors: Vec<f64>,
}

fn times(values: &[Complex], factors: &[f64]) -> Vec<Complex> {
    values
        .iter()
        .zip(factors)
        .map(|(value, factor)| value * factor)
        .collect()
}

impl Scaled<'_> {
    fn image(&self, coordinates: &[Complex]) -> Vec<Complex> {
        let mut z = zeros(self.row_factors.len());
        self.operator.forward(&self.theta(coordinates), &mut z);
        times(&z, &self.row_factors)
    }

    fn pulled(&self, z: &[Complex]) -> Vec<Complex> {
        let mut theta = zeros(self.column_factors.len());
        self.operator.adjoint(&times(z, &self.row_factors), &mut theta);
        times(&theta, &self.column_factors)
    }
}

impl Factors for Scaled<'_> {
    fn kernel(&self) -> Box<dyn Kernel + '_> {
        Box::new(self)
    }

    fn theta(&self, coordinates: &[Complex]) -> Vec<Complex> {
        times(coordinates, &self.column_factors)
    }

    fn coordinates(&self, theta: &[Complex]) -> Vec<Complex> {
        theta
            .iter()
            .zip(&self.column_factors)
            .map(|(entry, &factor)| entry * reciprocal(factor))
            .collect()
    }
}

impl Kernel for &Scaled<'_> {
    fn rows(&self) -> usize {
        self.row_factors.len()
    }

    fn forward(&mut self, coordinates: &[Complex], z: &mut [Complex]) {
        z.copy_from_slice(&self.image(coordinates));
    }

    fn adjoint(&mut self, z: &[Complex], pulled: &mut [Complex]) {
        pulled.copy_from_slice(&self.pulled(z));
    }
}

/// The columns outside `support` count as zeros.
pub(super) fn prepare<'a>(
    operator: &'a dyn Operator,
    (n, d): (usize, usize),
    support: &[bool],
    field: Field,
    progress: &Progress,
) -> Result<Design<'a>, PhaseError> {
    let stream = &mut Stream::new("operator", &[]);
    let mut scaled = Scaled {
        operator,
        row_factors: vec![1.0; n],
        column_factors: support.iter().map(|&is_in| f64::from(is_in)).collect(),
    };
    check_products(&scaled, field, stream)?;

    let columns = estimated_lengths(progress, &mut || scaled.pulled(&normals(n, stream)))?;
    scaled.column_factors = columns.iter().copied().map(reciprocal).collect();
    let gains = estimated_lengths(progress, &mut || scaled.image(&field.normals(d, stream)))?;
    scaled.row_factors = gains.iter().copied().map(reciprocal).collect();

    let is_measured: Vec<bool> = columns.iter().map(|&length| length > 0.0).collect();
    let (mut nodes, counts) = spectrum(&scaled, field, &is_measured, stream, progress)?;
    let mean = sindex_model::vector::dot(&nodes, &counts) / counts.iter().sum::<f64>();
    nodes.iter_mut().for_each(|node| *node /= mean);
    scaled
        .column_factors
        .iter_mut()
        .for_each(|factor| *factor /= mean.sqrt());

    let of_real = scaled.image(&Field::Real.normals(d, stream));
    Ok(Design {
        has_twin: field == Field::Complex && of_real.iter().all(|z| z.im == 0.0),
        factors: Box::new(scaled),
        field,
        gains,
        gram: Gram::Estimated { nodes, counts },
        is_measured,
        unlit: empty_places(&columns),
        column_lengths: columns,
        structure: Structure::Arbitrary,
        frame: None,
    })
}

/// Refuses products that are not finite, not linear, or not each other's adjoints.
fn check_products(x: &Scaled, field: Field, stream: &mut Stream) -> Result<(), PhaseError> {
    let (v, w) = (
        field.normals(x.column_factors.len(), stream),
        normals(x.row_factors.len(), stream),
    );
    let (image, pulled) = (x.image(&v), x.pulled(&w));
    check_finite("the forward product", image.iter().map(Complex::l1_norm))?;
    check_finite("the adjoint product", pulled.iter().map(Complex::l1_norm))?;
    if norm(&image) == 0.0 {
        return Err(PhaseError::ZeroOperator);
    }

    // A real θ can only be scaled by a real number.
    let factor = Complex::new(-0.5, (field.parts() - 1) as f64);
    let turned: Vec<Complex> = v.iter().map(|entry| entry * factor).collect();
    let gaps: Vec<Complex> = x
        .image(&turned)
        .iter()
        .zip(&image)
        .map(|(a, b)| a - b * factor)
        .collect();
    if norm(&gaps) > AGREEMENT * norm(&image) {
        return Err(PhaseError::NotLinear);
    }

    let mut products = [inner(&w, &image), inner(&pulled, &v)];
    field.confine(&mut products);
    let [forward, adjoint] = products;
    // With standard normal entries in w, ⟨w, Xv⟩ is about as large as ‖Xv‖.
    if (forward - adjoint).norm() <= AGREEMENT * norm(&image) {
        return Ok(());
    }
    let ratio = adjoint / forward;
    let remedy = if field == Field::Complex && ratio.im.abs() <= AGREEMENT * ratio.norm() {
        "they differ by a real factor, as when an inverse FFT divides by its length; scale both alike"
    } else {
        "it must multiply by the conjugate transpose"
    };
    Err(PhaseError::Adjoint {
        forward,
        adjoint,
        remedy,
    })
}

/// The mean size of each entry of `probe`, or their geometric mean if they hardly differ. An entry of 0 stays 0.
fn estimated_lengths(progress: &Progress, probe: &mut dyn FnMut() -> Vec<Complex>) -> Result<Vec<f64>, PhaseError> {
    let mut sums: Vec<f64> = probe().iter().map(|entry| entry.norm()).collect();
    for _ in 1..PROBES {
        progress.step()?;
        sums.iter_mut()
            .zip(probe())
            .for_each(|(sum, entry)| *sum += entry.norm());
    }

    let logs: Vec<f64> = sums.iter().filter(|&&sum| sum > 0.0).map(|sum| sum.ln()).collect();
    let mean = logs.iter().sum::<f64>() / logs.len() as f64;
    let variance = logs.iter().map(|log| (log - mean).powi(2)).sum::<f64>() / logs.len() as f64;
    if variance < LEAST_SPREAD.powi(2) {
        sums.iter_mut()
            .filter(|sum| **sum > 0.0)
            .for_each(|sum| *sum = mean.exp());
    }
    Ok(sums)
}

/// Lanczos quadrature on one random vector: nodes, and how many of UᴴU's eigenvalues each stands for.
fn spectrum(
    x: &Scaled,
    field: Field,
    is_measured: &[bool],
    stream: &mut Stream,
    progress: &Progress,
) -> Result<(Vec<f64>, Vec<f64>), PhaseError> {
    let marks: Vec<f64> = is_measured.iter().map(|&is_measured| f64::from(is_measured)).collect();
    let mut current = times(&field.normals(marks.len(), stream), &marks);
    scale(norm(&current).recip(), &mut current);
    let mut previous = zeros(marks.len());

    let mut tridiagonal = Mat::<Complex>::zeros(LANCZOS_STEPS + 1, LANCZOS_STEPS);
    let mut size = 0;
    let mut coupling = 0.0;
    while size < LANCZOS_STEPS {
        progress.step()?;
        let mut next = x.pulled(&x.image(&current));
        field.confine(&mut next);
        let diagonal = dot(&current, &next);
        axpy(-diagonal, &current, &mut next);
        axpy(-coupling, &previous, &mut next);
        coupling = norm(&next);

        tridiagonal[(size, size)] = diagonal.into();
        tridiagonal[(size + 1, size)] = coupling.into();
        size += 1;
        if coupling <= EXHAUSTED * diagonal {
            break;
        }
        scale(coupling.recip(), &mut next);
        previous = std::mem::replace(&mut current, next);
    }

    let Eigen { values, vectors } = Eigen::of(tridiagonal.submatrix(0, 0, size, size))?;
    let rank: f64 = marks.iter().sum();
    let nodes = values.iter().map(|value| value.max(0.0)).collect();
    Ok((
        nodes,
        (0..size).map(|node| rank * vectors[(0, node)].norm_sqr()).collect(),
    ))
}
