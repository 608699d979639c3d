//! What all lists of labels under one X share, and what each has of its own.

use crate::observation::model::Model;
use crate::observation::readings::Readings;
use crate::operator::design::Design;
use crate::problem::Problem;
use crate::progress::Progress;
use crate::rows::given::CheckedRows;
use crate::rows::labels::Labels;
use crate::rows::partition::Partition;
use crate::rows::pool::Pool;

pub(crate) struct Shared<'a> {
    pub(crate) design: &'a Design<'a>,
    pub(crate) labels: &'a [&'a [f64]],
    pub(crate) rows: &'a CheckedRows<'a>,
    /// The rows with the same x.
    pub(crate) points: &'a Partition,
    /// As the caller gave it.
    pub(crate) model: Model,
    pub(crate) progress: &'a Progress<'a>,
    pub(crate) seed: u64,
}

pub(crate) struct Own<'a> {
    labels: Labels<'a>,
    pool: Pool<'a>,
    readings: Readings,
}

impl<'a> Shared<'a> {
    /// The list at this place, under `model`.
    pub(crate) fn read(&self, place: usize, model: Model) -> Own<'a> {
        let gains = &self.design.gains;
        let labels = Labels::new(self.labels[place], self.rows.dark(), place);
        let pool = Pool::new(self.rows, self.points, gains, &labels.values);
        Own {
            readings: Readings::new(model, &labels, &pool, gains),
            labels,
            pool,
        }
    }

    pub(crate) fn problem(&self, own: &'a Own<'a>) -> Problem<'a> {
        Problem {
            design: self.design,
            labels: &own.labels,
            readings: &own.readings,
            pool: &own.pool,
            weights: &own.pool.weights,
            progress: self.progress,
            seed: self.seed,
        }
    }
}
