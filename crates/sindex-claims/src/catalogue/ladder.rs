//! Finding where a claim that is stated for “large enough” δ or d starts to hold.

use sindex_lab::LabError;

use crate::evidence::finding::Checked;
use crate::evidence::verdict::Verdict;
use crate::probe::setup::{Effort, Setup};

/// While δ is raised, d is at most this, which keeps the largest δ affordable.
const LARGEST_D_ON_DELTA_LADDER: usize = 32;
const LARGEST_D_ON_WIDE_LADDER: usize = 6;

/// What is raised, and through which values.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Ladder {
    Delta,
    /// δ over a wider range.
    WideDelta,
    Dimension,
    /// d over a wider range, for a claim that draws nothing.
    ExactDimension,
}

impl Ladder {
    fn rungs(self) -> &'static [f64] {
        match self {
            Self::Delta => &[1.0, 2.0, 4.0, 8.0, 16.0, 32.0, 64.0],
            Self::WideDelta => &[32.0, 128.0, 512.0, 2048.0, 8192.0],
            Self::Dimension => &[4.0, 8.0, 16.0, 32.0, 64.0, 128.0],
            Self::ExactDimension => &[16.0, 64.0, 128.0, 256.0, 384.0, 512.0, 768.0, 1024.0, 4096.0],
        }
    }

    fn variable(self) -> &'static str {
        match self {
            Self::Delta | Self::WideDelta => "δ",
            Self::Dimension | Self::ExactDimension => "d",
        }
    }

    fn setup_at<'a>(self, base: &Setup<'a>, rung: f64) -> Setup<'a> {
        let setup = match self {
            Self::Delta => base.with_d(base.d.min(LARGEST_D_ON_DELTA_LADDER)).with_delta(rung),
            Self::WideDelta => base.with_d(base.d.min(LARGEST_D_ON_WIDE_LADDER)).with_delta(rung),
            Self::Dimension | Self::ExactDimension => base.with_d(rung as usize),
        };
        Setup {
            effort: Effort::Quick,
            ..setup
        }
    }

    /// The lowest rung at which the claim holds, as it does at all those above.
    pub(crate) fn holds_from(self, base: &Setup, check: impl Fn(&Setup) -> Checked) -> Result<Option<f64>, LabError> {
        let mut lowest = None;
        for &rung in self.rungs().iter().rev() {
            if check(&self.setup_at(base, rung))?.verdict() != Verdict::Holds {
                break;
            }
            lowest = Some(rung);
        }
        Ok(lowest)
    }

    /// The result of [`Ladder::holds_from`] in words.
    pub(crate) fn describe(self, holds_from: Option<f64>) -> String {
        let rungs = self.rungs();
        let tried = format!("of {} = {} … {}", self.variable(), rungs[0], rungs[rungs.len() - 1]);

        match holds_from {
            Some(rung) => format!("{tried} it holds from {rung}"),
            None => format!("{tried} it fails even at the last"),
        }
    }
}
