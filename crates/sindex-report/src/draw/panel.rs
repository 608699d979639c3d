//! One plot in a rectangle: its axes, its series, and a place for its legend.

use super::ink::Ink;
use super::legend::Legend;
use super::marks::{self, PlacedMark};
use super::placed::{Scales, Stretch};
use crate::canvas::{Canvas, Frame, Pen, Point, TICK, TextAnchor, Words};
use crate::plot::Plot;
use crate::series::Style;
use crate::text::{LINE, TEXT_SIZE, width_of, wrapped};

const GRID: Pen = Pen::solid("#e8e8e8", 0.5);
/// The most intervals between ticks, and the least room that each needs on an upright axis.
const MOST_INTERVALS: usize = 7;
const LEAST_INTERVAL: f64 = 22.0;
/// The room to the right of the frame, for half of the last number.
const RIGHT: f64 = 13.0;
/// A legend keeps this far from the frame's edges.
const INSET: f64 = 5.0;
/// A legend inside the frame has at most this many columns.
const MOST_COLUMNS: usize = 3;

pub(crate) struct PlotPanel<'a> {
    scales: Scales<'a>,
    area: Frame,
    y_ticks: Vec<(f64, String)>,
    stretches: Vec<Stretch<'a>>,
    marks: Vec<PlacedMark<'a>>,
    ink: Ink,
}

impl<'a> PlotPanel<'a> {
    /// The plot without its title, with `names_height` above the frame for the names of marks.
    pub(crate) fn new(plot: &'a Plot, area: Frame, names_height: f64) -> Self {
        let top = area.top + names_height + TICK;
        let bottom = area.bottom() - 2.0 * LINE - 2.0 * TICK;
        let y = plot.y_span();
        let y_ticks = plot
            .y
            .ticks(y, (((bottom - top) / LEAST_INTERVAL) as usize).clamp(2, MOST_INTERVALS));

        let widest_number = y_ticks
            .iter()
            .map(|(_, label)| width_of(label, TEXT_SIZE))
            .fold(0.0, f64::max);
        let label_lines = wrapped(&plot.y.label, TEXT_SIZE, area.height).len() as f64;
        let left = area.left + LINE * label_lines + widest_number + 3.0 * TICK;
        let scales = Scales {
            plot,
            x: plot.x_span(),
            y,
            frame: Frame::between((left, top), (area.right() - RIGHT, bottom)),
        };

        let stretches = Stretch::all(scales);
        let mut ink = Ink::of(&stretches);
        let mut marks = marks::upright(scales);
        marks.extend(marks::level(scales, &ink));
        marks.iter().for_each(|mark| mark.add_to(&mut ink));
        Self {
            scales,
            area,
            y_ticks,
            stretches,
            marks,
            ink,
        }
    }

    pub(crate) fn frame(&self) -> Frame {
        self.scales.frame
    }

    /// The `names_height` that its marks need.
    pub(crate) fn names_height(&self) -> f64 {
        marks::height_of_names(self.scales)
    }

    /// The legend and its corner, if a corner or a side of the frame has room for it that covers nothing.
    pub(crate) fn room_for_legend(&self) -> Option<(Legend<'a>, Point)> {
        const PLACES: [Point; 7] = [
            (0.0, 0.0),
            (1.0, 1.0),
            (1.0, 0.0),
            (0.0, 1.0),
            (1.0, 0.5),
            (0.0, 0.5),
            (0.5, 0.0),
        ];

        let inner = self.frame().grown(-INSET);
        let layouts = (1..=MOST_COLUMNS).map(|columns| Legend::of(self.scales.plot).in_columns(columns));
        layouts.into_iter().find_map(|legend| {
            let (spare_width, spare_height) = (inner.width - legend.width(), inner.height - legend.height());
            let corners =
                PLACES.map(|(across, down)| (inner.left + across * spare_width, inner.top + down * spare_height));
            let is_clear = |&(left, top): &Point| {
                self.ink.is_clear(Frame::between(
                    (left, top),
                    (left + legend.width(), top + legend.height()),
                ))
            };

            let corner = corners
                .into_iter()
                .filter(|_| spare_width >= 0.0 && spare_height >= 0.0)
                .find(is_clear)?;
            Some((legend, corner))
        })
    }

    pub(crate) fn draw(&self, canvas: &mut Canvas) {
        self.draw_axes(canvas);
        self.marks.iter().for_each(|mark| mark.draw(canvas));

        // Bands go beneath every line, and theory and fits above everything.
        let frame = self.frame();
        let (theory, others): (Vec<&Stretch>, Vec<&Stretch>) = self
            .stretches
            .iter()
            .partition(|stretch| matches!(stretch.series.style, Style::Dashed | Style::Fitted));
        canvas.within(frame.grown(1.0), |canvas| {
            self.stretches.iter().for_each(|stretch| stretch.draw_band(canvas));
            others.iter().for_each(|stretch| stretch.draw_line(canvas));
        });
        others.iter().for_each(|stretch| stretch.draw_markers(canvas, frame));
        canvas.within(frame.grown(1.0), |canvas| {
            theory.iter().for_each(|stretch| stretch.draw_line(canvas))
        });
    }

    /// As many as leave room between their labels.
    fn x_ticks(&self) -> Vec<(f64, String)> {
        let Scales { plot, x, .. } = self.scales;
        let are_apart = |pair: &[(f64, String)]| {
            let needed = (width_of(&pair[0].1, TEXT_SIZE) + width_of(&pair[1].1, TEXT_SIZE)) / 2.0 + 2.0 * TICK;
            self.centre_of_label(&pair[1]) - self.centre_of_label(&pair[0]) >= needed
        };
        let choices = (1..=MOST_INTERVALS).rev().map(|intervals| plot.x.ticks(x, intervals));

        // It takes two to show a scale, and long labels may fit only at the ends.
        let finest = plot.x.ticks(x, MOST_INTERVALS);
        let ends = Vec::from_iter([finest.first(), finest.last()].into_iter().flatten().cloned());
        let mut choices = choices.chain([ends]).filter(|ticks| ticks.len() > 1);
        let fitting = choices.find(|ticks| ticks.windows(2).all(are_apart));
        fitting.unwrap_or_else(|| Vec::from_iter(finest.get(finest.len() / 2).cloned()))
    }

    /// Under its tick, as far as the area allows.
    fn centre_of_label(&self, (share, label): &(f64, String)) -> f64 {
        let half_width = width_of(label, TEXT_SIZE) / 2.0;
        let x = self.frame().x(*share);
        x.min(self.area.right() - half_width).max(self.area.left + half_width)
    }

    fn draw_axes(&self, canvas: &mut Canvas) {
        let Scales { plot, frame, .. } = self.scales;
        for tick @ (share, label) in &self.x_ticks() {
            let x = frame.x(*share);
            canvas.line(&[(x, frame.top), (x, frame.bottom())], GRID);
            canvas.line(&[(x, frame.bottom()), (x, frame.bottom() + TICK)], Pen::AXIS);
            canvas.write(
                Words::new(label, TextAnchor::Middle),
                (self.centre_of_label(tick), frame.bottom() + TICK + LINE / 2.0),
            );
        }
        for (share, label) in &self.y_ticks {
            let y = frame.y(*share);
            canvas.line(&[(frame.left, y), (frame.right(), y)], GRID);
            canvas.line(&[(frame.left - TICK, y), (frame.left, y)], Pen::AXIS);
            canvas.write(Words::new(label, TextAnchor::End), (frame.left - 1.5 * TICK, y));
        }
        let [top_left, _, bottom_right, bottom_left] = frame.corners();
        canvas.line(&[top_left, bottom_left, bottom_right], Pen::AXIS);

        canvas.write(
            Words::new(&plot.x.label, TextAnchor::Middle),
            (frame.x(0.5), frame.bottom() + TICK + 1.5 * LINE),
        );
        for (index, line) in wrapped(&plot.y.label, TEXT_SIZE, self.area.height).iter().enumerate() {
            let x = self.area.left + LINE * (index as f64 + 0.5);
            canvas.write(Words::new(line, TextAnchor::Middle).upright(), (x, frame.y(0.5)));
        }
    }
}
