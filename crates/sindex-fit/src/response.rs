//! The model of a label: y ≈ min(σ(z), M) + b, where the level M and the offset b may be unknown.

use std::sync::Arc;

use sindex_links::Link;

/// Labels within this share of a link's range from its top say only that |z| is large.
pub(crate) const PLATEAU: f64 = 1e-3;

/// What a label tells about z.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Shape {
    /// Even and growing with |z|: all but the sign.
    Folded,
    /// z itself.
    Monotone,
    /// One of several values.
    Other,
}

/// The unknowns besides θ.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Extras {
    pub(crate) offset: f64,
    /// Infinite unless it is fitted.
    pub(crate) level: f64,
}

impl Extras {
    pub(crate) const NONE: Self = Self {
        offset: 0.0,
        level: f64::INFINITY,
    };
}

#[derive(Clone)]
pub(crate) struct Response {
    pub(crate) link: Arc<dyn Link>,
    pub(crate) shape: Shape,
    pub(crate) fits_offset: bool,
    pub(crate) fits_level: bool,
}

impl Response {
    pub(crate) fn new(link: Arc<dyn Link>) -> Self {
        let slopes = |side: f64| {
            (-300..400)
                .map(|power| link.at(side * 1.02f64.powi(power))[1])
                .collect::<Vec<_>>()
        };
        let (left, right) = (slopes(-1.0), slopes(1.0));
        let never = |sign: f64, slopes: &[f64]| !slopes.iter().any(|slope| sign * slope > 0.0);
        let shape = if link.is_even() && right[0] > 0.0 && never(-1.0, &right) {
            Shape::Folded
        } else if [1.0, -1.0]
            .into_iter()
            .any(|sign| never(sign, &left) && never(sign, &right))
        {
            Shape::Monotone
        } else {
            Shape::Other
        };
        Self {
            link,
            shape,
            fits_offset: false,
            fits_level: false,
        }
    }

    /// How many unknowns there are besides θ.
    pub(crate) fn extras(&self) -> usize {
        usize::from(self.fits_offset) + usize::from(self.fits_level)
    }

    /// The predicted label, and its slope in z.
    #[inline]
    pub(crate) fn at(&self, z: f64, extras: Extras) -> (f64, f64) {
        match self.link.at(z) {
            [value, ..] if value > extras.level => (extras.level + extras.offset, 0.0),
            [value, slope, _] => (value + extras.offset, slope),
        }
    }

    /// How far the label at z is from that at 0.
    pub(crate) fn signal(&self, z: f64, extras: Extras) -> f64 {
        (self.link.at(z)[0].min(extras.level) - self.link.at(0.0)[0]).abs()
    }

    /// For each fitted extra, the derivative of each row's prediction.
    pub(crate) fn extra_columns(&self, z: &[f64], extras: Extras) -> Vec<Vec<f64>> {
        let clipped = || {
            z.iter()
                .map(|&z| f64::from(self.link.at(z)[0] > extras.level))
                .collect()
        };
        self.fits_offset
            .then(|| vec![1.0; z.len()])
            .into_iter()
            .chain(self.fits_level.then(clipped))
            .collect()
    }

    /// The extras after a step along [`Response::extra_columns`].
    pub(crate) fn moved(&self, extras: Extras, step: &[f64]) -> Extras {
        let mut step = step.iter();
        let mut next = |is_fitted: bool| {
            if is_fitted {
                step.next().copied().unwrap_or(0.0)
            } else {
                0.0
            }
        };
        Extras {
            offset: extras.offset + next(self.fits_offset),
            level: extras.level + next(self.fits_level),
        }
    }

    /// The least and greatest value of a folded link, without the offset.
    pub(crate) fn range(&self, extras: Extras) -> (f64, f64) {
        (self.link.at(0.0)[0], self.link.range().1.min(extras.level))
    }

    /// Whether the label at z lies on a plateau, and so does not pin z down.
    pub(crate) fn is_saturated(&self, z: f64, extras: Extras) -> bool {
        let ([value, slope, _], (bottom, top)) = (self.link.at(z), self.range(extras));
        match self.shape {
            Shape::Folded => value - bottom >= (1.0 - PLATEAU) * (top - bottom) || (slope == 0.0 && value > bottom),
            _ => slope == 0.0,
        }
    }

    /// The least |z| at which a folded link reaches `value`.
    pub(crate) fn amplitude(&self, value: f64) -> f64 {
        if self.link.truncation().is_some_and(|level| value <= level) {
            return value.max(0.0).sqrt();
        } else if value <= self.link.at(0.0)[0] {
            return 0.0;
        } else if matches!(self.link.at(value), [same, slope, _] if same == value && slope > 0.0) {
            return value;
        }
        // Positive floats are ordered as their bits are, so this bisection is exact at every scale.
        let (mut low, mut high) = (0, 1e100f64.to_bits());
        while high - low > 1 {
            let middle = low + (high - low) / 2;
            *(if self.link.at(f64::from_bits(middle))[0] < value {
                &mut low
            } else {
                &mut high
            }) = middle;
        }
        f64::from_bits(high)
    }
}
