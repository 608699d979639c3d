//! Sixteen rows at a time. A formula reads as that of one row, and its sums are the same on every processor.

use std::ops::{Add, AddAssign, Div, Mul, Sub};

use crate::vector::Complex;

pub(super) const WIDTH: usize = 16;

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Lanes(pub(super) [f32; WIDTH]);

impl Lanes {
    #[inline(always)]
    pub(super) fn all(value: f32) -> Self {
        Self([value; WIDTH])
    }

    /// A number for each of `n` rows, and zeros to fill the last lanes.
    pub(super) fn of_rows(n: usize, of_row: impl Fn(usize) -> f64) -> Vec<Self> {
        let mut all = vec![Self::default(); n.div_ceil(WIDTH)];
        for (first, lanes) in (0..n).step_by(WIDTH).zip(&mut all) {
            (first..n)
                .zip(&mut lanes.0)
                .for_each(|(row, lane)| *lane = of_row(row) as f32);
        }
        all
    }

    #[inline(always)]
    fn with(mut self, other: Self, combine: impl Fn(f32, f32) -> f32) -> Self {
        for lane in 0..WIDTH {
            self.0[lane] = combine(self.0[lane], other.0[lane]);
        }
        self
    }

    #[inline(always)]
    pub(super) fn sqrt(self) -> Self {
        self.with(self, |value, _| value.sqrt())
    }

    #[inline(always)]
    pub(super) fn min(self, other: Self) -> Self {
        self.with(other, |a, b| if a < b { a } else { b })
    }

    #[inline(always)]
    pub(super) fn max(self, other: Self) -> Self {
        self.with(other, |a, b| if a > b { a } else { b })
    }

    /// 1 where it is, and 0 elsewhere.
    #[inline(always)]
    pub(super) fn is_below(self, other: Self) -> Self {
        self.with(other, |a, b| if a < b { 1.0 } else { 0.0 })
    }

    pub(super) fn sum(self) -> f64 {
        self.0.iter().copied().map(f64::from).sum()
    }
}

macro_rules! lanewise {
    ($($trait:ident $method:ident),*) => {$(
        impl $trait for Lanes {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                self.with(other, f32::$method)
            }
        }

        impl $trait<f32> for Lanes {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: f32) -> Self {
                self.with(Self::all(other), f32::$method)
            }
        }
    )*};
}
lanewise!(Add add, Sub sub, Mul mul, Div div);

impl AddAssign for Lanes {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

/// Sixteen complex rows.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct ComplexLanes {
    pub(super) re: Lanes,
    pub(super) im: Lanes,
}

impl ComplexLanes {
    pub(super) fn of_rows(values: &[Complex]) -> Vec<Self> {
        let re = Lanes::of_rows(values.len(), |row| values[row].re);
        let im = Lanes::of_rows(values.len(), |row| values[row].im);
        re.into_iter().zip(im).map(|(re, im)| Self { re, im }).collect()
    }

    /// The first `n` rows.
    pub(super) fn rows(all: &[Self], n: usize) -> Vec<Complex> {
        let of_row = |row: usize| {
            let (lanes, lane) = (&all[row / WIDTH], row % WIDTH);
            Complex::new(lanes.re.0[lane].into(), lanes.im.0[lane].into())
        };
        (0..n).map(of_row).collect()
    }

    /// Re(self̄ · other).
    #[inline(always)]
    pub(super) fn dot(self, other: Self) -> Lanes {
        self.re * other.re + self.im * other.im
    }

    #[inline(always)]
    pub(super) fn times(self, factor: Lanes) -> Self {
        Self {
            re: self.re * factor,
            im: self.im * factor,
        }
    }

    /// self + factor · other.
    #[inline(always)]
    pub(super) fn plus(self, factor: f32, other: Self) -> Self {
        Self {
            re: self.re + other.re * factor,
            im: self.im + other.im * factor,
        }
    }
}

/// The rows of one product, with all real parts before the imaginary ones.
pub(crate) struct Image<'a> {
    re: &'a mut [[f32; WIDTH]],
    im: &'a mut [[f32; WIDTH]],
}

impl<'a> Image<'a> {
    pub(super) fn new(parts: &'a mut [f32]) -> Self {
        let (re, im) = parts.split_at_mut(parts.len() / 2);
        Self {
            re: re.as_chunks_mut().0,
            im: im.as_chunks_mut().0,
        }
    }

    #[inline(always)]
    pub(super) fn get(&self, place: usize) -> ComplexLanes {
        ComplexLanes {
            re: Lanes(self.re[place]),
            im: Lanes(self.im[place]),
        }
    }

    #[inline(always)]
    pub(super) fn set(&mut self, place: usize, rows: ComplexLanes) {
        self.re[place] = rows.re.0;
        self.im[place] = rows.im.0;
    }
}
