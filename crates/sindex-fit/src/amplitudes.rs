//! Labels of a folded link, turned into what they say about |z|.

use crate::problem::{Problem, rms};
use crate::response::{Extras, PLATEAU};

/// What is assumed of the labels before θ is known.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Guess {
    pub(crate) extras: Extras,
    /// The standard deviation of the label noise.
    pub(crate) noise: f64,
}

impl Guess {
    /// Puts an unknown offset at the quantile `trim` of the labels, and an unknown level at 1 − 3·`trim`. Labels
    /// outside the link's range then show the noise.
    pub(crate) fn from_labels(problem: &Problem, labels: &[f64], trim: f64) -> Self {
        let (response, mut extras, mut sorted) = (problem.response, Extras::NONE, labels.to_vec());
        sorted.sort_by(f64::total_cmp);
        let quantile = |share: f64| sorted[(share * (sorted.len() - 1) as f64) as usize];
        if response.fits_offset {
            extras.offset = quantile(trim) - response.range(extras).0;
        }
        let (bottom, top) = response.range(extras);
        let outside = labels
            .iter()
            .map(|y| y - extras.offset)
            .map(|y| (bottom - y).max(y - top));
        let noise = rms(&outside.filter(|&excess| excess > 0.0).collect::<Vec<_>>());
        if response.fits_level {
            extras.level = (quantile(1.0 - 3.0 * trim) - extras.offset).max(0.0);
        }
        Self { extras, noise }
    }
}

/// What one label says, for a z of mean square 1.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Amplitude {
    /// |z|, and the variance of that value.
    Near(f64, f64),
    /// A saturated row: a lower bound of |z|.
    AtLeast(f64),
}

impl Amplitude {
    pub(crate) fn value(self) -> f64 {
        let (Self::Near(value, _) | Self::AtLeast(value)) = self;
        value
    }

    /// z minus the nearest value that the label allows.
    #[inline]
    pub(crate) fn residual(self, z: f64) -> f64 {
        match self {
            Self::AtLeast(least) if z.abs() >= least => 0.0,
            _ => z - self.value().copysign(z),
        }
    }
}

pub(crate) struct Amplitudes {
    pub(crate) rows: Vec<Amplitude>,
    /// The estimated root mean square of z on the scaled rows, which is the unit of `rows`.
    pub(crate) unit: f64,
}

/// The density and the upper tail of the standard normal law.
pub(crate) fn normal_tail(x: f64) -> (f64, f64) {
    (
        (-0.5 * x * x).exp() / std::f64::consts::TAU.sqrt(),
        0.5 * libm::erfc(x / std::f64::consts::SQRT_2),
    )
}

impl Amplitudes {
    pub(crate) fn new(problem: &Problem, labels: &[f64], Guess { extras, noise }: Guess) -> Self {
        let (response, (bottom, top)) = (problem.response, problem.response.range(extras));
        // Reading a label as a bound loses little and is never wrong, so the cut lies a little below the top.
        let cut = bottom + (top - bottom) * (1.0 - (2.0 * noise / (top - bottom)).clamp(PLATEAU, 0.3));
        let row = |(label, &scale): (&f64, &f64)| {
            let (label, amplitude) = (label - extras.offset, |value: f64| {
                scale * response.amplitude(value.min(cut))
            });
            if label >= cut {
                Amplitude::AtLeast(amplitude(cut))
            } else if noise > 0.0 {
                let spread = amplitude(label.max(bottom) + noise) - amplitude(label - noise);
                Amplitude::Near(amplitude(label), (spread / 2.0).powi(2))
            } else {
                Amplitude::Near(amplitude(label), 0.0)
            }
        };
        let mut rows: Vec<Amplitude> = labels.iter().zip(&problem.x.rows).map(row).collect();
        let unit = unit(&rows);
        for row in &mut rows {
            *row = match *row {
                Amplitude::Near(value, variance) => Amplitude::Near(value / unit, variance / unit / unit),
                Amplitude::AtLeast(least) => Amplitude::AtLeast(least / unit),
            };
        }
        Self { rows, unit }
    }
}

/// The standard deviation of a centred normal z, by expectation-maximisation over the bounds and the noise.
fn unit(rows: &[Amplitude]) -> f64 {
    let mut unit = rms(&rows.iter().map(|row| row.value()).collect::<Vec<_>>()).max(1e-150);
    for _ in 0..100 {
        let square = |row: &Amplitude| match *row {
            Amplitude::Near(value, variance) => {
                let trust = 1.0 / (1.0 + variance / unit / unit);
                (trust * value / unit).powi(2) + 1.0 - trust
            }
            Amplitude::AtLeast(least) => {
                let (bound, (density, tail)) = (least / unit, normal_tail(least / unit));
                1.0 + bound * if tail > 1e-100 { density / tail } else { bound }
            }
        };
        let factor = (rows.iter().map(square).sum::<f64>() / rows.len() as f64).sqrt();
        unit = (unit * factor).max(1e-150);
        if (factor - 1.0).abs() < 1e-3 {
            break;
        }
    }
    unit
}
