//! A start for a folded link: the labels give |z|, and message passing finds the signs.

use crate::error::FitError;
use crate::observation::amplitudes::Amplitudes;
use crate::observation::guess::Guess;
use crate::operator::products::Products;
use crate::problem::candidate::Candidate;
use crate::problem::instance::Problem;
use crate::solve::polish::polish;
use crate::solve::start::plan::{GuessFrom, Method, Schedule};
use crate::solve::vamp::vamp;
use crate::vector::{rms, times};

/// Start number `index`, which may learn from the `best` of those before it.
pub(crate) fn start(problem: &Problem, index: usize, best: Option<&Candidate>) -> Result<Candidate, FitError> {
    let schedule = Schedule::new(problem.x);
    let plan = schedule.plan(index);
    let guess = make_guess(problem, plan.guess, best);
    let Amplitudes { rows, unit } = problem.amplitudes(guess);
    let evaluate = |theta: &[f64]| problem.evaluate(times(theta, unit), guess.extras);

    let mut stream = problem.start_stream(index);
    let theta = match plan.method {
        Method::MessagePassing(prior, first_belief) => vamp(problem, &rows, prior, first_belief, stream)?,
        Method::Random => problem.x.whitened().theta(&stream.direction(problem.x.rank())),
    };
    if problem.x.fits_any_z() {
        // Any signs at all can be fitted exactly, so least squares would only discard what the prior knows.
        return evaluate(&theta);
    }

    let mut best = evaluate(&polish(problem, &rows, theta.clone())?)?;
    let mut others = Vec::new();
    if guess.noise > 0.0 {
        // Polishing trusts every row alike, which weak rows full of noise do not deserve.
        others.push(theta);
    }
    if schedule.tries_equal_signs(index) {
        let sizes: Vec<f64> = rows.iter().map(|row| row.value()).collect();
        let regression = problem.x.inverse().solve(&problem.design().backward(&sizes)?);
        others.push(polish(problem, &rows, regression)?);
    }

    for theta in others {
        let other = evaluate(&theta)?;
        if other.residual_norm < best.residual_norm {
            best = other;
        }
    }
    Ok(best)
}

fn make_guess(problem: &Problem, source: GuessFrom, best: Option<&Candidate>) -> Guess {
    match (source, best) {
        (GuessFrom::BestFit, Some(best)) => Guess {
            extras: best.extras,
            noise: rms(&best.residuals),
        },
        (GuessFrom::TrimmedLabels, _) => Guess::from_trimmed(problem.response, problem.samples.labels),
        (GuessFrom::ExtremeLabels, _) | (GuessFrom::BestFit, None) => {
            Guess::from_extremes(problem.response, problem.samples.labels)
        }
    }
}
