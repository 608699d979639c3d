//! One rotation with the vector that it works on, and the way of that vector from and to double precision.

use rayon::prelude::*;

use super::rotation::{Rotation, SHARED_BYTES, odd_factor_of, rounds_at};
use crate::buffer::{Buffer, Scratch};
use crate::design::ModelError;
use crate::kernels::hadamard::{TILE, WORDS};
use crate::kernels::with_simd;
use crate::random::Stream;
use crate::real::{Real, narrow_into, unit, widen_into};

/// The entries that are converted, and handed to a row map, at a time. They stay in the first cache.
const PIECE: usize = 6 * TILE;
/// Units are powers of 2³², so that the pieces of a vector nearly always have the same.
const UNIT_BITS: u64 = 32;
/// The exponent of 1.
const BIAS: u64 = 1023;

pub(super) struct Side<T> {
    pub(super) rotation: Rotation<T>,
    buffer: Buffer<T>,
    /// A piece in double precision.
    scratch: Scratch<f64>,
    /// Entries in their own order, while they are dealt to the rotation's parts.
    undealt: Vec<T>,
    /// Of the rotation.
    pub(super) length: usize,
    /// The entries that belong to X. The rest is padding.
    pub(super) used: usize,
}

/// Some of the vector, with the last signs still to be applied or already.
struct Piece<'a, T> {
    rotation: &'a Rotation<T>,
    first: usize,
    tiles: &'a mut [T],
}

impl<T: Real> Piece<'_, T> {
    fn read(&mut self, unit: f64, values: &mut [f64]) {
        with_simd!(|simd| {
            self.rotation.flip_last(simd, self.first, self.tiles);
            widen_into(self.tiles, unit, values);
        });
    }

    /// Returns the unit in which it holds them.
    fn write(&mut self, values: &[f64]) -> f64 {
        with_simd!(|simd| {
            // The unit is nearly always 1, so it is found while the values are written in that.
            let mut largest = 0;
            for (entry, &value) in self.tiles.iter_mut().zip(values) {
                *entry = T::narrow(value);
                largest = largest.max(value.abs().to_bits().cast_signed());
            }
            let unit = coarse(unit::<T>(&[f64::from_bits(largest.cast_unsigned())]));
            if unit != 1.0 {
                narrow_into(values, unit, self.tiles);
            }
            self.tiles[values.len()..].fill(T::default());
            self.rotation.flip_last(simd, self.first, self.tiles);
            unit
        })
    }
}

/// The power of 2³² that is nearest to a power of two.
#[inline(always)]
fn coarse(unit: f64) -> f64 {
    let shift = UNIT_BITS - BIAS % UNIT_BITS;
    let exponent = ((unit.to_bits() >> 52) + shift + UNIT_BITS / 2) / UNIT_BITS * UNIT_BITS;
    f64::from_bits((exponent.clamp(UNIT_BITS, 2 * BIAS - UNIT_BITS / 2) - shift) << 52)
}

/// The parts of a rotation of this `length` to which so many `entries` are dealt in turn. Hartley's matrix is flat only in
/// its first column, so entries that filled several parts unevenly would leave some rows of X with more variance than others.
fn parts_to_deal(length: usize, entries: usize) -> usize {
    let odd_factor = odd_factor_of(length);
    if entries > length / odd_factor { odd_factor } else { 1 }
}

/// The entries that a side of this `length` holds, if it is `given` so many at a time: its vector, its signs, and those dealt.
pub(super) fn entries_held(length: usize, rounds: usize, given: usize) -> f64 {
    let signs = (rounds_at(length, rounds) + 1) * WORDS;
    let undealt = if parts_to_deal(length, given) > 1 { given } else { 0 };
    length as f64 * (1.0 + signs as f64 / TILE as f64) + undealt as f64
}

impl<T: Real> Side<T> {
    pub(super) fn new(used: usize, length: usize, rounds: usize, stream: &Stream) -> Result<Self, ModelError> {
        Ok(Self {
            buffer: Buffer::new(1, length)?,
            scratch: Scratch::default(),
            undealt: Vec::new(),
            rotation: Rotation::new(length, rounds, stream),
            length,
            used,
        })
    }

    pub(super) fn vector(&mut self) -> &mut [T] {
        &mut self.buffer.entries_mut()[..self.length]
    }

    /// The rotation, but for its last signs, of a vector with this many entries `given`.
    pub(super) fn forward(&mut self, given: usize) {
        let (parts, vector) = (
            parts_to_deal(self.length, given),
            &mut self.buffer.entries_mut()[..self.length],
        );
        if parts == 1 {
            return self.rotation.forward(vector, given);
        }

        self.undealt.clear();
        self.undealt.extend_from_slice(&vector[..given]);
        vector.fill(T::default());
        for (first, part) in vector.chunks_mut(self.length / parts).enumerate() {
            let dealt = self.undealt[first..].iter().step_by(parts);
            part.iter_mut().zip(dealt).for_each(|(to, &from)| *to = from);
        }
        self.rotation.forward(vector, self.length);
    }

    /// The transpose of that, as far as it is `wanted`.
    pub(super) fn backward(&mut self, wanted: usize) {
        let (parts, vector) = (
            parts_to_deal(self.length, wanted),
            &mut self.buffer.entries_mut()[..self.length],
        );
        if parts == 1 {
            return self.rotation.backward(vector, wanted);
        }

        self.rotation.backward(vector, self.length);
        self.undealt.resize(wanted, T::default());
        for (first, part) in vector.chunks(self.length / parts).enumerate() {
            let dealt = self.undealt[first..].iter_mut().step_by(parts);
            dealt.zip(part).for_each(|(to, &from)| *to = from);
        }
        vector[..wanted].copy_from_slice(&self.undealt);
    }

    /// After [`Self::forward`], in this `unit`.
    pub(super) fn read(&mut self, unit: f64, values: &mut [f64]) {
        let outputs = values.chunks_mut(PIECE).collect();
        self.each_piece(outputs, |mut piece, values, _| piece.read(unit, values));
    }

    /// Before [`Self::backward`]. Returns the unit in which the vector holds them.
    pub(super) fn write(&mut self, values: &[f64]) -> f64 {
        let units = self.each_piece(values.chunks(PIECE).collect(), |mut piece, values, _| {
            piece.write(values)
        });
        self.finish_writing(&units)
    }

    /// Both, with `map` between them on each run of entries and the number of its first. Returns the new unit, and the
    /// sum of what `map` does.
    pub(super) fn rewrite(&mut self, unit: f64, map: impl Fn(usize, &mut [f64]) -> f64 + Sync) -> (f64, f64) {
        let used = self.used;
        let results = self.each_piece(vec![(); used.div_ceil(PIECE)], |mut piece, (), scratch| {
            let values = &mut scratch.take(PIECE)[..PIECE.min(used - piece.first)];
            piece.read(unit, values);
            let sum = map(piece.first, values);
            (piece.write(values), sum)
        });
        let (units, sums): (Vec<f64>, Vec<f64>) = results.into_iter().unzip();
        (self.finish_writing(&units), sums.iter().sum())
    }

    /// Clears the padding, and brings pieces of these `units` to the largest, which it returns.
    fn finish_writing(&mut self, units: &[f64]) -> f64 {
        let largest = units.iter().copied().fold(0.0, f64::max);
        let written = (units.len() * PIECE).min(self.length);
        let (pieces, padding) = self.vector().split_at_mut(written);
        padding.fill(T::default());

        for (piece, unit) in pieces
            .chunks_mut(PIECE)
            .zip(units)
            .filter(|(_, unit)| **unit != largest)
        {
            let factor = unit / largest;
            piece
                .iter_mut()
                .for_each(|entry| *entry = T::narrow(entry.widen() * factor));
        }
        largest
    }

    /// Does `work` on each piece with its entry of `inputs`.
    fn each_piece<I: Send, R: Send>(
        &mut self,
        inputs: Vec<I>,
        work: impl Fn(Piece<T>, I, &mut Scratch<f64>) -> R + Sync,
    ) -> Vec<R> {
        let (rotation, vector) = (&self.rotation, &mut self.buffer.entries_mut()[..self.length]);
        let on_piece = |scratch: &mut Scratch<f64>, (index, (tiles, input)): (usize, (&mut [T], I))| {
            let first = index * PIECE;
            work(Piece { rotation, first, tiles }, input, scratch)
        };
        if size_of_val(vector) < SHARED_BYTES {
            let pieces = vector.chunks_mut(PIECE).zip(inputs).enumerate();
            return pieces.map(|piece| on_piece(&mut self.scratch, piece)).collect();
        }
        let pieces = vector.par_chunks_mut(PIECE).zip(inputs).enumerate();
        pieces.map_init(Scratch::default, on_piece).collect()
    }
}
