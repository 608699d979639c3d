//! Links given by a formula in z.

use sindex_formula::{Formula, Function};

use crate::error::SPELLINGS;
use crate::log_odds::LogOdds;
use crate::{Link, LinkError};

/// Kinks and extremes are sought within this many standard deviations.
const REACH: f64 = 40.0;
/// The link must be finite within this many.
const DOMAIN: f64 = 13.0;
const MOST_KINKS: usize = 200;

pub(crate) struct Written {
    name: String,
    function: Function,
    kinks: Vec<f64>,
    is_even: bool,
    range: (f64, f64),
    log_odds: Option<LogOdds>,
}

impl Written {
    pub(crate) fn new(name: &str, formula: &str) -> Result<Self, LinkError> {
        let (formula, index) = formula_of_index(formula)?;
        let function = formula.function_of(index)?;
        let (value, kinks) = (|z: f64| function.at(z)[0], function.kinks(REACH));
        let grid = || (-640..=640).map(|index| f64::from(index) / 16.0);
        let landmarks: Vec<f64> = grid()
            .chain(kinks.iter().copied())
            .chain(function.turning_points(REACH))
            .collect();
        let refuse = |problem: String| {
            Err(LinkError::Unusable {
                name: name.into(),
                problem,
            })
        };
        if let Some(z) = landmarks
            .iter()
            .filter(|z| z.abs() <= DOMAIN && !value(**z).is_finite())
            .min_by(|a, b| a.abs().total_cmp(&b.abs()))
        {
            return refuse(format!(
                "is not finite at z = {z}, and a Gaussian z takes every value; guard it, as in sqrt(abs(z))"
            ));
        } else if kinks.len() > MOST_KINKS {
            return refuse(format!("has more than {MOST_KINKS} kinks"));
        }
        // The link counts as unbounded if it still grows between |z| = 1e4 and 1e12.
        let supremum = |sign: f64| {
            let largest = |points: &mut dyn Iterator<Item = f64>| {
                points.map(|z| sign * value(z)).fold(f64::NEG_INFINITY, f64::max)
            };
            let beyond = |first: i32, last: i32| {
                (first..last).flat_map(|power| [1.0, -1.0].map(|side| side * 1.1f64.powi(power)))
            };
            let (near, far) = (
                largest(&mut landmarks.iter().copied().chain(beyond(39, 97))),
                largest(&mut beyond(97, 290)),
            );
            if far > near + 0.01 * near.abs().max(1e-3) {
                f64::INFINITY
            } else {
                near.max(far)
            }
        };
        let range = (-supremum(-1.0) + 0.0, supremum(1.0));
        if range.0 == range.1 {
            return refuse(format!("does not depend on z; use {SPELLINGS}"));
        }
        let is_even = grid()
            .map(|z| z / 3.1)
            .all(|z| (value(z) - value(-z)).abs() <= 1e-12 * value(z).abs().max(1e-3));

        // With a kink, or at a turning point at z = 0, the link may truly be 0 or 1.
        let is_probability = range == (0.0, 1.0) && kinks.is_empty() && value(0.0) > 0.0 && value(0.0) < 1.0;
        Ok(Self {
            name: name.into(),
            log_odds: is_probability.then(|| LogOdds::new(&formula, index, &function)),
            function,
            kinks,
            is_even,
            range,
        })
    }

    /// The probabilists' Hermite polynomial of this degree.
    pub(crate) fn hermite(degree: u32) -> Result<Self, LinkError> {
        let (mut coefficient, mut terms) = (1i64, Vec::new());
        for pairs in 0..=i64::from(degree / 2) {
            let power = i64::from(degree) - 2 * pairs;
            terms.push(format!("{coefficient}*z^{power}"));
            coefficient = -coefficient * power * (power - 1) / (2 * (pairs + 1));
        }
        Self::new(&format!("hermite:{degree}"), &terms.join("+"))
    }
}

/// The index is called z, or z1 as the first of several would be.
fn formula_of_index(text: &str) -> Result<(Formula, &'static str), LinkError> {
    let formula = Formula::parse(text)?;
    let variables = formula.variables();

    let is_numbered = |name: &&str| {
        name.strip_prefix('z')
            .is_some_and(|number| number.parse::<u32>().is_ok())
    };
    match variables[..] {
        ["z1"] => Ok((formula.stabilized(), "z1")),
        _ if variables.iter().any(is_numbered) => Err(LinkError::SeveralIndices(text.into())),
        _ => Ok((formula.stabilized(), "z")),
    }
}

impl Link for Written {
    fn at(&self, z: f64) -> [f64; 3] {
        self.function.at(z)
    }

    fn name(&self) -> String {
        self.name.clone()
    }

    fn kinks(&self) -> &[f64] {
        &self.kinks
    }

    fn is_even(&self) -> bool {
        self.is_even
    }

    fn range(&self) -> (f64, f64) {
        self.range
    }

    fn log_odds(&self) -> Option<&dyn Link> {
        self.log_odds.as_ref().map(|link| link as &dyn Link)
    }

    fn block(&self, z: &[f64], values: &mut [f64], slopes: &mut [f64]) {
        self.function.block(z, values, slopes);
    }
}
