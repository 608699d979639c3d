//! From column-major order to row-major. A matrix is filled from its stream, with no second copy of it.
//!
//! One column at a time would touch a new cache line for every number. So several columns wait in a block, and each
//! visit to a row writes all of them.

use std::io;

/// A block holds at most one column in this many, which bounds the extra memory for a large matrix.
const COLUMNS_PER_BLOCK_COLUMN: usize = 16;
/// This many numbers fill several cache lines, so a wider block would gain nothing.
const WIDEST_BLOCK: usize = 32;
/// A block of this many numbers is small whatever the matrix: 128 kB at most.
const SMALL_BLOCK: usize = 1 << 14;

/// Fills `matrix`, which is not empty. Each call of `read` gives the next numbers of the stream.
pub(super) fn fill_by_columns<T: Copy + Default>(
    matrix: &mut [T],
    columns: usize,
    mut read: impl FnMut(&mut [T]) -> io::Result<()>,
) -> io::Result<()> {
    let rows = matrix.len() / columns;
    let block_width = (columns / COLUMNS_PER_BLOCK_COLUMN)
        .clamp(1, WIDEST_BLOCK)
        .max(SMALL_BLOCK / rows);
    // Columns that wait together must be whole, but a single one can come in pieces.
    let block_height = if block_width == 1 { rows.min(SMALL_BLOCK) } else { rows };
    let mut block = vec![T::default(); block_width * block_height];

    for first_column in (0..columns).step_by(block_width) {
        let width = block_width.min(columns - first_column);

        for band in matrix.chunks_mut(block_height * columns) {
            let height = band.len() / columns;
            read(&mut block[..width * height])?;

            for (index, row) in band.chunks_exact_mut(columns).enumerate() {
                let block_row = block[index..].iter().step_by(height);
                for (slot, &value) in row[first_column..][..width].iter_mut().zip(block_row) {
                    *slot = value;
                }
            }
        }
    }
    Ok(())
}

/// Reorders the entries of an array of this shape from the first axis running fastest to the last.
pub(super) fn into_row_major<T: Copy>(values: Vec<T>, shape: &[usize]) -> Vec<T> {
    let sizes: Vec<usize> = shape.iter().copied().filter(|&size| size != 1).collect();
    if sizes.len() < 2 || values.is_empty() {
        return values;
    }

    // The digits of a place, in the mixed radix of the sizes, are reversed.
    let stored_place = |mut place: usize| {
        sizes.iter().rev().fold(0, |stored, &size| {
            let digit = place % size;
            place /= size;
            stored * size + digit
        })
    };
    (0..values.len()).map(|place| values[stored_place(place)]).collect()
}
