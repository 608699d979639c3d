//! A picture of pixels, with a colour bar.

use std::f64::consts::{PI, TAU};

use base64::Engine;

use crate::axis::Axis;
use crate::canvas::{Canvas, Frame, TextAnchor, Words};
use crate::error::ReportError;
use crate::text::{TITLE_SIZE, width_of};

/// The longer side in points, unless the picture has more pixels than that would show. A PNG has two pixels to a point.
const USUAL_SIDE: f64 = 384.0;
const LONGEST_SIDE: f64 = 2048.0;
/// A thin matrix is stretched to this.
const SHORTEST_SIDE: f64 = 96.0;

const PIXELS_PER_INCH: f32 = 144.0;
/// The room around the pixels: above for the title, below for the size, and to the right for the colour bar.
const MARGIN: f64 = 22.0;
const TOP: f64 = 30.0;
const RIGHT: f64 = 80.0;
const BAR_INTERVALS: usize = 6;

type Rgb = [u8; 3];

const GREYS: &[Rgb] = &[[0, 0, 0], [255, 255, 255]];
/// Dark at ±π and light at 0, through blue below and orange above, which any colour vision tells apart.
const CYCLE: &[Rgb] = &[
    [38, 28, 54],
    [54, 112, 180],
    [236, 234, 228],
    [204, 104, 44],
    [38, 28, 54],
];
/// Neither map has this colour.
const NO_VALUE: Rgb = [150, 190, 150];
const ANGLE_TICKS: [&str; 5] = ["−π", "−π/2", "0", "π/2", "π"];

#[derive(Debug, Clone, Copy, PartialEq)]
enum Scale {
    Between(f64, f64),
    Angle,
}

/// Values on a grid of pixels, row by row from the top. One that is not finite is drawn pale green.
#[derive(Debug, Clone)]
pub struct Raster {
    title: String,
    width: usize,
    values: Vec<f64>,
    scale: Scale,
}

impl Raster {
    /// Shades of grey, from the least value or 0 up to the largest. An incomplete last row is left out.
    pub fn grey(title: impl Into<String>, width: usize, values: Vec<f64>) -> Self {
        let finite = || values.iter().copied().filter(|value| value.is_finite());
        let (low, high) = (finite().fold(0.0, f64::min), finite().fold(0.0, f64::max));
        let scale = Scale::Between(low, if high > low { high } else { low + 1.0 });
        Self {
            scale,
            ..Self::angles(title, width, values)
        }
    }

    /// Angles from −π to π, in colours that join at the ends.
    pub fn angles(title: impl Into<String>, width: usize, values: Vec<f64>) -> Self {
        Self {
            title: title.into(),
            width: width.max(1),
            values,
            scale: Scale::Angle,
        }
    }

    /// The picture as SVG, with its pixels embedded.
    pub fn svg(&self) -> Result<Vec<u8>, ReportError> {
        let Frame {
            left, width, height, ..
        } = self.frame();
        let data = base64::prelude::BASE64_STANDARD.encode(self.pixels_as_png().map_err(failure)?);
        let image = format!(
            "<image x=\"{left}\" y=\"{TOP}\" width=\"{width}\" height=\"{height}\" preserveAspectRatio=\"none\" \
             style=\"image-rendering:pixelated\" href=\"data:image/png;base64,{data}\"/></svg>"
        );
        Ok(self.surround().replacen("</svg>", &image, 1).into_bytes())
    }

    /// The picture as PNG. It needs the Cargo feature `png`.
    pub fn png(&self) -> Result<Vec<u8>, ReportError> {
        let Frame {
            left, width, height, ..
        } = self.frame();
        let color_at = |x: f64, y: f64| {
            let (across, down) = ((x - left) / width, (y - TOP) / height);
            let is_inside = (0.0..1.0).contains(&across) && (0.0..1.0).contains(&down);
            let (column, row) = (
                (across * self.width as f64) as usize,
                (down * self.height() as f64) as usize,
            );
            is_inside.then(|| self.color_of(row * self.width + column))
        };
        crate::export::to_png(&self.surround(), PIXELS_PER_INCH, &color_at)
    }

    fn height(&self) -> usize {
        (self.values.len() / self.width).max(1)
    }

    fn frame(&self) -> Frame {
        let longer = self.width.max(self.height()) as f64;
        let points_per_pixel = (longer / 2.0).clamp(USUAL_SIDE, LONGEST_SIDE) / longer;
        let side = |pixels: usize| (pixels as f64 * points_per_pixel).round().max(SHORTEST_SIDE);

        let width = side(self.width);
        Frame {
            left: MARGIN + ((width_of(&self.title, TITLE_SIZE) - width) / 2.0).max(0.0).round(),
            top: TOP,
            width,
            height: side(self.height()),
        }
    }

    /// The title, the size and the colour bar.
    fn surround(&self) -> String {
        let frame = self.frame();
        let mut canvas = Canvas::new(frame.right() + RIGHT, frame.bottom() + MARGIN);
        canvas.write(
            Words::new(&self.title, TextAnchor::Middle).sized(TITLE_SIZE),
            (frame.x(0.5), TOP / 2.0),
        );
        let size = format!("{} × {}", self.height(), self.width);
        canvas.write(
            Words::new(&size, TextAnchor::Middle),
            (frame.x(0.5), frame.bottom() + MARGIN / 2.0),
        );

        let color = |share: f64| {
            let [red, green, blue] = self.color_at(share);
            format!("#{red:02x}{green:02x}{blue:02x}")
        };
        canvas.color_bar(frame, color, &self.ticks());
        canvas.into_svg(1.0)
    }

    fn ticks(&self) -> Vec<(f64, String)> {
        let Scale::Between(low, high) = self.scale else {
            let last = (ANGLE_TICKS.len() - 1) as f64;
            return ANGLE_TICKS
                .iter()
                .enumerate()
                .map(|(index, &label)| (index as f64 / last, label.into()))
                .collect();
        };
        let axis = Axis::linear("").between(low, high);
        axis.ticks(axis.span([low, high].into_iter()), BAR_INTERVALS)
    }

    fn color_of(&self, pixel: usize) -> Rgb {
        match (self.values.get(pixel).filter(|value| value.is_finite()), self.scale) {
            (None, _) => NO_VALUE,
            (Some(value), Scale::Between(low, high)) => self.color_at((value - low) / (high - low)),
            (Some(angle), Scale::Angle) => self.color_at((angle + PI) / TAU),
        }
    }

    fn color_at(&self, share: f64) -> Rgb {
        let anchors = if self.scale == Scale::Angle { CYCLE } else { GREYS };
        let place = share.clamp(0.0, 1.0) * (anchors.len() - 1) as f64;
        let below = (place as usize).min(anchors.len() - 2);

        let mixed = |from: u8, to: u8| f64::from(from) + (place - below as f64) * (f64::from(to) - f64::from(from));
        std::array::from_fn(|channel| mixed(anchors[below][channel], anchors[below + 1][channel]).round() as u8)
    }

    fn pixels_as_png(&self) -> Result<Vec<u8>, png::EncodingError> {
        let pixels: Vec<u8> = (0..self.width * self.height())
            .flat_map(|pixel| self.color_of(pixel))
            .collect();

        crate::export::encode_png([self.width, self.height()].map(|side| side as u32), [pixels])
    }
}

fn failure(cause: png::EncodingError) -> ReportError {
    let detail = cause.to_string();
    ReportError::Conversion { format: "svg", detail }
}
