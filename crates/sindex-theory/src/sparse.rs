//! What message passing gains from knowing that θ* is sparse.
//!
//! An entry x is 0, or with the chance ρ Gaussian of the variance 1/ρ. The algorithm sees it as √m·x + ξ, for a standard
//! normal ξ, and its posterior mean then has the error mmse(m). A Gaussian entry has 1/(1 + m).

/// The trapezoid rule in |ξ|, whose integrand is smooth and even.
const REACH: f64 = 13.0;
const INTERVALS: u32 = 520;
const BISECTIONS: usize = 60;

/// mmse(m) at this `density` ρ: the variance of a nonzero entry given what is seen, and the doubt whether it is one.
fn error(density: f64, strength: f64) -> f64 {
    let variance = density.recip();
    let signal = strength * variance;
    let log_prior_odds = (density / (1.0 - density)).ln() - 0.5 * signal.ln_1p();

    let doubt_at = |seen: f64| {
        let log_odds = log_prior_odds + 0.5 * seen * seen * signal / (1.0 + signal);
        let mean_sq = seen * seen * variance * signal / (1.0 + signal).powi(2);
        sindex_links::normal_density(seen) * mean_sq / (1.0 + (-log_odds).exp())
    };
    let spacing = REACH / f64::from(INTERVALS);
    let doubt: f64 = (1..=INTERVALS).map(|node| doubt_at(spacing * f64::from(node))).sum();
    (1.0 + signal).recip() + (1.0 - density) * 2.0 * spacing * doubt
}

/// The logarithm of the m that gives an overlap² of these `log_odds`, less that for a Gaussian entry. It goes from 0 at a small
/// overlap to ln ρ.
pub(crate) fn log_saving(density: f64, log_odds: f64) -> f64 {
    let wanted = (1.0 + log_odds.exp()).recip();
    let (mut low, mut high) = (density.ln() - 1.0, 0.0);
    for _ in 0..BISECTIONS {
        let middle = (low + high) / 2.0;
        if error(density, (log_odds + middle).exp()) > wanted {
            low = middle;
        } else {
            high = middle;
        }
    }
    (low + high) / 2.0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_error_is_that_of_the_posterior_mean_on_a_grid() {
        for (density, strength) in [(0.3, 0.5), (0.3, 8.0), (0.02, 0.4)] {
            let gaussian =
                |x: f64, variance: f64| (-x * x / (2.0 * variance)).exp() / (std::f64::consts::TAU * variance).sqrt();
            let grid = |step: f64| (-1000..=1000).map(move |node| step * f64::from(node));

            // The error is E x² less the mean square of the estimate.
            let of_seen = |seen: f64| {
                let joint = |x: f64| {
                    0.06 * density * gaussian(x, 1.0 / density) * gaussian(seen - f64::sqrt(strength) * x, 1.0)
                };
                let mass = grid(0.06).map(joint).sum::<f64>() + (1.0 - density) * gaussian(seen, 1.0);
                0.04 * grid(0.06).map(|x| x * joint(x)).sum::<f64>().powi(2) / mass
            };
            let expected = 1.0 - grid(0.04).map(of_seen).sum::<f64>();
            assert!(
                (error(density, strength) - expected).abs() < 1e-6,
                "{density}, {strength}"
            );
        }
    }
}
