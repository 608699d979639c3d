//! A growing orthonormal basis V of ℝᵈ, in which θ = Vc is followed by its coordinates c.

use sindex_model::vector::{dot, norm, project_out};
use sindex_model::{Basis, ModelError, Precision, error_sq};

use crate::watch::Point;

pub(crate) struct Frame<'a> {
    pub(crate) basis: Basis,
    /// The most vectors that it has held.
    pub(crate) largest_size: usize,
    d: usize,
    teacher: Option<&'a [f64]>,
    teacher_norm: f64,
    /// Vᵀθ*.
    inside: Vec<f64>,
    /// θ* − VVᵀθ*, kept as a vector because 1 − ‖Vᵀθ*‖² would lose a small error to rounding.
    outside: Vec<f64>,
    outside_sq: f64,
}

impl<'a> Frame<'a> {
    pub(crate) fn new(d: usize, capacity: usize, teacher: Option<&'a [f64]>) -> Result<Self, ModelError> {
        let basis = Basis::new(d, capacity, Precision::F64)?;
        let teacher_norm = teacher.map_or(0.0, norm);
        let mut frame = Self {
            basis,
            largest_size: 0,
            d,
            teacher,
            teacher_norm,
            inside: Vec::new(),
            outside: Vec::new(),
            outside_sq: 0.0,
        };
        frame.clear();
        Ok(frame)
    }

    pub(crate) fn clear(&mut self) {
        self.basis.clear();
        self.inside.clear();
        self.outside = self.teacher.unwrap_or_default().to_vec();
        self.outside_sq = self.teacher_norm.powi(2);
    }

    /// Appends a unit vector orthogonal to the others.
    pub(crate) fn push(&mut self, direction: &[f64]) -> Result<(), ModelError> {
        self.basis.push(direction)?;
        self.largest_size = self.largest_size.max(self.basis.count());
        self.inside.push(project_out(direction, &mut self.outside));
        self.outside_sq = dot(&self.outside, &self.outside);
        Ok(())
    }

    pub(crate) fn point(&self, step: u64, c: &[f64], up_to_sign: bool) -> Point {
        let norm = norm(c);
        let point = Point {
            step,
            norm,
            ..Point::default()
        };
        if self.teacher.is_none() {
            return point;
        }
        Point {
            error_sq: Some(error_sq(c, &self.inside, up_to_sign) + self.outside_sq),
            ..point.with_cosine(dot(c, &self.inside), norm * self.teacher_norm)
        }
    }

    pub(crate) fn theta(&self, c: &[f64]) -> Result<Vec<f64>, ModelError> {
        let mut theta = vec![0.0; self.d];
        self.basis.add_to(c, &mut theta)?;
        Ok(theta)
    }
}
