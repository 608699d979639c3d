//! Picture formats. PNG and PDF are made from the SVG with a bundled font, so they look alike everywhere.

use resvg::{tiny_skia, usvg};

use crate::Plot;

/// Pixels in a PNG for each point of the drawing.
const PNG_SCALE: f32 = 2.0;

/// A picture format.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Scalable vector graphics.
    Svg,
    /// Pixels.
    Png,
    /// Vector graphics with the font embedded.
    Pdf,
}

impl Format {
    /// Every format.
    pub const ALL: &[Self] = &[Self::Svg, Self::Png, Self::Pdf];

    /// The usual ending of a file name.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Svg => "svg",
            Self::Png => "png",
            Self::Pdf => "pdf",
        }
    }

    /// The format with this file ending, or the message for a user who gave another.
    #[doc(hidden)]
    pub fn from_extension(ending: &str) -> Result<Self, String> {
        let found = Self::ALL.iter().copied().find(|format| format.extension() == ending);
        found.ok_or_else(|| format!("`{ending}` is not one of the formats svg, png, pdf"))
    }

    /// Turns a picture that was rendered as SVG into this format.
    #[doc(hidden)]
    pub fn convert(self, svg: String) -> Result<Vec<u8>, ReportError> {
        let fail = |detail: &dyn ToString| ReportError {
            format: self.extension(),
            detail: detail.to_string(),
        };
        if self == Self::Svg {
            return Ok(svg.into_bytes());
        }
        let mut options = usvg::Options::default();
        options.fontdb_mut().load_font_data(dejavu::sans::regular().to_vec());
        let tree = usvg::Tree::from_str(&svg, &options).map_err(|error| fail(&error))?;
        if self == Self::Pdf {
            return svg2pdf::to_pdf(&tree, Default::default(), Default::default()).map_err(|error| fail(&error));
        }
        let size = tree.size().to_int_size().scale_by(PNG_SCALE);
        let pixels = size.and_then(|size| tiny_skia::Pixmap::new(size.width(), size.height()));
        let mut pixels = pixels.ok_or_else(|| fail(&"the picture has no area"))?;
        // The size is rounded up to whole pixels, which the drawing's own background may not cover.
        pixels.fill(tiny_skia::Color::WHITE);
        resvg::render(
            &tree,
            tiny_skia::Transform::from_scale(PNG_SCALE, PNG_SCALE),
            &mut pixels.as_mut(),
        );
        pixels.encode_png().map_err(|error| fail(&error))
    }
}

/// A picture could not be converted.
#[derive(Debug, Clone, thiserror::Error)]
#[error("could not draw the plot as {format}: {detail}")]
pub struct ReportError {
    format: &'static str,
    detail: String,
}

impl Plot {
    /// The bytes of the picture.
    pub fn render(&self, format: Format) -> Result<Vec<u8>, ReportError> {
        format.convert(crate::draw::svg(self))
    }
}
