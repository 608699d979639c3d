//! The covariance H⁻¹·M·H⁻¹ of the unknowns, as directions whose outer products add up to it.
//!
//! H = AᵀA and any ridge, where A is the weighted Jacobian of the labels, with rows for a spline's penalty. M is the
//! covariance of Aᵀ times the noise. A penalty counts as noise too, which allows for the bias that it brings.

use rayon::prelude::*;
use sindex_model::Stream;
use sindex_model::vector::{axpy, dot, scale, sum};
use sindex_spectral::Symmetric;

use super::basis::Basis;
use super::scatter::Scatter;
use super::tangent::Tangents;
use crate::error::FitError;
use crate::learned::smoother::SECOND_DIFFERENCE;
use crate::observation::family::Likelihood;
use crate::operator::dense::Dense;
use crate::operator::principal::Principal;
use crate::samples::pooled::Grouping;
use crate::samples::pooling::FOLDS;
use crate::vector::{LEAST_SUM_OF_SQUARES, entrywise, times};

/// With more unknowns than this, the covariance is kept as so many draws, which give an error to within an eighth.
const MOST_EXACT_UNKNOWNS: usize = 100;
const DRAWS: usize = 32;
/// Beside a ridge of 1, a column of this length is as good as free.
const FREE_LENGTH: f64 = 1e3;
/// With fewer groups, their own residuals say too little.
const AMPLE_GROUPS: usize = 10;
/// Above this leverage a row's own residual says nothing of its noise.
const MOST_LEVERAGE: f64 = 0.999;
const NORMAL_KURTOSIS: f64 = 3.0;
/// One wild row must not make the limits boundless.
const LEAST_FREEDOM: f64 = 4.0;
/// Leverages are found for so many rows at a time.
const BLOCK_ROWS: usize = 512;

pub(super) struct Linearised<'a> {
    basis: &'a Basis<'a>,
    /// For each column of A, the unknown that it stands for, and what it was multiplied by.
    places: Vec<usize>,
    scales: Vec<f64>,
    unknowns: usize,
    a: Dense,
    principal: Principal,
    /// 1 under a ridge, and otherwise 0.
    shift: f64,
    /// The root of each row's weight over the family's variance.
    roots: Vec<f64>,
    leverages: Vec<f64>,
}

impl<'a> Linearised<'a> {
    pub(super) fn new(basis: &'a Basis<'a>) -> Result<Self, FitError> {
        let (samples, predictor) = (basis.samples, &basis.trained.predictor);
        let (n, d, tangents) = (samples.n(), samples.x.d(), Tangents::new(predictor, &basis.fitted.z));
        let unknowns = d + tangents.unknowns_of_link();
        let is_fitted = |&place: &usize| match place.checked_sub(d) {
            None => !basis.is_sparse || predictor.theta[place] != 0.0,
            Some(_) if predictor.spline.is_some() => true,
            Some(0) => basis.has_intercept,
            Some(_) => predictor.response.fits_offset,
        };
        let places: Vec<usize> = (0..unknowns).filter(is_fitted).collect();

        let likelihood = Likelihood::new(basis.family, samples.mean_label(), Likelihood::FINEST);
        let root = |row: usize| (samples.weight_of(row) / likelihood.variance(basis.fitted.y[row])).sqrt();
        let roots: Vec<f64> = (0..n).map(root).collect();
        let factors: Vec<f64> = (0..n).map(|row| roots[row] * tangents.outer_slope(row)).collect();
        let stiffness = (basis.roughness_penalty * dot(&factors, &factors) / n as f64).sqrt();
        let bends = predictor
            .spline
            .as_ref()
            .map_or(0, |_| unknowns - d + 1 - SECOND_DIFFERENCE.len());

        let (centres, mut gradient) = (centres_of(basis), vec![0.0; unknowns]);
        let mut a = Dense::from_fn(n + bends, places.len(), |row, entries| match row.checked_sub(n) {
            None => {
                tangents.read(samples.x, row, &centres, &mut gradient);
                for (entry, &place) in entries.iter_mut().zip(&places) {
                    *entry = factors[row] * gradient[place];
                }
            }
            Some(bend) => {
                let first = places.len() - (unknowns - d) + bend;
                axpy(
                    stiffness,
                    &SECOND_DIFFERENCE,
                    &mut entries[first..][..SECOND_DIFFERENCE.len()],
                );
            }
        })?;

        let scales = scales_of(basis, &places, &a.weighted_squares(&vec![1.0; n]));
        a.scale_columns(&scales);
        let (principal, shift) = (Principal::of(&a)?, f64::from(basis.strength.is_some()));
        Ok(Self {
            leverages: leverages(&a, n, &principal, shift)?,
            principal,
            shift,
            basis,
            places,
            scales,
            unknowns,
            a,
            roots,
        })
    }

    pub(super) fn centres(&self) -> Vec<f64> {
        centres_of(self.basis)
    }

    /// For each row, a draw of its noise in units of what the family and its precision give it; or NaN.
    ///
    /// A held-out residual also holds the error of its fit, which had fewer rows. That part is taken out.
    pub(super) fn noises(&self, unseen: &[f64]) -> Vec<f64> {
        let Basis { samples, fitted, .. } = *self.basis;
        let fewer_rows = FOLDS as f64 / (FOLDS - 1) as f64;
        let noise = |(row, leverage): (usize, f64)| {
            let unit = self.roots[row] * (samples.precision_of(row) / samples.weight_of(row)).sqrt();
            let leverage = leverage / samples.count_of(row);
            match unseen[row] {
                _ if leverage > MOST_LEVERAGE && self.shift == 0.0 => f64::NAN,
                mean if mean.is_finite() => {
                    let excess = fewer_rows * leverage / (1.0 - leverage).max(f64::EPSILON);
                    unit * (samples.labels[row] - mean) / (1.0 + excess).sqrt()
                }
                _ => unit * (samples.labels[row] - fitted.y[row]) / (1.0 - leverage).sqrt(),
            }
        };
        self.leverages.iter().copied().enumerate().map(noise).collect()
    }

    /// The directions, and the degrees of freedom behind them if those are not the scatter's.
    pub(super) fn directions(
        &self,
        scatter: &Scatter,
        noises: &[f64],
    ) -> Result<(Vec<Vec<f64>>, Option<f64>), FitError> {
        let Basis { samples, fitted, .. } = *self.basis;
        let (n, (groups, group_of)) = (samples.n(), samples.numbered_units());
        let has_groups = samples.grouping == Grouping::Given && groups >= AMPLE_GROUPS;

        // The standard deviation of each row of A's noise. Mere copies weigh more, and are no new evidence.
        let copies = |row: usize| samples.weight_of(row) / (samples.precision_of(row) * samples.count_of(row));
        // Where the noise is uneven, the rows that weigh most may have more of it than any curve shows.
        let variance = |row: usize| match noises[row] {
            own if scatter.is_uneven() && own.is_finite() => own * own,
            _ => scatter.dispersion(fitted.y[row]),
        };
        let mut deviations: Vec<f64> = (0..n).map(|row| (variance(row) * copies(row)).sqrt()).collect();
        let pooled = (0..n).map(|row| scatter.dispersion(fitted.y[row])).sum::<f64>() / n as f64;
        deviations.resize(self.a.n(), pooled.sqrt());

        // Each group pulls as one, with the noise that it shows.
        let mut pulls = Dense::from_fn(if has_groups { groups } else { 0 }, self.a.d(), |_, _| ())?;
        for row in (0..n).filter(|&row| has_groups && noises[row].is_finite()) {
            let noise = noises[row] * (copies(row) * samples.count_of(row)).sqrt();
            axpy(noise, self.a.row(row), pulls.row_mut(group_of[row]));
            deviations[row] = 0.0;
        }

        let mut roots = self.roots_of_meat(&deviations, &pulls, pooled * self.shift)?;
        roots.extend(self.pull_of_ridge());
        let direction = |root: Vec<f64>| {
            let mut direction = vec![0.0; self.unknowns];
            let entries = entrywise(&self.principal.solve(1.0, self.shift, &root), &self.scales);
            self.places
                .iter()
                .zip(entries)
                .for_each(|(&place, entry)| direction[place] = entry);
            direction
        };
        let freedom = match has_groups {
            true => Some(groups as f64 - 1.0),
            false => scatter.is_uneven().then(|| self.freedom_of(&deviations)),
        };
        Ok((roots.into_iter().map(direction).collect(), freedom))
    }

    /// Satterthwaite's degrees of freedom of a variance that is made of the rows' own residuals, shared among the
    /// unknowns. They are few if a few rows have both a large leverage and a large residual.
    fn freedom_of(&self, deviations: &[f64]) -> f64 {
        let shares = entrywise(&self.leverages, &entrywise(deviations, deviations));
        let of_all = NORMAL_KURTOSIS * sum(&shares).powi(2) / dot(&shares, &shares);
        (of_all / sum(&self.leverages).max(1.0)).max(LEAST_FREEDOM)
    }

    /// A ridge's strength is known only to within a factor of about e, by which its pull on θ may be off.
    fn pull_of_ridge(&self) -> Option<Vec<f64>> {
        let theta = &self.basis.trained.predictor.theta;
        let scaled = |(&place, &scale): (&usize, &f64)| match theta.get(place) {
            Some(entry) if scale > 0.0 => entry / scale,
            _ => 0.0,
        };
        (self.shift > 0.0).then(|| self.places.iter().zip(&self.scales).map(scaled).collect())
    }

    /// Vectors whose outer products add up to M: exactly, or with many unknowns on average.
    fn roots_of_meat(&self, deviations: &[f64], pulls: &Dense, of_ridge: f64) -> Result<Vec<Vec<f64>>, FitError> {
        let order = self.a.d();
        if order > MOST_EXACT_UNKNOWNS {
            let mut stream = Stream::new("limits", &[]);
            let mut normals =
                |count: usize| Vec::from_iter((0..count).map(|_| stream.normal() / (DRAWS as f64).sqrt()));
            let draw = |_| {
                let mut root = self.a.backward(&entrywise(deviations, &normals(deviations.len())));
                axpy(1.0, &pulls.backward(&normals(pulls.n())), &mut root);
                axpy(of_ridge.sqrt(), &normals(order), &mut root);
                root
            };
            return Ok((0..DRAWS).map(draw).collect());
        }

        let of_rows = self.a.weighted_gram(&entrywise(deviations, deviations));
        let of_groups = pulls.weighted_gram(&vec![1.0; pulls.n()]);
        let meat = Symmetric::from_fn(order, |row, column| {
            let at = row * order + column;
            of_rows.entries()[at] + of_groups.entries()[at] + if row == column { of_ridge } else { 0.0 }
        });
        let pairs = meat
            .values_with_vectors()?
            .into_iter()
            .filter(|(value, _)| *value > 0.0);
        Ok(pairs.map(|(value, vector)| times(&vector, value.sqrt())).collect())
    }
}

/// The diagonal of A·(AᵀA + `shift`·I)⁺·Aᵀ, for the first `n` rows.
fn leverages(a: &Dense, n: usize, principal: &Principal, shift: f64) -> Result<Vec<f64>, FitError> {
    let gain = |value: &f64| (value + shift).sqrt().recip();
    let mut whitening = principal.axes.transposed()?;
    for (axis, gain) in principal.values.iter().map(gain).enumerate() {
        scale(gain, whitening.row_mut(axis));
    }

    let of_block = |first: usize| {
        let read = |index: usize, row: &mut [f64]| row.copy_from_slice(a.row(first + index));
        let block = Dense::from_fn(BLOCK_ROWS.min(n - first), a.d(), read)?.in_basis(&whitening);
        Ok(block.rows().map(|row| dot(row, row)).collect())
    };
    let blocks = (0..n).into_par_iter().step_by(BLOCK_ROWS).map(of_block);
    Ok(blocks.collect::<Result<Vec<Vec<f64>>, FitError>>()?.concat())
}

/// Columns are centred where a constant can take up the change.
fn centres_of(basis: &Basis) -> Vec<f64> {
    let has_constant = basis.has_intercept || basis.trained.predictor.spline.is_some();
    times(&basis.moments.means, f64::from(has_constant))
}

/// What gives columns with these `squares` the length 1; or under a ridge, what makes that ridge 1 on θ and nothing on the others.
fn scales_of(basis: &Basis, places: &[usize], squares: &[f64]) -> Vec<f64> {
    let (moments, centres) = (basis.moments, centres_of(basis));
    let inverse_root = |square: f64| {
        if square > LEAST_SUM_OF_SQUARES {
            square.sqrt().recip()
        } else {
            0.0
        }
    };
    // A B-spline that few rows reach is scaled as the others are, so that its penalty keeps its shape.
    let of_link = places.iter().zip(squares).filter(|(place, _)| **place >= centres.len());
    let of_spline = of_link.map(|(_, square)| square).sum::<f64>();

    let scale = |(&place, &square): (&usize, &f64)| {
        let is_of_spline = place >= centres.len() && basis.trained.predictor.spline.is_some();
        let plain = inverse_root(if is_of_spline { of_spline } else { square });
        match basis.strength {
            Some(strength) if place < centres.len() => {
                let size = moments.deviations[place].hypot(moments.means[place] - centres[place]);
                inverse_root(strength * size * size)
            }
            Some(_) => FREE_LENGTH * plain,
            None => plain,
        }
    };
    places.iter().zip(squares).map(scale).collect()
}
