//! The words on a picture.

use kuva::render::layout::Layout;

pub(crate) const FONT_FAMILY: &str = "DejaVu Sans, Verdana, sans-serif";
/// In points.
pub(crate) const TITLE_SIZE: u32 = 15;
pub(crate) const LABEL_SIZE: u32 = 14;
pub(crate) const TEXT_SIZE: u32 = 12;

/// `text` as kuva must be given it: kuva reads `$…$` as mathematics, and XML forbids control characters.
pub(crate) fn literal(text: &str) -> String {
    text.replace('$', "\\$").replace(char::is_control, " ")
}

/// The layout with its title and axis labels, in the font and sizes that all pictures share.
pub(crate) fn titled(layout: Layout, title: &str, x_label: &str, y_label: &str) -> Layout {
    layout
        .with_title(literal(title))
        .with_x_label(literal(x_label))
        .with_y_label(literal(y_label))
        .with_font_family(FONT_FAMILY)
        .with_title_size(TITLE_SIZE)
        .with_label_size(LABEL_SIZE)
        .with_tick_size(TEXT_SIZE)
        .with_body_size(TEXT_SIZE)
}
