//! The problems whose gain is followed at d = ∞.

use sindex_lab::{GainStudy, LabError, Scale, Settings};

/// How far and how finely a gain is followed.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Effort {
    pub(crate) steps: usize,
    pub(crate) rows: usize,
    pub(crate) trials: usize,
}

/// Descent on the correlation loss with one link and step, at some δ.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Problem {
    link: &'static str,
    eta: f64,
    deltas: &'static str,
    /// At the standard and the full scale.
    efforts: [Effort; 2],
}

const fn effort(steps: usize, rows: usize, trials: usize) -> Effort {
    Effort { steps, rows, trials }
}

const QUICK: Effort = effort(64, 8000, 3);
const OF_VARIANT: [Effort; 2] = [effort(256, 24_000, 4), effort(512, 40_000, 4)];
/// A small step needs more of them to leave its first, exponential phase behind.
const OF_SMALL_STEP: [Effort; 2] = [effort(512, 16_000, 4), effort(1024, 24_000, 4)];

pub(crate) const PAPERS_PROBLEM: Problem = Problem {
    link: "hard:8",
    eta: 0.1,
    deltas: "2, 2.5, 3, 3.5, 4, 4.5, 5, 6, 8, 12",
    efforts: [effort(512, 32_000, 4), effort(1024, 64_000, 4)],
};

/// Each differs from the paper's problem in one thing.
pub(crate) const VARIANTS: [Problem; 5] = [
    variant("hard:8", 0.02, "2, 3, 4, 5, 6", OF_SMALL_STEP),
    variant("hard:8", 0.2, "2, 3, 4, 5, 6", OF_VARIANT),
    variant("hard:4", 0.1, "3, 4, 6, 8, 12", OF_VARIANT),
    variant("hard:16", 0.1, "1.5, 2, 3, 4, 5", OF_VARIANT),
    variant("smooth:8", 0.1, "1.5, 2, 3, 4, 5", OF_VARIANT),
];

const fn variant(link: &'static str, eta: f64, deltas: &'static str, efforts: [Effort; 2]) -> Problem {
    Problem {
        link,
        eta,
        deltas,
        efforts,
    }
}

impl Problem {
    pub(crate) fn name(&self) -> String {
        format!("{}, η = {}", self.link, self.eta)
    }

    pub(crate) fn effort(&self, scale: Scale) -> Effort {
        let [standard, full] = self.efforts;
        match scale {
            Scale::Quick => QUICK,
            Scale::Full => full,
            _ => standard,
        }
    }

    pub(crate) fn study(&self, scale: Scale) -> Result<GainStudy, LabError> {
        let effort = self.effort(scale);
        let settings = Settings::new()
            .with("link", self.link)?
            .with("eta", self.eta)?
            .with("delta", self.deltas)?
            .with("steps", effort.steps)?
            .with("trials", effort.trials)?;
        GainStudy::new(&settings)?.with_rows(effort.rows)
    }

    /// What was run, for a panel's settings.
    pub(crate) fn describe(&self, scale: Scale) -> String {
        let Effort { steps, rows, trials } = self.effort(scale);
        format!(
            "Descent on the sphere at d = ∞, correlation loss, {}: {trials} trials of {steps} steps on {rows} rows.",
            self.name()
        )
    }
}
