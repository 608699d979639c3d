//! What the solvers know of X.

use sindex_model::{Matrix, Stream};

use crate::vector::{Complex, normals, sweep, zeros};

/// Replaces the rows of Uc from the given one on, and returns a number to be summed over all rows.
pub(crate) type RowMap<'a> = &'a (dyn Fn(usize, &mut [Complex]) -> f64 + Sync);

/// The numbers that θ is made of.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Field {
    Real,
    Complex,
}

impl Field {
    /// The real numbers in one entry.
    pub(crate) fn parts(self) -> usize {
        match self {
            Self::Real => 1,
            Self::Complex => 2,
        }
    }

    /// The real numbers that intensities can tell about a θ of so many entries: all but its global phase.
    pub(crate) fn unknowns(self, entries: usize) -> usize {
        let global_phase = self.parts() - 1;
        (self.parts() * entries).saturating_sub(global_phase)
    }

    pub(crate) fn confine(self, values: &mut [Complex]) {
        if self == Self::Real {
            values.iter_mut().for_each(|value| value.im = 0.0);
        }
    }

    /// A vector with a standard normal number for each real part.
    pub(crate) fn normals(self, length: usize, stream: &mut Stream) -> Vec<Complex> {
        let mut values = normals(length, stream);
        self.confine(&mut values);
        values
    }
}

/// Products with U, and the working space that they need.
pub(crate) trait Kernel: Send {
    fn rows(&self) -> usize;

    /// z = Uc.
    fn forward(&mut self, coordinates: &[Complex], z: &mut [Complex]);

    /// `pulled` = Uᴴz.
    fn adjoint(&mut self, z: &[Complex], pulled: &mut [Complex]);

    /// `pulled` = Uᴴ·map(Uc). Returns the sum of what `map` returns.
    fn pass(&mut self, coordinates: &[Complex], map: RowMap, pulled: &mut [Complex]) -> f64 {
        let mut z = zeros(self.rows());
        self.forward(coordinates, &mut z);
        let [sum, ..] = sweep(&mut z, &|first, chunk| [map(first, chunk), 0.0, 0.0, 0.0]);
        self.adjoint(&z, pulled);
        sum
    }
}

/// U, and the maps between coordinates and θ.
pub(crate) trait Factors: Sync {
    /// Each kernel has its own working space, so threads can share the factors.
    fn kernel(&self) -> Box<dyn Kernel + '_>;

    fn theta(&self, coordinates: &[Complex]) -> Vec<Complex>;

    /// The coordinates of the part of θ that is measured.
    fn coordinates(&self, theta: &[Complex]) -> Vec<Complex>;

    /// U's rows if they are stored: for each its real part, and then its imaginary part unless U is real.
    fn stored_parts(&self) -> Option<&Matrix<'static>> {
        None
    }
}

/// What is known of UᴴU.
pub(crate) enum Gram {
    /// It is the identity on the coordinates that are measured. An isotropic θ gives each this variance, up to a factor.
    Identity { variances: Vec<f64> },
    /// It has about `counts` eigenvalues at each of `nodes`, and their mean is 1.
    Estimated { nodes: Vec<f64>, counts: Vec<f64> },
}

/// How far X may conspire with a special θ to allow a second solution.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Structure {
    /// No zeros or ties among its entries: every θ is generic.
    Generic,
    /// Masks and a Fourier transform, under which a θ of few pixels can move.
    Masks,
    /// Zeros, ties, or entries that are not seen.
    Arbitrary,
}

/// The frames of masks.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Frame {
    pub(crate) shape: [usize; 2],
    /// The height and the width of a speckle in pixels: those of the frame over those of what the masks light.
    pub(crate) speckle: [f64; 2],
}

/// X, ready for any number of fits.
pub(crate) struct Design<'a> {
    pub(crate) factors: Box<dyn Factors + 'a>,
    pub(crate) field: Field,
    /// The length of each row of X relative to the others; 0 for a row of zeros.
    pub(crate) gains: Vec<f64>,
    /// The same for the columns, so an entry of θ times its length is in no unit.
    pub(crate) column_lengths: Vec<f64>,
    pub(crate) gram: Gram,
    /// For each coordinate, whether any row sees it.
    pub(crate) is_measured: Vec<bool>,
    /// The entries of θ that no row sees, from 0.
    pub(crate) unlit: Vec<usize>,
    /// Whether U is real and θ is not, so that θ's conjugate gives the same labels.
    pub(crate) has_twin: bool,
    pub(crate) structure: Structure,
    pub(crate) frame: Option<Frame>,
}

impl Design<'_> {
    pub(crate) fn n(&self) -> usize {
        self.gains.len()
    }

    pub(crate) fn d(&self) -> usize {
        self.is_measured.len()
    }

    /// The pixels of a frame. Any other X may be masks in disguise, with frames of θ's size.
    pub(crate) fn rows_of_frame(&self) -> usize {
        self.frame.map_or(self.d(), |frame| frame.shape[0] * frame.shape[1])
    }

    /// The coordinates that are measured. Of a user's operator, this is only a bound on the rank.
    pub(crate) fn rank(&self) -> usize {
        self.is_measured.iter().filter(|&&is_measured| is_measured).count()
    }

    pub(crate) fn unknowns(&self) -> usize {
        self.field.unknowns(self.rank())
    }

    /// A standard normal number for each real part of the measured coordinates.
    pub(crate) fn random_coordinates(&self, stream: &mut Stream) -> Vec<Complex> {
        let mut coordinates = self.field.normals(self.d(), stream);
        for (coordinate, &is_measured) in coordinates.iter_mut().zip(&self.is_measured) {
            *coordinate *= f64::from(is_measured);
        }
        coordinates
    }
}

/// 1/x, and 0 at 0: the scale that brings a row or a column to length 1 and leaves an empty one alone.
pub(crate) fn reciprocal(length: f64) -> f64 {
    if length > 0.0 { length.recip() } else { 0.0 }
}

/// The places of the lengths that are 0.
pub(super) fn empty_places(lengths: &[f64]) -> Vec<usize> {
    (0..lengths.len()).filter(|&place| lengths[place] == 0.0).collect()
}
