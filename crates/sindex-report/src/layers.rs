//! How each style of series looks, on the plot and in the legend. Sizes are in points, and data in plotted units.

use std::f64::consts::TAU;

use kuva::plot::legend::{LegendEntry, LegendShape};
use kuva::plot::scatter::MarkerShape;
use kuva::plot::{BandPlot, LinePlot, LineStyle, ScatterPlot};
use kuva::render::plots::Plot as Layer;

use crate::axis::Span;
use crate::series::{Color, Datum, Series, Style};
use crate::text::literal;

/// Measurements are drawn heavier than predictions, fits and bounds.
const HEAVY_LINE: f64 = 1.8;
const LIGHT_LINE: f64 = 1.3;
const HEAVY_BAND_OPACITY: f64 = 0.16;
const LIGHT_BAND_OPACITY: f64 = 0.08;
const BAR_OPACITY: f64 = 0.45;

const DOT: f64 = 3.0;
const SMALL_DOT: f64 = 1.5;
/// A cloud of more points gets small dots, which hide each other less.
const MOST_LARGE_DOTS: usize = 200;

/// Half the width of the smallest open marker, as a share of the axis.
const MARKER_SHARE: f64 = 0.007;
/// They come in a few sizes, by colour, so that equal bounds of two series both show.
const MARKER_SIZES: usize = 4;
/// The step between those sizes, relative to the smallest.
const MARKER_GROWTH: f64 = 0.4;
const RING_CORNERS: u32 = 20;
/// The usual width of the frame over its height, which keeps a ring round.
const ASPECT_RATIO: f64 = 1.8;

/// The layers that draw an unbroken stretch of a series.
pub(crate) fn layers_of(series: &Series, stretch: &[Datum], x: &Span, y: &Span) -> Vec<Layer> {
    match series.style {
        Style::AtLeast | Style::AtMost | Style::Rings | Style::Crosses => {
            stretch.iter().map(|point| open_marker(series, point, x, y)).collect()
        }
        Style::Points | Style::Cloud => vec![dots(series, stretch)],
        // One point makes no line, and gives no width to a bar.
        _ if stretch.len() < 2 => vec![dots(series, stretch)],
        Style::Bars => vec![bars(series, stretch, y.low)],
        Style::Curve => line_in_band(series, stretch, HEAVY_LINE, HEAVY_BAND_OPACITY),
        Style::Dashed | Style::Dotted => line_in_band(series, stretch, LIGHT_LINE, LIGHT_BAND_OPACITY),
    }
}

/// The corners of a marker's line about its point, in half widths. A triangle points to where the true value lies.
fn outline(style: Style) -> Vec<(f64, f64)> {
    let triangle = |up: f64| vec![(0.0, 2.0 * up), (1.0, -up), (-1.0, -up), (0.0, 2.0 * up)];
    match style {
        Style::AtLeast => triangle(1.0),
        Style::AtMost => triangle(-1.0),
        // It stands on its point, which lies on the frame.
        Style::Crosses => vec![(-1.0, 1.0), (1.0, 4.0), (0.0, 2.5), (-1.0, 4.0), (1.0, 1.0)],
        _ => {
            let angles = (0..=RING_CORNERS).map(|corner| TAU * f64::from(corner) / f64::from(RING_CORNERS));
            angles.map(|angle| (angle.cos(), ASPECT_RATIO * angle.sin())).collect()
        }
    }
}

fn open_marker(series: &Series, point: &Datum, x: &Span, y: &Span) -> Layer {
    let size = match series.color {
        Color::Category(index) | Color::Ordered(index, _) => 1.0 + MARKER_GROWTH * (index % MARKER_SIZES) as f64,
        Color::Ink => 1.0,
    };
    let width = MARKER_SHARE * size * (x.high - x.low);
    let height = MARKER_SHARE * size * (y.high - y.low);

    let outline = outline(series.style).into_iter();
    let corners = outline.map(|(across, up)| (point.x + across * width, point.y + up * height));
    let line = LinePlot::new().with_data(corners).with_color(series.color.hex());
    Layer::Line(line.with_stroke_width(LIGHT_LINE))
}

fn dots(series: &Series, stretch: &[Datum]) -> Layer {
    let is_crowded = series.style == Style::Cloud && stretch.len() > MOST_LARGE_DOTS;
    let mut dots = ScatterPlot::new()
        .with_data(stretch.iter().map(|datum| (datum.x, datum.y)))
        .with_color(series.color.hex())
        .with_size(if is_crowded { SMALL_DOT } else { DOT });

    if has_intervals(stretch) {
        let below_and_above = stretch.iter().map(|datum| (datum.y - datum.low, datum.high - datum.y));
        dots = dots.with_y_err_asymmetric(below_and_above);
    }
    Layer::Scatter(dots)
}

/// Two or more bars of equal width, as one band that steps between their tops.
fn bars(series: &Series, stretch: &[Datum], floor: f64) -> Layer {
    let half_width = (stretch[1].x - stretch[0].x) / 2.0;
    let sides =
        |bar: &Datum| [-half_width, half_width].map(|side| Datum::new(bar.x + side, bar.y).within(floor, bar.y));
    let outline: Vec<Datum> = stretch.iter().flat_map(sides).collect();
    band(series, &outline, BAR_OPACITY)
}

fn line_in_band(series: &Series, stretch: &[Datum], width: f64, opacity: f64) -> Vec<Layer> {
    let line = LinePlot::new()
        .with_data(stretch.iter().map(|datum| (datum.x, datum.y)))
        .with_color(series.color.hex())
        .with_stroke_width(width)
        .with_line_style(line_style(series.style));

    if has_intervals(stretch) {
        return vec![band(series, stretch, opacity), Layer::Line(line)];
    }
    vec![Layer::Line(line)]
}

fn band(series: &Series, stretch: &[Datum], opacity: f64) -> Layer {
    let xs: Vec<f64> = stretch.iter().map(|datum| datum.x).collect();
    let lows: Vec<f64> = stretch.iter().map(|datum| datum.low).collect();
    let highs: Vec<f64> = stretch.iter().map(|datum| datum.high).collect();
    let band = BandPlot::new(xs, lows, highs);
    Layer::Band(band.with_color(series.color.hex()).with_opacity(opacity))
}

fn has_intervals(stretch: &[Datum]) -> bool {
    stretch.iter().any(|datum| datum.high > datum.low)
}

fn line_style(style: Style) -> LineStyle {
    match style {
        Style::Dashed => LineStyle::Custom("6 3".into()),
        Style::Dotted => LineStyle::Custom("1.5 2.5".into()),
        _ => LineStyle::Solid,
    }
}

pub(crate) fn legend_entry(series: &Series) -> LegendEntry {
    let label = literal(&series.label);
    let shape = match series.style {
        Style::AtLeast => return glyph_entry('△', &label),
        Style::AtMost => return glyph_entry('▽', &label),
        Style::Rings => return glyph_entry('○', &label),
        Style::Crosses => return glyph_entry('×', &label),
        Style::Points | Style::Cloud => LegendShape::Marker(MarkerShape::Circle),
        Style::Bars => LegendShape::Rect,
        Style::Curve | Style::Dashed | Style::Dotted => LegendShape::Line,
    };
    LegendEntry {
        label,
        color: series.color.hex(),
        shape,
        dasharray: line_style(series.style).dasharray(),
    }
}

/// An entry whose key is a character of its label, beside an invisible line.
fn glyph_entry(glyph: char, label: &str) -> LegendEntry {
    LegendEntry {
        label: format!("{glyph} {label}"),
        color: "none".into(),
        shape: LegendShape::Line,
        dasharray: None,
    }
}
