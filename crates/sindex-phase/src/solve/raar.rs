//! Relaxed averaged alternating reflections (Luke), which climb out of the shallow minima that descent stays in.

use crate::error::PhaseError;
use crate::observation::amplitudes::Amplitudes;
use crate::operator::products::Products;
use crate::vector::{Complex, modulus, sweep, update, zeros};

/// At 1 this is Douglas and Rachford's method, and at ½ it has the fixed points of alternating projections.
const BETA: f64 = 0.9;

/// z ← β(z + P(2m − z) − m) + (1 − β)m, where m is the nearest point with the right amplitudes and P projects on U's
/// range. It moves `coordinates`, and ends early if the amplitudes' root mean square error falls below `goal`.
pub(super) fn run(
    products: &mut Products,
    amplitudes: &Amplitudes,
    coordinates: &mut Vec<Complex>,
    most_steps: usize,
    goal: f64,
) -> Result<(), PhaseError> {
    let mut z = products.image(coordinates);
    let (mut reflected, mut fitted) = (zeros(z.len()), zeros(z.len()));

    for _ in 0..most_steps {
        update(&mut reflected, |row, _| amplitudes.nearest(row, z[row]) * 2.0 - z[row]);
        products.project(&reflected, coordinates)?;
        products.forward(coordinates, &mut fitted);

        let [squares, ..] = sweep(&mut z, &|first, chunk| {
            let mut squares = 0.0;
            for (row, z) in (first..).zip(chunk) {
                let nearest = (reflected[row] + *z) * 0.5;
                *z = (*z + fitted[row] - nearest) * BETA + nearest * (1.0 - BETA);

                let size = modulus(fitted[row]);
                squares += (size - amplitudes.allowed(row, size)).powi(2);
            }
            [squares, 0.0, 0.0, 0.0]
        });
        if squares < goal * goal * z.len() as f64 {
            break;
        }
    }
    Ok(())
}
