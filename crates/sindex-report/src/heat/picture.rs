//! Drawing a heat map. kuva's own spaces its cells equally and colours them all, so this is built from its shapes.

use kuva::plot::ColorMap;
use kuva::render::render::TextAnchor;

use super::map::{HeatCell, HeatMap};
use super::side::Slot;
use crate::axis::{Axis, Span};
use crate::canvas::{BLACK, Canvas, Frame, LINE, TICK, TOP, Words, width_of};
use crate::error::ReportError;
use crate::export::Format;
use crate::table::significant;
use crate::text::{LABEL_SIZE, TEXT_SIZE, TITLE_SIZE};

const GRID_WIDTH: f64 = 480.0;
const GRID_HEIGHT: f64 = 330.0;
/// Values whose ends differ by more than this factor are coloured by their logarithms.
const LOGARITHMIC_RATIO: f64 = 1000.0;
/// The share of the colour map that is dark enough for white marks.
const DARK_SHARE: f64 = 0.6;
const WHITE: &str = "#ffffff";
const GREY: &str = "#dddddd";

impl HeatMap {
    /// The bytes of the picture.
    pub fn render(&self, format: Format) -> Result<Vec<u8>, ReportError> {
        let key = self.key();
        let left = 2.0 * LINE + self.rows.names.iter().map(|name| width_of(name)).fold(0.0, f64::max);
        let frame = Frame {
            left,
            width: GRID_WIDTH,
            height: GRID_HEIGHT,
        };
        let mut canvas = Canvas::new(frame, 3 + key.len());

        let colors = ColorScale::of(self);
        canvas.draw_cells(self, colors.as_ref());
        canvas.draw_names(self);
        canvas.draw_labels(self, &key);
        if let Some(colors) = &colors {
            canvas.draw_color_bar(colors);
        }
        format.convert(canvas.into_svg())
    }

    /// A line for each mark that some cell bears.
    fn key(&self) -> Vec<String> {
        let mut marks: Vec<(char, &str)> = self.cells.iter().flatten().filter_map(|&cell| mark(cell)).collect();
        marks.sort_unstable();
        marks.dedup();
        marks
            .iter()
            .map(|(glyph, meaning)| format!("{glyph} {meaning}"))
            .collect()
    }
}

/// The glyph of a cell that is no plain value, and what it means.
fn mark(cell: HeatCell) -> Option<(char, &'static str)> {
    match cell {
        HeatCell::Value(_) => None,
        HeatCell::Incomplete(_) => Some(('○', "some trials diverged, were censored or have not run")),
        HeatCell::AtLeast(_) => Some(('≥', "censored: only a lower bound is known")),
        HeatCell::Diverged => Some(('×', "every trial diverged")),
        HeatCell::Missing => Some(('–', "no result")),
    }
}

/// From values to places on the colour map.
struct ColorScale {
    axis: Axis,
    span: Span,
}

impl ColorScale {
    /// `None` if no cell has a value.
    fn of(map: &HeatMap) -> Option<Self> {
        let values = || map.cells.iter().flatten().filter_map(|cell| cell.value());
        let (low, high) = (values().reduce(f64::min)?, values().reduce(f64::max)?);

        let spans_decades = low > 0.0 && high > LOGARITHMIC_RATIO * low;
        let axis = if spans_decades {
            Axis::log10("")
        } else {
            Axis::linear("")
        };
        let axis = axis.between(low, high);
        let span = axis.span(values());
        Some(Self { axis, span })
    }

    /// From 0 to 1, of a value in plotted units.
    fn share(&self, placed: f64) -> f64 {
        ((placed - self.span.low) / (self.span.high - self.span.low)).clamp(0.0, 1.0)
    }
}

impl Canvas {
    fn draw_cells(&mut self, map: &HeatMap, colors: Option<&ColorScale>) {
        let columns = map.columns.slots();
        for (cells, row) in map.cells.iter().zip(map.rows.slots()) {
            for (&cell, &column) in cells.iter().zip(&columns) {
                let shade = cell.value().zip(colors);
                let shade = shade.map(|(value, colors)| colors.share(colors.axis.place(value)));
                self.draw_cell(cell, shade, column, row);
            }
        }
    }

    fn draw_cell(&mut self, cell: HeatCell, shade: Option<f64>, column: Slot, row: Slot) {
        let across = (self.x(column.start), self.x(column.end));
        let down = (self.y(row.end), self.y(row.start));
        let fill = match (shade, cell) {
            (Some(shade), _) => ColorMap::Viridis.map(shade),
            (None, HeatCell::Missing) => WHITE.into(),
            (None, _) => GREY.into(),
        };
        self.rectangle(across, down, &fill, WHITE);

        let Some((glyph, _)) = mark(cell) else {
            return;
        };
        let with_bound = match cell {
            HeatCell::AtLeast(bound) => Some(format!("{glyph}{}", significant(bound, 3))),
            _ => None,
        };
        let fitting = with_bound.filter(|text| width_of(text) < across.1 - across.0);
        let is_dark = shade.is_some_and(|shade| shade < DARK_SHARE);
        let words = Words {
            color: if is_dark { WHITE } else { BLACK },
            ..Words::new(&fitting.unwrap_or(glyph.into()), TextAnchor::Middle)
        };
        self.write(words, across.0.midpoint(across.1), down.0.midpoint(down.1));
    }

    /// Every cell has a tick, and a name unless that would touch the one before.
    fn draw_names(&mut self, map: &HeatMap) {
        let bottom = self.y(0.0);
        let mut free_from = f64::MIN;
        for (name, slot) in map.columns.names.iter().zip(map.columns.slots()) {
            let (x, half_width) = (self.x(slot.place), (width_of(name) + TICK) / 2.0);
            self.line((x, bottom), (x, bottom + TICK));
            if x - half_width >= free_from {
                self.write(Words::new(name, TextAnchor::Middle), x, bottom + TICK + LINE / 2.0);
                free_from = x + half_width;
            }
        }

        let mut free_above = f64::MAX;
        for (name, slot) in map.rows.names.iter().zip(map.rows.slots()) {
            let y = self.y(slot.place);
            self.line((self.frame.left - TICK, y), (self.frame.left, y));
            if y <= free_above {
                self.write(Words::new(name, TextAnchor::End), self.frame.left - 2.0 * TICK, y);
                free_above = y - f64::from(TEXT_SIZE);
            }
        }
    }

    fn draw_labels(&mut self, map: &HeatMap, key: &[String]) {
        let centred = |text: &str, size| Words {
            size,
            ..Words::new(text, TextAnchor::Middle)
        };
        let bottom = self.y(0.0);
        self.write(centred(&map.title, TITLE_SIZE), self.x(0.5), TOP / 2.0);
        self.write(
            centred(&map.columns.label(), LABEL_SIZE),
            self.x(0.5),
            bottom + 2.0 * LINE,
        );

        let upright = Words {
            rotate: Some(-90.0),
            ..centred(&map.rows.label(), LABEL_SIZE)
        };
        self.write(upright, LINE, self.y(0.5));

        for (index, line) in key.iter().enumerate() {
            let y = bottom + LINE * (3 + index) as f64;
            self.write(Words::new(line, TextAnchor::Start), self.frame.left, y);
        }
    }

    fn draw_color_bar(&mut self, colors: &ColorScale) {
        let ticks = colors
            .span
            .ticks()
            .map(|placed| (colors.share(placed), colors.axis.tick_label(placed)));
        self.color_bar(|share| ColorMap::Viridis.map(share), ticks);
    }
}
