//! The default readout: one with which the neurons can represent the teacher.

use sindex_model::Stream;
use sindex_model::vector::{axpy, dot, norm, normalize};

use super::step::two_digits;
use super::task::{SAMPLES, Task, centred};
use crate::settings::losses::Domain;
use crate::settings::readout::Readout;

/// The directions in the teacher's span along which a neuron is tried.
const DIRECTIONS: usize = 32;
/// A correlation that [`SAMPLES`] cannot give by chance.
const CLEAR_CORRELATION: f64 = 0.1;
/// A share of a function's size that is rounding.
const ROUNDING: f64 = 1e-9;

impl Task<'_> {
    /// For this many neurons. The task's own readout plays no part.
    pub(in crate::settings) fn usual_readout(&self, width: usize) -> Readout {
        match self.loss.domain {
            _ if width == 1 => Readout::default(),
            Domain::Probabilities => Readout::Constant((width as f64).recip()),
            Domain::Intensities => Readout::default(),
            Domain::Any | Domain::Signs => {
                let by_sign = || Some(self.constant_readout(self.common_sign()?, width));
                self.readout_like_teachers(width)
                    .or_else(by_sign)
                    .unwrap_or(Readout::Alternating)
            }
        }
    }

    /// An equal share of a wide teacher's weights, if it has the student's link and those have one sign.
    fn readout_like_teachers(&self, width: usize) -> Option<Readout> {
        let (link, weights) = self.teacher.as_wide()?;
        let total: f64 = weights.iter().sum();
        let is_alike = link.name() == self.student.name() && weights.iter().all(|weight| weight * total >= 0.0);
        is_alike.then(|| Readout::Constant(two_digits(total / width as f64)))
    }

    /// The sign that suits every neuron, if one does.
    fn common_sign(&self) -> Option<f64> {
        let ((least, most), (least_label, most_label)) = (self.student.range(), self.label_range());
        let correlations = self.even_correlations();
        let suits = |&sign: &f64| {
            let (low, high) = if sign > 0.0 { (least, most) } else { (-most, -least) };
            let misses_labels = (low >= 0.0 && least_label < 0.0) || (high <= 0.0 && most_label > 0.0);
            let is_clearly = |sign: f64| correlations.iter().any(|value| sign * value > CLEAR_CORRELATION);
            !misses_labels && (correlations.is_empty() || (is_clearly(sign) && !is_clearly(-sign)))
        };
        [1.0, -1.0].into_iter().find(suits)
    }

    /// The correlations of the labels with the even part of a neuron, along some directions; none if it has no such
    /// part. Only that part needs a sign, since w → −w turns the odd part over.
    fn even_correlations(&self) -> Vec<f64> {
        let (samples, indices) = (self.samples(), self.teacher.indices());
        let mut labels = centred(&samples.labels);
        normalize(&mut labels);

        let mut stream = Stream::new("directions of defaults", &[]);
        let correlation = |_| {
            let mut fields = vec![0.0; SAMPLES];
            for (weight, index) in stream
                .direction(indices)
                .into_iter()
                .zip(samples.indices.chunks(SAMPLES))
            {
                axpy(weight, index, &mut fields);
            }
            let opposite: Vec<f64> = fields.iter().map(|field| -field).collect();
            let [mut sums, of_opposite] = [fields, opposite].map(|fields| self.student_values(&fields));
            axpy(1.0, &of_opposite, &mut sums);

            let mut even = centred(&sums);
            (normalize(&mut even) > ROUNDING * norm(&of_opposite)).then(|| dot(&even, &labels))
        };
        let directions = if indices == 1 { 1 } else { DIRECTIONS };
        (0..directions).filter_map(correlation).collect()
    }

    /// The neurons have no bias, so at x = 0 the readout alone must give the label.
    fn constant_readout(&self, sign: f64, width: usize) -> Readout {
        let origin = vec![0.0; self.teacher.indices()];
        match (self.student_values(&[0.0])[0], self.teacher.labels(&origin)[0]) {
            (0.0, _) => Readout::Constant(sign),
            (_, label) if label == 0.0 || !label.is_finite() => Readout::Alternating,
            (value, label) => Readout::Constant(label / value / width as f64),
        }
    }
}
