//! The scaled X with the inverse of its Gram matrix: the work that all starts and shuffles of a fit share.

use std::sync::OnceLock;

use sindex_model::{Design, Matrix, Precision};
use sindex_spectral::{Eigenpair, Lanczos, SymmetricOperator};

use crate::error::FitError;
use crate::operator::gram::Gram;
use crate::operator::inverse::Inverse;
use crate::operator::jacobian::Jacobian;
use crate::operator::scaled::{Scaled, ScaledDesign};
use crate::operator::whitened::Whitened;
use crate::progress::Progress;

/// With fewer columns the Gram matrix is too cheap for single precision to be worth a try.
const SINGLE_PRECISION_COLUMNS: usize = 256;
/// With fewer rows for each column X is seldom conditioned well enough for single precision.
const SINGLE_PRECISION_DELTA: usize = 2;
/// Single precision is kept only if every pivot is above this share of the diagonal.
const SINGLE_PRECISION_PIVOT: f64 = 0.2;
/// Lanczos' tolerance for the condition number, which is reported to a few percent.
const CONDITION_TOLERANCE: f64 = 3e-2;

pub(crate) struct Factored<'a> {
    pub(crate) scaled: Scaled<'a>,
    gram: Gram,
    inverse: Inverse,
    rank: usize,
    /// The scaled X in single precision, if it is large and so well conditioned that this serves.
    single: Option<Matrix<'static>>,
    spectrum: OnceLock<Result<Vec<Eigenpair>, FitError>>,
}

impl<'a> Factored<'a> {
    pub(crate) fn new(x: &'a Matrix<'a>, progress: &Progress) -> Result<Self, FitError> {
        let scaled = Scaled::new(x)?;
        let (gram, inverse, precision) = gram_and_inverse(&scaled, progress)?;
        let read_row = |index: usize, row: &mut [f64]| scaled.read_row(index, 1.0, row);
        let single = (precision == Precision::F32).then(|| Matrix::from_fn(x.n(), x.d(), precision, read_row));
        Ok(Self {
            single: single.transpose()?,
            rank: inverse.rank(),
            scaled,
            gram,
            inverse,
            spectrum: OnceLock::new(),
        })
    }

    /// For an X with fewer rows than columns, where nothing of order d is worth its cost. The rank comes from the
    /// rows' Gram matrix, and the columns count as uncorrelated. It has no [`Factored::spectrum`] of the columns.
    pub(crate) fn of_wide(x: &'a Matrix<'a>, progress: &Progress) -> Result<Self, FitError> {
        let scaled = Scaled::new(x)?;
        let gram = Gram::of_rows(&scaled, progress)?;
        Ok(Self {
            rank: gram.inverse()?.rank(),
            inverse: Inverse::of_uncorrelated(x.n(), x.d()),
            single: None,
            scaled,
            gram,
            spectrum: OnceLock::new(),
        })
    }

    pub(crate) fn n(&self) -> usize {
        self.scaled.n()
    }

    pub(crate) fn d(&self) -> usize {
        self.scaled.d()
    }

    pub(crate) fn rank(&self) -> usize {
        self.rank
    }

    /// δ: the rows for each direction that X can see.
    pub(crate) fn delta(&self) -> f64 {
        self.n() as f64 / self.rank().max(1) as f64
    }

    /// Whether every z is Xθ for some θ, so that no row checks another.
    pub(crate) fn fits_any_z(&self) -> bool {
        self.delta() <= 1.0
    }

    /// Whether the columns are no more correlated than independent ones.
    pub(crate) fn is_isotropic(&self) -> bool {
        self.gram.is_isotropic(self.n())
    }

    pub(crate) fn design(&self) -> ScaledDesign<'_> {
        self.scaled.design()
    }

    /// Whether [`Factored::rough_design`] is in single precision.
    pub(crate) fn suits_single_precision(&self) -> bool {
        self.single.is_some()
    }

    /// Products that are right to six digits at least, and on a large X several times faster.
    pub(crate) fn rough_design(&self) -> Box<dyn Design + '_> {
        match &self.single {
            Some(single) => single.design(),
            None => Box::new(self.design()),
        }
    }

    pub(crate) fn whitened(&self) -> Whitened<'_> {
        Whitened {
            design: self.design(),
            inverse: &self.inverse,
        }
    }

    /// (XᵀX)⁺. It may hold only single precision, so a solve that needs more digits must be iterated.
    pub(crate) fn inverse(&self) -> &Inverse {
        &self.inverse
    }

    /// The eigenpairs of XᵀX/n, computed on first use.
    pub(crate) fn spectrum(&self) -> Result<&[Eigenpair], FitError> {
        if let Some(pairs) = self.inverse.eigenpairs() {
            return Ok(pairs);
        }
        let computed = self.spectrum.get_or_init(|| self.gram.eigenpairs());
        computed.as_deref().map_err(FitError::clone)
    }

    /// The ratio of the extreme singular values; none without full rank.
    pub(crate) fn condition_number(&self) -> Result<Option<f64>, FitError> {
        if self.rank() < self.d() {
            return Ok(None);
        }
        let (of_gram, of_inverse) = rayon::join(
            || largest_eigenvalue(&mut &self.gram),
            || largest_eigenvalue(&mut &self.inverse),
        );
        // The Gram matrix is held as XᵀX/n, and the inverse is that of XᵀX.
        Ok(Some((of_gram? * self.n() as f64 * of_inverse?).sqrt()))
    }
}

/// Tries single precision on a large X, and keeps it if X proves well conditioned.
fn gram_and_inverse(x: &Scaled, progress: &Progress) -> Result<(Gram, Inverse, Precision), FitError> {
    let all_rows = Jacobian::of_rows(x, vec![1.0; x.n()]);

    if x.d() >= SINGLE_PRECISION_COLUMNS && x.n() >= SINGLE_PRECISION_DELTA * x.d() {
        let gram = Gram::in_single_precision(&all_rows, progress)?;
        if gram.is_isotropic(x.n())
            && let Some(inverse) = gram.inverse_with_pivots_above(SINGLE_PRECISION_PIVOT)
        {
            return Ok((gram, inverse, Precision::F32));
        }
    }

    let gram = Gram::new(&all_rows, progress)?;
    let inverse = gram.inverse()?;
    Ok((gram, inverse, Precision::F64))
}

fn largest_eigenvalue(operator: &mut dyn SymmetricOperator) -> Result<f64, FitError> {
    let pairs = Lanczos::new(1).with_tolerance(CONDITION_TOLERANCE).solve(operator)?;
    Ok(pairs.first().map_or(f64::NAN, |pair| pair.value))
}
