//! Vector registers: how many there are, and whole loads and stores.

use pulp::Simd;

use crate::real::Real;

/// The vectors that share each load of the matrix.
pub(super) const GROUP: usize = 4;

/// The entries in one register.
#[inline(always)]
pub(super) const fn lanes<S: Simd, T: Real>() -> usize {
    size_of::<T::Lanes<S>>() / size_of::<T>()
}

/// AVX-512 and NEON have 32 registers, and so room for larger tiles. AVX2 has 16.
#[inline(always)]
pub(super) const fn has_many_registers<S: Simd>() -> bool {
    S::REGISTER_COUNT >= 32
}

/// # Safety
/// A whole vector must be readable at `at`.
#[inline(always)]
pub(super) unsafe fn load<S: Simd, T: Real>(at: *const T) -> T::Lanes<S> {
    unsafe { at.cast::<T::Lanes<S>>().read_unaligned() }
}

/// # Safety
/// A whole vector must be writable at `at`.
#[inline(always)]
pub(super) unsafe fn store<S: Simd, T: Real>(at: *mut T, value: T::Lanes<S>) {
    unsafe { at.cast::<T::Lanes<S>>().write_unaligned(value) }
}
