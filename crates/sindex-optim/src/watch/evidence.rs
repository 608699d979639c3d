//! The rows on which a trial's last θ is tried.

use sindex_links::Link;
use sindex_model::{Design, Stream};

/// What a trial's last θ can be tried on.
pub(crate) enum Evidence<'a> {
    /// The data that it was trained on.
    Data {
        design: &'a mut dyn Design,
        labels: &'a [f64],
    },
    /// New samples, for a trial that kept none.
    Fresh(FreshRows),
}

/// Gaussian samples, seen through the first θ and the last. A network has one neuron's fields after another's.
pub(crate) struct FreshRows {
    pub(crate) labels: Vec<f64>,
    pub(crate) first_z: Vec<f64>,
    pub(crate) last_z: Vec<f64>,
}

/// A θ known only by its parts along θ* and across it.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Parts {
    pub(crate) along: f64,
    pub(crate) across: f64,
}

impl FreshRows {
    /// `count` samples with this much noise on their labels. The two θ point across θ* in unrelated directions.
    pub(crate) fn draw(
        teacher_link: &dyn Link,
        noise: f64,
        count: usize,
        [first, last]: [Parts; 2],
        stream: &mut Stream,
    ) -> Self {
        let mut teacher_z = vec![0.0; count];
        stream.fill_normal(&mut teacher_z);

        let mut labels = vec![0.0; count];
        teacher_link.block(&teacher_z, &mut labels, &mut vec![0.0; count]);
        if noise != 0.0 {
            labels.iter_mut().for_each(|label| *label += noise * stream.normal());
        }

        let mut project = |theta: Parts| {
            let z = |teacher_z: &f64| theta.along * teacher_z + theta.across * stream.normal();
            teacher_z.iter().map(z).collect()
        };
        Self {
            labels,
            first_z: project(first),
            last_z: project(last),
        }
    }
}
