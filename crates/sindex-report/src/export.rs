//! Picture formats. PNG and PDF are made from the SVG with a bundled font, so they look alike everywhere.

// Both converters re-export the same parser, and a build may have only one of them.
#[cfg(feature = "png")]
use resvg::usvg;
#[cfg(all(feature = "pdf", not(feature = "png")))]
use svg2pdf::usvg;

use strum::{EnumString, IntoStaticStr, VariantArray};

use crate::error::ReportError;

/// What journals ask for.
const PRINTED_PIXELS_PER_INCH: f32 = 300.0;

/// A picture format.
#[derive(Debug, Clone, Copy, PartialEq, Eq, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Format {
    /// Scalable vector graphics.
    Svg,
    /// Pixels. It needs the Cargo feature `png`.
    Png,
    /// Vector graphics with the font embedded. It needs the Cargo feature `pdf`.
    Pdf,
}

impl Format {
    /// Every format, whether or not this build can write it.
    pub const ALL: &[Self] = Self::VARIANTS;

    /// The formats that this build can write, SVG first. Any other gives [`ReportError::MissingFeature`].
    ///
    /// ```
    /// use sindex_report::Format;
    ///
    /// assert_eq!(Format::available().first(), Some(&Format::Svg));
    /// let can_write_pdf = Format::available().contains(&Format::Pdf);
    /// ```
    pub const fn available() -> &'static [Self] {
        &[
            Self::Svg,
            #[cfg(feature = "png")]
            Self::Png,
            #[cfg(feature = "pdf")]
            Self::Pdf,
        ]
    }

    /// The usual ending of a file name.
    pub fn extension(self) -> &'static str {
        self.into()
    }

    /// The format whose [`extension`](Self::extension) is `ending`.
    pub fn from_extension(ending: &str) -> Result<Self, ReportError> {
        ending
            .parse()
            .map_err(|_| ReportError::UnknownFormat { name: ending.into() })
    }

    /// Turns a picture that was rendered as SVG into this format.
    pub fn convert(self, svg: String) -> Result<Vec<u8>, ReportError> {
        match self {
            Self::Svg => Ok(svg.into_bytes()),
            Self::Png => to_png(&svg, PRINTED_PIXELS_PER_INCH, &|_, _| None),
            #[cfg(feature = "pdf")]
            Self::Pdf => to_pdf(&svg),
            #[cfg(not(feature = "pdf"))]
            Self::Pdf => Err(ReportError::MissingFeature { feature: "pdf" }),
        }
    }
}

/// The red, green and blue that cover the drawing at a place given in points, if any do.
type Cover<'a> = &'a dyn Fn(f64, f64) -> Option<[u8; 3]>;

#[cfg(not(feature = "png"))]
pub(crate) fn to_png(_: &str, _: f32, _: Cover) -> Result<Vec<u8>, ReportError> {
    Err(ReportError::MissingFeature { feature: "png" })
}

#[cfg(feature = "png")]
pub(crate) fn to_png(svg: &str, pixels_per_inch: f32, cover: Cover) -> Result<Vec<u8>, ReportError> {
    use resvg::tiny_skia::{Color, Pixmap, Transform};

    /// So many are drawn at a time, so that a poster takes no more memory than a page.
    const STRIP_PIXELS: u32 = 1 << 23;

    let pixels_per_point = pixels_per_inch / crate::sheet::POINTS_PER_INCH as f32;
    let tree = parse(svg).map_err(|error| failure(Format::Png, error))?;
    let size = [tree.size().width(), tree.size().height()].map(|points| (points * pixels_per_point).round() as u32);
    let strip_height = (STRIP_PIXELS / size[0].max(1)).clamp(1, size[1].max(1));
    let Some(mut pixels) = Pixmap::new(size[0], strip_height.min(size[1])) else {
        return Err(failure(Format::Png, "the picture has no area"));
    };

    let width = size[0] as usize;
    let centre = |pixel: usize| (pixel as f64 + 0.5) / f64::from(pixels_per_point);
    let strip = |top: u32| {
        // The size is rounded up to whole pixels, which the drawing's own background may not cover.
        pixels.fill(Color::WHITE);
        let scaling = Transform::from_scale(pixels_per_point, pixels_per_point).post_translate(0.0, -(top as f32));
        resvg::render(&tree, scaling, &mut pixels.as_mut());

        let mut colors = Vec::with_capacity(3 * width * strip_height as usize);
        for (row, y) in pixels.data().chunks_exact(4 * width).zip(top..size[1]) {
            for (x, &[red, green, blue, _]) in row.as_chunks().0.iter().enumerate() {
                colors.extend_from_slice(&cover(centre(x), centre(y as usize)).unwrap_or([red, green, blue]));
            }
        }
        colors
    };
    let strips = (0..size[1]).step_by(strip_height as usize).map(strip);
    encode_png(size, strips).map_err(|error| failure(Format::Png, error))
}

/// The PNG of red, green and blue bytes, in strips from the top. A drawing is mostly runs of one colour, which compress best unfiltered.
pub(crate) fn encode_png(
    [width, height]: [u32; 2],
    strips: impl IntoIterator<Item = Vec<u8>>,
) -> Result<Vec<u8>, png::EncodingError> {
    const CHUNK_BYTES: usize = 1 << 16;

    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_compression(png::Compression::Default);
    encoder.set_filter(png::FilterType::NoFilter);
    encoder.add_text_chunk("Software".into(), "sindex".into())?;
    let mut writer = encoder.write_header()?;
    let mut rows = writer.stream_writer_with_size(CHUNK_BYTES)?;
    for strip in strips {
        std::io::Write::write_all(&mut rows, &strip)?;
    }
    rows.finish()?;
    writer.finish()?;
    Ok(bytes)
}

#[cfg(feature = "pdf")]
fn to_pdf(svg: &str) -> Result<Vec<u8>, ReportError> {
    let tree = parse(svg).map_err(|error| failure(Format::Pdf, error))?;
    svg2pdf::to_pdf(&tree, Default::default(), Default::default()).map_err(|error| failure(Format::Pdf, error))
}

#[cfg(any(feature = "png", feature = "pdf"))]
fn parse(svg: &str) -> Result<usvg::Tree, usvg::Error> {
    // With this, a unit of the tree is a point.
    let mut options = usvg::Options {
        dpi: crate::sheet::POINTS_PER_INCH as f32,
        ..Default::default()
    };
    options.fontdb_mut().load_font_data(dejavu::sans::regular().to_vec());
    usvg::Tree::from_str(svg, &options)
}

#[cfg(any(feature = "png", feature = "pdf"))]
fn failure(format: Format, cause: impl ToString) -> ReportError {
    ReportError::Conversion {
        format: format.extension(),
        detail: cause.to_string(),
    }
}
