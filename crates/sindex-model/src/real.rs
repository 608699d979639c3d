//! The two stored number types, behind one interface.

use std::ops::{Add, Mul};

use bytemuck::Pod;
use pulp::Simd;

use crate::Precision;

pub(crate) trait Real: Pod + Default + Send + Sync + Add<Output = Self> + Mul<Output = Self> {
    const PRECISION: Precision;
    type Lanes<S: Simd>: Pod;

    fn narrow(value: f64) -> Self;
    fn widen(self) -> f64;
    /// The number whose bits are these, and then zeros.
    fn with_top_bits(bits: u16) -> Self;
    fn splat<S: Simd>(simd: S, value: Self) -> Self::Lanes<S>;
    fn sum<S: Simd>(simd: S, a: Self::Lanes<S>, b: Self::Lanes<S>) -> Self::Lanes<S>;
    /// Negates the lanes in which `signs` has its top bit set.
    fn flip<S: Simd>(simd: S, lanes: Self::Lanes<S>, signs: Self::Lanes<S>) -> Self::Lanes<S>;
    fn fma<S: Simd>(simd: S, a: Self::Lanes<S>, b: Self::Lanes<S>, c: Self::Lanes<S>) -> Self::Lanes<S>;
    fn total<S: Simd>(simd: S, lanes: Self::Lanes<S>) -> Self;
    fn load_tail<S: Simd>(simd: S, tail: &[Self]) -> Self::Lanes<S>;
    fn store_tail<S: Simd>(simd: S, tail: &mut [Self], lanes: Self::Lanes<S>);
}

macro_rules! real {
    ($type:ty, $bits:ty, $precision:ident, $lanes:ident, $splat:ident, $add:ident, $and:ident, $xor:ident, $fma:ident, $total:ident, $load:ident, $store:ident) => {
        impl Real for $type {
            const PRECISION: Precision = Precision::$precision;
            type Lanes<S: Simd> = S::$lanes;

            #[inline(always)]
            fn narrow(value: f64) -> Self {
                value as $type
            }
            #[inline(always)]
            fn widen(self) -> f64 {
                self.into()
            }
            #[inline(always)]
            fn splat<S: Simd>(simd: S, value: Self) -> S::$lanes {
                simd.$splat(value)
            }
            fn with_top_bits(bits: u16) -> Self {
                Self::from_bits(<$bits>::from(bits) << (<$bits>::BITS - u16::BITS))
            }
            #[inline(always)]
            fn sum<S: Simd>(simd: S, a: S::$lanes, b: S::$lanes) -> S::$lanes {
                simd.$add(a, b)
            }
            #[inline(always)]
            fn flip<S: Simd>(simd: S, lanes: S::$lanes, signs: S::$lanes) -> S::$lanes {
                simd.$xor(lanes, simd.$and(signs, simd.$splat(-0.0)))
            }
            #[inline(always)]
            fn fma<S: Simd>(simd: S, a: S::$lanes, b: S::$lanes, c: S::$lanes) -> S::$lanes {
                simd.$fma(a, b, c)
            }
            #[inline(always)]
            fn total<S: Simd>(simd: S, lanes: S::$lanes) -> Self {
                simd.$total(lanes)
            }
            #[inline(always)]
            fn load_tail<S: Simd>(simd: S, tail: &[Self]) -> S::$lanes {
                simd.$load(tail)
            }
            #[inline(always)]
            fn store_tail<S: Simd>(simd: S, tail: &mut [Self], lanes: S::$lanes) {
                simd.$store(tail, lanes)
            }
        }
    };
}

real!(
    f32,
    u32,
    F32,
    f32s,
    splat_f32s,
    add_f32s,
    and_f32s,
    xor_f32s,
    mul_add_e_f32s,
    reduce_sum_f32s,
    partial_load_f32s,
    partial_store_f32s
);
real!(
    f64,
    u64,
    F64,
    f64s,
    splat_f64s,
    add_f64s,
    and_f64s,
    xor_f64s,
    mul_add_e_f64s,
    reduce_sum_f64s,
    partial_load_f64s,
    partial_store_f64s
);

/// The power of two near the largest magnitude in `values`, by which they are divided before they become `T`.
/// Without it an iterate of radius d⁻¹⁵ would be zero in single precision.
#[inline(always)]
pub(crate) fn unit<T: Real>(values: &[f64]) -> f64 {
    if T::PRECISION == Precision::F64 {
        return 1.0;
    }
    let exponent = values.iter().fold(1, |largest, value| {
        ((value.to_bits() >> 52) as u32 & 0x7ff).max(largest)
    });
    f64::from_bits(u64::from(exponent.min(2045)) << 52)
}

/// to = from / unit.
#[inline(always)]
pub(crate) fn narrow_into<T: Real>(from: &[f64], unit: f64, to: &mut [T]) {
    let scale = unit.recip();
    for (to, from) in to.iter_mut().zip(from) {
        *to = T::narrow(from * scale);
    }
}

/// to = from · unit.
#[inline(always)]
pub(crate) fn widen_into<T: Real>(from: &[T], unit: f64, to: &mut [f64]) {
    for (to, from) in to.iter_mut().zip(from) {
        *to = from.widen() * unit;
    }
}

/// to += from · unit.
#[inline(always)]
pub(crate) fn add_widened<T: Real>(from: &[T], unit: f64, to: &mut [f64]) {
    for (to, from) in to.iter_mut().zip(from) {
        *to += from.widen() * unit;
    }
}
