//! Weights for the residuals that assume nothing about the noise.

use crate::observation::response::{Extras, Response};
use crate::observation::shape::Shape;
use crate::operator::scaled::Scaled;
use crate::vector::{LEAST_SCALE, centred, positive_rms, rms, times};

/// Equal weights, of a size that keeps sums of squares in range.
pub(crate) fn equal(labels: &[f64]) -> Vec<f64> {
    vec![positive_rms(labels).recip(); labels.len()]
}

/// Weights that make each residual relative to its row's signal, so that weak rows count too.
pub(crate) fn relative(x: &Scaled, response: &Response, z: &[f64], extras: Extras) -> Vec<f64> {
    if response.shape == Shape::Monotone {
        return relative_to_slopes(response, z, extras);
    }
    let typical = typical_signals(x, response, z, extras);
    let actual = response.signals(z, extras);
    let signals = typical.into_iter().zip(actual);
    signals.map(|(typical, actual)| typical.max(actual).recip()).collect()
}

/// A monotone link has no centre from which to measure a signal. A residual is measured against what z's own spread
/// would do to the label, or against the label if that is larger, since its rounding then is too.
fn relative_to_slopes(response: &Response, z: &[f64], extras: Extras) -> Vec<f64> {
    let spread = rms(&centred(z));
    let rows = response.labels(z, extras).into_iter().zip(response.slopes(z, extras));
    let sizes: Vec<f64> = rows
        .map(|(label, slope)| label.abs().max(slope.abs() * spread))
        .collect();

    let overall = positive_rms(&sizes);
    let weight = |size: f64| if size > LEAST_SCALE * overall { size } else { overall }.recip();
    sizes.into_iter().map(weight).collect()
}

/// The signal that each row would carry at a z that is typical of its gain. It is never zero.
pub(crate) fn typical_signals(x: &Scaled, response: &Response, z: &[f64], extras: Extras) -> Vec<f64> {
    let scaled_size = rms(&x.scale_z(z));
    let typical_z: Vec<f64> = (0..x.n()).map(|row| scaled_size * x.gain(row)).collect();

    // A link such as the ReLU has a signal on one side only.
    let on_right = response.signals(&typical_z, extras);
    let on_left = response.signals(&times(&typical_z, -1.0), extras);
    let signals: Vec<f64> = on_right
        .iter()
        .zip(on_left)
        .map(|(right, left)| right.max(left))
        .collect();

    let overall = positive_rms(&signals);
    let or_overall = |signal: f64| if signal > 0.0 { signal } else { overall };
    signals.into_iter().map(or_overall).collect()
}
