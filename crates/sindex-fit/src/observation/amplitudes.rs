//! Labels of a folded link, turned into what they say about |z|.

use crate::observation::guess::Guess;
use crate::observation::normal;
use crate::observation::response::{PLATEAU, Response, ValueRange};
use crate::vector::{LEAST_SCALE, minus, positive_rms};

/// A label within this many standard deviations of noise from the link's top counts as saturated.
const SATURATION_DEVIATIONS: f64 = 2.0;
/// However strong the noise, no more than this share of the link's range counts as saturated.
const WIDEST_PLATEAU: f64 = 0.3;
/// The most steps of the search for the unit of z.
const MOST_UNIT_STEPS: usize = 100;
/// That search ends with a step that changes the unit by less than this share.
const UNIT_TOLERANCE: f64 = 1e-3;

/// What one label says.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Amplitude {
    /// |z| is `value`, up to an error of this variance.
    Near { value: f64, variance: f64 },
    /// The row is saturated, and this is a lower bound of |z|.
    AtLeast(f64),
}

impl Amplitude {
    /// |z|, or its bound.
    pub(crate) fn value(self) -> f64 {
        match self {
            Self::Near { value, .. } | Self::AtLeast(value) => value,
        }
    }

    /// z minus the nearest value that the label allows.
    #[inline]
    pub(crate) fn residual(self, z: f64) -> f64 {
        match self {
            Self::AtLeast(bound) if z.abs() >= bound => 0.0,
            _ => z - self.value().copysign(z),
        }
    }

    fn in_units_of(self, unit: f64) -> Self {
        match self {
            Self::Near { value, variance } => Self::Near {
                value: value / unit,
                variance: variance / unit / unit,
            },
            Self::AtLeast(bound) => Self::AtLeast(bound / unit),
        }
    }

    /// E[(z/`unit`)² | label], for a centred normal z with the standard deviation `unit`.
    fn expected_square(self, unit: f64) -> f64 {
        match self {
            Self::Near { value, variance } => {
                let shrinkage = 1.0 / (1.0 + variance / unit / unit);
                (shrinkage * value / unit).powi(2) + 1.0 - shrinkage
            }
            Self::AtLeast(bound) => {
                let bound = bound / unit;
                1.0 + bound * normal::mean_above(bound)
            }
        }
    }
}

/// What all labels say about the scaled z.
pub(crate) struct Amplitudes {
    /// For each row, in units that give z a mean square of 1.
    pub(crate) rows: Vec<Amplitude>,
    /// That unit: the estimated root mean square of the scaled z.
    pub(crate) unit: f64,
}

impl Amplitudes {
    pub(crate) fn new(response: &Response, labels: &[f64], row_scales: &[f64], guess: Guess) -> Self {
        let rows = read_labels(response, labels, row_scales, guess);
        let unit = estimate_unit(&rows);
        Self {
            rows: rows.into_iter().map(|row| row.in_units_of(unit)).collect(),
            unit,
        }
    }
}

fn read_labels(response: &Response, labels: &[f64], row_scales: &[f64], guess: Guess) -> Vec<Amplitude> {
    let Guess { extras, noise } = guess;
    let range = response.range(extras);
    let cut = saturation_cut(range, noise);

    let values = minus(labels, extras.offset);
    let (saturated, unsaturated): (Vec<usize>, Vec<usize>) = (0..values.len()).partition(|&row| values[row] >= cut);
    let mut rows = vec![Amplitude::AtLeast(0.0); values.len()];

    if !saturated.is_empty() {
        let bound = response.amplitudes(&[cut])[0];
        for row in saturated {
            rows[row] = Amplitude::AtLeast(row_scales[row] * bound);
        }
    }

    // The scaled |z| of each unsaturated row, once `shift` has moved its value.
    let amplitudes_after = |shift: &dyn Fn(f64) -> f64| -> Vec<f64> {
        let shifted: Vec<f64> = unsaturated.iter().map(|&row| shift(values[row]).min(cut)).collect();
        let amplitudes = unsaturated.iter().zip(response.amplitudes(&shifted));
        amplitudes
            .map(|(&row, amplitude)| row_scales[row] * amplitude)
            .collect()
    };
    let centres = amplitudes_after(&|value| value);
    let variances = if noise > 0.0 {
        let highs = amplitudes_after(&|value| value.max(range.bottom) + noise);
        let lows = amplitudes_after(&|value| value - noise);
        let half_widths = highs.iter().zip(lows).map(|(high, low)| (high - low) / 2.0);
        half_widths.map(|deviation| deviation.powi(2)).collect()
    } else {
        vec![0.0; unsaturated.len()]
    };

    for ((&row, value), variance) in unsaturated.iter().zip(centres).zip(variances) {
        rows[row] = Amplitude::Near { value, variance };
    }
    rows
}

/// The value from which a label is read as a bound. That loses little and is never wrong, so it lies below the top.
fn saturation_cut(range: ValueRange, noise: f64) -> f64 {
    let height = range.top - range.bottom;
    let plateau = (SATURATION_DEVIATIONS * noise / height).clamp(PLATEAU, WIDEST_PLATEAU);
    range.bottom + height * (1.0 - plateau)
}

/// The standard deviation of a centred normal z, by expectation-maximisation over the bounds and the noise.
fn estimate_unit(rows: &[Amplitude]) -> f64 {
    let values: Vec<f64> = rows.iter().map(|row| row.value()).collect();
    let mut unit = positive_rms(&values);

    for _ in 0..MOST_UNIT_STEPS {
        let sum_of_squares: f64 = rows.iter().map(|row| row.expected_square(unit)).sum();
        let factor = (sum_of_squares / rows.len() as f64).sqrt();
        unit = (unit * factor).max(LEAST_SCALE);
        if (factor - 1.0).abs() < UNIT_TOLERANCE {
            break;
        }
    }
    unit
}
