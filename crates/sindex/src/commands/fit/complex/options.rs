//! What the options of a fit ask of the complex fitter.

use sindex_fit::Solver;
use sindex_phase::Retrieval;

use crate::commands::error::CommandError;
use crate::commands::fit::request::FitRequest;

impl FitRequest {
    /// The options of a complex fit. Those that only a real one has are refused.
    pub(super) fn retrieval(&self) -> Result<Retrieval<'static>, CommandError> {
        if self.intercept == Some(true) {
            let problem = "a complex fit has none; for a reference beam, add a column of ones to X";
            return Err(CommandError::option("intercept", problem));
        }
        if self.solver != Solver::Auto {
            let problem = "a complex fit has only the solver auto; leave this out";
            return Err(CommandError::option("solver", problem));
        }

        let mut retrieval = Retrieval::new()
            .with_real(self.real)
            .with_offset(self.offset)
            .with_family(self.family.unwrap_or_default())
            .with_robust(self.robust)
            .with_seed(self.seed);
        if let Some(spelling) = &self.link {
            retrieval = retrieval.with_link(spelling)?;
        }
        if let Some(restarts) = self.restarts {
            retrieval = retrieval.with_restarts(restarts.into());
        }
        Ok(retrieval)
    }
}
