//! Shapes and words, written as SVG. Places are from the top left corner.

use std::fmt::{self, Display};

use html_escape::{encode_double_quoted_attribute, encode_text};

use crate::sheet::POINTS_PER_INCH;
use crate::text::{FONT_FAMILY, TEXT_SIZE};

pub(crate) const BLACK: &str = "#111111";
pub(crate) const WHITE: &str = "#ffffff";
/// The length of a tick, and the usual gap between two things.
pub(crate) const TICK: f64 = 3.5;
/// The width of a colour bar, and of the gap before it.
pub(crate) const BAR_WIDTH: f64 = 10.0;
const NAMESPACE: &str = "http://www.w3.org/2000/svg";
const BAR_SLICES: usize = 64;
/// Text is centred on a height if its baseline lies this share of its size lower.
const BASELINE_DROP: f64 = 0.35;

pub(crate) type Point = (f64, f64);

/// The colour at this share of the way from dark to light, as `#rrggbb`.
pub(crate) fn viridis(share: f64) -> String {
    format!("#{:x}", colorous::VIRIDIS.eval_continuous(share.clamp(0.0, 1.0)))
}

/// A rectangle.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Frame {
    pub(crate) left: f64,
    pub(crate) top: f64,
    pub(crate) width: f64,
    pub(crate) height: f64,
}

impl Frame {
    pub(crate) fn between((left, top): Point, (right, bottom): Point) -> Self {
        Self {
            left,
            top,
            width: right - left,
            height: bottom - top,
        }
    }

    /// The place at this share of the width.
    pub(crate) fn x(self, share: f64) -> f64 {
        self.left + share * self.width
    }

    /// The same for the height, from the bottom.
    pub(crate) fn y(self, share: f64) -> f64 {
        self.top + (1.0 - share) * self.height
    }

    pub(crate) fn right(self) -> f64 {
        self.left + self.width
    }

    pub(crate) fn bottom(self) -> f64 {
        self.top + self.height
    }

    pub(crate) fn grown(self, margin: f64) -> Self {
        Self::between(
            (self.left - margin, self.top - margin),
            (self.right() + margin, self.bottom() + margin),
        )
    }

    pub(crate) fn contains(self, (x, y): Point) -> bool {
        (self.left..=self.right()).contains(&x) && (self.top..=self.bottom()).contains(&y)
    }

    pub(crate) fn corners(self) -> [Point; 4] {
        [
            (self.left, self.top),
            (self.right(), self.top),
            (self.right(), self.bottom()),
            (self.left, self.bottom()),
        ]
    }
}

/// How a line is drawn.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Pen<'a> {
    pub(crate) color: &'a str,
    pub(crate) width: f64,
    pub(crate) dashes: Option<&'static str>,
}

impl<'a> Pen<'a> {
    /// That of axes and ticks.
    pub(crate) const AXIS: Self = Self::solid(BLACK, 0.7);

    pub(crate) const fn solid(color: &'a str, width: f64) -> Self {
        Self {
            color,
            width,
            dashes: None,
        }
    }
}

/// The part of a text that lies at its point.
#[derive(Debug, Clone, Copy, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum TextAnchor {
    Start,
    Middle,
    End,
}

pub(crate) struct Words<'a> {
    pub(crate) text: &'a str,
    pub(crate) size: u32,
    pub(crate) anchor: TextAnchor,
    pub(crate) is_upright: bool,
    pub(crate) color: &'a str,
}

impl<'a> Words<'a> {
    pub(crate) fn new(text: &'a str, anchor: TextAnchor) -> Self {
        Self {
            text,
            size: TEXT_SIZE,
            anchor,
            is_upright: false,
            color: BLACK,
        }
    }

    pub(crate) fn sized(self, size: u32) -> Self {
        Self { size, ..self }
    }

    /// Turned to read from the bottom up.
    pub(crate) fn upright(self) -> Self {
        Self {
            is_upright: true,
            ..self
        }
    }
}

pub(crate) struct Canvas {
    width: f64,
    height: f64,
    /// The markup of what has been drawn.
    elements: String,
    /// How many frames have cut a drawing off. Each needs a name.
    clips: usize,
}

impl Canvas {
    pub(crate) fn new(width: f64, height: f64) -> Self {
        Self {
            width,
            height,
            elements: String::new(),
            clips: 0,
        }
    }

    /// The SVG states its size in inches, so that every program prints it alike.
    pub(crate) fn into_svg(self, points_per_unit: f64) -> String {
        let Self {
            width,
            height,
            elements,
            ..
        } = self;
        let [across, down] = [width, height].map(|units| units * points_per_unit / POINTS_PER_INCH);
        let size = format!(r#"width="{across:.4}in" height="{down:.4}in" viewBox="0 0 {width:.3} {height:.3}""#);
        let ground = r#"<rect width="100%" height="100%" fill="white"/>"#;
        format!(r#"<svg xmlns="{NAMESPACE}" {size} font-family="{FONT_FAMILY}">{ground}{elements}</svg>"#)
    }

    /// Whatever `draw` draws is cut off at `frame`.
    pub(crate) fn within(&mut self, frame: Frame, draw: impl FnOnce(&mut Self)) {
        let id = format!("frame{}", self.clips);
        self.clips += 1;

        let [x, y, width, height] = [frame.left, frame.top, frame.width, frame.height];
        let rectangle = format!(r#"<rect x="{x:.2}" y="{y:.2}" width="{width:.2}" height="{height:.2}"/>"#);
        self.elements += &format!(r#"<clipPath id="{id}">{rectangle}</clipPath><g clip-path="url(#{id})">"#);
        draw(self);
        self.elements += "</g>";
    }

    pub(crate) fn line(&mut self, points: &[Point], pen: Pen) {
        self.elements += &format!(r#"<path d="{}" fill="none"{}/>"#, path(points), stroke(Some(pen)));
    }

    /// A closed shape, whose `fill` is a colour and an opacity. It has an outline if `pen` is given.
    pub(crate) fn shape(&mut self, corners: &[Point], fill: Option<(&str, f64)>, pen: Option<Pen>) {
        let (color, opacity) = fill.unwrap_or(("none", 1.0));
        let mut paint = attribute("fill", color);
        if opacity < 1.0 {
            paint += &attribute("fill-opacity", Rounded(opacity));
        }
        self.elements += &format!(r#"<path d="{}Z"{}{paint}/>"#, path(corners), stroke(pen));
    }

    /// A disc, or with a pen a ring.
    pub(crate) fn circle(&mut self, (x, y): Point, radius: f64, fill: &str, pen: Option<Pen>) {
        let [x, y, radius] = [x, y, radius].map(Rounded);
        let paint = attribute("fill", fill) + &stroke(pen);
        self.elements += &format!(r#"<circle cx="{x}" cy="{y}" r="{radius}"{paint}/>"#);
    }

    /// The point is at the middle of the text's height.
    pub(crate) fn write(&mut self, words: Words, (x, y): Point) {
        let drop = BASELINE_DROP * f64::from(words.size);
        let [x, y] = if words.is_upright { [x + drop, y] } else { [x, y + drop] }.map(Rounded);

        let mut style = attribute("font-size", words.size)
            + &attribute("text-anchor", words.anchor)
            + &attribute("fill", words.color);
        if words.is_upright {
            style += &format!(r#" transform="rotate(-90,{x},{y})""#);
        }
        // XML forbids control characters.
        let text = words.text.replace(char::is_control, " ");
        self.elements += &format!(r#"<text x="{x}" y="{y}"{style}>{}</text>"#, encode_text(&text));
    }

    /// A bar to the right of `frame`. `color` gives the colour at a share of its height, and each tick is such a share
    /// with its label.
    pub(crate) fn color_bar(&mut self, frame: Frame, color: impl Fn(f64) -> String, ticks: &[(f64, String)]) {
        let (left, right) = (frame.right() + BAR_WIDTH, frame.right() + 2.0 * BAR_WIDTH);
        for slice in 0..BAR_SLICES {
            let [start, middle, end] = [0.0, 0.5, 1.0].map(|part| (slice as f64 + part) / BAR_SLICES as f64);
            let color = color(middle);
            let corners = Frame::between((left, frame.y(end)), (right, frame.y(start))).corners();
            self.shape(&corners, Some((&color, 1.0)), Some(Pen::solid(&color, 0.5)));
        }
        self.shape(
            &Frame::between((left, frame.top), (right, frame.bottom())).corners(),
            None,
            Some(Pen::AXIS),
        );

        for (share, label) in ticks {
            let y = frame.y(*share);
            self.line(&[(right, y), (right + TICK, y)], Pen::AXIS);
            self.write(Words::new(label, TextAnchor::Start), (right + 2.0 * TICK, y));
        }
    }
}

/// A number to two decimals, which is finer than any printer.
struct Rounded(f64);

impl Display for Rounded {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        ((self.0 * 100.0).round() / 100.0).fmt(out)
    }
}

/// ` name="value"`. A colour may come from a stored plot, so values are escaped.
fn attribute(name: &str, value: impl Display) -> String {
    format!(r#" {name}="{}""#, encode_double_quoted_attribute(&value.to_string()))
}

/// The attributes of an outline.
fn stroke(pen: Option<Pen>) -> String {
    let Some(pen) = pen else {
        return String::new();
    };
    let dashes = pen.dashes.map(|dashes| attribute("stroke-dasharray", dashes));
    attribute("stroke", pen.color) + &attribute("stroke-width", Rounded(pen.width)) + &dashes.unwrap_or_default()
}

/// Straight lines from each point to the next.
fn path(points: &[Point]) -> String {
    let commands = std::iter::once('M').chain(std::iter::repeat('L'));
    let step = |(command, &(x, y)): (char, &Point)| format!("{command}{} {}", Rounded(x), Rounded(y));
    commands.zip(points).map(step).collect()
}
