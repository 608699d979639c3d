//! Which steps of a path are kept.

/// The spacing of recorded steps.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Recording {
    /// The least spacing; 0 records nothing.
    pub(crate) every: u64,
    /// If set, the spacing doubles whenever the path would outgrow this many intervals.
    pub(crate) most_points: Option<u64>,
    /// If set, only so many steps are kept whenever their number doubles.
    pub(crate) per_doubling: Option<u64>,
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
        self.every > 0 && step.is_multiple_of(self.spacing(step)) && self.is_on_log_grid(step)
    }

    /// Whether it is 0, or the first step at or after some 2^(k/`per_doubling`).
    fn is_on_log_grid(self, step: u64) -> bool {
        let Some(per_doubling) = self.per_doubling else {
            return true;
        };
        let place = |step: u64| (per_doubling as f64 * (step as f64).log2()).floor();
        step == 0 || place(step) > place(step - 1)
    }
}

/// The states kept so far, each with its step.
pub(super) struct Path<T> {
    recording: Recording,
    spacing: u64,
    states: Vec<(u64, T)>,
}

impl<T> Path<T> {
    pub(super) fn new(recording: Recording) -> Self {
        Self {
            recording,
            spacing: recording.every,
            states: Vec::new(),
        }
    }

    pub(super) fn see(&mut self, step: u64, state: T) {
        if self.recording.records(step) {
            self.thin_for(step);
            self.states.push((step, state));
        }
    }

    /// The states, of which `last` is the last.
    pub(super) fn finish(mut self, step: u64, last: T) -> Vec<T> {
        if self.recording.every > 0 {
            self.thin_for(step);
            self.states.pop_if(|(latest, _)| *latest == step);
            self.states.push((step, last));
        }
        self.states.into_iter().map(|(_, state)| state).collect()
    }

    fn thin_for(&mut self, step: u64) {
        let spacing = self.recording.spacing(step);
        if spacing != self.spacing {
            self.states.retain(|(step, _)| step.is_multiple_of(spacing));
            self.spacing = spacing;
        }
    }
}
