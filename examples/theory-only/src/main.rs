//! Prints, as an SVG picture, the overlap² that A*'s top eigenvector reaches against δ, for two truncations.

use std::error::Error;

use sindex_theory::{LabelLaw, TheoryError};

/// δ from 0.1 to 10, each with its overlap².
fn curve(law: &LabelLaw) -> Result<Vec<(f64, f64)>, TheoryError> {
    (1..=100)
        .map(|tenth| f64::from(tenth) / 10.0)
        .map(|delta| Ok((delta, law.bbp(delta)?.overlap_sq)))
        .collect()
}

fn main() -> Result<(), Box<dyn Error>> {
    println!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 460 350" font-family="sans-serif" font-size="13">"#
    );
    println!(r#"<rect width="460" height="350" fill="white"/><path d="M40 10V310H440" fill="none" stroke="black"/>"#);
    println!(r#"<text x="40" y="335">overlap² from 0 to 1, against δ from 0 to 10</text>"#);
    for (spelling, color, line) in [("hard:2", "#0072b2", 25), ("hard:8", "#d55e00", 45)] {
        let law = LabelLaw::new(&*sindex_links::parse(spelling)?)?;
        let place = |&(delta, overlap_sq): &(f64, f64)| {
            format!("{:.1},{:.1} ", 40.0 + 40.0 * delta, 310.0 - 300.0 * overlap_sq)
        };
        let (points, threshold): (String, _) = (curve(&law)?.iter().map(place).collect(), law.threshold()?);
        println!(r#"<polyline points="{points}" fill="none" stroke="{color}" stroke-width="2"/>"#);
        println!(
            r#"<text x="50" y="{line}" fill="{color}">{spelling}, from δ = {:.2}</text>"#,
            threshold.unwrap_or(f64::NAN)
        );
    }
    println!("</svg>");
    Ok(())
}

#[test]
fn the_curve_leaves_zero_at_the_threshold() -> Result<(), Box<dyn Error>> {
    let law = LabelLaw::new(&sindex_links::Hard::new(8.0)?)?;
    let threshold = law.threshold()?.ok_or("no threshold")?;
    assert!(
        curve(&law)?
            .iter()
            .all(|&(delta, overlap_sq)| (overlap_sq > 0.0) == (delta > threshold))
    );
    Ok(())
}
