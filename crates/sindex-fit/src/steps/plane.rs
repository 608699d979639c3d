//! The plane through the labels, against which other models are measured.

use sindex_model::vector::{axpy, dot, sum};
use sindex_spectral::Symmetric;

use crate::error::FitError;
use crate::learned::evidence::straight_r_squared;
use crate::learned::white::White;
use crate::operator::dense::Dense;
use crate::operator::moments::Moments;
use crate::samples::pooled::Pooled;
use crate::samples::pooling::FOLDS;
use crate::vector::{LEAST_SUM_OF_SQUARES, differences, entrywise, times};
use crate::verdict::trend::Trend;

/// What least squares with an intercept explains.
pub(super) fn trend_of_plane(samples: Pooled) -> Result<Trend, FitError> {
    let white = White::new(samples)?;
    Ok(Trend {
        r_squared: straight_r_squared(&white, samples),
        slopes: white.rank() as f64,
    })
}

/// Its R² on the usual folds; NaN if the rows are all one unit. Each fold is read once, since a plane needs only sums.
pub(super) fn held_out_r_squared_of_plane(samples: Pooled) -> Result<f64, FitError> {
    let (units, unit_of) = samples.numbered_units();
    if units < 2 {
        return Ok(f64::NAN);
    }
    let fold_of = |row: usize| unit_of[row] % FOLDS;
    let sums_of = |fold: usize| Sums::of(samples.subset(|row| fold_of(row) == fold)?.samples());
    let sums: Vec<Sums> = (0..FOLDS.min(units)).map(sums_of).collect::<Result<_, _>>()?;

    let plane_without = |fold: usize| Plane::through(Vec::from_iter(sums[..fold].iter().chain(&sums[fold + 1..])));
    let planes: Vec<Plane> = (0..sums.len()).map(plane_without).collect::<Result<_, _>>()?;

    let mut x = vec![0.0; samples.x.d()];
    let predict = |row: usize| {
        samples.x.read_row(row, &mut x);
        planes[fold_of(row)].at(&x)
    };
    Ok(samples.r_squared_of(&Vec::from_iter((0..samples.n()).map(predict))))
}

/// What least squares needs of some rows. The label counts as their last column.
struct Sums {
    weight: f64,
    means: Vec<f64>,
    covariance: Symmetric,
}

impl Sums {
    fn of(rows: Pooled) -> Result<Self, FitError> {
        let (weights, d) = (rows.weights_or_ones(), rows.x.d());
        let mut means = Moments::of(rows.x, &weights)?.means;
        means.push(rows.mean_label());

        let centred = Dense::from_fn(rows.n(), d + 1, |index, row| {
            rows.x.read_row(index, &mut row[..d]);
            row[d] = rows.labels[index];
            axpy(-1.0, &means, row);
        })?;
        let weight = sum(&weights);
        Ok(Self {
            weight,
            covariance: centred.weighted_gram(&times(&weights, weight.recip())),
            means,
        })
    }
}

struct Plane {
    /// Of the columns, and then of the labels.
    means: Vec<f64>,
    slopes: Vec<f64>,
}

impl Plane {
    /// Through the rows of all `parts`. Among dependent columns it has the shortest slopes, in standard units.
    fn through(parts: Vec<&Sums>) -> Result<Self, FitError> {
        let total: f64 = parts.iter().map(|part| part.weight).sum();

        // Measured from the first part, a constant column has no rounding.
        let (first, d) = (&parts[0].means, parts[0].means.len() - 1);
        let mut means = first.clone();
        for part in &parts {
            axpy(part.weight / total, &differences(&part.means, first), &mut means);
        }
        let covariance = |i: usize, j: usize| {
            let of_part = |part: &&Sums| {
                let between = (part.means[i] - means[i]) * (part.means[j] - means[j]);
                part.weight / total * (part.covariance.entries()[i * (d + 1) + j] + between)
            };
            parts.iter().map(of_part).sum::<f64>()
        };

        let scale_of = |column: usize| match covariance(column, column) {
            variance if variance > LEAST_SUM_OF_SQUARES => variance.sqrt().recip(),
            _ => 0.0,
        };
        let scales: Vec<f64> = (0..d).map(scale_of).collect();
        let correlations = Symmetric::from_fn(d, |i, j| scales[i] * covariance(i, j) * scales[j]);
        let with_label: Vec<f64> = (0..d).map(|column| scales[column] * covariance(d, column)).collect();
        let slopes = entrywise(&Dense::whitening(d, &correlations)?.solve(&with_label), &scales);
        Ok(Self { means, slopes })
    }

    fn at(&self, x: &[f64]) -> f64 {
        self.means[x.len()] + dot(&differences(x, &self.means), &self.slopes)
    }
}
