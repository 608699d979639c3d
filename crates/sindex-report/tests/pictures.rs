//! Awkward data still draws, and users' text stays text.

use sindex_report::{Axis, Datum, Format, Plot, ReportFault, Section, Series, page, significant};

/// The bytes with which a file of the format starts.
fn signature(format: Format) -> &'static [u8] {
    match format {
        Format::Png => b"\x89PNG",
        Format::Pdf => b"%PDF",
        _ => b"<svg",
    }
}

#[test]
fn any_data_draws_in_every_format() {
    let odd = [0.0, -1.0, 1e-200, f64::NAN, f64::INFINITY, 3.0];
    for data in [&odd[..], &odd[..1], &odd[3..4], &[]] {
        for axis in [Axis::linear("y"), Axis::log10("y")] {
            let series = Series::curve(data.iter().enumerate().map(|(i, &y)| Datum::new(i as f64, y)));
            let plot = Plot::new("t", Axis::linear("x"), axis).with(series.labelled("<b>$x^2$ & \u{1}"));
            let svg = String::from_utf8(plot.render(Format::Svg).unwrap()).unwrap();
            assert!(svg.contains("&lt;b&gt;$x^2$ &amp;") && !svg.contains("NaN"));
            for &format in Format::available() {
                assert!(plot.render(format).unwrap().starts_with(signature(format)));
            }
        }
    }
}

#[test]
fn a_format_is_available_or_refused_with_its_feature() {
    let plot = Plot::new("t", Axis::linear("x"), Axis::linear("y"));
    let builds = [
        (Format::Png, "png", cfg!(feature = "png")),
        (Format::Pdf, "pdf", cfg!(feature = "pdf")),
    ];
    for (format, feature, is_built) in builds {
        assert_eq!(Format::available().contains(&format), is_built);
        let fault = plot.render(format).err().map(|error| error.fault().clone());
        assert_eq!(fault, (!is_built).then_some(ReportFault::MissingFeature { feature }));
    }
}

#[test]
fn formats_are_found_by_their_endings() {
    assert_eq!(Format::from_extension("pdf").unwrap(), Format::Pdf);
    let error = Format::from_extension("gif").unwrap_err();
    assert_eq!(error.to_string(), "`gif` is not one of the formats svg, png, pdf");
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
