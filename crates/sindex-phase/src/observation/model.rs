//! The links that complex data can have.

use sindex_fit::Family;

use crate::error::PhaseError;

/// What a detector reports of z.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(crate) enum Detector {
    /// |z|².
    #[default]
    Intensity,
    /// |z|.
    Amplitude,
}

impl Detector {
    #[inline]
    pub(crate) fn signal(self, modulus: f64) -> f64 {
        match self {
            Self::Intensity => modulus * modulus,
            Self::Amplitude => modulus,
        }
    }

    /// The signal's derivative in |z|.
    #[inline]
    pub(crate) fn slope(self, modulus: f64) -> f64 {
        match self {
            Self::Intensity => 2.0 * modulus,
            Self::Amplitude => 1.0,
        }
    }

    /// The |z| of a signal, or 0 if noise has made that negative.
    pub(crate) fn modulus(self, signal: f64) -> f64 {
        match self {
            Self::Intensity => signal.max(0.0).sqrt(),
            Self::Amplitude => signal.max(0.0),
        }
    }
}

/// Whether the detector saturates.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub(crate) enum Saturation {
    #[default]
    Never,
    /// At this label.
    At(f64),
    /// At a level that is to be found.
    Somewhere,
}

/// What the user says of the labels.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Model {
    pub(crate) detector: Detector,
    pub(crate) saturation: Saturation,
    pub(crate) fits_offset: bool,
    pub(crate) family: Family,
    pub(crate) is_robust: bool,
}

impl Model {
    pub(crate) fn with_link(self, spelling: &str) -> Result<Self, PhaseError> {
        let plain = spelling.replace(' ', "").to_lowercase();
        let level = plain.strip_prefix("hard:").and_then(|level| level.parse::<f64>().ok());

        let (detector, saturation) = match (plain.as_str(), level) {
            ("quadratic" | "z^2" | "z**2", _) => (Detector::Intensity, Saturation::Never),
            ("abs" | "abs(z)", _) => (Detector::Amplitude, Saturation::Never),
            ("hard:auto", _) => (Detector::Intensity, Saturation::Somewhere),
            (_, Some(level)) if level > 0.0 && level.is_finite() => (Detector::Intensity, Saturation::At(level)),
            _ => return Err(PhaseError::Link(spelling.into())),
        };
        Ok(Self {
            detector,
            saturation,
            ..self
        })
    }
}

/// The numbers besides θ that a label depends on: y = min(signal + offset + dark level, ceiling).
#[derive(Debug, Clone, Copy)]
pub(crate) struct Response {
    pub(crate) offset: f64,
    /// Infinite if the detector does not saturate.
    pub(crate) ceiling: f64,
}

/// How a fit's labels follow from z, in the user's units.
#[derive(Debug, Clone, Copy)]
pub struct Detection {
    pub(crate) detector: Detector,
    pub(crate) offset: Option<f64>,
    pub(crate) ceiling: Option<f64>,
}

impl Detection {
    /// From the keys of a saved fit. Without a `ceiling`, the level in the `link` is that of the signal alone.
    pub fn of_saved(link: &str, offset: Option<f64>, ceiling: Option<f64>) -> Result<Self, PhaseError> {
        let model = Model::default().with_link(link)?;
        let of_link = match model.saturation {
            Saturation::At(level) => Some(level + offset.unwrap_or(0.0)),
            _ => None,
        };
        Ok(Self {
            detector: model.detector,
            offset,
            ceiling: ceiling.or(of_link),
        })
    }

    /// The label where |⟨x, θ⟩| = `modulus`, on top of this `dark` level.
    pub fn label_at(&self, modulus: f64, dark: f64) -> f64 {
        let label = self.detector.signal(modulus) + self.offset.unwrap_or(0.0) + dark;
        label.min(self.ceiling.unwrap_or(f64::INFINITY))
    }
}
