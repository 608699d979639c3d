//! `hessian` at d = ∞: the bulk's edge, and the lowest eigenvalue with its overlap², which is 0 unless it is an outlier.
//!
//! The rows give the edge, and while the teacher is hidden also the outlier along θ*. Any other outlier involves the
//! directions that the run has visited. It is sought by Lanczos, and counts if it stands clear of the edge.

use sindex_model::overlap_sq;
use sindex_model::vector::{axpy, norm, normalize};
use sindex_spectral::Lanczos;

use super::hessian::Hessian;
use super::observable::{Needs, Observable, View};
use super::row_hessian::{HessianLaw, NoLimit, RowHessian};
use crate::error::LabError;

/// The products after which a search that has not passed the edge is given up. From θ and θ* they find an outlier whose gap
/// is a thousandth of the spectrum's width.
const SCOUTING_PRODUCTS: usize = 40;
/// An eigenvalue is an outlier this many times the edge's scatter below it.
const CLEARANCE: f64 = 5.0;

#[derive(Clone)]
pub(crate) struct HessianLimit {
    rows: Result<RowHessian, NoLimit>,
    search: Hessian,
}

/// An eigenvalue, and its vector's overlap².
type Pair = (f64, f64);

impl HessianLimit {
    pub(crate) fn new(rows: Result<RowHessian, NoLimit>) -> Self {
        let search = Hessian::default();
        Self { rows, search }
    }

    /// The lowest outlier of the matrix itself.
    fn visited_outlier(&mut self, view: &mut View, law: &HessianLaw) -> Result<Option<Pair>, LabError> {
        let (theta, teacher) = (view.iterate.theta, view.teacher.unwrap_or_default());
        self.search.guess.resize(theta.len(), 0.0);
        axpy(
            norm(theta).max(f64::MIN_POSITIVE).recip(),
            theta,
            &mut self.search.guess,
        );
        axpy(1.0, teacher, &mut self.search.guess);
        normalize(&mut self.search.guess);

        let scouted = self
            .search
            .lowest(view, Lanczos::new(1).with_most_products(SCOUTING_PRODUCTS))?;
        if scouted.is_none_or(|pair| pair.value >= law.edge()) {
            return Ok(None);
        }
        let pair = self.search.lowest(view, Lanczos::new(1))?;
        let pair = pair.map(|pair| (pair.value, overlap_sq(&pair.vector, teacher)));

        // Near its transition an outlier shows by its overlap² first, which for the bulk is of order 1/d.
        let d = theta.len() as f64;
        let is_clear = |value: f64| value < law.edge() - CLEARANCE * law.scatter_of_edge(d);
        Ok(pair.filter(|&(value, overlap_sq)| is_clear(value) || overlap_sq > d.sqrt().recip()))
    }
}

impl Observable for HessianLimit {
    fn measure(&mut self, view: &mut View) -> Result<Vec<Option<f64>>, LabError> {
        let Ok(rows) = self.rows else {
            return Ok(Vec::new());
        };
        let theta = view.iterate.theta;
        let (fields, delta) = (view.fields_of(theta)?, view.labels.len() as f64 / theta.len() as f64);
        // There is no law where θ has overflowed, or no row has any curvature.
        let Ok(law) = rows.law(view.loss, &fields, view.labels, view.hidden_fields, delta) else {
            return Ok(Vec::new());
        };

        let of_teacher = law.spectrum.outlier();
        let of_teacher = of_teacher.map(|outlier| (law.shift - outlier.value, outlier.overlap_sq));
        let outliers = [of_teacher, self.visited_outlier(view, &law)?].into_iter().flatten();
        let (lowest, overlap_sq) = outliers.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or((law.edge(), 0.0));
        Ok([lowest, overlap_sq, law.edge()].map(Some).into())
    }

    fn results(&self, name: &str) -> Vec<String> {
        [self.search.results(name), vec!["hessian_edge".into()]].concat()
    }

    fn needs(&self) -> Needs {
        Needs::Rows
    }
}
