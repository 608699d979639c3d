//! First directions that need no link. Each sees links that the others miss.

use sindex_model::vector::{axpy, dot};
use sindex_spectral::Symmetric;

use crate::error::FitError;
use crate::learned::working::Working;
use crate::operator::dense::Dense;
use crate::progress::Progress;
use crate::vector::{ascending_order, centred_ranks, entrywise, gathered, mean, times};

/// The labels are cut into this many slices, or into two if there are no more rows than [`FEW_ROWS`].
const SLICES: usize = 5;
const FEW_ROWS: usize = 50;
/// Local slopes are taken at about this many rows.
const CENTRES: usize = 40;
/// Each from the nearest tenth of the rows, but at least this many for each column.
const NEIGHBOURS_PER_COLUMN: usize = 3;
const ROWS_PER_NEIGHBOUR: usize = 10;
/// The neighbours are sought among no more rows than this, or than ten neighbourhoods hold.
const MOST_SEARCHED_ROWS: usize = 10_000;

/// Least squares, which sees a link's odd part.
pub(super) fn regression(x: &Dense, working: &Working) -> Vec<f64> {
    x.backward(&entrywise(&working.targets, &working.weights))
}

/// For a whitened `x` with two columns or more: least squares, both ends of the principal Hessian directions, sliced
/// average variance estimation, and the outer product of gradients.
pub(super) fn directions(x: &Dense, working: &Working, progress: &Progress) -> Result<Vec<Vec<f64>>, FitError> {
    let hessian = x.weighted_gram(&entrywise(&centred_ranks(&working.targets), &working.weights));
    let mut curvatures = hessian.eigenpairs()?.into_iter().map(|pair| pair.vector);

    let mut directions = vec![regression(x, working)];
    directions.extend(curvatures.next());
    directions.extend(curvatures.next_back());
    directions.extend(principal_axis(&variance_gaps(x, &working.targets)?)?);
    directions.extend(principal_axis(&local_slopes(x, &working.targets, progress)?)?);
    Ok(directions)
}

fn principal_axis(vectors: &Dense) -> Result<Option<Vec<f64>>, FitError> {
    let pairs = vectors.weighted_gram(&vec![1.0; vectors.n()]).eigenpairs()?;
    Ok(pairs.into_iter().next().map(|pair| pair.vector))
}

/// The rows of I − Cov(x | slice of the labels), for all slices.
fn variance_gaps(x: &Dense, targets: &[f64]) -> Result<Dense, FitError> {
    let slices = if x.n() > FEW_ROWS { SLICES } else { 2 };
    let order = ascending_order(targets);
    let covariances: Vec<Symmetric> = order
        .chunks(x.n().div_ceil(slices))
        .map(|rows| covariance(x, rows))
        .collect();

    Dense::from_fn(covariances.len() * x.d(), x.d(), |index, gap| {
        let (slice, row) = (index / x.d(), index % x.d());
        gap[row] = 1.0;
        axpy(-1.0, &covariances[slice].entries()[row * x.d()..][..x.d()], gap);
    })
}

/// The gradient of a plane through the rows around each of some centres.
fn local_slopes(x: &Dense, targets: &[f64], progress: &Progress) -> Result<Dense, FitError> {
    let least_neighbours = NEIGHBOURS_PER_COLUMN * x.d();
    let stride = x
        .n()
        .div_ceil(MOST_SEARCHED_ROWS.max(ROWS_PER_NEIGHBOUR * least_neighbours));
    let searched: Vec<usize> = (0..x.n()).step_by(stride).collect();
    let neighbours = least_neighbours
        .max(searched.len() / ROWS_PER_NEIGHBOUR)
        .min(searched.len());
    let lengths_sq: Vec<f64> = searched.iter().map(|&row| dot(x.row(row), x.row(row))).collect();

    // Where each neighbourhood is all rows, every slope is the same.
    let centres = if neighbours < searched.len() { CENTRES } else { 1 };
    let mut slopes = Vec::new();
    for &centre in searched.iter().step_by(searched.len().div_ceil(centres)) {
        progress.check()?;
        let distance = |(&row, length_sq): (&usize, &f64)| length_sq - 2.0 * dot(x.row(row), x.row(centre));
        let distances: Vec<f64> = searched.iter().zip(&lengths_sq).map(distance).collect();
        let nearest = gathered(&searched, &ascending_order(&distances)[..neighbours]);
        slopes.push(slope_on(x, targets, &nearest)?);
    }
    Dense::of_rows(x.d(), &slopes)
}

fn slope_on(x: &Dense, targets: &[f64], rows: &[usize]) -> Result<Vec<f64>, FitError> {
    let level = mean(&gathered(targets, rows));
    let mut cross = vec![0.0; x.d()];
    for &row in rows {
        axpy((targets[row] - level) / rows.len() as f64, x.row(row), &mut cross);
    }
    Ok(Dense::whitening(x.d(), &covariance(x, rows))?.solve(&cross))
}

fn covariance(x: &Dense, rows: &[usize]) -> Symmetric {
    let share = (rows.len() as f64).recip();
    let mut sum = vec![0.0; x.d()];
    rows.iter().for_each(|&row| axpy(1.0, x.row(row), &mut sum));
    let means = times(&sum, share);

    let moments = x.gram(rows.iter().map(|&row| (row, share)));
    Symmetric::from_fn(x.d(), |row, column| {
        moments.entries()[row * x.d() + column] - means[row] * means[column]
    })
}
