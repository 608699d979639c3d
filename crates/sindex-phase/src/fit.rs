//! The result of a fit: θ, its verdict and diagnostics.

use serde::{Serialize, Serializer};
use sindex_fit::{Family, Penalty, StopReason, Verdict};

use crate::error::PhaseError;
use crate::observation::model::{Detection, Detector, Saturation};
use crate::operator::design::{Design, Field, Structure};
use crate::operator::sensing::Sensing;
use crate::problem::Problem;
use crate::steps::{Evidence, Trained};
use crate::vector::{Complex, modulus, phase};
use crate::verdict::reason::{Convention, Reason};

/// θ's entries have a mean phase if their sum is at least this share of the sum of their sizes.
const COHERENT: f64 = 0.3;

/// θ, and how far to trust it. A value is `None` where it does not apply or is undefined.
#[derive(Clone, Serialize)]
#[non_exhaustive]
pub struct ComplexFit {
    /// The estimate. No label shows its global phase, which is chosen to make its sum positive, or if the entries'
    /// phases scatter, its largest entry. It is not serialised, since JSON has no complex numbers.
    #[serde(skip)]
    pub theta: Vec<Complex>,
    /// How far it can be trusted, up to what cannot be known.
    pub verdict: Verdict,
    /// Why, and for a failure what to do.
    pub reason: String,
    /// The other convention under which the data fits, if that is why the fit has failed.
    pub convention: Option<Convention>,
    /// Whether it is one of several fits, and has failed only because its labels hardly vary beside the others, or are
    /// those of a bad pixel.
    pub dark_pixel: bool,
    /// The link, with the level that `hard:auto` found.
    pub link: String,
    /// The law of the labels.
    pub family: Family,
    /// Whether outliers were sought and left out.
    pub robust: bool,
    /// `Sparse` or `None`.
    pub penalty: Penalty,
    /// Whether θ was taken to be real.
    pub real: bool,
    /// Why the solver ended.
    #[serde(serialize_with = "as_word")]
    pub stop: StopReason,
    /// The number of rows.
    pub n: usize,
    /// The number of θ's entries.
    pub d: usize,
    /// The fitted background, above any dark level. It is fitted if it is asked for, or if the residuals show it.
    pub offset: Option<f64>,
    /// The saturation level that `hard:auto` found.
    pub level: Option<f64>,
    /// The label at which the detector saturates, whether it was given or found.
    pub ceiling: Option<f64>,
    /// The rows at or above the level.
    pub saturated_rows: usize,
    /// The rows that a robust fit left out. They count from 1.
    pub outliers: Vec<usize>,
    /// Whether θ's conjugate fits as well, as it does under a real X.
    pub conjugate_ambiguous: bool,
    /// The entries of θ that no mask or row lights, which are 0. They count from 1.
    pub unlit: Vec<usize>,
    /// ‖prediction − y‖ / ‖y‖.
    pub residual: Option<f64>,
    /// The share of the labels' variance that the fit explains, without any outliers.
    pub r_squared: Option<f64>,
    /// The same for rows that were held out of new fits. An exact fit needs none.
    pub held_out_r_squared: Option<f64>,
    /// The standard deviation of the label noise, as a root mean square over the rows.
    pub noise: Option<f64>,
    /// The power of the signal with which the noise's variance grows: 0, 1 or 2.
    pub noise_power: u32,
    /// The standard error of θ as a whole, as a share of its length.
    pub relative_standard_error: Option<f64>,
    /// Under masks, the rough error of each entry, which is largest where they pass the least light; otherwise empty.
    #[serde(skip)]
    pub entry_errors: Vec<f64>,
    /// The starts that were tried.
    pub restarts: usize,
    /// Those that ended within 10% of the best, itself among them.
    pub agreeing_restarts: usize,
    /// The standard deviation of the labels.
    #[serde(skip)]
    pub(crate) label_spread: f64,
    #[serde(skip)]
    detector: Detector,
}

fn as_word<S: Serializer>(stop: &StopReason, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(stop.name())
}

fn finite(value: f64) -> Option<f64> {
    value.is_finite().then_some(value)
}

impl ComplexFit {
    pub(crate) fn new(problem: &Problem, trained: &Trained, evidence: Evidence) -> Self {
        let z = problem.products().image(&trained.refined.candidate.coordinates);
        Self::with_image(problem, trained, evidence, &z)
    }

    /// The same if its z is known.
    pub(crate) fn with_image(problem: &Problem, trained: &Trained, evidence: Evidence, z: &[Complex]) -> Self {
        let (design, readings, model) = (problem.design, problem.readings, problem.readings.model);
        let candidate = &trained.refined.candidate;
        let response = candidate.response;

        let rows: Vec<usize> = problem
            .used_rows()
            .filter(|row| candidate.outliers.binary_search(row).is_err())
            .collect();
        let residuals = problem.residuals(&rows, z, response);
        let is_saturated = |&row: &usize| readings.signal(row, modulus(z[row])) >= readings.level(row, response);
        let saturated: Vec<usize> = rows.iter().copied().filter(is_saturated).collect();

        // Each sum is over the observations that the rows stand for.
        let pool = problem.pool;
        let sum = |term: &dyn Fn(usize) -> f64| -> f64 {
            let terms = rows
                .iter()
                .enumerate()
                .map(|(place, &row)| pool.observations(row) * term(place));
            terms.sum()
        };
        let residual_squares = sum(&|place| residuals[place].powi(2));
        let label_squares =
            sum(&|place| (readings.unscaled(readings.labels[rows[place]]) / readings.label_unit).powi(2));
        let label_at = |place: usize| readings.labels[rows[place]];
        let mean_label = sum(&label_at) / sum(&|_| 1.0);
        let label_variance = sum(&|place| (label_at(place) - mean_label).powi(2)) / sum(&|_| 1.0);
        let spare_rows = (sum(&|_| 1.0) - design.unknowns() as f64).max(0.0);

        let ceiling = match model.saturation {
            Saturation::At(level) => Some(level),
            _ => finite(readings.unscaled(response.ceiling)),
        };
        let link = match (ceiling, model.detector) {
            (Some(level), _) => format!("hard:{level}"),
            (None, Detector::Intensity) => "quadratic".into(),
            (None, Detector::Amplitude) => "abs".into(),
        };

        let theta = theta_of(problem, &candidate.coordinates);
        // A fit that has failed has no error, and its misfit is of the same order.
        let error = evidence.errors.map_or(candidate.misfit, |errors| errors.of_coordinates);
        Self {
            entry_errors: entry_errors(design, &theta, error),
            theta,
            verdict: evidence.reason.verdict(),
            reason: evidence.reason.to_string(),
            convention: None,
            dark_pixel: false,
            link,
            family: model.family,
            robust: model.is_robust,
            penalty: Penalty::None,
            real: design.field == Field::Real,
            stop: if candidate.is_exact() {
                StopReason::Exact
            } else {
                candidate.stop
            },
            n: design.n(),
            d: design.d(),
            offset: model.fits_offset.then_some(readings.unscaled(response.offset)),
            level: ceiling.filter(|_| model.saturation == Saturation::Somewhere),
            ceiling,
            saturated_rows: pool.with_copies(&saturated).len(),
            outliers: pool
                .with_copies(&candidate.outliers)
                .iter()
                .map(|row| row + 1)
                .collect(),
            conjugate_ambiguous: design.has_twin,
            unlit: design.unlit.iter().map(|entry| entry + 1).collect(),
            residual: finite((residual_squares / label_squares).sqrt()),
            r_squared: finite(problem.r_squared(&rows, &residuals)),
            held_out_r_squared: evidence.held_out.and_then(|held_out| finite(held_out.r_squared)),
            noise: finite(readings.label_unit * (residual_squares / spare_rows).sqrt()),
            noise_power: trained.refined.growth.power(),
            relative_standard_error: evidence.errors.map(|errors| errors.of_theta),
            restarts: trained.agreement.starts,
            agreeing_restarts: trained.agreement.agreeing,
            label_spread: readings.label_unit * label_variance.sqrt(),
            detector: model.detector,
        }
    }

    /// The same, but failed if the data has another convention. Its residuals then do not show its error.
    pub(crate) fn under(self, convention: Option<Convention>) -> Self {
        let Some(other) = convention else {
            return self;
        };
        Self {
            verdict: Verdict::Failed,
            reason: Reason::OtherConvention(other).to_string(),
            convention,
            relative_standard_error: None,
            ..self
        }
    }

    /// Marks one of several fits as that of a bad pixel, whose θ is 0.
    pub fn fail_as_bad_pixel(&mut self) {
        self.theta.fill(Complex::ZERO);
        self.verdict = Verdict::Failed;
        self.reason = Reason::BadPixel.to_string();
        self.dark_pixel = true;
        self.offset = None;
    }

    pub(crate) fn fail_as_dark(&mut self) {
        self.reason = Reason::Dark.to_string();
        self.dark_pixel = true;
    }

    /// How its labels follow from z.
    pub fn detection(&self) -> Detection {
        Detection {
            detector: self.detector,
            offset: self.offset,
            ceiling: self.ceiling,
        }
    }

    /// The label that the fit predicts where |⟨x, θ⟩| = `modulus`, on top of this `dark` level.
    pub fn label_at(&self, modulus: f64, dark: f64) -> f64 {
        self.detection().label_at(modulus, dark)
    }

    /// The labels that it predicts for the rows of `x`, at a dark level of 0.
    pub fn predict(&self, x: &Sensing) -> Result<Vec<f64>, PhaseError> {
        Ok(x.apply(&self.theta)?
            .iter()
            .map(|z| self.label_at(z.norm(), 0.0))
            .collect())
    }
}

/// The coordinates share their relative `error` evenly, and a pixel is its coordinate over its light.
fn entry_errors(design: &Design, theta: &[Complex], error: f64) -> Vec<f64> {
    if design.structure != Structure::Masks {
        return Vec::new();
    }
    let lengths = &design.column_lengths;
    let squares: f64 = theta
        .iter()
        .zip(lengths)
        .map(|(entry, length)| (entry * length).norm_sqr())
        .sum();
    let of_coordinate = error * (squares / design.rank() as f64).sqrt();
    lengths
        .iter()
        .map(|&length| if length > 0.0 { of_coordinate / length } else { 0.0 })
        .collect()
}

/// θ in the user's units, with the global phase of [`ComplexFit::theta`].
pub(crate) fn theta_of(problem: &Problem, coordinates: &[Complex]) -> Vec<Complex> {
    let theta = problem.design.factors.theta(coordinates);

    let sum: Complex = theta.iter().sum();
    let largest = theta
        .iter()
        .copied()
        .max_by(|a, b| a.norm_sqr().total_cmp(&b.norm_sqr()));
    let is_coherent = modulus(sum) > COHERENT * theta.iter().copied().map(modulus).sum::<f64>();
    let reference = if is_coherent { sum } else { largest.unwrap_or_default() };

    let factor = phase(reference).conj() * problem.readings.theta_unit;
    theta.iter().map(|entry| entry * factor).collect()
}

impl std::fmt::Debug for ComplexFit {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.debug_struct("ComplexFit")
            .field("verdict", &self.verdict)
            .field("reason", &self.reason)
            .finish_non_exhaustive()
    }
}
