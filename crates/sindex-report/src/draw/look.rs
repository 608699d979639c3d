//! How each style of series looks, on the plot and in the legend.

use crate::canvas::{Canvas, Pen, Point};
use crate::series::{Series, Style};

/// Measurements are drawn heavier than theory, fits and bounds.
const HEAVY_LINE: f64 = 1.4;
const LIGHT_LINE: f64 = 1.0;
/// Theory keeps this share of its series' colour, and the rest is black.
const THEORY_SHADE: f64 = 0.45;

/// A curve of more points has a band in place of markers and error bars.
const MOST_MARKED_POINTS: usize = 30;
/// A cloud of more points gets small dots, which hide each other less.
const MOST_LARGE_DOTS: usize = 200;
const DOT: f64 = 2.1;
const SMALL_DOT: f64 = 1.0;
/// Open markers come in a few sizes, by colour, so that equal bounds of two series both show.
const OPEN_MARKER: f64 = 3.0;
const OPEN_SIZES: usize = 3;
const OPEN_GROWTH: f64 = 1.2;
const EDGE_MARKER: f64 = 2.8;
/// The corners of a triangle.
const DOWNWARD: [Point; 3] = [(0.0, -1.2), (1.0, 0.6), (-1.0, 0.6)];

impl Series {
    pub(super) fn has_intervals(&self) -> bool {
        self.data.iter().any(|datum| datum.high > datum.low)
    }

    /// Whether its points are drawn one by one.
    pub(super) fn has_markers(&self) -> bool {
        match self.style {
            Style::Curve => self.data.len() == 1 || (self.has_intervals() && self.data.len() <= MOST_MARKED_POINTS),
            Style::Dashed | Style::Fitted | Style::Dotted | Style::Bars => false,
            _ => true,
        }
    }

    pub(super) fn draw_line(&self, canvas: &mut Canvas, points: &[Point]) {
        let (width, dashes) = match self.style {
            Style::Curve => (HEAVY_LINE, None),
            Style::Fitted => (LIGHT_LINE, None),
            Style::Dashed => (LIGHT_LINE, Some("4 2.2")),
            Style::Dotted => (HEAVY_LINE, Some("1.2 2")),
            _ => return,
        };
        let color = if self.style == Style::Dashed {
            &darkened(&self.color)
        } else {
            &self.color
        };
        canvas.line(points, Pen { color, width, dashes });
    }

    /// A triangle points to where the true value lies.
    pub(super) fn draw_marker(&self, canvas: &mut Canvas, (x, y): Point) {
        let open = OPEN_MARKER + OPEN_GROWTH * (self.color_index % OPEN_SIZES) as f64;
        let pen = Pen::solid(&self.color, LIGHT_LINE);
        let at = |size: f64, corners: &[Point]| -> Vec<Point> {
            corners
                .iter()
                .map(|(across, up)| (x + size * across, y - size * up))
                .collect()
        };

        let filled = Some((self.color.as_str(), 1.0));
        match (self.style, self.color_index % 3) {
            (Style::AtLeast, _) => canvas.shape(&at(open, &[(0.0, 1.2), (1.0, -0.6), (-1.0, -0.6)]), None, Some(pen)),
            (Style::AtMost, _) => canvas.shape(&at(open, &DOWNWARD), None, Some(pen)),
            (Style::BelowScale, _) => canvas.shape(&at(EDGE_MARKER, &DOWNWARD), filled, None),
            (Style::LeftOfScale, _) => canvas.shape(&at(EDGE_MARKER, &DOWNWARD.map(|(x, y)| (y, x))), filled, None),
            (Style::Rings, _) => canvas.circle((x, y), open + LIGHT_LINE, "none", Some(pen)),
            (Style::Crosses, _) => {
                canvas.line(&at(open, &[(-1.0, -1.0), (1.0, 1.0)]), pen);
                canvas.line(&at(open, &[(-1.0, 1.0), (1.0, -1.0)]), pen);
            }
            (Style::Cloud, _) if self.data.len() > MOST_LARGE_DOTS => {
                canvas.circle((x, y), SMALL_DOT, &self.color, None)
            }
            (Style::Cloud, _) | (_, 0) => canvas.circle((x, y), DOT, &self.color, None),
            // A square and a diamond of the disc's area.
            (_, 1) => canvas.shape(
                &at(0.89 * DOT, &[(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)]),
                filled,
                None,
            ),
            _ => canvas.shape(
                &at(1.25 * DOT, &[(0.0, -1.0), (1.0, 0.0), (0.0, 1.0), (-1.0, 0.0)]),
                filled,
                None,
            ),
        }
    }
}

fn darkened(color: &str) -> String {
    let [_, channels @ ..] = u32::from_str_radix(color.trim_start_matches('#'), 16)
        .unwrap_or(0)
        .to_be_bytes();
    let [red, green, blue] = channels.map(|channel| (THEORY_SHADE * f64::from(channel)) as u8);
    format!("#{red:02x}{green:02x}{blue:02x}")
}
