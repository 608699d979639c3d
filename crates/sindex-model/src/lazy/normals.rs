//! The Gaussian vectors that a lazy matrix is made of.

use rayon::prelude::*;

use crate::Stream;

/// The normals that come from one branch of the stream.
const NORMALS_PER_BRANCH: usize = 1 << 14;

/// How the rows of a Gaussian matrix are related.
#[derive(Debug, Clone)]
pub enum RowLaw {
    /// Standard and independent.
    Independent,
    /// Rows 2i and 2i + 1 are equal.
    Twins,
    /// Independent, each with this standard deviation.
    Scaled(Vec<f64>),
}

/// A numbered list of Gaussian vectors.
pub(super) struct Normals {
    pub(super) stream: Stream,
    pub(super) law: RowLaw,
}

impl Normals {
    pub(super) fn independent(stream: Stream) -> Self {
        let law = RowLaw::Independent;
        Self { stream, law }
    }

    /// Writes vector number `index`.
    pub(super) fn fill(&self, index: usize, vector: &mut [f64]) {
        let stream = self.stream.branch(index as u64);
        let pieces = vector.par_chunks_mut(NORMALS_PER_BRANCH).enumerate();
        pieces.for_each(|(number, piece)| {
            let mut stream = stream.branch(number as u64);
            match &self.law {
                RowLaw::Independent => stream.fill_normal(piece),
                RowLaw::Twins => piece.chunks_mut(2).for_each(|twins| twins.fill(stream.normal())),
                RowLaw::Scaled(scales) => {
                    stream.fill_normal(piece);
                    let scales = scales.iter().skip(number * NORMALS_PER_BRANCH);
                    piece.iter_mut().zip(scales).for_each(|(entry, scale)| *entry *= scale);
                }
            }
        });
    }
}
