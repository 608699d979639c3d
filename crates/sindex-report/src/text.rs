//! The words on a picture. Sizes are in the units of a [`Sheet`](crate::sheet::Sheet).

pub(crate) const FONT_FAMILY: &str = "DejaVu Sans, Verdana, sans-serif";
pub(crate) const TITLE_SIZE: u32 = 12;
pub(crate) const TEXT_SIZE: u32 = 11;
pub(crate) const LEGEND_SIZE: u32 = 10;
/// The height of a line of text with its spacing.
pub(crate) const LINE: f64 = 14.0;

/// A little more than the width of `text` in the font.
pub(crate) fn width_of(text: &str, size: u32) -> f64 {
    let in_ems = |letter: char| match letter {
        'i' | 'j' | 'l' | ' ' | '.' | ',' | ':' | ';' | '|' | '/' | '\'' => 0.33,
        'f' | 'r' | 't' | '(' | ')' | '[' | ']' | '-' | '²' | '³' | '¹' | '⁰'..='₉' => 0.42,
        'm' | 'w' | 'M' | 'W' | '½' | '¼' | '%' | '\u{2e80}'.. => 1.0,
        '=' | '+' | '−' | '×' | '→' | '∞' | '≥' | '≤' | '^' => 0.84,
        'A'..='Z' => 0.74,
        _ => 0.64,
    };
    text.chars().map(in_ems).sum::<f64>() * f64::from(size)
}

/// Lines of at most this width, unless one word is wider. There is none for an empty text.
pub(crate) fn wrapped(text: &str, size: u32, width: f64) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match lines.last_mut() {
            Some(line) if width_of(&format!("{line} {word}"), size) <= width => *line += &format!(" {word}"),
            _ => lines.push(word.into()),
        }
    }
    lines
}
