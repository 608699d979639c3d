//! Which rows each step of SGD takes.

use sindex_model::Stream;

/// How SGD walks through the rows: in their order on the first pass, reshuffled for each later one.
#[derive(Debug, Clone)]
pub struct Schedule {
    pub(super) batch: usize,
    pub(super) repeat: u64,
    pub(super) persistence: Option<f64>,
    shuffles: Stream,
}

impl Schedule {
    /// Each step averages `batch` rows; the last of a pass takes what is left.
    pub fn new(batch: usize, shuffles: Stream) -> Self {
        Self {
            batch,
            repeat: 1,
            persistence: None,
            shuffles,
        }
    }

    /// Makes `repeat` updates on each batch, which together count as one step.
    pub fn with_repeat(self, repeat: u64) -> Self {
        Self { repeat, ..self }
    }

    /// Keeps a row in the batch for this many `steps` on average (Mignacco et al. 2020). After each step a row leaves with
    /// the chance 1/`steps`, for one that is drawn from outside the batch, as long as there are any.
    pub fn with_persistence(self, steps: f64) -> Self {
        Self {
            persistence: Some(steps),
            ..self
        }
    }
}

/// A schedule under way.
pub(super) struct Batches {
    schedule: Schedule,
    order: Vec<usize>,
    /// Where the latest batch ends in `order`.
    end: usize,
}

impl Batches {
    pub(super) fn new(schedule: Schedule, rows: usize) -> Self {
        Self {
            schedule,
            order: (0..rows).collect(),
            end: 0,
        }
    }

    pub(super) fn next_rows(&mut self) -> &[usize] {
        match self.schedule.persistence {
            Some(steps) if self.end > 0 => self.renew(steps.recip()),
            _ => self.move_on(),
        }
    }

    fn move_on(&mut self) -> &[usize] {
        if self.end == self.order.len() {
            self.schedule.shuffles.shuffle(&mut self.order);
            self.end = 0;
        }
        let first = self.end;
        self.end = self.order.len().min(first.saturating_add(self.schedule.batch));
        &self.order[first..self.end]
    }

    /// The batch stays at the front of `order`. A row that has just left is not drawn again at once.
    fn renew(&mut self, chance: f64) -> &[usize] {
        let (batch, mut outside) = self.order.split_at_mut(self.end);
        let stream = &mut self.schedule.shuffles;
        for row in batch.iter_mut() {
            if stream.uniform() < chance && !outside.is_empty() {
                outside.swap(0, stream.index(outside.len()));
                std::mem::swap(row, &mut outside[0]);
                outside = &mut outside[1..];
            }
        }
        batch
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_row_stays_as_long_as_asked_and_all_are_used_alike() {
        let (rows, batch, steps) = (100, 20, 20_000);
        for persistence in [1.0, 2.5, 8.0] {
            let schedule = Schedule::new(batch, Stream::new("test", &[])).with_persistence(persistence);
            let mut batches = Batches::new(schedule, rows);

            let (mut before, mut arrivals, mut uses) = (Vec::new(), 0, vec![0.0; rows]);
            for _ in 0..steps {
                let now = batches.next_rows().to_vec();
                arrivals += now.iter().filter(|row| !before.contains(*row)).count();
                now.iter().for_each(|&row| uses[row] += 1.0 / steps as f64);
                before = now;
            }

            let stay = (batch * steps) as f64 / arrivals as f64;
            assert!((stay / persistence - 1.0).abs() < 0.02, "{stay}");
            assert!(uses.iter().all(|share| (share - 0.2).abs() < 0.04));
        }
    }
}
