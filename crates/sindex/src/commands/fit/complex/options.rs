//! What the options of a fit ask of the complex fitter.

use sindex_data::Measurements;
use sindex_fit::{Penalty, Solver};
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

        if self.penalty == Penalty::Ridge {
            return Err(CommandError::option("penalty", "a complex fit takes sparse or none"));
        }
        let of_tables = [
            ("exclude", !self.exclude.is_empty()),
            ("categorical", !self.categorical.is_empty()),
            ("exposure", self.exposure.is_some()),
        ];
        if let Some((key, _)) = of_tables.into_iter().find(|&(_, is_given)| is_given) {
            return Err(CommandError::option(
                key,
                "is for the table of a real fit; leave this out",
            ));
        }

        let mut retrieval = Retrieval::new()
            .with_sparse(self.penalty == Penalty::Sparse)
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

    /// A real fit has no camera.
    pub(in crate::commands::fit) fn refuse_camera(&self) -> Result<(), CommandError> {
        let given = [
            ("centred", self.centred),
            ("dark", self.dark.is_some()),
            ("bad_pixels", self.bad_pixels.is_some()),
        ];
        match given.into_iter().find(|&(_, is_given)| is_given) {
            Some((key, _)) => Err(CommandError::option(
                key,
                "is for the frames of a complex fit; give ⟦masks⟧ or ⟦complex⟧, or leave this out",
            )),
            None => Ok(()),
        }
    }

    /// `data` with what the options say of its camera, and with its labels checked.
    pub(super) fn with_camera(&self, mut data: Measurements) -> Result<Measurements, CommandError> {
        if self.centred && !data.has_masks {
            let problem = "only the frames of ⟦masks⟧ have a centre; leave this out";
            return Err(CommandError::option("centred", problem));
        }
        if let Some(file) = &self.bad_pixels {
            data = data.with_bad_pixel_file(file)?;
        }
        if let Some(file) = &self.dark {
            data = data.with_dark_file(file)?;
        }
        data.check_labels()?;
        Ok(data)
    }
}
