//! The problems whose gain is followed at d = ∞.

use sindex_lab::{Control, GainSeries, GainStudy, LabError, Scale, Settings};

/// A small δ has little bias, and gets only this many rows for each unit of steps·δ.
const ROWS_PER_LOAD: f64 = 16.0;
/// With fewer rows a step, the curve would end early.
const LEAST_ROWS_PER_STEP: usize = 64;

/// How far and how finely a gain is followed.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Effort {
    pub(crate) steps: usize,
    pub(crate) most_rows: usize,
    pub(crate) trials: usize,
}

/// Descent on the correlation loss with one link and step, at some δ.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Problem {
    link: &'static str,
    eta: f64,
    deltas: &'static [f64],
    /// At the standard and the full scale.
    efforts: [Effort; 2],
}

const fn effort(steps: usize, most_rows: usize, trials: usize) -> Effort {
    Effort {
        steps,
        most_rows,
        trials,
    }
}

const QUICK: Effort = effort(64, 16_000, 4);
const OF_VARIANT: [Effort; 2] = [effort(256, 20_000, 6), effort(512, 40_000, 8)];
/// A small step needs more of them to leave its first, exponential phase behind.
const OF_SMALL_STEP: [Effort; 2] = [effort(384, 25_000, 5), effort(768, 50_000, 6)];
/// A low level moves everything to a larger δ, which needs more rows.
const OF_LOW_LEVEL: [Effort; 2] = [effort(128, 60_000, 6), effort(256, 120_000, 8)];

pub(crate) const PAPERS_PROBLEM: Problem = Problem {
    link: "hard:8",
    eta: 0.1,
    deltas: &[2.0, 2.5, 3.0, 3.5, 4.0, 4.5, 5.0, 6.0, 8.0, 12.0],
    efforts: [effort(512, 36_000, 5), effort(1024, 100_000, 8)],
};

/// Each differs from the paper's problem in one thing.
pub(crate) const VARIANTS: [Problem; 5] = [
    variant("hard:8", 0.02, &[2.0, 3.0, 4.0, 5.0, 6.0], OF_SMALL_STEP),
    variant("hard:8", 0.2, &[2.0, 3.0, 4.0, 5.0, 6.0], OF_VARIANT),
    variant("hard:4", 0.1, &[4.0, 8.0, 12.0, 16.0, 24.0], OF_LOW_LEVEL),
    variant("hard:16", 0.1, &[1.5, 2.0, 2.5, 3.0, 4.0], OF_VARIANT),
    variant("smooth:8", 0.1, &[2.0, 3.0, 3.5, 4.0, 5.0], OF_VARIANT),
];

const fn variant(link: &'static str, eta: f64, deltas: &'static [f64], efforts: [Effort; 2]) -> Problem {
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

    /// The gain at each δ.
    pub(crate) fn gains(&self, scale: Scale, control: &Control) -> Result<Vec<GainSeries>, LabError> {
        let study = |&delta: &f64| self.study(delta, self.effort(scale));
        let studies: Vec<GainStudy> = self.deltas.iter().map(study).collect::<Result<_, _>>()?;
        control.expect(studies.iter().map(GainStudy::seconds).sum());

        let mut gains = Vec::new();
        for study in studies {
            gains.extend(study.execute(control)?);
        }
        Ok(gains)
    }

    fn study(&self, delta: f64, effort: Effort) -> Result<GainStudy, LabError> {
        let settings = Settings::new()
            .with("link", self.link)?
            .with("eta", self.eta)?
            .with("delta", delta)?
            .with("steps", effort.steps)?
            .with("trials", effort.trials)?;
        let rows = (ROWS_PER_LOAD * effort.steps as f64 * delta) as usize;
        GainStudy::new(&settings)?.with_rows(rows.min(effort.most_rows).max(LEAST_ROWS_PER_STEP * effort.steps))
    }

    /// What was run, for a panel's settings.
    pub(crate) fn describe(&self, scale: Scale) -> String {
        let Effort {
            steps,
            most_rows,
            trials,
        } = self.effort(scale);
        format!(
            "Descent on the sphere at d = ∞, correlation loss, {}: {trials} trials of {steps} steps, on up \
             to {most_rows} rows.",
            self.name()
        )
    }
}
