//! Awkward data still draws, and users' text stays text.

use sindex_report::{Axis, Chart, Datum, Format, Plot, ReportError, Section, Series, page, significant};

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
            let plot = Plot::new("t", Axis::linear("x"), axis).with(series.labelled("<b>$x^2$ & \\$ \u{1}"));
            let svg = String::from_utf8(plot.render(Format::Svg).unwrap()).unwrap();
            assert!(svg.contains(r"&lt;b&gt;$x^2$ &amp; \$") && !svg.contains("NaN"));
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
        let error = plot.render(format).err();
        assert_eq!(error, (!is_built).then_some(ReportError::MissingFeature { feature }));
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

#[test]
fn the_table_keeps_what_the_picture_leaves_out() {
    let data = [Datum::new(1.0, 2.0).within(0.0, 900.0), Datum::new(2.0, 3.0)];
    let mut plot = Plot::new("t", Axis::linear("x"), Axis::linear("y"));
    plot.add_without_intervals(Series::curve(data).labelled("bare"));
    plot.add_undrawn(Series::dashed(data).labelled("unseen"));

    let svg = String::from_utf8(plot.render(Format::Svg).unwrap()).unwrap();
    assert!(svg.contains(">bare<") && !svg.contains("unseen") && !svg.contains(">800<"));
    let highs: Vec<String> = plot.table().lines().skip(1).map(|row| row[5].clone()).collect();
    assert_eq!(highs, ["900", "3", "900", "3"]);
}

fn svg_of(plot: &Plot) -> String {
    String::from_utf8(plot.render(Format::Svg).unwrap()).unwrap()
}

/// The height on the sheet of the text `words`.
fn height_of(plot: &Plot, words: &str) -> f64 {
    let svg = svg_of(plot);
    let before = svg.split(&format!(">{words}<")).next().unwrap();
    let after_y = before.rsplit(" y=\"").next().unwrap();
    after_y.split('"').next().unwrap().parse().unwrap()
}

#[test]
fn a_legend_leaves_the_frame_when_data_fills_it() {
    let plot = |height: fn(u32) -> f64| {
        let curve = Series::curve((0..200).map(|x| Datum::new(x.into(), height(x))));
        Plot::new("t", Axis::linear("across"), Axis::linear("y")).with(curve.labelled("key"))
    };
    let (diagonal, zigzag) = (plot(f64::from), plot(|x| (x % 2).into()));
    assert!(height_of(&diagonal, "key") < height_of(&diagonal, "across"));
    assert!(height_of(&zigzag, "key") > height_of(&zigzag, "across"));
}

/// Each text that is a number.
fn numbers(svg: &str) -> Vec<f64> {
    let number = |element: &str| element.split(['>', '<']).nth(1)?.replace('−', "-").parse().ok();
    svg.split("<text").skip(1).filter_map(number).collect()
}

#[test]
fn ticks_differ_and_say_where_the_data_is_at_any_level() {
    let ranges = [
        (0.9999999, 1.0),
        (2_460_000.1, 2_460_002.9),
        (-1_000_000.4, -999_999.7),
        (1.8e9, 1.8e9 + 0.5),
        (100.0, 100.000_000_01),
        (3e-120, 7e-120),
    ];
    for (low, high) in ranges {
        for axis in [Axis::linear("t"), Axis::log10("t")]
            .into_iter()
            .take(if low > 0.0 { 2 } else { 1 })
        {
            // The other axis has no label that reads as a number.
            let other = Axis::log10("u").between(1e5, 1e9);
            let across = Plot::new("", axis.clone(), other.clone());
            let across = across.with(Series::points([Datum::new(low, 1e6), Datum::new(high, 1e7)]));
            let up = Plot::new("", other, axis).with(Series::points([Datum::new(1e6, low), Datum::new(1e7, high)]));

            for (plot, coordinate) in [(across, "x"), (up, "y")] {
                let ticks = numbers(&svg_of(&plot));
                let margin = 0.05 * (high - low);
                assert!(ticks.len() >= 2, "{low} {coordinate}: {ticks:?}");
                assert!(ticks.is_sorted_by(|a, b| a < b), "{ticks:?}");
                assert!(
                    ticks.iter().all(|value| (low - margin..high + margin).contains(value)),
                    "{ticks:?}"
                );
            }
        }
    }
}

#[test]
fn what_a_logarithmic_axis_cannot_show_is_marked_and_counted() {
    let data = [(0.0, 1.0), (1.0, 0.1), (2.0, 0.0), (3.0, -1.0), (4.0, f64::NAN)];
    let series = Series::curve(data.map(|(x, y)| Datum::new(x, y)));
    let plot =
        |x: fn(&'static str) -> Axis, y: fn(&'static str) -> Axis| Plot::new("", x("a"), y("b")).with(series.clone());
    let triangles = |plot: &Plot| svg_of(plot).matches("Z\" fill=").count();

    let (linear, logarithmic) = (plot(Axis::linear, Axis::linear), plot(Axis::log2, Axis::log10));
    assert!(Chart::from(linear.clone()).notes().is_empty() && !svg_of(&linear).contains("off the scale"));

    // Three points, the two keys, and the legend's ground.
    assert_eq!(triangles(&logarithmic), triangles(&linear) + 6);
    assert!(svg_of(&logarithmic).contains("y ≤ 0, off the scale"));
    let notes = Chart::from(logarithmic).notes();
    assert!(notes[0].starts_with("1 point has x ≤ 0") && notes[1].starts_with("2 points have y ≤ 0"));
}
