//! From rows to a verdict: leave out outliers, fit, hold rows out, and decide.

use crate::error::FitError;
use crate::penalty::Penalty;
use crate::problem::trained::Trained;
use crate::progress::Progress;
use crate::samples::pooled::{Pooled, Subset};
use crate::steps::decision::Decision;
use crate::steps::far_rows::sound_rows;
use crate::steps::findings::Findings;
use crate::steps::named_link;
use crate::steps::outliers::{resistant_fit, ruinous_row};
use crate::steps::plain::Plain;
use crate::steps::report::{Outliers, Quality, Report};
use crate::steps::request::{LinkChoice, Request};
use crate::steps::shrunk::Shrunk;
use crate::steps::sparse::SparseTheta;
use crate::vector::gathered;
use crate::verdict::grade::Verdict;
use crate::verdict::held_out::{Folds, HeldOut};
use crate::verdict::reason::{Defect, Reason, Standing};

/// With fewer rows than this for each unknown, a link that is not monotone cannot spare a fifth of them.
const SCARCE_ROWS_PER_UNKNOWN: usize = 2;

pub(crate) struct Pipeline<'a> {
    pub(crate) request: &'a Request,
    pub(crate) progress: &'a Progress<'a>,
}

/// A fit before any row is held out.
pub(super) struct Examined<'a> {
    pub(super) inliers: Subset<'a>,
    pub(super) findings: Findings,
}

impl Pipeline<'_> {
    pub(crate) fn report(&self, samples: Pooled) -> Result<Report, FitError> {
        let sound = self.without_far_rows(samples)?;
        let mut report = self.conclude(sound.samples(), self.examine(sound.samples())?)?;

        report.outliers.far = numbers_left_out(samples, &sound);
        report.unseen_predictions = report
            .unseen_predictions
            .map(|found| sound.scattered(&found, samples.n()));
        Ok(report)
    }

    /// θ, without a verdict.
    pub(crate) fn estimate(&self, samples: Pooled) -> Result<Trained, FitError> {
        self.train(self.without_far_rows(samples)?.samples())
    }

    pub(super) fn examine<'s>(&self, samples: Pooled<'s>) -> Result<Examined<'s>, FitError> {
        let inliers = self.without_outliers(samples)?;
        let rows = inliers.samples();
        let Self { request, progress } = *self;
        let findings = match request.penalty {
            Penalty::Ridge => Shrunk { request, progress }.examine(rows),
            Penalty::Sparse => SparseTheta { request, progress }.examine(rows),
            Penalty::Auto | Penalty::None => Plain { request, progress }.examine(rows),
        }?;
        Ok(Examined { inliers, findings })
    }

    pub(super) fn conclude(&self, samples: Pooled, examined: Examined) -> Result<Report, FitError> {
        let Examined { inliers, findings } = examined;
        let (rows, family) = (inliers.samples(), self.request.family);
        let fitted = findings.trained.predictor.apply(rows.x)?;
        let quality = Quality::new(rows, &fitted.y, findings.trained.unknowns);

        let held_out = self.hold_out(samples, &findings)?;
        let unseen = held_out
            .as_ref()
            .map(|held_out| gathered(&held_out.predictions, &inliers.rows));
        let decision = unseen.as_ref().map(|unseen| Decision {
            samples: rows,
            family,
            findings: &findings,
            fitted: &fitted.y,
            unseen,
        });
        let is_sparse = self.request.penalty == Penalty::Sparse;
        let (reason, held_out_r_squared) = match (decision, findings.standing) {
            (Some(decision), Standing::Open(_)) if is_sparse && decision.scores().are_outdone() => {
                (Reason::NoSparseFit, f64::NAN)
            }
            (Some(decision), _) => (decision.reason()?, decision.scores().held_out_r_squared),
            (None, Standing::Settled(reason)) if reason.verdict() == Verdict::Recovered => (reason, quality.r_squared),
            (None, Standing::Settled(reason)) => (reason, f64::NAN),
            (None, Standing::Open(_)) => (Reason::SingleGroup, f64::NAN),
        };

        let mut outliers = Outliers {
            rejected: numbers_left_out(samples, &inliers),
            ..Outliers::default()
        };
        if let Some(held_out) = held_out.filter(|held_out| !self.request.is_robust && held_out.is_whole()) {
            let row = ruinous_row(samples, family, &fitted.y, &held_out, &|rows| self.train(rows))?;
            outliers.ruinous = row.map(|row| samples.number_of(row));
        }

        let mut named_link = None;
        if findings.spline.is_some() && !self.request.is_penalised() && reason.verdict() != Verdict::Failed {
            named_link = named_link::find(rows, family, &findings.trained, &fitted, self.progress)?;
        }

        Ok(Report {
            findings,
            reason,
            quality,
            held_out_r_squared,
            unseen_predictions: unseen.map(|unseen| inliers.scattered(&unseen, samples.n())),
            outliers,
            named_link,
        })
    }

    /// What a fold repeats: the fit, with its own outliers.
    fn train(&self, samples: Pooled) -> Result<Trained, FitError> {
        if !self.request.is_robust {
            return self.train_on_all(samples);
        }
        Ok(resistant_fit(samples, self.request.family, &|rows| self.train_on_all(rows))?.trained)
    }

    fn train_on_all(&self, samples: Pooled) -> Result<Trained, FitError> {
        let Self { request, progress } = *self;
        match request.penalty {
            Penalty::Ridge => Shrunk { request, progress }.train(samples),
            Penalty::Sparse => SparseTheta { request, progress }.train(samples),
            Penalty::Auto | Penalty::None => Plain { request, progress }.train(samples),
        }
    }

    fn without_far_rows<'s>(&self, samples: Pooled<'s>) -> Result<Subset<'s>, FitError> {
        let mut is_kept = vec![true; samples.n()];
        if matches!(self.request.link, LinkChoice::Learned) && !self.request.is_penalised() {
            is_kept = sound_rows(samples, self.request.family, &|rows| self.train(rows))?;
        }
        samples.subset(|row| is_kept[row])
    }

    fn without_outliers<'s>(&self, samples: Pooled<'s>) -> Result<Subset<'s>, FitError> {
        let mut is_kept = vec![true; samples.n()];
        if self.request.is_robust && (samples.n() > samples.x.d() || self.request.is_penalised()) {
            is_kept = resistant_fit(samples, self.request.family, &|rows| self.train_on_all(rows))?.is_kept;
        }
        samples.subset(|row| is_kept[row])
    }

    /// None where there are no rows to spare, or where θ is recovered: it then fits each fold exactly as well.
    fn hold_out(&self, samples: Pooled, findings: &Findings) -> Result<Option<HeldOut>, FitError> {
        let (n, rank) = (samples.n(), findings.trained.rank);
        let folds = match findings.standing {
            Standing::Settled(reason) if reason.verdict() == Verdict::Recovered => return Ok(None),
            Standing::Settled(Reason::Hopeless(Defect::TooFewRows { .. }) | Reason::NoSparseFit) => return Ok(None),
            // Shuffles have shown that the fit is no chance, which the few rows of small folds could not.
            Standing::Open(Some(Reason::Significant(..))) if n < SCARCE_ROWS_PER_UNKNOWN * rank => {
                Folds::small(n, rank)
            }
            _ => Folds::USUAL,
        };
        HeldOut::new(samples, rank, folds, &|rows| self.train(rows))
    }
}

fn numbers_left_out(samples: Pooled, kept: &Subset) -> Vec<usize> {
    let left_out = (0..samples.n()).filter(|row| kept.rows.binary_search(row).is_err());
    left_out.map(|row| samples.number_of(row)).collect()
}
