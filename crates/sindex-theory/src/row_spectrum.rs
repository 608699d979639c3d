//! The spectrum of (1/n) Σ Tᵢ·xᵢxᵢᵀ as d → ∞, from a sample of its rows' weights T.
//!
//! It is that of A* with T in the place of 2y, so the sample stands in for a [`LabelLaw`].

use crate::error::require;
use crate::law::Node;
use crate::{Bbp, LabelLaw, TheoryError};

/// Rows of nearly the same weight are pooled: this many times fewer than lie beyond them, towards the nearer end.
const POOLING: usize = 64;
/// The equations need a positive bound on the weights. Without one, this share of their size stands for 0.
const LEAST_TOP: f64 = 1e-12;

/// An eigenvalue above the bulk.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Outlier {
    /// The eigenvalue.
    pub value: f64,
    /// The squared cosine of its vector with θ*.
    pub overlap_sq: f64,
}

/// The limit of a weighted covariance matrix of Gaussian rows.
///
/// ```
/// use sindex_theory::RowSpectrum;
///
/// // With equal weights it is the law of Marchenko and Pastur, which ends at (1 + 1/√δ)².
/// let spectrum = RowSpectrum::new(&[1.0; 100], &[], 1.0, 4.0)?;
/// assert!((spectrum.edge() - 2.25).abs() < 1e-9 && spectrum.outlier().is_none());
/// # Ok::<(), sindex_theory::TheoryError>(())
/// ```
#[derive(Debug, Clone)]
pub struct RowSpectrum {
    law: LabelLaw,
    delta: f64,
    limits: Bbp,
}

impl RowSpectrum {
    /// `fields` are the rows' ⟨x, θ*⟩, or empty if the weights do not depend on those. `top` is the supremum of the weights'
    /// law: however rare, rows near it decide where the bulk ends.
    pub fn new(weights: &[f64], fields: &[f64], top: f64, delta: f64) -> Result<Self, TheoryError> {
        let size = weights.iter().map(|weight| weight.abs()).sum::<f64>() / weights.len() as f64;
        require(
            size.is_normal(),
            "the mean size of the weights",
            "positive and finite",
            size,
        )?;

        let squares = fields.iter().map(|z| z * z).chain(std::iter::repeat(1.0));
        let mut rows: Vec<(f64, f64)> = weights.iter().map(|weight| weight / 2.0).zip(squares).collect();
        rows.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));

        let (least, greatest) = (rows[0].0, rows[rows.len() - 1].0);
        let law = LabelLaw {
            nodes: pooled(&rows),
            is_even: true,
            range: (least, greatest.max(top / 2.0).max(LEAST_TOP * size)),
            hard_level: None,
        };
        let limits = law.bbp(delta)?;
        Ok(Self { law, delta, limits })
    }

    /// The upper end of the bulk.
    pub fn edge(&self) -> f64 {
        self.limits.lambda2
    }

    /// The eigenvalue that θ* brings above it, if it brings one.
    pub fn outlier(&self) -> Option<Outlier> {
        (self.limits.overlap_sq > 0.0).then_some(Outlier {
            value: self.limits.lambda1,
            overlap_sq: self.limits.overlap_sq,
        })
    }

    /// The density of eigenvalues at `x`.
    pub fn density(&self, x: f64) -> Result<f64, TheoryError> {
        self.law.density(self.delta, x)
    }
}

/// Of `rows` in increasing order, each a label and z².
fn pooled(rows: &[(f64, f64)]) -> Vec<Node> {
    let (mut nodes, mut done) = (Vec::new(), 0);
    while done < rows.len() {
        let pool = &rows[done..][..(done.min(rows.len() - done) / POOLING).max(1)];
        let mean = |of: fn(&(f64, f64)) -> f64| pool.iter().map(of).sum::<f64>() / pool.len() as f64;
        nodes.push(Node {
            y: mean(|row| row.0),
            z: mean(|row| row.1).sqrt(),
            weight: pool.len() as f64 / rows.len() as f64,
        });
        done += pool.len();
    }
    nodes
}
