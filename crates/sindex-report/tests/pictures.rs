//! Awkward data still draws, and users' text stays text.

use sindex_report::{Axis, Datum, Format, Plot, Section, Series, page, significant};

#[test]
fn any_data_draws_in_every_format() {
    let odd = [0.0, -1.0, 1e-200, f64::NAN, f64::INFINITY, 3.0];
    for data in [&odd[..], &odd[..1], &odd[3..4], &[]] {
        for axis in [Axis::linear("y"), Axis::log10("y")] {
            let series = Series::curve(data.iter().enumerate().map(|(i, &y)| Datum::new(i as f64, y)));
            let plot = Plot::new("t", Axis::linear("x"), axis).with(series.labelled("<b>$x^2$ & \u{1}"));
            let svg = String::from_utf8(plot.render(Format::Svg).unwrap()).unwrap();
            assert!(svg.contains("&lt;b&gt;$x^2$ &amp;") && !svg.contains("NaN"));
            assert!(plot.render(Format::Png).unwrap().starts_with(b"\x89PNG"));
            assert!(plot.render(Format::Pdf).unwrap().starts_with(b"%PDF"));
        }
    }
}

#[test]
fn the_page_escapes_text() {
    let html = page(
        "<i>",
        "<i>",
        &[(Section::new("\"><i>", "<i>").with_note("<i>", "<i>"), None)],
    );
    assert!(!html.contains("<i>"));
}

#[test]
fn numbers_keep_their_digits() {
    assert_eq!(
        [0.30000000004, 65536.0, 1.234e-7, -0.0, f64::NAN].map(|value| significant(value, 3)),
        ["0.3", "65536", "1.23e-7", "0", ""]
    );
}
