//! X and its labels as sparse message passing takes them: a complex number is two real ones, side by side.

use std::sync::Arc;

use sindex_fit::sparse::{Parts, Reading, Sensors, Sparse};

use crate::error::PhaseError;
use crate::observation::amplitudes::{Amplitudes, Knowledge};
use crate::observation::readings::Readings;
use crate::operator::design::{Design, Field, reciprocal};
use crate::vector::{Complex, zeros};

/// The columns of X, each with an entry for every row.
pub(super) type Columns = [Vec<Complex>];

/// The rows of the weight 0 are left out.
pub(super) fn of_columns(
    columns: &Columns,
    field: Field,
    readings: &Readings,
    weights: &[f64],
) -> Result<Sparse<'static>, PhaseError> {
    let rows: Vec<usize> = (0..weights.len()).filter(|&row| weights[row] > 0.0).collect();
    let all = sizes(readings, weights);
    let sizes: Vec<Reading> = rows.iter().map(|&row| all[row]).collect();

    // Re z = Re x·Re θ − Im x·Im θ, and Im z is the same with −i·x in place of x.
    let fill = |index: usize, parts: &mut [f64]| {
        let turn = [Complex::ONE, -Complex::I][index % 2];
        for (parts, column) in parts.chunks_mut(field.parts()).zip(columns) {
            let entry = turn * column[rows[index / 2]];
            parts.copy_from_slice(&[entry.re, -entry.im][..field.parts()]);
        }
    };
    Ok(Sparse::stored(columns.len(), parts(field), &sizes, fill)?)
}

/// `readings` are in the units of the `design`, whose columns are orthonormal only if no row is taken out. So one of the
/// weight 0 stays, and says nothing.
pub(super) fn of_masks<'a>(design: &'a Design<'a>, readings: &Readings, weights: &[f64]) -> Sparse<'a> {
    let masks = Masks {
        design,
        ones: vec![1.0; design.rank() * design.field.parts()],
    };
    Sparse::new(
        Arc::new(masks),
        design.d(),
        parts(design.field),
        &sizes(readings, weights),
    )
}

fn parts(field: Field) -> Parts {
    Parts {
        of_row: 2,
        of_entry: field.parts(),
    }
}

fn sizes(readings: &Readings, weights: &[f64]) -> Vec<Reading> {
    let amplitudes = Amplitudes::new(readings, readings.guess, |row| weights[row] > 0.0);
    let reading = |(&size, knowledge): (&f64, &Knowledge)| match knowledge {
        Knowledge::Measured => Reading::Size(size),
        Knowledge::AtLeast => Reading::AtLeast(size),
        Knowledge::Nothing => Reading::AtLeast(0.0),
    };
    amplitudes
        .values
        .iter()
        .zip(&amplitudes.knowledge)
        .map(reading)
        .collect()
}

/// Its entries are θ's pixels, each times the length of its column.
struct Masks<'a> {
    design: &'a Design<'a>,
    ones: Vec<f64>,
}

impl Sensors for Masks<'_> {
    fn forward(&self, theta: &[f64]) -> Vec<f64> {
        let pixel = |(parts, &length): (&[f64], &f64)| {
            Complex::new(parts[0], parts.get(1).copied().unwrap_or(0.0)) * reciprocal(length)
        };
        let entries = theta.chunks(self.design.field.parts()).zip(&self.design.column_lengths);
        let coordinates = self.design.factors.coordinates(&Vec::from_iter(entries.map(pixel)));
        let mut z = vec![0.0; 2 * self.design.n()];
        let mut kernel = self.design.factors.kernel();
        kernel.forward(&coordinates, bytemuck::cast_slice_mut(&mut z));
        z
    }

    fn backward(&self, z: &[f64]) -> Vec<f64> {
        let mut pulled = zeros(self.design.d());
        let mut kernel = self.design.factors.kernel();
        kernel.adjoint(bytemuck::cast_slice(z), &mut pulled);
        let pixels = self
            .design
            .factors
            .theta(&pulled)
            .into_iter()
            .zip(&self.design.column_lengths);
        let parts_of = |entry: Complex| [entry.re, entry.im].into_iter().take(self.design.field.parts());
        pixels.flat_map(|(pixel, length)| parts_of(pixel * length)).collect()
    }

    fn spectrum(&self) -> &[f64] {
        &self.ones
    }

    fn solve(&self, factor: f64, shift: f64, v: &[f64]) -> Vec<f64> {
        let is_lit = |place: usize| self.design.column_lengths[place / self.design.field.parts()] > 0.0;
        let solved = |(place, part): (usize, &f64)| part / (factor * f64::from(is_lit(place)) + shift);
        v.iter().enumerate().map(solved).collect()
    }

    /// A Fourier transform spreads each pixel evenly over a frame, so this tells no pixel from another.
    fn weighted_squares(&self, weights: &[f64]) -> Vec<f64> {
        let mean = weights.iter().sum::<f64>() / weights.len() as f64;
        vec![mean; self.design.d() * self.design.field.parts()]
    }
}
