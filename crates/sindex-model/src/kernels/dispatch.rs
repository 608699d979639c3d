//! The choice of vector instructions.

use std::sync::LazyLock;

use pulp::Arch;

/// The best instructions of this processor, or AVX2 if `SINDEX_SIMD=avx2` asks for them.
#[inline]
pub fn instructions() -> Arch {
    static CHOSEN: LazyLock<Arch> = LazyLock::new(|| {
        #[cfg(target_arch = "x86_64")]
        if std::env::var("SINDEX_SIMD").is_ok_and(|name| name.eq_ignore_ascii_case("avx2"))
            && let Some(avx2) = pulp::x86::V3::try_new()
        {
            return Arch::V3(avx2);
        }
        Arch::new()
    });
    *CHOSEN
}

/// Makes a closure `FnOnce` alone. Any other kind is called through a shim that loses the vector instructions.
#[inline(always)]
pub(crate) fn once<R, F: FnOnce() -> R>(closure: F) -> F {
    closure
}

/// Evaluates `$body`, with `$simd` bound, under the chosen instructions.
macro_rules! with_simd {
    (|$simd:ident| $body:expr) => {
        match $crate::kernels::instructions() {
            #[cfg(target_arch = "x86_64")]
            pulp::Arch::V4($simd) => $simd.vectorize($crate::kernels::once(
                #[inline(always)]
                || $body,
            )),
            #[cfg(target_arch = "x86_64")]
            pulp::Arch::V3($simd) => $simd.vectorize($crate::kernels::once(
                #[inline(always)]
                || $body,
            )),
            #[cfg(target_arch = "aarch64")]
            pulp::Arch::Neon($simd) => $simd.vectorize($crate::kernels::once(
                #[inline(always)]
                || $body,
            )),
            _ => {
                let $simd = pulp::Scalar::new();
                $body
            }
        }
    };
}
pub(crate) use with_simd;
