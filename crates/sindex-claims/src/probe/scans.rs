//! One measurement on many samples: at one size, or as δ or d grows.

use sindex_lab::LabError;

use super::sample::Sample;
use super::setup::Setup;
use crate::evidence::series::Series;

/// The multiples of a setup's δ.
const DELTA_FACTORS: [f64; 5] = [1.0, 2.0, 4.0, 8.0, 16.0];
/// The multiples of half a setup's d.
const HALF_D_FACTORS: [usize; 4] = [1, 2, 4, 8];

/// `measure` of each of the setup's repeats.
pub(crate) fn over_repeats<T>(
    setup: &Setup,
    measure: impl Fn(&Sample) -> Result<T, LabError>,
) -> Result<Vec<T>, LabError> {
    (0..setup.repeats())
        .map(|index| measure(&Sample::draw(setup, index)?))
        .collect()
}

/// The same from the setup's δ to 16 times it.
pub(crate) fn over_delta<T>(
    setup: &Setup,
    measure: impl Fn(&Sample) -> Result<T, LabError>,
) -> Result<Series<T>, LabError> {
    let mut series = Series::against("δ");
    for factor in DELTA_FACTORS {
        let setup = setup.with_delta(factor * setup.delta);
        for value in over_repeats(&setup, &measure)? {
            series.push(setup.delta, value);
        }
    }
    Ok(series)
}

/// The same from half the setup's d to four times it.
pub(crate) fn over_d<T>(
    setup: &Setup,
    measure: impl Fn(&Sample) -> Result<T, LabError>,
) -> Result<Series<T>, LabError> {
    let mut series = Series::against("d");
    for factor in HALF_D_FACTORS {
        let setup = setup.with_d(factor * setup.d / 2);
        for value in over_repeats(&setup, &measure)? {
            series.push(setup.d as f64, value);
        }
    }
    Ok(series)
}
