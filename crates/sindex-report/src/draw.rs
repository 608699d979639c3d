//! From a [`Plot`] to SVG, through kuva.

use kuva::backend::svg::SvgBackend;
use kuva::plot::legend::{LegendEntry, LegendShape};
use kuva::plot::scatter::MarkerShape;
use kuva::plot::{BandPlot, LinePlot, LineStyle, ScatterPlot};
use kuva::render::annotations::ReferenceLine;
use kuva::render::layout::Layout;
use kuva::render::plots::Plot as Layer;
use kuva::render::render::render_multiple;

use crate::axis::Span;
use crate::plot::Style;
use crate::{Color, Datum, Plot, Series};

/// kuva reads `$…$` as mathematics, and XML forbids control characters.
pub(crate) fn literal(text: &str) -> String {
    text.replace('$', "\\$").replace(char::is_control, " ")
}

pub(crate) fn styled(layout: Layout, title: &str, x_label: &str, y_label: &str) -> Layout {
    layout
        .with_title(literal(title))
        .with_x_label(literal(x_label))
        .with_y_label(literal(y_label))
        .with_font_family("DejaVu Sans, Verdana, sans-serif")
        .with_title_size(15)
        .with_label_size(14)
        .with_tick_size(12)
        .with_body_size(12)
}

pub(crate) fn svg(plot: &Plot) -> String {
    let data = || plot.series.iter().flat_map(|series| &series.data);
    let marks = |vertical: bool| {
        plot.marks
            .iter()
            .filter(move |mark| mark.vertical == vertical)
            .map(|mark| mark.value)
    };
    // The band of a fit does not stretch the axis.
    let measured = plot
        .series
        .iter()
        .filter(|series| series.style != Style::Dashed)
        .flat_map(|series| &series.data);
    let x = plot.x.span(data().map(|datum| datum.x).chain(marks(true)));
    let y = plot.y.span(
        data()
            .map(|datum| datum.y)
            .chain(measured.flat_map(|datum| [datum.low, datum.high]))
            .chain(marks(false)),
    );
    let mut layout = styled(
        Layout::new((x.low, x.high), (y.low, y.high)),
        &plot.title,
        &plot.x.label,
        &plot.y.label,
    )
    .with_x_axis_min(x.low)
    .with_x_axis_max(x.high)
    .with_y_axis_min(y.low)
    .with_y_axis_max(y.high)
    .with_x_tick_step(x.tick)
    .with_y_tick_step(y.tick)
    .with_x_tick_format(plot.x.tick_format())
    .with_y_tick_format(plot.y.tick_format())
    .with_height(430.0)
    .with_grid_line_width(0.4)
    .with_legend_box(false);
    let entries: Vec<LegendEntry> = plot
        .series
        .iter()
        .filter(|series| series.in_legend)
        .map(legend_entry)
        .collect();
    if !entries.is_empty() {
        layout = layout.with_legend_entries(entries);
    }
    for mark in &plot.marks {
        let line = match mark.vertical {
            true => ReferenceLine::vertical(plot.x.place(mark.value)),
            false => ReferenceLine::horizontal(plot.y.place(mark.value)),
        };
        if line.value.is_finite() {
            layout = layout.with_reference_line(line.with_color("#555555").with_label(literal(&mark.label)));
        }
    }
    let mut layers = Vec::new();
    for series in &plot.series {
        for run in placed_runs(plot, series, &y) {
            if bound_glyph(series.style).is_some() {
                layers.extend(run.iter().map(|datum| triangle(series, datum, &x, &y)));
            } else {
                layers.extend(draw(series, &run, y.low));
            }
        }
    }
    // Bands go beneath every line.
    layers.sort_by_key(|layer| !matches!(layer, Layer::Band(_)));
    SvgBackend::new().render_scene(&render_multiple(layers, layout))
}

/// An open triangle about a bound. Sizes differ with colour, so that equal bounds of two series both show.
fn triangle(series: &Series, at: &Datum, x: &Span, y: &Span) -> Layer {
    let size = match series.color {
        Color::Category(index) | Color::Ordered(index, _) => 1.0 + 0.4 * (index % 4) as f64,
        Color::Ink => 1.0,
    };
    let (width, height) = (
        0.007 * size * (x.high - x.low),
        0.007 * size * (y.high - y.low) * if series.style == Style::AtLeast { 1.0 } else { -1.0 },
    );
    let corners = [(0.0, 2.0), (1.0, -1.0), (-1.0, -1.0), (0.0, 2.0)]
        .map(|(across, up)| (at.x + across * width, at.y + up * height));
    Layer::Line(
        LinePlot::new()
            .with_data(corners)
            .with_color(series.color.hex())
            .with_stroke_width(1.3),
    )
}

fn bound_glyph(style: Style) -> Option<&'static str> {
    match style {
        Style::AtLeast => Some("△"),
        Style::AtMost => Some("▽"),
        _ => None,
    }
}

/// The series in plotted units, cut wherever a point cannot be drawn.
fn placed_runs(plot: &Plot, series: &Series, y: &Span) -> Vec<Vec<Datum>> {
    // The interval of a single trial is the whole line, and is not drawn.
    let place = |datum: &Datum| {
        let end = |value: f64| {
            plot.y
                .place(
                    if value.is_nan() || (datum.high - datum.low == f64::INFINITY && datum.low == -datum.high) {
                        datum.y
                    } else {
                        value
                    },
                )
                .clamp(y.low, y.high)
        };
        Datum::new(plot.x.place(datum.x), plot.y.place(datum.y)).within(end(datum.low), end(datum.high))
    };
    let placed: Vec<Datum> = series.data.iter().map(place).collect();
    placed
        .split(|datum| !(datum.x + datum.y).is_finite())
        .filter(|run| !run.is_empty())
        .map(<[Datum]>::to_vec)
        .collect()
}

fn line_style(style: Style) -> LineStyle {
    match style {
        Style::Dashed => LineStyle::Custom("6 3".into()),
        Style::Dotted => LineStyle::Custom("1.5 2.5".into()),
        _ => LineStyle::Solid,
    }
}

fn draw(series: &Series, run: &[Datum], floor: f64) -> Vec<Layer> {
    let (color, points) = (series.color.hex(), run.iter().map(|datum| (datum.x, datum.y)));
    let band = |run: &[Datum], opacity: f64| {
        let column = |field: fn(&Datum) -> f64| run.iter().map(field).collect::<Vec<f64>>();
        let band = BandPlot::new(
            column(|datum| datum.x),
            column(|datum| datum.low),
            column(|datum| datum.high),
        );
        Layer::Band(band.with_color(&color).with_opacity(opacity))
    };
    let has_intervals = run.iter().any(|datum| datum.high > datum.low);
    if matches!(series.style, Style::Points | Style::Cloud) || run.len() == 1 {
        let size = if series.style == Style::Cloud && run.len() > 200 {
            1.5
        } else {
            3.0
        };
        let mut dots = ScatterPlot::new().with_data(points).with_color(&color).with_size(size);
        if has_intervals {
            dots = dots.with_y_err_asymmetric(run.iter().map(|datum| (datum.y - datum.low, datum.high - datum.y)));
        }
        return vec![Layer::Scatter(dots)];
    }
    if series.style == Style::Bars {
        let half = (run[1].x - run[0].x) / 2.0;
        let corners = run
            .iter()
            .flat_map(|bar| [-half, half].map(|side| Datum::new(bar.x + side, bar.y).within(floor, bar.y)));
        return vec![band(&corners.collect::<Vec<_>>(), 0.45)];
    }
    let width = if series.style == Style::Curve { 1.8 } else { 1.3 };
    let line = LinePlot::new()
        .with_data(points)
        .with_color(&color)
        .with_stroke_width(width)
        .with_line_style(line_style(series.style));
    has_intervals
        .then(|| band(run, if series.style == Style::Curve { 0.16 } else { 0.08 }))
        .into_iter()
        .chain([Layer::Line(line)])
        .collect()
}

fn legend_entry(series: &Series) -> LegendEntry {
    let (label, color) = (literal(&series.label), series.color.hex());
    match (bound_glyph(series.style), series.style) {
        (Some(glyph), _) => LegendEntry {
            label: format!("{glyph} {label}"),
            color: "none".into(),
            shape: LegendShape::Line,
            dasharray: None,
        },
        (_, Style::Points | Style::Cloud) => LegendEntry {
            label,
            color,
            shape: LegendShape::Marker(MarkerShape::Circle),
            dasharray: None,
        },
        (_, Style::Bars) => LegendEntry {
            label,
            color,
            shape: LegendShape::Rect,
            dasharray: None,
        },
        (_, style) => LegendEntry {
            label,
            color,
            shape: LegendShape::Line,
            dasharray: line_style(style).dasharray(),
        },
    }
}
