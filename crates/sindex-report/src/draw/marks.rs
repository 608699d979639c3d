//! The labelled lines across a plot. An upright one is named above the frame, and a level one where there is room.

use super::ink::Ink;
use super::placed::Scales;
use crate::canvas::{Canvas, Frame, Pen, Point, TICK, TextAnchor, Words};
use crate::plot::Direction;
use crate::text::{LEGEND_SIZE, width_of};

const PEN: Pen = Pen::solid("#8a8a8a", 0.7);
const WORDS: &str = "#444444";
/// The height of a row of names.
pub(super) const ROW: f64 = 11.0;

/// A mark where it is drawn.
pub(super) struct PlacedMark<'a> {
    label: &'a str,
    ends: [Point; 2],
    name: Frame,
}

/// The upright marks from left to right. A name that would touch another goes one row higher.
pub(super) fn upright(scales: Scales) -> Vec<PlacedMark> {
    let frame = scales.frame;
    let marks = scales
        .plot
        .marks
        .iter()
        .filter(|mark| mark.direction == Direction::Vertical);
    let mut marks: Vec<(f64, &str)> = marks
        .map(|mark| (scales.across(mark.value), mark.label.as_str()))
        .collect();
    marks.retain(|(x, _)| (frame.left..=frame.right()).contains(x));
    marks.sort_by(|a, b| a.0.total_cmp(&b.0));

    let mut row_ends: Vec<f64> = Vec::new();
    let place = |(x, label)| {
        let width = width_of(label, LEGEND_SIZE);
        let left = f64::min(x - width / 2.0, frame.right() - width).max(frame.left);
        let row = row_ends
            .iter()
            .position(|&end| end + TICK <= left)
            .unwrap_or(row_ends.len());
        row_ends.resize(row_ends.len().max(row + 1), 0.0);
        row_ends[row] = left + width;

        let bottom = frame.top - ROW * row as f64;
        PlacedMark {
            label,
            ends: [(x, frame.bottom()), (x, frame.top)],
            name: Frame::between((left, bottom - ROW), (left + width, bottom)),
        }
    };
    marks.into_iter().map(place).collect()
}

/// The room that their names take above the frame.
pub(super) fn height_of_names(scales: Scales) -> f64 {
    upright(scales)
        .iter()
        .map(|mark| scales.frame.top - mark.name.top)
        .fold(0.0, f64::max)
}

/// The level marks, each named at the first of its ends and sides that `ink` leaves clear.
pub(super) fn level<'a>(scales: Scales<'a>, ink: &Ink) -> Vec<PlacedMark<'a>> {
    let frame = scales.frame;
    let mut placed = Vec::new();
    for mark in scales
        .plot
        .marks
        .iter()
        .filter(|mark| mark.direction == Direction::Horizontal)
    {
        let (y, width) = (scales.down(mark.value), width_of(&mark.label, LEGEND_SIZE));
        let [at_right, at_left] = [frame.right() - width - TICK, frame.left + TICK];
        let names = [(at_right, y - ROW), (at_left, y - ROW), (at_right, y), (at_left, y)]
            .map(|(left, top)| Frame::between((left, top), (left + width, top + ROW)));
        let fits = |name: &&Frame| name.bottom() <= frame.bottom() && ink.is_clear(**name);

        if (frame.top..=frame.bottom()).contains(&y) {
            placed.push(PlacedMark {
                label: &mark.label,
                ends: [(frame.left, y), (frame.right(), y)],
                name: *names.iter().find(fits).unwrap_or(&names[0]),
            });
        }
    }
    placed
}

impl PlacedMark<'_> {
    pub(super) fn add_to(&self, ink: &mut Ink) {
        ink.add_line(self.ends[0], self.ends[1]);
        ink.add_area(self.name);
    }

    pub(super) fn draw(&self, canvas: &mut Canvas) {
        canvas.line(&self.ends, PEN);
        let words = Words {
            color: WORDS,
            ..Words::new(self.label, TextAnchor::Middle).sized(LEGEND_SIZE)
        };
        canvas.write(words, (self.name.x(0.5), self.name.y(0.5)));
    }
}
