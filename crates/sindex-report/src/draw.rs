//! From a [`Plot`] to a picture, through kuva: the axes, legend and marks around the series' layers.

use kuva::backend::svg::SvgBackend;
use kuva::render::annotations::ReferenceLine;
use kuva::render::layout::Layout;
use kuva::render::plots::Plot as Layer;
use kuva::render::render::render_multiple;

use crate::axis::Span;
use crate::error::ReportError;
use crate::export::Format;
use crate::layers::{layers_of, legend_entry};
use crate::plot::{Direction, Mark, Plot};
use crate::series::{Datum, Series, Style};
use crate::text::{literal, titled};

/// In points. The width follows from the legend.
const HEIGHT: f64 = 430.0;
/// In points.
const GRID_LINE_WIDTH: f64 = 0.4;
const MARK_COLOR: &str = "#555555";

impl Plot {
    /// The bytes of the picture.
    pub fn render(&self, format: Format) -> Result<Vec<u8>, ReportError> {
        format.convert(svg(self))
    }
}

fn svg(plot: &Plot) -> String {
    let x = x_span(plot);
    let y = y_span(plot);

    let mut layers = Vec::new();
    for series in &plot.series {
        for stretch in drawable_stretches(plot, series, &y) {
            layers.extend(layers_of(series, &stretch, &x, &y));
        }
    }
    // Bands go beneath every line.
    layers.sort_by_key(|layer| !matches!(layer, Layer::Band(_)));

    SvgBackend::new().render_scene(&render_multiple(layers, layout(plot, &x, &y)))
}

fn x_span(plot: &Plot) -> Span {
    let data = plot.series.iter().flat_map(|series| &series.data);
    let values = data.map(|datum| datum.x);
    plot.x.span(values.chain(marked_values(plot, Direction::Vertical)))
}

fn y_span(plot: &Plot) -> Span {
    let data = plot.series.iter().flat_map(|series| &series.data);
    let values = data.map(|datum| datum.y);

    // The band of a fit does not stretch the axis.
    let measured = plot.series.iter().filter(|series| series.style != Style::Dashed);
    let measured = measured.flat_map(|series| &series.data);
    let interval_ends = measured.flat_map(|datum| [datum.low, datum.high]);

    let marks = marked_values(plot, Direction::Horizontal);
    plot.y.span(values.chain(interval_ends).chain(marks))
}

fn marked_values(plot: &Plot, direction: Direction) -> impl Iterator<Item = f64> {
    let marks = plot.marks.iter().filter(move |mark| mark.direction == direction);
    marks.map(|mark| mark.value)
}

fn layout(plot: &Plot, x: &Span, y: &Span) -> Layout {
    let bare = Layout::new((x.low, x.high), (y.low, y.high));
    let mut layout = titled(bare, &plot.title, &plot.x.label, &plot.y.label)
        .with_x_axis_min(x.low)
        .with_x_axis_max(x.high)
        .with_y_axis_min(y.low)
        .with_y_axis_max(y.high)
        .with_x_tick_step(x.tick)
        .with_y_tick_step(y.tick)
        .with_x_tick_format(plot.x.tick_format())
        .with_y_tick_format(plot.y.tick_format())
        .with_height(HEIGHT)
        .with_grid_line_width(GRID_LINE_WIDTH)
        .with_legend_box(false);

    let in_legend = plot.series.iter().filter(|series| series.in_legend);
    let entries: Vec<_> = in_legend.map(legend_entry).collect();
    if !entries.is_empty() {
        layout = layout.with_legend_entries(entries);
    }

    for line in plot.marks.iter().filter_map(|mark| reference_line(plot, mark)) {
        layout = layout.with_reference_line(line);
    }
    layout
}

/// The line of a mark, unless its axis cannot show it.
fn reference_line(plot: &Plot, mark: &Mark) -> Option<ReferenceLine> {
    let line = match mark.direction {
        Direction::Vertical => ReferenceLine::vertical(plot.x.place(mark.value)),
        Direction::Horizontal => ReferenceLine::horizontal(plot.y.place(mark.value)),
    };
    let line = line.with_color(MARK_COLOR).with_label(literal(&mark.label));
    line.value.is_finite().then_some(line)
}

/// The series in plotted units, cut wherever a point cannot be drawn.
fn drawable_stretches(plot: &Plot, series: &Series, y: &Span) -> Vec<Vec<Datum>> {
    let place_datum = |datum: &Datum| match series.style {
        Style::Crosses => Datum::new(plot.x.place(datum.x), y.low),
        _ => place(plot, datum, y),
    };
    let placed: Vec<Datum> = series.data.iter().map(place_datum).collect();
    placed
        .split(|datum| !(datum.x + datum.y).is_finite())
        .filter(|stretch| !stretch.is_empty())
        .map(<[Datum]>::to_vec)
        .collect()
}

/// A point in plotted units, with its interval cut to the axis.
fn place(plot: &Plot, datum: &Datum, y: &Span) -> Datum {
    // The interval of a single block of trials is the whole line, and is not drawn.
    let is_whole_line = datum.high - datum.low == f64::INFINITY && datum.low == -datum.high;
    let place_end = |end: f64| {
        let shown = if is_whole_line || end.is_nan() { datum.y } else { end };
        plot.y.place(shown).clamp(y.low, y.high)
    };

    let point = Datum::new(plot.x.place(datum.x), plot.y.place(datum.y));
    point.within(place_end(datum.low), place_end(datum.high))
}
