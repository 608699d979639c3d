//! What the solvers find.

/// An eigenvalue with its unit vector.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Eigenpair {
    /// λ.
    pub value: f64,
    /// v.
    pub vector: Vec<f64>,
    /// ‖Av − λv‖. Some eigenvalue lies within this distance of λ.
    pub residual: f64,
}
