//! The words on a picture.

use kuva::render::layout::Layout;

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
        .with_font_family("DejaVu Sans, Verdana, sans-serif")
        .with_title_size(15)
        .with_label_size(14)
        .with_tick_size(12)
        .with_body_size(12)
}
