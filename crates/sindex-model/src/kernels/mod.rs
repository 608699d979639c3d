//! The two register-tiled kernels behind every product with stored numbers, and the passes of Hadamard's transform.
//!
//! Each output is one chain of fused multiply-adds in index order, whatever tile it falls in. That is why a trial's
//! bytes do not depend on how many others share its product.
//!
//! The inner loops use raw pointers: they fill every vector register and load slot, leaving none for bounds checks.
#![allow(unsafe_code, clippy::needless_range_loop)]

mod ahead;
mod combine;
mod dispatch;
mod dots;
pub(crate) mod hadamard;
mod lanes;
mod rows;

pub(crate) use ahead::Ahead;
pub(crate) use combine::combine;
pub use dispatch::instructions;
pub(crate) use dispatch::{once, with_simd};
pub(crate) use dots::dots;
pub(crate) use rows::Rows;

#[cfg(test)]
mod tests {
    use pulp::Simd;

    use super::*;

    /// Small whole numbers make every sum exact, in any order.
    fn kernels_are_exact<S: Simd>(simd: S) {
        for (count, length, vectors) in [
            (1, 1, 1),
            (13, 61, 1),
            (7, 100, 2),
            (12, 37, 7),
            (5, 131, 9),
            (17, 250, 16),
        ] {
            let numbers =
                |size: usize, salt: usize| (0..size).map(|i| ((i * i + salt) % 7) as f32 - 3.0).collect::<Vec<_>>();
            let (a, b, w) = (
                numbers(count * length, 1),
                numbers(vectors * length, 2),
                numbers(vectors * count, 3),
            );
            let rows = Rows::new(&a, count, length, length);
            let (mut z, mut g) = (vec![0.0; w.len()], b.clone());
            dots(
                simd,
                rows,
                Rows::new(&b, vectors, length, length),
                &mut z,
                count,
                Ahead::of(rows),
            );
            combine(
                simd,
                rows,
                Rows::new(&w, vectors, count, count),
                &mut g,
                length,
                Ahead::NOTHING,
            );
            for c in 0..vectors {
                for r in 0..count {
                    assert_eq!(
                        z[c * count + r],
                        (0..length).map(|j| a[r * length + j] * b[c * length + j]).sum()
                    );
                }
                for j in 0..length {
                    let added: f32 = (0..count).map(|r| w[c * count + r] * a[r * length + j]).sum();
                    assert_eq!(g[c * length + j], b[c * length + j] + added);
                }
            }
        }
    }

    #[test]
    fn every_vector_width_is_exact() {
        kernels_are_exact(pulp::Scalar::new());
        kernels_are_exact(pulp::Scalar128b);
        kernels_are_exact(pulp::Scalar512b);
        with_simd!(|simd| kernels_are_exact(simd));
        #[cfg(target_arch = "x86_64")]
        if let Some(avx2) = pulp::x86::V3::try_new() {
            kernels_are_exact(avx2);
        }
    }
}
