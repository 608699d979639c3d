//! What to fit, and how.

use rayon::prelude::*;
use sindex_fit::{Family, ProgressObserver};
use sindex_model::ModelError;

use crate::conventions;
use crate::error::{PhaseError, check_finite};
use crate::fit::{ComplexFit, theta_of};
use crate::many::{dark, rounds};
use crate::observation::model::Model;
use crate::operator::design::Field;
use crate::operator::products::Products;
use crate::operator::sensing::Sensing;
use crate::problem::Problem;
use crate::progress::Progress;
use crate::rows::given::{CheckedRows, Rows};
use crate::rows::points;
use crate::shared::Shared;
use crate::solve::peers::Peer;
use crate::solve::search::default_starts;
use crate::sparse::steps::SparseSteps;
use crate::steps::Steps;
use crate::vector::Complex;

/// A bound on the complex vectors of length n, and of length d, that one fit holds at once.
const LONG_VECTORS: f64 = 11.0;
const SHORT_VECTORS: f64 = 16.0;

/// Fits are begun in batches of this many for each thread. One that waits inside a fit may begin another, and holds both.
const FITS_PER_THREAD: usize = 8;

/// The model of the labels, and the choices of a fit. None needs tuning.
#[derive(Clone, Copy)]
pub struct Retrieval<'a> {
    model: Model,
    field: Field,
    is_sparse: bool,
    seed: u64,
    restarts: Option<usize>,
    observer: Option<ProgressObserver<'a>>,
}

impl Default for Retrieval<'_> {
    fn default() -> Self {
        Self::new()
    }
}

impl<'a> Retrieval<'a> {
    /// Fits intensities y ≈ |Xθ|², for a complex θ.
    pub fn new() -> Self {
        Self {
            model: Model::default(),
            field: Field::Complex,
            is_sparse: false,
            seed: 0,
            restarts: None,
            observer: None,
        }
    }

    /// Sets the link: `quadratic` for intensities, `abs` for amplitudes, `hard:M` for intensities whose labels saturate
    /// at M, or `hard:auto` to find M too.
    pub fn with_link(mut self, spelling: &str) -> Result<Self, PhaseError> {
        self.model = self.model.with_link(spelling)?;
        Ok(self)
    }

    /// Sets whether θ is real.
    pub fn with_real(mut self, is_real: bool) -> Self {
        self.field = if is_real { Field::Real } else { Field::Complex };
        self
    }

    /// Sets whether most entries of θ are 0. The fit then finds the others, and needs far fewer rows.
    pub fn with_sparse(mut self, is_sparse: bool) -> Self {
        self.is_sparse = is_sparse;
        self
    }

    /// Sets whether a constant background b is always fitted: y ≈ |Xθ|² + b. Otherwise it is if the residuals show one.
    pub fn with_offset(mut self, offset: bool) -> Self {
        self.model.fits_offset = offset;
        self
    }

    /// Sets the law of the labels: Gaussian or Poisson. Read noise may make counts negative.
    pub fn with_family(mut self, family: Family) -> Self {
        self.model.family = family;
        self
    }

    /// Sets whether gross outliers are found, listed and left out.
    pub fn with_robust(mut self, robust: bool) -> Self {
        self.model.is_robust = robust;
        self
    }

    /// Sets the seed of the starts and of the verdict's probes.
    pub fn with_seed(mut self, seed: u64) -> Self {
        self.seed = seed;
        self
    }

    /// Sets the most starts to try. By default 6 to 24, fewer for a larger X.
    pub fn with_restarts(mut self, restarts: usize) -> Self {
        self.restarts = Some(restarts.max(1));
        self
    }

    /// Reports progress to `observer`.
    pub fn with_observer(mut self, observer: ProgressObserver<'a>) -> Self {
        self.observer = Some(observer);
        self
    }

    /// The most bytes that so many fits take besides X and the labels, on the current rayon pool.
    pub fn memory(x: &Sensing, fits: usize) -> f64 {
        let (n, d) = (x.n() as f64, x.d() as f64);
        let at_once = fits.min(FITS_PER_THREAD * rayon::current_num_threads()) as f64;
        let numbers = at_once * (LONG_VECTORS * n + SHORT_VECTORS * d) + fits as f64 * d;
        let together = if x.is_stored() {
            rounds::memory(x.n(), x.d(), fits)
        } else {
            0.0
        };
        x.design_bytes() + together + numbers * size_of::<Complex>() as f64
    }

    /// θ, with a verdict and diagnostics.
    pub fn fit(&self, x: &Sensing, labels: &[f64]) -> Result<ComplexFit, PhaseError> {
        Ok(self.fit_rows(x, &[labels], Rows::new())?.remove(0))
    }

    /// One fit for each list of labels, in parallel. X is factored once, and if it is stored, eight lists or more are
    /// solved together.
    ///
    /// `rows` holds any weights, counts, groups and dark levels.
    pub fn fit_rows(&self, x: &Sensing, labels: &[&[f64]], rows: Rows) -> Result<Vec<ComplexFit>, PhaseError> {
        let solve = |steps: &Steps, problem: &Problem| {
            let (trained, readings) = steps.train_finding_offset(problem)?;
            let problem = &problem.read_as(readings.as_ref());
            let evidence = steps.judge(problem, &trained)?;
            let convention = conventions::find(steps, problem, &trained, &evidence.reason)?;
            Ok(ComplexFit::new(problem, &trained, evidence).under(convention))
        };
        let mut fits = match self.is_sparse {
            true => self.fit_sparse(x, labels, rows)?,
            false => self.prepared(x, labels, rows, &|shared, steps| {
                fill_in(rounds::run(shared, steps)?, shared, &|problem| solve(steps, problem))
            })?,
        };
        dark::mark(&mut fits);
        Ok(fits)
    }

    fn fit_sparse(&self, x: &Sensing, labels: &[&[f64]], rows: Rows) -> Result<Vec<ComplexFit>, PhaseError> {
        let (rows, plain) = self.checked(x, labels, rows)?;
        let steps = SparseSteps {
            plain,
            labels,
            rows: &rows,
            model: self.model,
            field: self.field,
            seed: self.seed,
            restarts: self.restarts,
            observer: self.observer,
            progress: &Progress::new(self.observer, labels.len()),
        };
        steps.fit_all()
    }

    /// θ alone. Unless it is sparse, none of the checks behind a verdict are made.
    pub fn estimate(&self, x: &Sensing, labels: &[f64]) -> Result<Vec<Complex>, PhaseError> {
        if self.is_sparse {
            return Ok(self.fit(x, labels)?.theta);
        }
        let solve = |steps: &Steps, problem: &Problem| {
            let (trained, readings) = steps.train_finding_offset(problem)?;
            Ok(theta_of(
                &problem.read_as(readings.as_ref()),
                &trained.refined.candidate.coordinates,
            ))
        };
        Ok(self.run(x, &[labels], Rows::new(), &solve)?.remove(0))
    }

    /// The θ of a published method, to compare with. It takes the labels to be exact.
    pub fn estimate_by(&self, peer: Peer, x: &Sensing, labels: &[f64]) -> Result<Vec<Complex>, PhaseError> {
        Ok(self
            .run(x, &[labels], Rows::new(), &|_, problem| {
                Ok(theta_of(problem, &peer.run(problem)?))
            })?
            .remove(0))
    }

    /// Hands each problem to `solve`.
    fn run<T: Send>(
        &self,
        x: &Sensing,
        labels: &[&[f64]],
        rows: Rows,
        solve: &(dyn Fn(&Steps, &Problem) -> Result<T, PhaseError> + Sync),
    ) -> Result<Vec<T>, PhaseError> {
        self.prepared(x, labels, rows, &|shared, steps| {
            fill_in(labels.iter().map(|_| None).collect(), shared, &|problem| {
                solve(steps, problem)
            })
        })
    }

    /// Factors X for `work`.
    fn prepared<T>(
        &self,
        x: &Sensing,
        labels: &[&[f64]],
        rows: Rows,
        work: &dyn Fn(&Shared, &Steps) -> Result<T, PhaseError>,
    ) -> Result<T, PhaseError> {
        let (rows, steps) = &self.checked(x, labels, rows)?;
        let progress = &Progress::new(self.observer, labels.len());
        let design = &x.prepare(self.field, progress)?;
        let shared = Shared {
            design,
            labels,
            rows,
            points: &points::find(&mut Products::new(design, progress)),
            model: self.model,
            progress,
            seed: self.seed,
        };
        work(&shared, steps)
    }

    /// Refuses what can be refused.
    fn checked<'b>(
        &self,
        x: &'b Sensing,
        labels: &[&[f64]],
        rows: Rows<'b>,
    ) -> Result<(CheckedRows<'b>, Steps<'b>), PhaseError> {
        for labels in labels {
            ModelError::check_length("y", labels.len(), x.n())?;
        }
        let rows = rows.checked(x.n(), labels.len())?;
        labels.iter().try_for_each(|labels| self.check_labels(labels, &rows))?;
        let steps = Steps {
            sensing: x,
            most_starts: self.restarts.unwrap_or_else(|| default_starts(x.n())),
            has_weights: rows.state_noise(x.n()),
        };
        Ok((rows, steps))
    }

    fn check_labels(&self, labels: &[f64], rows: &CheckedRows) -> Result<(), PhaseError> {
        let used = || (0..labels.len()).map(|row| if rows.is_used(row) { labels[row] } else { 0.0 });
        check_finite("y", used())?;

        match self.model.family {
            Family::Gaussian | Family::Poisson => Ok(()),
            other => Err(PhaseError::Family(other)),
        }
    }
}

/// Solves each list of labels that has no result yet, on its own.
fn fill_in<T: Send>(
    mut results: Vec<Option<T>>,
    shared: &Shared,
    solve: &(dyn Fn(&Problem) -> Result<T, PhaseError> + Sync),
) -> Result<Vec<T>, PhaseError> {
    let solve_one = |(place, result): &mut (usize, &mut Option<T>)| {
        **result = Some(solve(&shared.problem(&shared.read(*place, shared.model)))?);
        shared.progress.finish_fit();
        Ok::<(), PhaseError>(())
    };

    let mut open: Vec<_> = results
        .iter_mut()
        .enumerate()
        .filter(|(_, result)| result.is_none())
        .collect();
    for batch in open.chunks_mut(FITS_PER_THREAD * rayon::current_num_threads()) {
        batch.par_iter_mut().with_max_len(1).try_for_each(solve_one)?;
    }
    Ok(results.into_iter().flatten().collect())
}

impl std::fmt::Debug for Retrieval<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.debug_struct("Retrieval")
            .field("model", &self.model)
            .field("field", &self.field)
            .field("seed", &self.seed)
            .field("restarts", &self.restarts)
            .finish_non_exhaustive()
    }
}
