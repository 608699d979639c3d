//! What is known of one list of labels from round to round.

use crate::batch::descent::Bottom;
use crate::fit::ComplexFit;
use crate::observation::model::Model;
use crate::steps::Trained;
use crate::vector::Complex;
use crate::verdict::reason::Reason;

pub(super) struct List {
    /// Its place among all.
    pub(super) place: usize,
    pub(super) model: Model,
    pub(super) offset: OffsetChoice,
    /// A ceiling that noise has hidden, and that only a whole fit has shown. Starts are of little use without it.
    pub(super) found_ceiling: Option<f64>,
    /// For each fold, the best of the starts that have not seen it.
    pub(super) of_folds: Vec<Bottom>,
    /// The coordinates at which all starts have ended.
    pub(super) ends: Vec<Vec<Complex>>,
    pub(super) standing: Standing,
}

/// How far the choice of whether to fit an offset has come.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum OffsetChoice {
    /// Nobody has asked for one, and the labels have not been looked at.
    Open,
    /// The labels have suggested the model, and the residuals may still overrule them.
    Guessed,
    Made,
}

pub(super) enum Standing {
    /// It has had no start under its model.
    Waiting,
    /// Its labels are fitted as closely as single precision shows, so it needs the tests of an exact fit.
    NearlyExact,
    /// No label is above the background, which takes no solver.
    Blank,
    Judged(Box<Judged>),
}

pub(super) struct Judged {
    pub(super) fit: ComplexFit,
    pub(super) trained: Trained,
    pub(super) reason: Reason,
}

impl List {
    pub(super) fn new(place: usize, model: Model) -> Self {
        Self {
            place,
            model,
            offset: if model.fits_offset {
                OffsetChoice::Made
            } else {
                OffsetChoice::Open
            },
            found_ceiling: None,
            of_folds: Vec::new(),
            ends: Vec::new(),
            standing: Standing::Waiting,
        }
    }

    pub(super) fn judged(&self) -> Option<&Judged> {
        match &self.standing {
            Standing::Judged(judged) => Some(judged),
            Standing::Waiting | Standing::NearlyExact | Standing::Blank => None,
        }
    }

    pub(super) fn is_nearly_exact(&self) -> bool {
        matches!(self.standing, Standing::NearlyExact)
    }

    /// The rounds that it has had under its model.
    pub(super) fn rounds(&self) -> usize {
        self.ends.len() / self.of_folds.len().max(1)
    }

    /// Whether it has failed in a way that a better start may mend.
    pub(super) fn wants_starts(&self) -> bool {
        self.judged().is_some_and(|judged| {
            matches!(
                judged.reason,
                Reason::NoPrediction | Reason::Unconfirmed | Reason::RealAfterAll
            )
        })
    }

    /// It must have had a round.
    pub(super) fn best_start(&self) -> &Bottom {
        let best = self
            .of_folds
            .iter()
            .min_by(|a, b| a.candidate.misfit.total_cmp(&b.candidate.misfit));
        best.unwrap_or(&self.of_folds[0])
    }

    pub(super) fn add_start(&mut self, fold: usize, bottom: Bottom) {
        self.ends.push(bottom.candidate.coordinates.clone());
        match self.of_folds.get_mut(fold) {
            Some(best) if bottom.candidate.misfit < best.candidate.misfit => *best = bottom,
            Some(_) => {}
            None => self.of_folds.push(bottom),
        }
    }

    /// Begins again under this ceiling.
    pub(super) fn add_ceiling(&mut self, ceiling: f64) {
        *self = Self {
            offset: self.offset,
            found_ceiling: Some(ceiling),
            ..Self::new(self.place, self.model)
        };
    }

    /// Begins again with an offset if it had none, and without if it had one.
    pub(super) fn change_offset(&mut self) {
        let fits_offset = !self.model.fits_offset;
        *self = Self {
            offset: OffsetChoice::Made,
            ..Self::new(
                self.place,
                Model {
                    fits_offset,
                    ..self.model
                },
            )
        };
    }
}
