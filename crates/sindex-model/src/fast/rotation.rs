//! S₃·H·S₂·H·S₁·H·S₀, with Hadamard transforms H and random signs S, in place of a uniform rotation.
//!
//! H is not normalised. A length of 3, 5 or 7 times a power of two has Hartley's matrix as its outermost factor.

use pulp::Simd;
use rayon::prelude::*;

use crate::kernels::hadamard::{Columns, Order, TILE, WORDS, flip, leaf_length, leaves, widest_radix};
use crate::kernels::with_simd;
use crate::random::Stream;
use crate::real::Real;

/// A run of this many bytes stays in the first cache while all its levels are taken.
const BLOCK_BYTES: usize = 1 << 15;
/// The parts of a longer run share a set of that cache, which holds no more of them than this.
const OUTER_RADIX: usize = 8;
/// From this many bytes a vector has left one core's own cache, and threads share it.
pub(super) const SHARED_BYTES: usize = 1 << 21;
/// The columns that one thread mixes at a time.
const SHARED_COLUMNS: usize = 1 << 13;
const ODD_FACTORS: [usize; 4] = [1, 3, 5, 7];
/// Hartley's matrix is not flat, so it mixes more slowly: after three rounds the variance of a row's squared norm is up to
/// 13% too high, and after four up to 4%. What that does to a result falls as 1/d, so only shorter lengths than this get
/// the extra round.
const EXTRA_ROUND_BELOW: usize = 1 << 15;

pub(super) struct Rotation<T> {
    length: usize,
    /// The words of each S, from S₀.
    signs: Vec<Vec<T>>,
}

/// The least length of a rotation that holds this many entries.
pub(super) fn padded(entries: usize) -> Option<usize> {
    let with_factor = |odd: usize| {
        entries
            .div_ceil(odd)
            .max(TILE)
            .checked_next_power_of_two()?
            .checked_mul(odd)
    };
    ODD_FACTORS.into_iter().filter_map(with_factor).min()
}

/// The order of Hartley's matrix in a transform of this length; 1 if it has none.
pub(super) fn odd_factor_of(length: usize) -> usize {
    length >> length.trailing_zeros()
}

/// The rounds that mix a vector of this length as well as `rounds` mix a power of two.
pub(super) fn rounds_at(length: usize, rounds: usize) -> usize {
    rounds + usize::from(odd_factor_of(length) > 1 && length < EXTRA_ROUND_BELOW)
}

impl<T: Real> Rotation<T> {
    /// For a `length` that [`padded`] gave.
    pub(super) fn new(length: usize, rounds: usize, stream: &Stream) -> Self {
        let words = |round: usize| {
            let mut stream = stream.branch(round as u64);
            let word = |_| T::with_top_bits(stream.index(1 << (TILE / WORDS)) as u16);
            (0..length / TILE * WORDS).map(word).collect()
        };
        Self {
            length,
            signs: (0..=rounds_at(length, rounds)).map(words).collect(),
        }
    }

    /// How many times longer it makes a vector.
    pub(super) fn gain(&self) -> f64 {
        (self.length as f64).sqrt().powi(self.signs.len() as i32 - 1)
    }

    /// All but the last signs, for a vector whose entries from `given` on are taken to be zero.
    pub(super) fn forward(&self, vector: &mut [T], given: usize) {
        for (round, words) in self.inner_signs().iter().enumerate() {
            transform(
                vector,
                words,
                if round == 0 { given } else { self.length },
                Order::Forward,
            );
        }
    }

    /// The transpose of that. Only the first `wanted` entries are right.
    pub(super) fn backward(&self, vector: &mut [T], wanted: usize) {
        for (round, words) in self.inner_signs().iter().enumerate().rev() {
            transform(
                vector,
                words,
                if round == 0 { wanted } else { self.length },
                Order::Backward,
            );
        }
    }

    /// The last signs, on whole tiles from the entry `first` on. Whoever reads or writes those has them in cache anyway.
    #[inline(always)]
    pub(super) fn flip_last<S: Simd>(&self, simd: S, first: usize, tiles: &mut [T]) {
        flip(simd, tiles, &self.signs[self.signs.len() - 1][first / TILE * WORDS..]);
    }

    fn inner_signs(&self) -> &[Vec<T>] {
        &self.signs[..self.signs.len() - 1]
    }
}

/// H·S or its transpose, depth first. Only the first `used` entries go in, or backwards come out.
fn transform<T: Real>(vector: &mut [T], words: &[T], used: usize, order: Order) {
    if used == 0 {
        if order == Order::Forward {
            vector.fill(T::default());
        }
        return;
    }

    let odd_factor = odd_factor_of(vector.len());
    let blocks = size_of_val(vector) / BLOCK_BYTES;
    if odd_factor == 1 && blocks <= 1 {
        if order == Order::Forward {
            vector[used..].fill(T::default());
        }
        return match order {
            Order::Forward => with_simd!(|simd| transform_block(simd, vector, words, Order::Forward)),
            Order::Backward => with_simd!(|simd| transform_block(simd, vector, words, Order::Backward)),
        };
    }

    let parts = if odd_factor > 1 {
        odd_factor
    } else {
        blocks.min(OUTER_RADIX)
    };
    if order == Order::Backward {
        mix(vector, parts, order);
    }
    let length = vector.len() / parts;
    let of_part = |(index, part): (usize, &mut [T])| {
        let used = used.saturating_sub(index * length).min(length);
        transform(part, &words[index * length / TILE * WORDS..], used, order);
    };
    if size_of_val(vector) >= SHARED_BYTES {
        vector.par_chunks_mut(length).enumerate().for_each(of_part);
    } else {
        vector.chunks_mut(length).enumerate().for_each(of_part);
    }
    if order == Order::Forward {
        mix(vector, parts, order);
    }
}

fn mix<T: Real>(vector: &mut [T], parts: usize, order: Order) {
    let mix_columns = |columns: Columns<T>| match order {
        Order::Forward => with_simd!(|simd| columns.mix(simd, Order::Forward)),
        Order::Backward => with_simd!(|simd| columns.mix(simd, Order::Backward)),
    };
    if size_of_val(vector) < SHARED_BYTES {
        return mix_columns(Columns::new(vector, parts));
    }
    let runs: Vec<Columns<T>> = Columns::new(vector, parts).split(SHARED_COLUMNS).collect();
    runs.into_par_iter().for_each(mix_columns);
}

/// For a power of two that stays in cache.
#[inline(always)]
fn transform_block<S: Simd, T: Real>(simd: S, block: &mut [T], words: &[T], order: Order) {
    if order == Order::Forward {
        leaves(simd, block, words, order);
    }

    // The levels above the leaves are shared evenly among the fewest passes.
    let leaf_levels = leaf_length::<S, T>().ilog2();
    let levels = block.len().ilog2() - leaf_levels;
    let passes = levels.div_ceil(widest_radix::<S>().ilog2());
    for turn in 0..passes {
        let pass = order.stage(turn, passes);
        let (below, above) = (levels * pass / passes, levels * (pass + 1) / passes);
        for run in block.chunks_exact_mut(1 << (leaf_levels + above)) {
            Columns::new(run, 1 << (above - below)).mix(simd, order);
        }
    }

    if order == Order::Backward {
        leaves(simd, block, words, order);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whole numbers make every sum exact.
    fn block_is_the_definition<S: Simd, T: Real>(simd: S) {
        for length in [256, 512, 2048] {
            let words = &Rotation::<T>::new(length, 1, &Stream::new("test", &[])).signs[0];
            let sign = |entry: usize| {
                let word = bytemuck::bytes_of(&words[entry / TILE * WORDS + entry % WORDS]);
                let top = u16::from_le_bytes([word[word.len() - 2], word[word.len() - 1]]);
                if top << (entry % TILE / WORDS) >= 1 << 15 {
                    -1.0
                } else {
                    1.0
                }
            };
            let hadamard = |row: usize, column: usize| f64::from(1 - 2 * ((row & column).count_ones() as i32 % 2));
            let given = |entry: usize| (entry * entry % 7) as f64 - 3.0;

            for order in [Order::Forward, Order::Backward] {
                let mut block: Vec<T> = (0..length).map(|entry| T::narrow(given(entry))).collect();
                transform_block(simd, &mut block, words, order);
                for row in (0..length).step_by(7) {
                    let signed = |column: usize| sign(if order == Order::Forward { column } else { row });
                    let expected: f64 = (0..length).map(|at| hadamard(row, at) * signed(at) * given(at)).sum();
                    assert_eq!(block[row].widen(), expected, "{length} {order:?} {row}");
                }
            }
        }
    }

    fn in_both_precisions<S: Simd>(simd: S) {
        block_is_the_definition::<S, f32>(simd);
        block_is_the_definition::<S, f64>(simd);
    }

    #[test]
    fn every_vector_width_gives_hadamards_matrix_times_the_signs() {
        in_both_precisions(pulp::Scalar::new());
        in_both_precisions(pulp::Scalar128b);
        with_simd!(|simd| in_both_precisions(simd));
        #[cfg(target_arch = "x86_64")]
        if let Some(avx2) = pulp::x86::V3::try_new() {
            in_both_precisions(avx2);
        }
    }

    #[test]
    fn padding_adds_at_most_a_quarter_to_a_long_vector() {
        for entries in (1024..20_000).step_by(37).chain([65_537]) {
            assert!(
                (entries..=entries + entries / 4).contains(&padded(entries).unwrap()),
                "{entries}"
            );
        }
    }
}
