//! Which steps of a path are kept.

use super::outcome::Point;

/// The spacing of recorded steps.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Recording {
    /// The least spacing; 0 records nothing.
    pub(crate) every: u64,
    /// If set, the spacing doubles whenever the path would outgrow this many intervals.
    pub(crate) most_points: Option<u64>,
}

impl Recording {
    /// The spacing of a path that is `step` steps long.
    fn spacing(self, step: u64) -> u64 {
        let Some(most_points) = self.most_points else {
            return self.every;
        };
        let covered = self.every.saturating_mul(most_points).max(1);
        let factor = step.div_ceil(covered).checked_next_power_of_two();
        self.every.saturating_mul(factor.unwrap_or(u64::MAX))
    }

    pub(crate) fn records(self, step: u64) -> bool {
        self.every > 0 && step.is_multiple_of(self.spacing(step))
    }
}

/// The points kept so far.
pub(super) struct Path {
    recording: Recording,
    spacing: u64,
    points: Vec<Point>,
}

impl Path {
    pub(super) fn new(recording: Recording) -> Self {
        Self {
            recording,
            spacing: recording.every,
            points: Vec::new(),
        }
    }

    pub(super) fn see(&mut self, point: Point) {
        if self.recording.records(point.step) {
            self.thin_for(point.step);
            self.points.push(point);
        }
    }

    /// The points, of which `last` is the last.
    pub(super) fn finish(mut self, last: Point) -> Vec<Point> {
        if self.recording.every > 0 {
            self.thin_for(last.step);
            self.points.pop_if(|point| point.step == last.step);
            self.points.push(last);
        }
        self.points
    }

    fn thin_for(&mut self, step: u64) {
        let spacing = self.recording.spacing(step);
        if spacing != self.spacing {
            self.points.retain(|point| point.step.is_multiple_of(spacing));
            self.spacing = spacing;
        }
    }
}
