//! A cell as the name of something, such as a subject or a batch.

use std::fmt;
use std::sync::Arc;

/// Two cells have equal keys if they hold the same number, however it is spelled, or the same text.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Key(Spelling);

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
enum Spelling {
    /// The bits of an `f64`.
    Number(u64),
    Text(Arc<str>),
}

impl Key {
    /// From this size on, neighbouring whole numbers round to the same `f64`.
    pub const FIRST_ROUNDED: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;

    /// `None` for NaN, which is a missing value.
    pub fn of_number(value: f64) -> Option<Self> {
        // Adding 0 turns −0 into 0.
        (!value.is_nan()).then(|| Self(Spelling::Number((value + 0.0).to_bits())))
    }

    pub(crate) fn text(&self) -> Option<&str> {
        match &self.0 {
            Spelling::Text(text) => Some(text),
            Spelling::Number(_) => None,
        }
    }

    pub(crate) fn of_text(text: &str) -> Self {
        Self(Spelling::Text(text.into()))
    }
}

impl fmt::Display for Key {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match &self.0 {
            Spelling::Number(bits) => f64::from_bits(*bits).fmt(out),
            Spelling::Text(text) => out.write_str(&crate::error::excerpt(text)),
        }
    }
}
