//! The largest eigenpairs of an operator, by Lanczos with full reorthogonalisation and thick restarts.

use sindex_model::vector::{axpy, norm, normalize};
use sindex_model::{Basis, ModelError, Precision, Stream};

use crate::{Eigenpair, SpectralError, Symmetric, SymmetricOperator};

/// Up to this order a dense solve is as fast, and finds repeated eigenvalues.
const DENSE_UP_TO: usize = 48;
const MOST_PRODUCTS: usize = 20_000;

/// Finds the largest eigenvalues (not the largest in magnitude). An exactly repeated one may be found only once.
#[derive(Debug, Clone, Copy)]
pub struct Lanczos {
    count: usize,
    converged: usize,
    tolerance: Option<f64>,
    most_products: usize,
}

impl Lanczos {
    /// The most vectors held, for up to 50 pairs.
    pub const VECTORS: usize = 200;

    /// Finds `count` pairs, or all if the order is smaller.
    pub fn new(count: usize) -> Self {
        Self {
            count,
            converged: count,
            tolerance: None,
            most_products: MOST_PRODUCTS,
        }
    }

    /// Sets the residual sought, relative to ‖A‖. By default 1e-10, or 1e-6 in single precision.
    pub fn with_tolerance(self, tolerance: f64) -> Self {
        Self {
            tolerance: Some(tolerance),
            ..self
        }
    }

    /// Waits only for the first `count` pairs. The others are lower bounds, with larger residuals.
    pub fn waiting_for(self, count: usize) -> Self {
        Self {
            converged: count,
            ..self
        }
    }

    /// Sets the products after which it gives up. By default 20,000.
    pub fn with_most_products(self, most_products: usize) -> Self {
        Self { most_products, ..self }
    }

    /// The pairs, from the largest. If the operator's memory budget ends first, or the products do not suffice,
    /// they are the best so far, as their residuals show.
    pub fn solve(&self, operator: &mut dyn SymmetricOperator) -> Result<Vec<Eigenpair>, SpectralError> {
        self.solve_from(operator, None)
    }

    /// The same from a unit vector `start`, or else from a random one.
    pub(crate) fn solve_from(
        &self,
        operator: &mut dyn SymmetricOperator,
        start: Option<Vec<f64>>,
    ) -> Result<Vec<Eigenpair>, SpectralError> {
        let (dim, count) = (operator.dim(), self.count.min(operator.dim()));
        if dim <= DENSE_UP_TO.max(count.saturating_mul(4)) {
            let mut pairs = Symmetric::of(operator)?.eigenpairs()?;
            pairs.truncate(count);
            return Ok(pairs);
        }
        let tolerance = self.tolerance.unwrap_or(if operator.precision() == Precision::F32 {
            1e-6
        } else {
            1e-10
        });
        let capacity = Self::VECTORS.max(4 * count).min(dim);
        let (mut basis, mut stream) = (Basis::new(dim, capacity, Precision::F64)?, Stream::new("lanczos", &[]));
        // Row j of the lower triangle of VᵀAV.
        let mut projected: Vec<Vec<f64>> = Vec::new();
        let mut next = start.unwrap_or_else(|| stream.direction(dim));
        let (mut product, mut coupling) = (vec![0.0; dim], 0.0);
        let (mut products, mut next_check, mut is_exhausted) = (0, count + 2, false);
        loop {
            match operator.apply(&next, &mut product) {
                Err(ModelError::Exhausted { .. }) if projected.len() >= count => is_exhausted = true,
                applied => {
                    applied?;
                    basis.push(&next)?;
                    let size = norm(&product);
                    projected.push(basis.orthogonalize(&mut product)?);
                    coupling = normalize(&mut product);
                    if coupling <= 1e-12 * size {
                        // The span is invariant, so the search goes on in a new direction.
                        product = stream.direction(dim);
                        basis.orthogonalize(&mut product)?;
                        normalize(&mut product);
                    }
                    std::mem::swap(&mut next, &mut product);
                    products += 1;
                }
            }
            if products < next_check && !basis.is_full() && !is_exhausted {
                continue;
            }
            next_check = products + 2 + projected.len() / 16 + 4096 / dim.max(256);
            let (values, vectors) =
                Symmetric::from_fn(projected.len(), |row, column| projected[row][column]).decompose(true)?;
            let residual = |index: usize| coupling * vectors[index][projected.len() - 1].abs();
            let scale = values[0].abs().max(values[values.len() - 1].abs());
            let is_converged = (0..self.converged.min(count)).all(|index| residual(index) <= tolerance * scale);
            let ritz = |index: usize| {
                let mut vector = vec![0.0; dim];
                basis.add_to(&vectors[index], &mut vector).map(|()| Eigenpair {
                    value: values[index],
                    vector,
                    residual: residual(index),
                })
            };
            if is_converged || is_exhausted || basis.count() == dim || products >= self.most_products {
                return with_true_residuals(operator, (0..count).map(ritz).collect::<Result<_, _>>()?);
            } else if basis.is_full() {
                let kept: Vec<Eigenpair> = (0..capacity / 3).map(ritz).collect::<Result<_, _>>()?;
                basis.clear();
                projected.clear();
                for (index, pair) in kept.iter().enumerate() {
                    basis.push(&pair.vector)?;
                    projected.push(std::iter::repeat_n(0.0, index).chain([pair.value]).collect());
                }
            }
        }
    }
}

/// Replaces the recurrence's estimates by measured residuals, if the operator can afford one more product.
fn with_true_residuals(
    operator: &mut dyn SymmetricOperator,
    mut pairs: Vec<Eigenpair>,
) -> Result<Vec<Eigenpair>, SpectralError> {
    let vectors: Vec<f64> = pairs.iter().flat_map(|pair| &pair.vector).copied().collect();
    let mut products = vec![0.0; vectors.len()];
    match operator.apply(&vectors, &mut products) {
        Err(ModelError::Exhausted { .. }) => return Ok(pairs),
        applied => applied?,
    }
    for (pair, product) in pairs.iter_mut().zip(products.chunks_mut(operator.dim())) {
        axpy(-pair.value, &pair.vector, product);
        pair.residual = norm(product);
    }
    Ok(pairs)
}
