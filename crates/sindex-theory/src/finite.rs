//! Appendix C at finite d, with each expectation replaced by an average over the n labels.
//!
//! Only the most extreme labels differ much between samples. They are set as order statistics at quasi-random
//! levels, and the rest are integrated, so the cost does not depend on n.

use sindex_links::Link;

use crate::error::{check_delta, require};
use crate::law::Node;
use crate::{Bbp, LabelLaw, Quadrature, TheoryError};

const SAMPLES: usize = 128;
/// One for each extreme label; their roots drive the quasi-random sequence.
const PRIMES: [u8; 24] = [
    2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53, 59, 61, 67, 71, 73, 79, 83, 89,
];

/// The mean of [`Bbp`] over samples of n = δ·d labels. Unlike the limit, it serves unbounded links.
pub fn finite_bbp(link: &dyn Link, d: f64, delta: f64) -> Result<Bbp, TheoryError> {
    check_delta(delta)?;
    let n = (delta * d).round();
    require((2.0..=1e100).contains(&n), "n = delta·d", "from 2 to 1e100", n)?;
    let (rule, mut mean) = (Quadrature::coarse(), Bbp::default());
    for sample in 1..=SAMPLES {
        let (mut extremes, mut log_inside) = (Vec::new(), 0.0);
        for (rank, &prime) in PRIMES.iter().enumerate().take(n as usize - 1) {
            let uniform = (sample as f64 * f64::from(prime).sqrt()).fract();
            log_inside += uniform.ln() / (n - rank as f64);
            let sign = if (sample >> (rank % 7)) & 1 == 0 { 1.0 } else { -1.0 };
            let z = sign * std::f64::consts::SQRT_2 * puruspe::inverfc(-log_inside.exp_m1());
            extremes.push(Node {
                z,
                y: link.at(z)[0],
                weight: n.recip(),
            });
        }
        let mut law = LabelLaw::within(link, &rule, extremes[extremes.len() - 1].z.abs())?;
        let rescale = (1.0 - extremes.len() as f64 / n) / law.mean(|_, _| 1.0);
        law.nodes.iter_mut().for_each(|node| node.weight *= rescale);
        law.nodes.extend(extremes);
        law.range = law.nodes.iter().fold((0.0, 0.0), |(low, high): (f64, f64), node| {
            (low.min(node.y), high.max(node.y))
        });
        let one = law.bbp(delta)?;
        for (sum, value) in [
            (&mut mean.lambda_bar, one.lambda_bar),
            (&mut mean.lambda_star, one.lambda_star),
            (&mut mean.overlap_sq, one.overlap_sq),
            (&mut mean.lambda1, one.lambda1),
            (&mut mean.lambda2, one.lambda2),
            (&mut mean.lambda_min, one.lambda_min),
        ] {
            *sum += value / SAMPLES as f64;
        }
    }
    Ok(mean)
}
