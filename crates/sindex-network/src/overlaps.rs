//! A network as the teacher's directions see it.

use crate::dense::Dense;
use crate::error::{NetworkError, require_shape};
use crate::symmetric::{Eigensystem, Pivoted};

/// A neuron lies in the span of others once this share of its squared length is left outside it.
const SPANNED: f64 = 1e-12;
/// Less than this share of a variance is rounding.
const ROUNDING: f64 = 1e-14;

/// M = W·W*ᵀ, Q = W·Wᵀ and the readout a.
///
/// It holds S = Q − M·Mᵀ in the place of Q, since that difference would cancel as the student arrives.
#[derive(Debug, Clone, PartialEq)]
pub struct Overlaps {
    m: Dense,
    s: Dense,
    readout: Vec<f64>,
    /// The covariance of the indices and the fields together, where x is not isotropic.
    covariance: Option<Dense>,
    is_by_direction: bool,
}

impl Overlaps {
    /// Of the rows of W, one for each entry of the `readout`, against any number of orthonormal `directions`.
    pub fn of(weights: &[f64], readout: &[f64], directions: &[f64]) -> Result<Self, NetworkError> {
        let (mut weights, directions) = as_rows(weights, readout.len(), directions)?;
        let m = weights.times_transposed(&directions);
        weights.add_product(-1.0, &m, &directions);
        Ok(Self::from_parts(m, weights.gram(), readout.to_vec()))
    }

    /// The same for an x whose independent entries have these `variances`, and whose indices are its products with
    /// `directions` of the same span. They change the risk alone.
    pub fn under(self, variances: &[f64], weights: &[f64], directions: &[f64]) -> Result<Self, NetworkError> {
        let (rows, d) = (self.indices() + self.width(), variances.len());
        require_shape(
            rows * d == directions.len() + weights.len(),
            "there must be a variance for each entry of x",
        )?;

        let mut stacked = Dense::from_slice(rows, d, &[directions, weights].concat());
        stacked.scale_columns(&Vec::from_iter(variances.iter().map(|variance| variance.sqrt())));
        Ok(Self {
            covariance: Some(stacked.gram()),
            ..self
        })
    }

    /// From the rows of M and of Q.
    pub fn new(m: &[Vec<f64>], q: &[Vec<f64>], readout: &[f64]) -> Result<Self, NetworkError> {
        let (width, indices) = (readout.len(), m.first().map_or(0, Vec::len));
        let has_shape = |rows: &[Vec<f64>], columns| rows.len() == width && rows.iter().all(|row| row.len() == columns);
        require_shape(
            width > 0 && has_shape(m, indices) && has_shape(q, width),
            "M must be K × k and Q must be K × K, for a readout of K entries",
        )?;

        let m = Dense::from_slice(width, indices, &m.concat());
        let mut s = Dense::from_slice(width, width, &q.concat());
        s.add(-1.0, &m.gram());
        Ok(Self::from_parts(m, s, readout.to_vec()))
    }

    /// From M, which is K × k, and S = Q − M·Mᵀ, which is K × K. Unlike [`Overlaps::new`], it checks nothing.
    pub fn from_parts(m: Dense, s: Dense, readout: Vec<f64>) -> Self {
        Self {
            m,
            s,
            readout,
            covariance: None,
            is_by_direction: false,
        }
    }

    /// The same for a wide teacher, whose directions each matter and not only their span. See [`Overlaps::cosines_sq`].
    pub fn by_direction(self) -> Self {
        Self {
            is_by_direction: true,
            ..self
        }
    }

    /// Whether that was asked for.
    pub fn is_by_direction(&self) -> bool {
        self.is_by_direction
    }

    /// M, and S = Q − M·Mᵀ.
    pub fn parts(&self) -> (&Dense, &Dense) {
        (&self.m, &self.s)
    }

    /// K.
    pub fn width(&self) -> usize {
        self.readout.len()
    }

    /// k.
    pub fn indices(&self) -> usize {
        self.m.columns()
    }

    /// a.
    pub fn readout(&self) -> &[f64] {
        &self.readout
    }

    /// M, a row for each neuron.
    pub fn m(&self) -> Vec<Vec<f64>> {
        self.m.to_rows()
    }

    /// Q, a row for each neuron.
    pub fn q(&self) -> Vec<Vec<f64>> {
        self.gram().to_rows()
    }

    /// The root mean square of the neurons' lengths.
    pub fn norm(&self) -> f64 {
        let q = self.gram();
        let trace: f64 = (0..self.width()).map(|neuron| q[(neuron, neuron)]).sum();
        (trace / self.width() as f64).sqrt()
    }

    /// Whether nothing has overflowed.
    pub fn is_finite(&self) -> bool {
        let q = self.gram();
        q.entries().iter().chain(&self.readout).all(|entry| entry.is_finite())
    }

    /// The min(K, k) squared principal cosines between the neurons' span and the teacher's, largest first. Or
    /// [by direction](Overlaps::by_direction): that of each of the k directions with its nearest neuron.
    pub fn cosines_sq(&self) -> Vec<f64> {
        if self.is_by_direction {
            return self.nearest_cosines_sq();
        }
        let span = Pivoted::of(&self.gram(), SPANNED);
        let products = self.m.transposed();
        let projections = (0..self.indices()).flat_map(|index| span.coordinates(products.row(index)));
        let projections = Dense::from_slice(self.indices(), span.pivots.len(), &Vec::from_iter(projections));

        let mut cosines_sq = Eigensystem::of(&projections.gram()).values;
        cosines_sq.sort_by(|a, b| b.total_cmp(a));
        cosines_sq.truncate(self.width());
        cosines_sq.into_iter().map(|value| value.clamp(0.0, 1.0)).collect()
    }

    fn nearest_cosines_sq(&self) -> Vec<f64> {
        let mut nearest = vec![0.0; self.indices()];
        for neuron in 0..self.width() {
            let along = self.m.row(neuron);
            let length_sq = self.s[(neuron, neuron)] + along.iter().map(|entry| entry * entry).sum::<f64>();
            for (nearest, entry) in nearest.iter_mut().zip(along) {
                *nearest = (entry * entry / length_sq).max(*nearest).min(1.0);
            }
        }
        nearest
    }

    /// Their mean, which for one neuron and one index is the squared overlap. `None` without directions.
    pub fn overlap_sq(&self) -> Option<f64> {
        let cosines_sq = self.cosines_sq();
        let is_known = !cosines_sq.is_empty() && self.is_finite();
        is_known.then(|| cosines_sq.iter().sum::<f64>() / cosines_sq.len() as f64)
    }

    fn gram(&self) -> Dense {
        let mut q = self.m.gram();
        q.add(1.0, &self.s);
        q
    }

    /// That of the indices, followed by the fields.
    pub(crate) fn joint_covariance(&self) -> Dense {
        let (indices, q) = (self.indices(), self.gram());
        let entry = |row: usize, column: usize| match [row, column].map(|place| place.checked_sub(indices)) {
            [None, None] => f64::from(row == column),
            [Some(neuron), None] => self.m[(neuron, column)],
            [None, Some(neuron)] => self.m[(neuron, row)],
            [Some(neuron), Some(other)] => q[(neuron, other)],
        };
        let order = indices + self.width();
        self.covariance
            .clone()
            .unwrap_or_else(|| Dense::from_fn(order, order, entry))
    }

    /// The indices and the fields ⟨wⱼ, x⟩ as combinations of independent standard normals.
    pub(crate) fn law(&self) -> FieldLaw {
        let (indices, width) = (self.indices(), self.width());
        if let Some(covariance) = &self.covariance {
            let all = Pivoted::of(covariance, ROUNDING).factor;
            let rows =
                |first: usize, count| Dense::from_fn(count, all.columns(), |row, column| all[(first + row, column)]);
            return FieldLaw {
                indices: Some(rows(0, indices)),
                fields: rows(indices, width),
            };
        }

        let outside = Pivoted::of(&self.s, ROUNDING).factor;
        let entry = |neuron: usize, normal: usize| match normal.checked_sub(indices) {
            None => self.m[(neuron, normal)],
            Some(column) => outside[(neuron, column)],
        };
        FieldLaw {
            indices: None,
            fields: Dense::from_fn(width, indices + outside.columns(), entry),
        }
    }
}

/// Each row holds the coefficients of one variable.
pub(crate) struct FieldLaw {
    /// `None` if they are the first normals themselves.
    pub(crate) indices: Option<Dense>,
    pub(crate) fields: Dense,
}

fn as_rows(weights: &[f64], width: usize, directions: &[f64]) -> Result<(Dense, Dense), NetworkError> {
    let d = weights.len().checked_div(width).unwrap_or(0);
    require_shape(
        d > 0 && weights.len() == width * d && directions.len().is_multiple_of(d),
        "W needs a row for each entry of the readout, as long as each of the directions",
    )?;
    Ok((
        Dense::from_slice(width, d, weights),
        Dense::from_slice(directions.len() / d, d, directions),
    ))
}
