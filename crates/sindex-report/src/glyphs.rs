//! Characters that the bundled font cannot draw.

use std::collections::BTreeSet;

use crate::export::Format;

/// More would not help to find the label.
const MOST_NAMED: usize = 12;

impl Format {
    /// What to tell a user if `svg` has characters that this format would draw as boxes.
    ///
    /// ```
    /// use sindex_report::Format;
    ///
    /// assert_eq!(Format::Png.font_warning("<text>δ, ошибка</text>"), None);
    /// assert_eq!(Format::Svg.font_warning("<text>学習</text>"), None);
    /// ```
    pub fn font_warning(self, svg: &str) -> Option<String> {
        // An SVG is drawn with the fonts of its viewer.
        if self == Self::Svg || !Self::available().contains(&self) {
            return None;
        }
        let missing = missing_characters(svg);
        if missing.is_empty() {
            return None;
        }

        let spell = |&character: &char| format!("{character} (U+{:04X})", u32::from(character));
        let mut named: Vec<String> = missing.iter().take(MOST_NAMED).map(spell).collect();
        if missing.len() > MOST_NAMED {
            named.push(format!("and {} more", missing.len() - MOST_NAMED));
        }
        Some(format!(
            "the font of PNG and PDF pictures, DejaVu Sans, lacks {}, so boxes stand in their place; \
             use the picture as SVG, which takes your own fonts, or change the label",
            named.join(", ")
        ))
    }
}

/// Markup is ASCII, so every other character of the file is part of some text.
#[cfg(any(feature = "png", feature = "pdf"))]
fn missing_characters(svg: &str) -> BTreeSet<char> {
    let font = ttf_parser::Face::parse(dejavu::sans::regular(), 0).ok();
    let is_missing = |&character: &char| font.as_ref().and_then(|font| font.glyph_index(character)).is_none();
    let beyond_ascii = svg.chars().filter(|character| !character.is_ascii());
    beyond_ascii.filter(is_missing).collect()
}

/// A build without a font writes only SVG.
#[cfg(not(any(feature = "png", feature = "pdf")))]
fn missing_characters(_: &str) -> BTreeSet<char> {
    BTreeSet::new()
}
