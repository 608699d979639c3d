//! What an algorithm may ask of a design matrix.

/// How a matrix is stored and multiplied. Vectors are always `f64`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Precision {
    /// Double precision.
    F64,
    /// Single precision: half the memory, about twice the speed.
    F32,
}

impl std::fmt::Display for Precision {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.pad(match self {
            Self::F64 => "f64",
            Self::F32 => "f32",
        })
    }
}

impl Precision {
    /// The size of one entry.
    pub fn bytes(self) -> usize {
        match self {
            Self::F64 => 8,
            Self::F32 => 4,
        }
    }

    /// The gap between 1 and the next number.
    pub fn epsilon(self) -> f64 {
        match self {
            Self::F64 => f64::EPSILON,
            Self::F32 => f32::EPSILON.into(),
        }
    }
}

/// Why a matrix could not be made or applied.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum ModelError {
    #[error("{what} must be at least 1")]
    Empty { what: &'static str },
    #[error("{what} has {found} entries where {expected} are needed")]
    Shape {
        what: &'static str,
        found: usize,
        expected: usize,
    },
    #[error("a block of {block} orthogonal teachers does not fit in dimension {d}; use a block from 1 to {d}")]
    Block { block: usize, d: usize },
    #[error("the system refused memory for a {rows} × {columns} matrix; use a smaller problem")]
    OutOfMemory { rows: usize, columns: usize },
    #[error("the memory budget holds only {capacity} directions; raise it or take fewer steps")]
    Exhausted { capacity: usize },
    #[error("only a stored or streamed design has rows that are not Gaussian")]
    NotGaussian,
    #[error("a lazy design has no covariance; store the matrix")]
    NotIsotropic,
}

impl ModelError {
    /// `Ok` if `what` has the expected length.
    pub fn check_length(what: &'static str, found: usize, expected: usize) -> Result<(), Self> {
        if found == expected {
            Ok(())
        } else {
            Err(Self::Shape { what, found, expected })
        }
    }
}

/// A function applied row by row between Xv and Xᵀ.
pub trait RowMap: Sync {
    /// Replaces `z`, the entries of X·v from `first_row` on for vector number `vector`, by their weights.
    /// Returns a number, such as these rows' loss, to be summed over all rows.
    fn apply(&self, vector: usize, first_row: usize, z: &mut [f64]) -> f64;
}

impl<F: Fn(usize, usize, &mut [f64]) -> f64 + Sync> RowMap for F {
    fn apply(&self, vector: usize, first_row: usize, z: &mut [f64]) -> f64 {
        self(vector, first_row, z)
    }
}

/// A function applied row by row to the columns of a group together, as to the neurons of one network.
pub trait GroupMap: Sync {
    /// The vectors of a group.
    fn width(&self) -> usize;

    /// The numbers that are summed over all rows for a group.
    fn sum_count(&self) -> usize;

    /// Replaces `z` by its weights, and adds to `sums`. `z` holds the same rows of X·v, from `first_row` on, for each
    /// vector of group number `group` in turn.
    fn apply(&self, group: usize, first_row: usize, z: &mut [f64], sums: &mut [f64]);
}

/// A [`RowMap`], whose groups are single vectors.
pub(crate) struct EachAlone<'a>(pub(crate) &'a dyn RowMap);

impl GroupMap for EachAlone<'_> {
    fn width(&self) -> usize {
        1
    }

    fn sum_count(&self) -> usize {
        1
    }

    fn apply(&self, vector: usize, first_row: usize, z: &mut [f64], sums: &mut [f64]) {
        sums[0] += self.0.apply(vector, first_row, z);
    }
}

/// An n × d matrix X, seen through products. Each product takes any number of vectors, one after another.
pub trait Design: Send {
    /// The number of rows.
    fn n(&self) -> usize;

    /// The number of columns.
    fn d(&self) -> usize;

    /// The precision of the products.
    fn precision(&self) -> Precision {
        Precision::F64
    }

    /// z = Xv.
    fn mul(&mut self, v: &[f64], z: &mut [f64]) -> Result<(), ModelError>;

    /// g = Xᵀw.
    fn mul_t(&mut self, w: &[f64], g: &mut [f64]) -> Result<(), ModelError>;

    /// g = Xᵀf(Xv), with the sum of what `f` returns for each vector in `sums`. A stored X is read once.
    fn pass(&mut self, v: &[f64], f: &dyn RowMap, g: &mut [f64], sums: &mut [f64]) -> Result<(), ModelError> {
        self.pass_whole(v, f, g, sums)
    }

    /// The same as two products, so that `f` is called once for each vector, with all its rows.
    fn pass_whole(&mut self, v: &[f64], f: &dyn RowMap, g: &mut [f64], sums: &mut [f64]) -> Result<(), ModelError> {
        let mut z = vec![0.0; self.n() * sums.len()];
        self.mul(v, &mut z)?;
        for (vector, (z, sum)) in z.chunks_mut(self.n().max(1)).zip(sums).enumerate() {
            *sum = f.apply(vector, 0, z);
        }
        self.mul_t(&z, g)
    }

    /// [`Design::pass`] for vectors that come in groups, with the sums of one group after another in `sums`.
    fn pass_groups(&mut self, v: &[f64], f: &dyn GroupMap, g: &mut [f64], sums: &mut [f64]) -> Result<(), ModelError> {
        self.pass_groups_whole(v, f, g, sums)
    }

    /// The same as two products, so that `f` is called once for each group, with all its rows.
    fn pass_groups_whole(
        &mut self,
        v: &[f64],
        f: &dyn GroupMap,
        g: &mut [f64],
        sums: &mut [f64],
    ) -> Result<(), ModelError> {
        let groups = group_count(self.d(), v, f, g, sums)?;
        let entries = self.n() * f.width();
        let mut z = vec![0.0; groups * entries];
        self.mul(v, &mut z)?;

        sums.fill(0.0);
        for group in 0..groups {
            let sums = &mut sums[group * f.sum_count()..][..f.sum_count()];
            f.apply(group, 0, &mut z[group * entries..][..entries], sums);
        }
        self.mul_t(&z, g)
    }

    /// Shows `f` the groups of Xv, for its sums alone. A stored X spares the product with Xᵀ.
    fn scan_groups(&mut self, v: &[f64], f: &dyn GroupMap, sums: &mut [f64]) -> Result<(), ModelError> {
        self.pass_groups(v, f, &mut vec![0.0; v.len()], sums)
    }

    /// A way to keep images Xv without memory of their own, if the design has one and memory is short.
    fn image_keeper(&mut self) -> Option<&mut dyn ImageKeeper> {
        None
    }
}

/// A list of images W = XV, which a design can describe by vectors that it holds anyway.
pub trait ImageKeeper {
    /// Appends Xv.
    fn keep_image(&mut self, v: &[f64]) -> Result<(), ModelError>;

    /// Empties the list.
    fn forget_images(&mut self);

    /// Wᵀw for w = f(Wc), and the sum of what `f` returns. Also adds w to `total`.
    fn pass_over_images(&self, c: &[f64], f: &dyn RowMap, total: &mut [f64]) -> Result<(Vec<f64>, f64), ModelError>;
}

/// How many vectors of length `from` the input holds, if the output holds as many of length `to`.
pub(crate) fn vector_count(input: &[f64], from: usize, output: &[f64], to: usize) -> Result<usize, ModelError> {
    let count = input.len().div_ceil(from);
    ModelError::check_length("the input", input.len(), count * from)?;
    ModelError::check_length("the output", output.len(), count * to)?;
    Ok(count)
}

/// How many groups of `f` the arguments of [`Design::pass_groups`] hold.
pub(crate) fn group_count(d: usize, v: &[f64], f: &dyn GroupMap, g: &[f64], sums: &[f64]) -> Result<usize, ModelError> {
    let entries = f.width() * d;
    if entries == 0 {
        return Err(ModelError::Empty { what: "the width" });
    }
    let count = vector_count(v, entries, g, entries)?;
    ModelError::check_length("the list of sums", sums.len(), count * f.sum_count())?;
    Ok(count)
}
