//! The passes of a Walsh–Hadamard transform, each of which loads and stores every entry once.
//!
//! A level replaces the entries a and b, some power of two apart, by a + b and a − b. Levels are always taken in the
//! order of that distance, or its reverse, so the bytes do not depend on how they are grouped into passes.

use std::marker::PhantomData;
use std::ops::Range;

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};
use pulp::Simd;

use super::lanes::{has_many_registers, lanes, load, store};
use crate::real::Real;

/// Signs come for this many entries at a time, and every length is a multiple of it.
pub(crate) const TILE: usize = 256;
/// A tile has this many words. Bit k from the top of word j is the sign of entry 16k + j.
pub(crate) const WORDS: usize = 16;

/// A loop of at most 16 turns, written out. The compiler leaves long bodies rolled, and their registers then spill.
macro_rules! unrolled {
    (for $index:ident in 0..$count:ident $body:block) => {
        unrolled!($index, $count, $body, 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15)
    };
    ($index:ident, $count:ident, $body:block, $($turn:literal)*) => {
        $(if let Some($index) = (0..$count).nth($turn) $body)*
    };
}

/// The order of the levels.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Order {
    /// The signs, and then from neighbours outwards.
    Forward,
    /// The transpose of that.
    Backward,
}

impl Order {
    /// Which of so many `stages` is taken at this `turn`.
    #[inline(always)]
    pub(crate) fn stage(self, turn: u32, stages: u32) -> u32 {
        match self {
            Self::Forward => turn,
            Self::Backward => stages - 1 - turn,
        }
    }
}

/// The registers that one butterfly takes.
#[inline(always)]
pub(crate) const fn widest_radix<S: Simd>() -> usize {
    if has_many_registers::<S>() { 16 } else { 8 }
}

/// The entries that [`leaves`] transforms together.
#[inline(always)]
pub(crate) const fn leaf_length<S: Simd, T: Real>() -> usize {
    widest_radix::<S>() * lanes::<S, T>()
}

/// A vector with each lane i moved to i xor `half`.
#[inline(always)]
fn swapped<V: Pod, T: Pod>(vector: V, half: usize) -> V {
    let (from, mut to) = ([vector], [vector]);
    let (entries, slots) = (cast_slice::<V, T>(&from), cast_slice_mut::<V, T>(&mut to));
    for lane in 0..entries.len() {
        slots[lane] = entries[lane ^ half];
    }
    to[0]
}

/// −1 in the lanes that have the bit `half`, and 1 in the others.
#[inline(always)]
fn lane_signs<V: Pod, T: Real>(half: usize) -> V {
    let mut signs = [V::zeroed()];
    for (lane, sign) in cast_slice_mut::<V, T>(&mut signs).iter_mut().enumerate() {
        *sign = T::narrow(if lane & half == 0 { 1.0 } else { -1.0 });
    }
    signs[0]
}

/// The vector that starts at `entry`, with its signs applied.
///
/// # Safety
/// `words` must be those of the tile that `entry` counts from.
#[inline(always)]
unsafe fn flipped<S: Simd, T: Real>(simd: S, vector: T::Lanes<S>, words: *const T, entry: usize) -> T::Lanes<S> {
    let mut bits = [unsafe { load::<S, T>(words.add(entry % WORDS)) }];
    for half_word in cast_slice_mut::<_, u32>(&mut bits) {
        *half_word <<= entry / WORDS;
    }
    T::flip(simd, vector, bits[0])
}

/// All levels between `R` registers. Sums go to the adders and differences to the multiply-add units, which idle else.
#[inline(always)]
fn between_registers<S: Simd, T: Real, const R: usize>(
    simd: S,
    registers: &mut [T::Lanes<S>; R],
    minus_one: T::Lanes<S>,
    order: Order,
) {
    let levels = R.ilog2();
    for level in 0..levels {
        let half = 1 << order.stage(level, levels);
        for pair in 0..R / 2 {
            let low = pair / half * 2 * half + pair % half;
            let (a, b) = (registers[low], registers[low + half]);
            registers[low] = T::sum(simd, a, b);
            registers[low + half] = T::fma(simd, b, minus_one, a);
        }
    }
}

/// All levels within a register.
#[inline(always)]
fn within_register<S: Simd, T: Real>(simd: S, mut vector: T::Lanes<S>, order: Order) -> T::Lanes<S> {
    let levels = lanes::<S, T>().ilog2();
    for level in 0..levels {
        let half = 1 << order.stage(level, levels);
        vector = T::fma(simd, vector, lane_signs::<_, T>(half), swapped::<_, T>(vector, half));
    }
    vector
}

/// Hidden from the compiler, which would turn the multiply-add back into a subtraction.
#[inline(always)]
fn minus_one<S: Simd, T: Real>(simd: S) -> T::Lanes<S> {
    T::splat(simd, std::hint::black_box(T::narrow(-1.0)))
}

/// Applies the signs of `words` to whole tiles of `entries`.
#[inline(always)]
pub(crate) fn flip<S: Simd, T: Real>(simd: S, entries: &mut [T], words: &[T]) {
    for (tile, words) in entries.chunks_exact_mut(TILE).zip(words.chunks_exact(WORDS)) {
        for register in 0..TILE / lanes::<S, T>() {
            let entry = register * lanes::<S, T>();
            // SAFETY: the vector lies within the tile, whose words are whole.
            unsafe {
                let at = tile.as_mut_ptr().add(entry);
                store::<S, T>(at, flipped::<S, T>(simd, load::<S, T>(at), words.as_ptr(), entry));
            }
        }
    }
}

/// The signs of `words`, and all levels within each run of [`leaf_length`], on whole tiles of `entries`.
#[inline(always)]
pub(crate) fn leaves<S: Simd, T: Real>(simd: S, entries: &mut [T], words: &[T], order: Order) {
    if has_many_registers::<S>() {
        leaves_of::<S, T, 16>(simd, entries, words, order);
    } else {
        leaves_of::<S, T, 8>(simd, entries, words, order);
    }
}

#[inline(always)]
fn leaves_of<S: Simd, T: Real, const R: usize>(simd: S, entries: &mut [T], words: &[T], order: Order) {
    let (lanes, minus_one) = (lanes::<S, T>(), minus_one::<S, T>(simd));
    for (tile, &words) in entries.chunks_exact_mut(TILE).zip(words.as_chunks::<WORDS>().0) {
        let (tile, words) = (tile.as_mut_ptr(), words.as_ptr());
        for leaf in 0..TILE / (R * lanes) {
            let mut registers = [T::Lanes::<S>::zeroed(); R];
            unrolled!(for register in 0..R {
                let entry = (leaf * R + register) * lanes;
                // SAFETY: the vector lies within the tile, whose words are whole.
                registers[register] = unsafe { load::<S, T>(tile.add(entry)) };
                if order == Order::Forward {
                    let signed = unsafe { flipped::<S, T>(simd, registers[register], words, entry) };
                    registers[register] = within_register::<S, T>(simd, signed, order);
                }
            });

            between_registers::<S, T, R>(simd, &mut registers, minus_one, order);

            unrolled!(for register in 0..R {
                let (entry, mut vector) = ((leaf * R + register) * lanes, registers[register]);
                // SAFETY: as above.
                if order == Order::Backward {
                    vector =
                        unsafe { flipped::<S, T>(simd, within_register::<S, T>(simd, vector, order), words, entry) };
                }
                unsafe { store::<S, T>(tile.add(entry), vector) };
            });
        }
    }
}

/// The same columns of some parts of equal length, which lie one after another.
pub(crate) struct Columns<'a, T> {
    first: *mut T,
    parts: usize,
    part_length: usize,
    range: Range<usize>,
    entries: PhantomData<&'a mut [T]>,
}

// SAFETY: it is a borrow of entries that no other `Columns` holds.
unsafe impl<T: Send> Send for Columns<'_, T> {}

impl<'a, T: Real> Columns<'a, T> {
    /// All columns of `entries`, cut into this many `parts`.
    #[inline(always)]
    pub(crate) fn new(entries: &'a mut [T], parts: usize) -> Self {
        let part_length = entries.len() / parts;
        Self {
            first: entries.as_mut_ptr(),
            parts,
            part_length,
            range: 0..part_length,
            entries: PhantomData,
        }
    }

    /// Runs of at most `width` columns, to share among threads.
    pub(crate) fn split(self, width: usize) -> impl Iterator<Item = Self> {
        self.range.clone().step_by(width).map(move |start| Self {
            range: start..self.range.end.min(start + width),
            ..self
        })
    }

    /// Mixes the parts: by all levels between them if they are 2, 4, 8 or 16, and by Hartley's matrix if 3, 5 or 7.
    #[inline(always)]
    pub(crate) fn mix<S: Simd>(self, simd: S, order: Order) {
        match self.parts {
            2 => self.butterflies::<S, 2>(simd, order),
            4 => self.butterflies::<S, 4>(simd, order),
            8 => self.butterflies::<S, 8>(simd, order),
            16 => self.butterflies::<S, 16>(simd, order),
            3 => self.hartley::<S, 3>(simd),
            5 => self.hartley::<S, 5>(simd),
            7 => self.hartley::<S, 7>(simd),
            _ => {}
        }
    }

    #[inline(always)]
    fn butterflies<S: Simd, const R: usize>(self, simd: S, order: Order) {
        let minus_one = minus_one::<S, T>(simd);
        self.update::<S, R>(
            #[inline(always)]
            |registers| between_registers::<S, T, R>(simd, registers, minus_one, order),
        );
    }

    /// The matrix cos + sin of 2πjk/R is symmetric and, like Hadamard's, √R times an orthogonal one.
    #[inline(always)]
    fn hartley<S: Simd, const R: usize>(self, simd: S) {
        let mut factors = [T::Lanes::<S>::zeroed(); R];
        for turn in 0..R {
            let (sin, cos) = (std::f64::consts::TAU * turn as f64 / R as f64).sin_cos();
            factors[turn] = T::splat(simd, T::narrow(cos + sin));
        }
        self.update::<S, R>(
            #[inline(always)]
            |registers| {
                let given = *registers;
                for row in 0..R {
                    registers[row] = given[0];
                    for column in 1..R {
                        registers[row] = T::fma(simd, given[column], factors[row * column % R], registers[row]);
                    }
                }
            },
        );
    }

    /// Hands `change` one vector from each of the `R` parts, for each whole vector of the columns.
    #[inline(always)]
    fn update<S: Simd, const R: usize>(self, change: impl Fn(&mut [T::Lanes<S>; R])) {
        debug_assert_eq!(self.parts, R);
        for vector in 0..self.range.len() / lanes::<S, T>() {
            // SAFETY: the vector lies within the columns, of which there are `R` parts.
            unsafe {
                let at = self.first.add(self.range.start + vector * lanes::<S, T>());
                let mut registers = [T::Lanes::<S>::zeroed(); R];
                for part in 0..R {
                    registers[part] = load::<S, T>(at.add(part * self.part_length));
                }
                change(&mut registers);
                for part in 0..R {
                    store::<S, T>(at.add(part * self.part_length), registers[part]);
                }
            }
        }
    }
}
