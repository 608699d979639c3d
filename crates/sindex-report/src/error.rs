//! What can keep a picture from being made.

/// A picture could not be made in the format that was asked for.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ReportError {
    /// No format has this name.
    #[error("`{name}` is not one of the formats svg, png, pdf")]
    UnknownFormat {
        /// The name that was given.
        name: String,
    },
    /// The format was left out of this build.
    #[error("this build cannot write {feature}; choose svg, or build with the Cargo feature `{feature}`")]
    MissingFeature {
        /// The Cargo feature that brings the format, and has its name.
        feature: &'static str,
    },
    /// A choice of an [`Appearance`](crate::Appearance) cannot be met.
    #[error("`{key}`: {problem}")]
    Appearance {
        /// The choice.
        key: &'static str,
        /// What is wrong, and the remedy.
        problem: String,
    },
    /// A picture of pixels was asked for in a format that holds only drawings.
    #[error("a picture of pixels cannot be written as {format}; choose svg or png")]
    NoPixels {
        /// The format's name.
        format: &'static str,
    },
    /// The drawing could not be converted from SVG.
    #[error("could not draw the plot as {format}: {detail}")]
    Conversion {
        /// The format's name.
        format: &'static str,
        /// What the converter said.
        detail: String,
    },
}
