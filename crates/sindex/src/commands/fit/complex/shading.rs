//! How a picture's pixels are shaded where the masks pass little light, and noise is far larger than the specimen.

/// Noise adds this many errors to a magnitude once in e¹⁶ pixels.
const FARTHEST_ERRORS: f64 = 4.0;
/// A pixel helps to set the scale if its error is below this share of it.
const CLEAR_SHARE: f64 = 0.1;
/// It is not drawn if its error is above this share.
const DROWNED_SHARE: f64 = 0.3;
/// Neither rule is for an error within this factor of the least, since noise that is even hides nothing.
const EVEN_ERRORS: f64 = 3.0;

/// The `magnitudes`, cut off at the largest that is not noise, and NaN where only noise shows. `errors` are theirs.
pub(super) fn shaded(magnitudes: &[f64], errors: &[f64]) -> Vec<f64> {
    let pixels = || magnitudes.iter().copied().zip(errors.iter().copied());
    let least_error = errors
        .iter()
        .copied()
        .filter(|&error| error > 0.0)
        .fold(f64::INFINITY, f64::min);
    let is_beyond = |error: f64, limit: f64| error > limit.max(EVEN_ERRORS * least_error);

    let certain = pixels()
        .map(|(size, error)| size - FARTHEST_ERRORS * error)
        .fold(0.0, f64::max);
    let clear = pixels().filter(|&(_, error)| !is_beyond(error, CLEAR_SHARE * certain));
    let top = clear.map(|(size, _)| size).fold(certain, f64::max);

    let shade = |(size, error): (f64, f64)| {
        if is_beyond(error, DROWNED_SHARE * top) {
            f64::NAN
        } else {
            size.min(top)
        }
    };
    pixels().map(shade).collect()
}
