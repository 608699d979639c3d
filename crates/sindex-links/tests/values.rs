//! Links against reference values, quadrature and differences.

use sindex_links::{check_derivatives, parse};

#[test]
fn reference_values_hold_to_1e_12() {
    let rows: Vec<&str> = include_str!("link_values.csv").lines().skip(1).collect();
    assert_eq!(rows.len(), 175);
    for row in rows {
        let cells: Vec<&str> = row.split(',').collect();
        let name = if cells[0] == "quadratic" {
            cells[0].into()
        } else {
            format!("{}:{}", cells[0], cells[1])
        };
        let numbers: Vec<f64> = cells[2..].iter().map(|cell| cell.parse().unwrap()).collect();
        for (found, expected) in parse(&name).unwrap().at(numbers[0]).iter().zip(&numbers[1..]) {
            assert!(
                (found - expected).abs() <= 1e-12 * expected.abs().max(1.0),
                "{row}: {found}"
            );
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
    for name in [
        "quadratic",
        "hard:8",
        "smooth:8",
        "smooth:0.5",
        "abs",
        "relu",
        "tanh",
        "linear",
        "softplus",
        "logistic",
        "hermite:1",
        "hermite:5",
        "min(z^2, 8)",
        "max(z, sin(3*z))/(2 + cos(z))",
        "2^z - (1 + z^2)^(z/9)",
        "ln(1 + exp(z))*log2(2 + z^4) + log10(9 - z/2)",
        "sqrt(1 + abs(z)^2.5) - floor(z)",
    ] {
        let link = parse(name).unwrap();
        let (mut values, mut slopes) = (vec![0.0; z.len()], vec![0.0; z.len()]);
        link.block(&z, &mut values, &mut slopes);
        for (i, &z) in z.iter().enumerate() {
            let (here, above, below) = (link.at(z), link.at(z + 1e-6), link.at(z - 1e-6));
            assert_eq!([values[i], slopes[i]], here[..2]);
            for order in 0..2 {
                assert!(
                    ((above[order] - below[order]) / 2e-6 - here[order + 1]).abs() < 1e-6,
                    "{name} at {z}"
                );
            }
        }
    }
}

#[test]
fn regression_links_are_their_formulas_and_never_overflow() {
    let formulas = [
        ("linear", "z"),
        ("exp", "exp(z)"),
        ("softplus", "ln(1 + exp(z))"),
        ("logistic", "1/(1 + exp(-z))"),
    ];
    for (name, formula) in formulas {
        let (link, written) = (parse(name).unwrap(), parse(formula).unwrap());
        for z in [-9.0, -0.7, 0.0, 0.3, 6.0] {
            for (found, expected) in link.at(z).into_iter().zip(written.at(z)) {
                assert!(
                    (found - expected).abs() <= 1e-12 * expected.abs().max(1.0),
                    "{name} at {z}"
                );
            }
        }
        for z in [-1e300, -800.0, 800.0, 1e300] {
            assert!(link.at(z).iter().all(|value| value.is_finite()), "{name} at {z}");
        }
    }

    assert_eq!(parse("softplus").unwrap().at(800.0), [800.0, 1.0, 0.0]);
    let [_, slope, _] = parse("logistic").unwrap().at(50.0);
    assert!((slope / (-50f64).exp() - 1.0).abs() < 1e-12);
}

#[test]
fn spellings_are_checked() {
    assert_eq!(parse(" Hard: 8.0 ").unwrap().name(), "hard:8");
    for bad in ["hard:-1", "smooth:0", "hard:nan", "hard:inf", "hard", "hard:x"] {
        assert!(
            parse(bad).err().unwrap().to_string().contains("positive number"),
            "{bad}"
        );
    }
    assert!(parse("cubic").err().unwrap().to_string().contains("unknown link"));
}

#[test]
fn formulas_know_their_shape() {
    let (root, infinity) = (8f64.sqrt(), f64::INFINITY);
    let cases: [(_, &[f64], _, _); 9] = [
        ("min(z^2, 8)", &[-root, root], true, (0.0, 8.0)),
        ("abs", &[0.0], true, (0.0, infinity)),
        ("sqrt(z^2)", &[0.0], true, (0.0, infinity)),
        ("relu", &[0.0], false, (0.0, infinity)),
        ("tanh", &[], false, (-1.0, 1.0)),
        ("z^3 - 3*z", &[], false, (-infinity, infinity)),
        ("hermite:4", &[], true, (-6.0, infinity)),
        ("sin(z)^2", &[], true, (0.0, 1.0)),
        ("max(z^2, z + 2)", &[-1.0, 2.0], false, (1.0, infinity)),
    ];
    let close = |a: f64, b: f64| a == b || (a - b).abs() < 1e-12;
    for (name, kinks, is_even, range) in cases {
        let link = parse(name).unwrap();
        assert!(
            link.kinks().len() == kinks.len() && link.kinks().iter().zip(kinks).all(|(a, b)| close(*a, *b)),
            "{name}: {:?}",
            link.kinks()
        );
        assert!(
            link.is_even() == is_even && close(link.range().0, range.0) && close(link.range().1, range.1),
            "{name}: {:?}",
            link.range()
        );
    }
    assert_eq!(parse("hermite:4").unwrap().at(2.0), [-5.0, 8.0, 36.0]);
    for (bad, cause) in [
        ("ln(z)", "not finite"),
        ("1/z", "not finite"),
        ("3", "does not depend"),
        ("x^2", "`x`"),
        ("z^", "parse"),
        ("hermite:0", "degree"),
    ] {
        assert!(parse(bad).err().unwrap().to_string().contains(cause), "{bad}");
    }
}

/// `size`·sin(z), with each derivative multiplied by a factor.
struct Sine {
    size: f64,
    factors: [f64; 2],
}

impl sindex_links::Link for Sine {
    fn at(&self, z: f64) -> [f64; 3] {
        let [first, second] = self.factors;
        [z.sin(), first * z.cos(), -second * z.sin()].map(|value| self.size * value)
    }
}

#[test]
fn the_public_check_passes_right_derivatives_and_names_a_wrong_one() {
    let links = "quadratic hard:8 smooth:8 smooth:0.01 abs relu tanh hermite:12 sign(z) exp(3*z) sin(100*z) 1e9+z^2";
    for name in links.split(' ') {
        assert_eq!(check_derivatives(&*parse(name).unwrap()), Ok(()), "{name}");
    }
    for size in [1e-30, 1.0, 1e30] {
        let wrong_order = |factors| {
            check_derivatives(&Sine { size, factors })
                .err()
                .map(|error| error.order)
        };
        assert_eq!(wrong_order([1.0, 1.0]), None);
        assert_eq!(wrong_order([1.001, 1.001]), Some(1));
        assert_eq!(wrong_order([f64::NAN, 1.0]), Some(1));
        assert_eq!(wrong_order([f64::INFINITY, 1.0]), Some(1));
        assert_eq!(wrong_order([1.0, 0.0]), Some(2));
    }
}
