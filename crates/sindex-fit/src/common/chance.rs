//! How often chance alone gives so large a statistic.

use puruspe::betai;

/// With this many degrees of freedom a variance is as good as known.
pub(crate) const KNOWN_VARIANCE: f64 = 1e7;

/// The normal quantile of a 95% interval.
pub const NORMAL_QUANTILE: f64 = 1.959_964;

/// The value below which this `share` of a standard normal law lies.
pub fn normal_quantile(share: f64) -> f64 {
    -std::f64::consts::SQRT_2 * puruspe::inverfc(2.0 * share)
}

/// The upper tail of Fisher's F with these degrees of freedom. It is 1 for anything that is not a test.
pub(crate) fn f_tail(statistic: f64, above: f64, below: f64) -> f64 {
    let below = below.min(KNOWN_VARIANCE);
    if !(statistic > 0.0 && above > 0.0 && above.is_finite() && below > 0.0) {
        return 1.0;
    }

    // The continued fraction converges quickly only below the middle of the beta law.
    let (a, b) = (below / 2.0, above / 2.0);
    let odds = above * statistic / below;
    let x = 1.0 / (1.0 + odds);
    let tail = if x < (a + 1.0) / (a + b + 2.0) {
        betai(a, b, x)
    } else {
        1.0 - betai(b, a, odds / (1.0 + odds))
    };
    tail.clamp(0.0, 1.0)
}

/// The two-sided p-value of Student's t.
pub(crate) fn t_tails(t: f64, degrees_of_freedom: f64) -> f64 {
    f_tail(t * t, 1.0, degrees_of_freedom)
}

/// How many standard errors a 95% interval reaches to each side.
pub(crate) fn t_quantile(degrees_of_freedom: f64) -> f64 {
    /// With one degree of freedom it is 12.7.
    const LARGEST: f64 = 13.0;
    const BISECTIONS: usize = 30;

    let (mut low, mut high) = (NORMAL_QUANTILE, LARGEST);
    for _ in 0..BISECTIONS {
        let middle = low.midpoint(high);
        *if t_tails(middle, degrees_of_freedom) > 0.05 {
            &mut low
        } else {
            &mut high
        } = middle;
    }
    high
}

#[cfg(test)]
mod tests {
    use std::f64::consts::{FRAC_2_PI, SQRT_2};

    use super::*;

    #[test]
    fn the_tails_are_those_of_the_closed_forms() {
        for t in [1e-4, 0.3, 2.0, 5.0] {
            let is_near = |found: f64, exact: f64| (found / exact - 1.0).abs() < 1e-4;
            assert!(is_near(t_tails(t, 1.0), 1.0 - FRAC_2_PI * t.atan()), "Cauchy at {t}");
            assert!(
                is_near(t_tails(t, KNOWN_VARIANCE), libm::erfc(t / SQRT_2)),
                "normal at {t}"
            );
            assert!(is_near(f_tail(t, 2.0, 30.0), (1.0 + t / 15.0).powi(-15)), "F at {t}");
        }
        assert!((t_quantile(1.0) - (0.475 * std::f64::consts::PI).tan()).abs() < 1e-4);
        assert_eq!([f64::NAN, 0.0, f64::INFINITY].map(|t| t_tails(t, 9.0)), [1.0, 1.0, 0.0]);
    }
}
