//! Drawing a heat map.

use super::map::{HeatCell, HeatMap};
use super::side::Slot;
use crate::axis::{Axis, Span};
use crate::canvas::{BAR_WIDTH, BLACK, Canvas, Frame, Pen, TICK, TextAnchor, WHITE, Words, viridis};
use crate::table::significant;
use crate::text::{LEGEND_SIZE, LINE, TEXT_SIZE, width_of};

/// Values whose ends differ by more than this factor are coloured by their logarithms.
const LOGARITHMIC_RATIO: f64 = 1000.0;
/// The share of the colour map that is dark enough for white marks.
const DARK_SHARE: f64 = 0.6;
const BAR_INTERVALS: usize = 5;
const GREY: &str = "#dddddd";

impl HeatMap {
    /// The least and the greatest value that gets a colour.
    pub(crate) fn value_range(&self) -> Option<(f64, f64)> {
        let values = || self.cells.iter().flatten().filter_map(|cell| cell.value());
        self.color_range
            .or_else(|| Some((values().reduce(f64::min)?, values().reduce(f64::max)?)))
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
        let (low, high) = map.value_range()?;

        let spans_decades = low > 0.0 && high > LOGARITHMIC_RATIO * low;
        let axis = if spans_decades {
            Axis::log10("")
        } else {
            Axis::linear("")
        }
        .between(low, high);
        let span = axis.span([low, high].into_iter());
        Some(Self { axis, span })
    }

    fn share(&self, value: f64) -> f64 {
        self.span.share(self.axis.place(value)).clamp(0.0, 1.0)
    }
}

/// A heat map in a rectangle, without its title.
pub(crate) struct HeatPanel<'a> {
    map: &'a HeatMap,
    area: Frame,
    pub(crate) frame: Frame,
    colors: Option<ColorScale>,
    bar_ticks: Vec<(f64, String)>,
}

impl<'a> HeatPanel<'a> {
    pub(crate) fn new(map: &'a HeatMap, area: Frame) -> Self {
        let colors = ColorScale::of(map);
        let bar_ticks = colors
            .as_ref()
            .map_or(Vec::new(), |colors| colors.axis.ticks(colors.span, BAR_INTERVALS));

        let left = area.left + LINE + widest(map.rows.names.iter()) + 3.0 * TICK;
        let right = area.right() - 2.0 * BAR_WIDTH - 3.0 * TICK - widest(bar_ticks.iter().map(|(_, label)| label));
        let bottom = area.bottom() - LINE * (2 + map.key().len()) as f64 - 2.0 * TICK;
        Self {
            map,
            area,
            frame: Frame::between((left, area.top + TICK), (right, bottom)),
            colors,
            bar_ticks,
        }
    }

    pub(crate) fn draw(&self, canvas: &mut Canvas) {
        let columns = self.map.columns.slots();
        for (cells, row) in self.map.cells.iter().zip(self.map.rows.slots()) {
            for (&cell, &column) in cells.iter().zip(&columns) {
                self.draw_cell(canvas, cell, column, row);
            }
        }

        self.draw_names(canvas);
        self.draw_labels(canvas);
        if self.colors.is_some() {
            canvas.color_bar(self.frame, viridis, &self.bar_ticks);
        }
    }

    fn draw_cell(&self, canvas: &mut Canvas, cell: HeatCell, column: Slot, row: Slot) {
        let frame = self.frame;
        let area = Frame::between(
            (frame.x(column.start), frame.y(row.end)),
            (frame.x(column.end), frame.y(row.start)),
        );
        let shade = cell
            .value()
            .zip(self.colors.as_ref())
            .map(|(value, colors)| colors.share(value));
        let fill = match (shade, cell) {
            (Some(shade), _) => viridis(shade),
            (None, HeatCell::Missing) => WHITE.into(),
            (None, _) => GREY.into(),
        };
        canvas.shape(&area.corners(), Some((&fill, 1.0)), Some(Pen::solid(WHITE, 0.4)));

        let Some((glyph, _)) = mark(cell) else {
            return;
        };
        let with_bound = match cell {
            HeatCell::AtLeast(bound) => Some(format!("{glyph}{}", significant(bound, 3))),
            _ => None,
        };
        let text = with_bound
            .filter(|text| width_of(text, TEXT_SIZE) < area.width)
            .unwrap_or(glyph.into());
        let is_dark = shade.is_some_and(|shade| shade < DARK_SHARE);
        let words = Words {
            color: if is_dark { WHITE } else { BLACK },
            ..Words::new(&text, TextAnchor::Middle)
        };
        canvas.write(words, (area.x(0.5), area.y(0.5)));
    }

    /// Every cell has a tick, and a name unless that would touch the one before.
    fn draw_names(&self, canvas: &mut Canvas) {
        let (map, frame) = (self.map, self.frame);
        let mut free_from = f64::MIN;
        for (name, slot) in map.columns.names.iter().zip(map.columns.slots()) {
            let (x, half_width) = (frame.x(slot.place), (width_of(name, TEXT_SIZE) + TICK) / 2.0);
            canvas.line(&[(x, frame.bottom()), (x, frame.bottom() + TICK)], Pen::AXIS);
            if x - half_width >= free_from {
                canvas.write(
                    Words::new(name, TextAnchor::Middle),
                    (x, frame.bottom() + TICK + LINE / 2.0),
                );
                free_from = x + half_width;
            }
        }

        let mut free_above = f64::MAX;
        for (name, slot) in map.rows.names.iter().zip(map.rows.slots()) {
            let y = frame.y(slot.place);
            canvas.line(&[(frame.left - TICK, y), (frame.left, y)], Pen::AXIS);
            if y <= free_above {
                canvas.write(Words::new(name, TextAnchor::End), (frame.left - 1.5 * TICK, y));
                free_above = y - f64::from(TEXT_SIZE);
            }
        }
    }

    fn draw_labels(&self, canvas: &mut Canvas) {
        let (map, frame) = (self.map, self.frame);
        let under_frame = |lines: f64| frame.bottom() + TICK + LINE * (lines + 0.5);
        canvas.write(
            Words::new(&map.columns.label(), TextAnchor::Middle),
            (frame.x(0.5), under_frame(1.0)),
        );
        canvas.write(
            Words::new(&map.rows.label(), TextAnchor::Middle).upright(),
            (self.area.left + LINE / 2.0, frame.y(0.5)),
        );

        for (index, line) in map.key().iter().enumerate() {
            let words = Words::new(line, TextAnchor::Start).sized(LEGEND_SIZE);
            canvas.write(words, (self.area.left + TICK, under_frame(2.0 + index as f64)));
        }
    }
}

fn widest<'a>(texts: impl Iterator<Item = &'a String>) -> f64 {
    texts.map(|text| width_of(text, TEXT_SIZE)).fold(0.0, f64::max)
}
