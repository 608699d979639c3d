//! The default length of a start.

use sindex_losses::Objective;
use sindex_model::vector::norm;

use super::step::two_digits;
use super::task::Task;
use crate::settings::choices::Method;
use crate::settings::start::Start;

/// A length within this factor of 1 counts as 1.
const ORDINARY: f64 = 16.0;
/// The share of its final length at which a neuron starts if it would be slow to grow.
const GROWN: f64 = 0.5;
/// A wider network can fit its rows without losing the random part of its start, so that part must be small.
const NARROW: usize = 4;
const WIDE_RADIUS: f64 = 0.1;
/// Two small fields, as shares of a learned one, at which a row's slope shows how it behaves at 0.
const SMALL_FIELDS: [f64; 2] = [1e-3, 1e-4];
/// How far a measured power may be from a whole number.
const ORDER_MARGIN: f64 = 0.25;

impl Task<'_> {
    /// `paced` is the method, if it takes its default step. A step that is given keeps the start of the paper wherever
    /// descent can leave that.
    pub(in crate::settings) fn usual_radius(&self, init: Start, paced: Option<Method>) -> f64 {
        let is_ordinary = (ORDINARY.recip()..=ORDINARY).contains(&self.length());
        let unit = if is_ordinary { 1.0 } else { two_digits(self.length()) };
        let is_wide = paced.is_some() && self.readout.len() > NARROW;
        match init {
            Start::Random if is_wide && self.leaves_origin(Method::Gd) => two_digits(WIDE_RADIUS * unit),
            Start::Random if self.is_network => unit,
            Start::Random if !self.is_limit && self.leaves_origin(paced.unwrap_or(Method::Gd)) => {
                unit / (self.d as f64).powi(2)
            }
            Start::Random => two_digits(GROWN * self.length()),
            Start::Own => 1.0,
            _ => unit,
        }
    }

    /// Whether a start as small as the paper's 1/d² will do. Descent leaves it in a time of order ln d if the slope at z
    /// is finite and at least of order z. For one pass of SGD that time would be most of its samples, and the flow's
    /// solver crawls where all rows lie at a kink.
    fn leaves_origin(&self, method: Method) -> bool {
        let highest_order = match method {
            Method::Flow if self.student.kinks().contains(&0.0) => return false,
            Method::Sgd => 0.0,
            _ => 1.0,
        };
        let order = self.order_of_slope();
        order.is_nan() || (-ORDER_MARGIN..highest_order + ORDER_MARGIN).contains(&order)
    }

    /// The power of z that a row's slope goes with near z = 0; NaN if it has no slope.
    fn order_of_slope(&self) -> f64 {
        let (objective, size) = (Objective::new(self.student, &*self.loss.rows), self.field_size());
        let labels = self.student_values(&[size, -size]);
        let [outer, inner] = SMALL_FIELDS.map(|share| {
            let rows = objective.at_each(&[share * size, -share * size], &labels);
            norm(&Vec::from_iter(rows.iter().map(|&[_, slope, _]| slope)))
        });
        (outer / inner).ln() / (SMALL_FIELDS[0] / SMALL_FIELDS[1]).ln()
    }
}
