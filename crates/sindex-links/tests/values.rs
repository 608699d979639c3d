//! Links against reference values, quadrature and differences.

use sindex_links::parse;

#[test]
fn reference_values_hold_to_1e_12() {
    let rows: Vec<&str> = include_str!("link_values.csv").lines().skip(1).collect();
    assert_eq!(rows.len(), 175);
    for row in rows {
        let cells: Vec<&str> = row.split(',').collect();
        let name = if cells[0] == "quadratic" { cells[0].into() } else { format!("{}:{}", cells[0], cells[1]) };
        let numbers: Vec<f64> = cells[2..].iter().map(|cell| cell.parse().unwrap()).collect();
        for (found, expected) in parse(&name).unwrap().at(numbers[0]).iter().zip(&numbers[1..]) {
            assert!((found - expected).abs() <= 1e-12 * expected.abs().max(1.0), "{row}: {found}");
        }
    }
}

#[test]
fn the_smooth_link_is_the_integral_of_its_cutoff_between_table_nodes() {
    let bump = |u: f64| if u > 0.0 { (-1.0 / u).exp() } else { 0.0 };
    let cutoff = |u: f64| bump(2.0 - u / 8.0) / (bump(2.0 - u / 8.0) + bump(u / 8.0 - 1.0));
    let (link, width) = (parse("smooth:8").unwrap(), 8.0 / 9973.0);
    let mut rise = 0.0;
    for i in 1..=9973 {
        let u = 8.0 + width * f64::from(i);
        rise += width / 6.0 * (cutoff(u - width) + 4.0 * cutoff(u - width / 2.0) + cutoff(u));
        let [value, slope, _] = link.at(u.sqrt());
        assert!((value - 8.0 - rise).abs() < 1e-12, "σ at z² = {u}");
        assert!((slope - 2.0 * u.sqrt() * cutoff(u)).abs() < 1e-12, "σ′ at z² = {u}");
    }
}

#[test]
fn derivatives_match_differences_and_blocks_match_points() {
    let z: Vec<f64> = (0..301).map(|i| -4.513 + 0.03 * f64::from(i)).collect();
    for name in ["quadratic", "hard:8", "smooth:8", "smooth:0.5"] {
        let link = parse(name).unwrap();
        let (mut values, mut slopes) = (vec![0.0; z.len()], vec![0.0; z.len()]);
        link.block(&z, &mut values, &mut slopes);
        for (i, &z) in z.iter().enumerate() {
            let (here, above, below) = (link.at(z), link.at(z + 1e-6), link.at(z - 1e-6));
            assert_eq!([values[i], slopes[i]], here[..2]);
            for order in 0..2 {
                assert!(((above[order] - below[order]) / 2e-6 - here[order + 1]).abs() < 1e-6, "{name} at {z}");
            }
        }
    }
}

#[test]
fn spellings_are_checked() {
    assert_eq!(parse(" Hard: 8.0 ").unwrap().name(), "hard:8");
    for bad in ["hard:-1", "smooth:0", "hard:nan", "hard:inf", "hard", "hard:x"] {
        assert!(parse(bad).err().unwrap().to_string().contains("positive number"), "{bad}");
    }
    assert!(parse("cubic").err().unwrap().to_string().contains("unknown link"));
}
