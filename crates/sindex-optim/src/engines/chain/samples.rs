//! The samples of a chain.

use sindex_links::Link;
use sindex_losses::Geometry;
use sindex_model::Stream;
use sindex_network::{Dense, Teacher};

/// The observer sees one step in this many.
pub(super) const OBSERVE_EVERY: u64 = 64;
/// A trial's end is judged on as many new samples as it had, so that chance plays the part that it does on a data
/// set, but on no more than these.
const MOST_JUDGED_ROWS: u64 = 16_384;
/// On the sphere they need only show whether the loss is flat.
const MOST_JUDGED_ROWS_ON_SPHERE: u64 = 256;
/// The labels that show the judge the problem's units.
pub(super) const UNIT_ROWS: usize = 1024;

/// The stream of samples that [`Optimizer::chain`](crate::Optimizer::chain) learns from, and where it starts.
#[derive(Debug, Clone, Copy)]
pub struct FreshSamples<'a> {
    teacher: Labeller<'a>,
    pub(super) d: usize,
    pub(super) n: u64,
    pub(super) batch: u64,
    pub(super) repeat: u64,
    pub(super) noise: f64,
    pub(super) radius: f64,
    pub(super) overlap: Option<f64>,
    /// Whether the samples' parts along the teacher's directions are kept from the student.
    pub(super) hides_teacher: bool,
}

#[derive(Debug, Clone, Copy)]
enum Labeller<'a> {
    Link(&'a dyn Link),
    Teacher(&'a Teacher),
}

impl<'a> FreshSamples<'a> {
    /// `n` noiseless samples in dimension `d`, one to a step, and a uniform start of this `radius`.
    pub fn new(teacher_link: &'a dyn Link, n: u64, d: usize, radius: f64) -> Self {
        Self::labelled_by(Labeller::Link(teacher_link), n, d, radius)
    }

    /// The same for a teacher of any number of indices.
    pub fn of_teacher(teacher: &'a Teacher, n: u64, d: usize, radius: f64) -> Self {
        Self::labelled_by(Labeller::Teacher(teacher), n, d, radius)
    }

    fn labelled_by(teacher: Labeller<'a>, n: u64, d: usize, radius: f64) -> Self {
        Self {
            teacher,
            d,
            n,
            batch: 1,
            repeat: 1,
            noise: 0.0,
            radius,
            overlap: None,
            hides_teacher: false,
        }
    }

    /// Averages `batch` samples in each step.
    pub fn with_batch(self, batch: u64) -> Self {
        Self { batch, ..self }
    }

    /// Adds Gaussian noise of this standard deviation to the labels.
    pub fn with_noise(self, noise: f64) -> Self {
        Self { noise, ..self }
    }

    /// Starts at exactly this cosine with θ*. Neuron j of a network has it with direction j mod k, and none with others.
    pub fn with_start_overlap(self, overlap: f64) -> Self {
        Self {
            overlap: Some(overlap.clamp(-1.0, 1.0)),
            ..self
        }
    }

    /// Holds every overlap at exactly 0, as an even teacher does at d = ∞.
    pub fn with_hidden_teacher(self) -> Self {
        Self {
            hides_teacher: true,
            ..self.with_start_overlap(0.0)
        }
    }

    /// Makes `repeat` updates on each batch, which together count as one step.
    pub fn with_repeat(self, repeat: u64) -> Self {
        Self { repeat, ..self }
    }

    /// The link, if the teacher has one index.
    pub(super) fn link(&self) -> Option<&'a dyn Link> {
        match self.teacher {
            Labeller::Link(link) => Some(link),
            Labeller::Teacher(teacher) => teacher.link().map(|link| &**link),
        }
    }

    pub(super) fn indices(&self) -> usize {
        match self.teacher {
            Labeller::Link(_) => 1,
            Labeller::Teacher(teacher) => teacher.indices(),
        }
    }

    /// The indices of `count` new samples, a row for each index, and their labels.
    pub(super) fn draw(&self, count: usize, stream: &mut Stream) -> (Dense, Vec<f64>) {
        let mut z = Dense::zeros(self.indices(), count);
        stream.fill_normal(z.entries_mut());

        let mut labels = match self.teacher {
            Labeller::Link(link) => link.at_each(z.entries()).iter().map(|&[value, ..]| value).collect(),
            Labeller::Teacher(teacher) => teacher.labels_at(&z),
        };
        if self.noise != 0.0 {
            labels
                .iter_mut()
                .for_each(|label| *label += self.noise * stream.normal());
        }
        if self.hides_teacher {
            z.entries_mut().fill(0.0);
        }
        (z, labels)
    }

    /// The new samples on which a trial's end is judged.
    pub(super) fn judged_rows(&self, geometry: Geometry) -> usize {
        let most = match geometry {
            Geometry::Sphere => MOST_JUDGED_ROWS_ON_SPHERE,
            _ => MOST_JUDGED_ROWS,
        };
        self.n.clamp(1, most) as usize
    }
}
