//! Where a plot has drawn something, so that words can keep clear of it.

use super::placed::Stretch;
use crate::canvas::{Frame, Point};
use crate::series::{Datum, Style};

/// The room that words leave around them, which is about a marker's radius.
const CLEARANCE: f64 = 4.0;

/// A straight piece of a band, from one upright side to another. A line is a band of no height, and a bar of no width.
struct Piece {
    from: Datum,
    to: Datum,
}

impl Piece {
    fn touches(&self, area: Frame) -> bool {
        let (from, to) = if self.from.x <= self.to.x {
            (self.from, self.to)
        } else {
            (self.to, self.from)
        };
        let (left, right) = (from.x.max(area.left), to.x.min(area.right()));
        if left > right {
            return false;
        }

        let shares = if to.x > from.x {
            [left, right].map(|x| (x - from.x) / (to.x - from.x))
        } else {
            [0.0, 1.0]
        };
        let heights = shares.map(|share| {
            [
                from.low + share * (to.low - from.low),
                from.high + share * (to.high - from.high),
            ]
        });
        let heights = heights.as_flattened();
        heights.iter().any(|&y| y >= area.top) && heights.iter().any(|&y| y <= area.bottom())
    }
}

pub(super) struct Ink(Vec<Piece>);

impl Ink {
    pub(super) fn of(stretches: &[Stretch]) -> Self {
        let mut ink = Self(Vec::new());
        for stretch in stretches {
            if stretch.series.has_markers() {
                ink.0
                    .extend(stretch.points.iter().map(|&point| Piece { from: point, to: point }));
            }
            if matches!(
                stretch.series.style,
                Style::Curve | Style::Dashed | Style::Fitted | Style::Dotted | Style::Bars
            ) {
                let side = |point: Datum| {
                    if stretch.has_band {
                        point
                    } else {
                        Datum::new(point.x, point.y)
                    }
                };
                ink.0.extend(stretch.points.windows(2).map(|pair| Piece {
                    from: side(pair[0]),
                    to: side(pair[1]),
                }));
            }
        }
        ink
    }

    pub(super) fn add_line(&mut self, from: Point, to: Point) {
        let [from, to] = [from, to].map(|(x, y)| Datum::new(x, y));
        self.0.push(Piece { from, to });
    }

    pub(super) fn add_area(&mut self, area: Frame) {
        let [from, to] = [area.left, area.right()].map(|x| Datum::new(x, area.top).within(area.bottom(), area.top));
        self.0.push(Piece { from, to });
    }

    pub(super) fn is_clear(&self, area: Frame) -> bool {
        !self.0.iter().any(|piece| piece.touches(area.grown(CLEARANCE)))
    }
}
