//! A fit in which most entries of θ are 0: message passing chooses the columns, and the plain fit is made on those.

use sindex_model::vector::{axpy, scale};
use sindex_model::{Matrix, Precision};

use crate::error::{FitError, check_entries};
use crate::observation::amplitudes::{Amplitude, Amplitudes};
use crate::observation::guess::Guess;
use crate::observation::response::Response;
use crate::observation::shape::Shape;
use crate::operator::dense::Dense;
use crate::operator::moments::Moments;
use crate::predictor::Predictor;
use crate::problem::stop::StopReason;
use crate::problem::trained::Trained;
use crate::progress::Progress;
use crate::samples::pooled::Pooled;
use crate::sparse::{Parts, Reading, Sparse, Support};
use crate::steps::findings::Findings;
use crate::steps::plain::Plain;
use crate::steps::request::{Intercept, Request};
use crate::vector::{entrywise, gathered};
use crate::verdict::reason::{Ambiguity, Reason, Standing};

/// A column is a combination of others if they leave less than this share of its length.
const DEPENDENT_SHARE: f64 = 1e-6;

pub(super) struct SparseTheta<'a> {
    pub(super) request: &'a Request,
    pub(super) progress: &'a Progress<'a>,
}

impl SparseTheta<'_> {
    pub(super) fn train(&self, samples: Pooled) -> Result<Trained, FitError> {
        let chosen = Chosen::new(samples, &self.problem(samples)?.support()?)?;
        let mut trained = self.plain().train(samples.with_x(&chosen.x))?;
        chosen.scatter(&mut trained.predictor);
        Ok(trained)
    }

    pub(super) fn examine(&self, samples: Pooled) -> Result<Findings, FitError> {
        let problem = self.problem(samples)?;
        let mut support = problem.support()?;
        let mut chosen = Chosen::new(samples, &support)?;
        let mut findings = self.plain().examine(samples.with_x(&chosen.x))?;

        // Message passing may keep an entry that the exact fit then sets to 0.
        let sizes = Moments::of(&chosen.x, &vec![1.0; samples.n()])?.about_zero().deviations;
        let pruned = support.without_zeros(&entrywise(&findings.trained.predictor.theta, &sizes));
        if findings.stop == StopReason::Exact && pruned.entries.len() < chosen.columns.len() {
            (chosen, support) = (Chosen::new(samples, &pruned)?, pruned);
            findings = self.plain().examine(samples.with_x(&chosen.x))?;
        }
        chosen.scatter(&mut findings.trained.predictor);
        findings.rival.iter_mut().for_each(|rival| chosen.scatter(rival));

        let nonzeros = chosen.columns.len();
        let explains_nothing = || {
            let fitted = findings.trained.predictor.apply(samples.x)?.y;
            Ok::<_, FitError>(samples.r_squared_at(samples.residual_norm(&fitted)) <= 0.0)
        };
        findings.standing = match findings.standing {
            Standing::Settled(Reason::ExactAndUnique) => {
                let doubt = doubt(samples, &findings, &chosen, &problem, &support)?;
                Standing::Settled(doubt.map_or(Reason::ExactAndSparsest { nonzeros }, Reason::ExactButNotUnique))
            }
            Standing::Settled(Reason::Hopeless(defect)) if defect.is_of_labels() => findings.standing,
            // These name columns by their place in the support, or are the fault of its choice.
            Standing::Settled(_) if findings.stop == StopReason::Exact => {
                Standing::Settled(Reason::ExactButNotUnique(Ambiguity::OnSupport { nonzeros }))
            }
            Standing::Settled(Reason::NotUnique(Ambiguity::Separated { .. })) => findings.standing,
            Standing::Settled(_) => Standing::Settled(Reason::NotUnique(Ambiguity::OnSupport { nonzeros })),
            // Its folds would take five times as long, to no end.
            Standing::Open(_) if explains_nothing()? => Standing::Settled(Reason::NoSparseFit),
            Standing::Open(_) => Standing::Open(None),
        };
        // They would take the columns as given, though the same rows chose them.
        findings.standard_errors = None;
        findings.link_curve.iter_mut().for_each(|curve| curve.drop_band());
        Ok(findings)
    }

    fn plain(&self) -> Plain<'_> {
        let Self { request, progress } = *self;
        Plain { request, progress }
    }

    fn problem(&self, samples: Pooled) -> Result<Sparse<'_>, FitError> {
        let request = self.request;
        let problem = match request.link.response().filter(|link| link.shape == Shape::Folded) {
            Some(response) => of_sizes(samples, response, request.intercept == Intercept::With),
            None => of_trend(samples),
        }?;
        Ok(problem.searched(request.seed, request.restarts, self.progress.observer()))
    }
}

/// Why an exact fit that is unique on its own columns may not be the only one that is so sparse.
fn doubt(
    samples: Pooled,
    findings: &Findings,
    chosen: &Chosen,
    problem: &Sparse,
    support: &Support,
) -> Result<Option<Ambiguity>, FitError> {
    let (rows, unknowns) = (
        samples.n() - findings.saturated_rows,
        findings.trained.unknowns as usize,
    );
    let needed = problem.rows_needed(chosen.columns.len(), unknowns);
    if rows < needed {
        return Ok(Some(Ambiguity::MayBeAccident { unknowns, rows, needed }));
    }
    if let Some(column) = chosen.column_in_span(samples.x, findings.has_intercept)? {
        return Ok(Some(Ambiguity::ColumnInSpan { column }));
    }
    Ok(problem.has_rival(support)?.then_some(Ambiguity::RivalSupport))
}

/// Under a folded link. An intercept is one more column.
fn of_sizes(samples: Pooled, response: &Response, has_intercept: bool) -> Result<Sparse<'static>, FitError> {
    let guess = Guess {
        noise: 0.0,
        ..Guess::from_extremes(response, samples.labels)
    };
    let reading = |amplitude: Amplitude| match amplitude {
        Amplitude::Near { value, .. } => Reading::Size(value),
        Amplitude::AtLeast(bound) => Reading::AtLeast(bound),
    };
    let amplitudes = Amplitudes::new(response, samples.labels, &vec![1.0; samples.n()], guess);
    let readings: Vec<Reading> = amplitudes.rows.into_iter().map(reading).collect();

    let x = samples.x;
    check_entries(x, 0..x.n())?;
    Sparse::stored(
        x.d() + usize::from(has_intercept),
        Parts::REAL,
        &readings,
        |index, row| {
            let (given, one) = row.split_at_mut(x.d());
            x.read_row(index, given);
            one.fill(1.0);
        },
    )
}

/// Under any other link, the plane through the labels points along θ, and what bends counts as noise.
fn of_trend(samples: Pooled) -> Result<Sparse<'static>, FitError> {
    let moments = Moments::of(samples.x, &samples.weights_or_ones())?;
    let (mean, root_weight) = (samples.mean_label(), |row: usize| samples.weight_of(row).sqrt());
    let reading = |row: usize| Reading::Value(root_weight(row) * (samples.labels[row] - mean));
    let readings: Vec<Reading> = (0..samples.n()).map(reading).collect();

    Sparse::stored(samples.x.d(), Parts::REAL, &readings, |index, row| {
        moments.read_standardised(samples.x, index, row);
        scale(root_weight(index), row);
    })
}

/// The columns of a support.
struct Chosen {
    x: Matrix<'static>,
    columns: Vec<usize>,
    /// How many X has.
    d: usize,
}

impl Chosen {
    fn new(samples: Pooled, support: &Support) -> Result<Self, FitError> {
        let (whole, d) = (samples.x, samples.x.d());
        let mut columns: Vec<usize> = support.entries.iter().copied().filter(|&column| column < d).collect();
        if columns.is_empty() {
            columns.push(0);
        }
        let fill = |index: usize, row: &mut [f64]| {
            let mut all = vec![0.0; d];
            whole.read_row(index, &mut all);
            row.copy_from_slice(&gathered(&all, &columns));
        };
        Ok(Self {
            x: Matrix::from_fn(whole.n(), columns.len(), Precision::F64, fill)?,
            columns,
            d,
        })
    }

    /// Gives θ its zeros.
    fn scatter(&self, predictor: &mut Predictor) {
        let entries = std::mem::replace(&mut predictor.theta, vec![0.0; self.d]);
        for (&column, entry) in self.columns.iter().zip(entries) {
            predictor.theta[column] = entry;
        }
    }

    /// The first other column of `whole` that these can stand in for, and which could then stand in for one of them.
    fn column_in_span(&self, whole: &Matrix, has_intercept: bool) -> Result<Option<usize>, FitError> {
        let moments = Moments::of(whole, &vec![1.0; whole.n()])?;
        let moments = if has_intercept { moments } else { moments.about_zero() };
        let read_row = |index: usize, row: &mut [f64]| moments.read_standardised(whole, index, row);
        let mut all = Dense::from_fn(whole.n(), self.d, read_row)?;

        let own = Dense::from_fn(all.n(), self.columns.len(), |index, row| {
            axpy(1.0, &gathered(all.row(index), &self.columns), row);
        })?;
        let ones = vec![1.0; all.n()];
        let whitening = Dense::whitening(own.d(), &own.weighted_gram(&ones))?;
        let basis = own.in_basis(&whitening).transposed()?;

        let squares = all.weighted_squares(&ones);
        for direction in basis.rows() {
            let along = all.backward(direction);
            for (index, entry) in direction.iter().enumerate() {
                axpy(-entry, &along, all.row_mut(index));
            }
        }
        let rests = all.weighted_squares(&ones);

        let is_other = |column: &usize| self.columns.binary_search(column).is_err();
        let is_in_span = |&column: &usize| rests[column] < DEPENDENT_SHARE.powi(2) * squares[column];
        Ok((0..self.d).filter(is_other).find(is_in_span))
    }
}
