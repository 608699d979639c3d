//! The kinds of X.

use std::sync::Arc;

use sindex_model::ModelError;

use super::camera::{Camera, MaskChange, MaskStack};
use super::design::{Design, Field};
use super::own::Operator;
use super::stored::Entries;
use super::{masks, own, stored, symmetry};
use crate::error::{PhaseError, check_finite};
use crate::progress::Progress;
use crate::vector::{Complex, zeros};

/// With this many columns, each complex d × d matrix takes 6 GB.
const MOST_STORED_COLUMNS: usize = 20_000;
/// Each vector of so many pixels takes 64 GB.
const MOST_PIXELS: usize = 4_000_000_000;
/// A sparse fit holds so many entries of an operator in 1.6 GB.
const MOST_LISTED_ENTRIES: usize = 1 << 25;
/// The d × d matrices that factoring a stored X holds at once: XᴴX, its eigenvectors and their working space.
const MATRICES_HELD: f64 = 7.0;

/// The X of phase retrieval: what turns θ into the n numbers whose sizes are measured.
pub struct Sensing {
    n: usize,
    d: usize,
    kind: Kind,
}

enum Kind {
    Stored(Entries),
    Masks(MaskStack),
    Own(Arc<dyn Operator>),
}

impl Sensing {
    /// A complex matrix of n × d, row by row.
    pub fn complex(n: usize, d: usize, entries: Vec<Complex>) -> Result<Self, PhaseError> {
        ModelError::check_length("X", entries.len(), n.saturating_mul(d))?;
        check_finite("X", entries.iter().map(Complex::l1_norm))?;
        Self::new(n, d, Kind::Stored(Entries::Complex(entries)))
    }

    /// A real matrix of n × d, row by row, such as patterns of 0 and 1.
    pub fn real(n: usize, d: usize, entries: Vec<f64>) -> Result<Self, PhaseError> {
        ModelError::check_length("X", entries.len(), n.saturating_mul(d))?;
        check_finite("X", entries.iter().copied())?;
        Self::new(n, d, Kind::Stored(Entries::Real(entries)))
    }

    /// `count` masks of `height` × `width`, each followed by a unitary FFT. A `height` of 1 makes that one-dimensional.
    ///
    /// The masks, θ and each frame of Xθ lie row by row, with the frequency 0 first, as in NumPy's
    /// `fft2(masks * theta, norm="ortho")`.
    pub fn masks(count: usize, height: usize, width: usize, masks: Vec<Complex>) -> Result<Self, PhaseError> {
        let camera = Camera {
            frame: [height, width],
            is_centred: false,
        };
        Self::masks_with_camera(count, height, width, masks, camera)
    }

    /// The same with frames that may be centred, or larger than the masks.
    pub fn masks_with_camera(
        count: usize,
        height: usize,
        width: usize,
        masks: Vec<Complex>,
        camera: Camera,
    ) -> Result<Self, PhaseError> {
        let d = height.saturating_mul(width);
        ModelError::check_length("the stack of masks", masks.len(), count.saturating_mul(d))?;
        check_finite("the stack of masks", masks.iter().map(Complex::l1_norm))?;

        let frame = camera.frame;
        let n = count.saturating_mul(frame[0]).saturating_mul(frame[1]);
        if frame[0] < height || frame[1] < width || n > MOST_PIXELS {
            return Err(PhaseError::Frame {
                frame,
                mask: [height, width],
            });
        }
        Self::new(
            n,
            d,
            Kind::Masks(MaskStack {
                height,
                width,
                entries: masks,
                camera,
            }),
        )
    }

    /// Your own products. A fit first checks that they are linear, and each other's adjoints.
    pub fn operator(operator: Arc<dyn Operator>) -> Result<Self, PhaseError> {
        let (n, d) = operator.shape();
        Self::new(n, d, Kind::Own(operator))
    }

    fn new(n: usize, d: usize, kind: Kind) -> Result<Self, PhaseError> {
        if n == 0 || d == 0 {
            let what = "the number of X's rows, and of its columns,";
            return Err(ModelError::Empty { what }.into());
        }
        Ok(Self { n, d, kind })
    }

    /// The number of rows: one for each label.
    pub fn n(&self) -> usize {
        self.n
    }

    /// The number of columns: one for each entry of θ.
    pub fn d(&self) -> usize {
        self.d
    }

    /// Xθ.
    pub fn apply(&self, theta: &[Complex]) -> Result<Vec<Complex>, PhaseError> {
        ModelError::check_length("θ", theta.len(), self.d)?;

        Ok(match &self.kind {
            Kind::Stored(entries) => {
                let of_row = |row: usize| {
                    (row * self.d..)
                        .zip(theta)
                        .map(|(at, entry)| entries.at(at) * entry)
                        .sum()
                };
                (0..self.n).map(of_row).collect()
            }
            Kind::Masks(stack) => masks::apply(stack, theta),
            Kind::Own(operator) => {
                let mut z = zeros(self.n);
                operator.forward(theta, &mut z);
                z
            }
        })
    }

    /// Whether X is masks under which a θ with this `support` may shift or reflect unseen.
    pub(crate) fn lets_move(&self, support: &[bool]) -> bool {
        let Kind::Masks(stack) = &self.kind else {
            return false;
        };
        self.d > 1
            && symmetry::can_move(
                &stack.padded(&stack.entries),
                stack.camera.frame[0],
                &stack.padded(support),
            )
    }

    /// `None` unless X is masks that the change alters.
    pub(crate) fn with_masks_changed(&self, change: MaskChange) -> Option<Self> {
        let Kind::Masks(stack) = &self.kind else {
            return None;
        };
        let kind = Kind::Masks(stack.changed(change)?);
        Some(Self { kind, ..*self })
    }

    pub(crate) fn is_stored(&self) -> bool {
        matches!(self.kind, Kind::Stored(_))
    }

    /// The most bytes of the designs that a fit makes of this X: one whole, and one on θ's support.
    pub(crate) fn design_bytes(&self) -> f64 {
        let (n, d) = (self.n as f64, self.d as f64);
        let numbers = match self.kind {
            Kind::Stored(_) => 2.0 * n * d + MATRICES_HELD * d * d,
            Kind::Masks(_) | Kind::Own(_) => 3.0 * n,
        };
        numbers * size_of::<Complex>() as f64
    }

    pub(crate) fn is_masks(&self) -> bool {
        matches!(self.kind, Kind::Masks(_))
    }

    /// Those of an operator take a product each.
    pub(crate) fn columns(&self, field: Field, progress: &Progress) -> Result<Vec<Vec<Complex>>, PhaseError> {
        let (n, d) = (self.n, self.d);
        if let Kind::Stored(entries) = &self.kind {
            let column = |column: usize| (0..n).map(|row| entries.at(row * d + column)).collect();
            return Ok((0..d).map(column).collect());
        }
        if n.saturating_mul(d) > MOST_LISTED_ENTRIES {
            return Err(PhaseError::TooLargeForSparse {
                n,
                d,
                most: MOST_LISTED_ENTRIES,
            });
        }
        // For its checks of the operator.
        self.prepare(field, progress)?;
        let column = |column: usize| {
            let mut axis = zeros(d);
            axis[column] = Complex::ONE;
            progress.step().and_then(|()| self.apply(&axis))
        };
        (0..d).map(column).collect()
    }

    pub(crate) fn prepare(&self, field: Field, progress: &Progress) -> Result<Design<'_>, PhaseError> {
        self.check(field)?;
        self.prepare_on(&vec![true; self.d], field, progress)
    }

    pub(crate) fn check(&self, field: Field) -> Result<(), PhaseError> {
        if let Kind::Stored(entries) = &self.kind {
            if self.d > MOST_STORED_COLUMNS {
                let (d, most) = (self.d, MOST_STORED_COLUMNS);
                return Err(PhaseError::TooWide { d, most });
            }
            if field == Field::Real && (0..self.n * self.d).all(|index| entries.at(index).im == 0.0) {
                return Err(PhaseError::NothingComplex);
            }
        }
        Ok(())
    }

    /// The design of the columns in `support`, with zeros for the others.
    pub(crate) fn prepare_on(
        &self,
        support: &[bool],
        field: Field,
        progress: &Progress,
    ) -> Result<Design<'_>, PhaseError> {
        let design = match &self.kind {
            Kind::Stored(entries) => stored::prepare(entries, self.n, support, field, progress)?,
            Kind::Masks(stack) => masks::prepare(stack, support, field),
            Kind::Own(operator) => own::prepare(&**operator, (self.n, self.d), support, field, progress)?,
        };
        if design.rank() == 0 {
            return Err(PhaseError::ZeroOperator);
        }
        Ok(design)
    }
}

/// Shows the shape in place of the numbers, which may fill gigabytes.
impl std::fmt::Debug for Sensing {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.debug_struct("Sensing")
            .field("n", &self.n)
            .field("d", &self.d)
            .finish_non_exhaustive()
    }
}
