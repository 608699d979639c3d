//! A start for a folded link: the labels give |z|, and message passing finds the signs.

use crate::error::FitError;
use crate::observation::amplitudes::Amplitudes;
use crate::observation::guess::Guess;
use crate::problem::candidate::Candidate;
use crate::problem::instance::Problem;
use crate::solve::polish::polish;
use crate::solve::start::plan::{GuessFrom, Method, Schedule};
use crate::solve::vamp::vamp;
use crate::vector::{rms, times};

/// Start number `index`, which may learn from the `best` of those before it.
pub(crate) fn start(problem: &Problem, index: usize, best: Option<&Candidate>) -> Result<Candidate, FitError> {
    let plan = Schedule::new(problem.x).plan(index);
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

    let polished = evaluate(&polish(problem, &rows, theta.clone())?)?;
    if guess.noise > 0.0 {
        // Polishing trusts every row alike, which weak rows full of noise do not deserve.
        let unpolished = evaluate(&theta)?;
        if unpolished.residual_norm < polished.residual_norm {
            return Ok(unpolished);
        }
    }
    Ok(polished)
}

fn make_guess(problem: &Problem, source: GuessFrom, best: Option<&Candidate>) -> Guess {
    match (source, best) {
        (GuessFrom::BestFit, Some(best)) => Guess {
            extras: best.extras,
            noise: rms(&best.residuals),
        },
        (GuessFrom::TrimmedLabels, _) => Guess::from_trimmed(problem.response, problem.labels),
        (GuessFrom::ExtremeLabels, _) | (GuessFrom::BestFit, None) => {
            Guess::from_extremes(problem.response, problem.labels)
        }
    }
}
