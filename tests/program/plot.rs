use crate::common::Sandbox;

#[test]
fn the_picture_follows_the_grid() {
    let sandbox = Sandbox::new();
    let common = "link = 'quadratic'\nloss = 'correlation'\nsteps = 60\ntrials = 8\n";
    for (index, (grid, flags, caption, text)) in [
        ("d = [16, 32]\ndelta = [1, 2, 4, 8]", "", "overlap² against δ", "theory"),
        (
            "d = [16, 32]\ndelta = [1, 2, 4, 8]",
            "--x d --y success",
            "success fraction against d",
            "δ = 4",
        ),
        (
            "d = [16, 32]\ndelta = [1, 2, 4, 8]",
            "--x delta --y d",
            "overlap² over δ and d",
            "32",
        ),
        (
            "d = [16, 32, 64]\ndelta = [0.5, 2, 8]",
            "--threshold overlap_sq=0.4",
            "slope b",
            "reaches 0.4",
        ),
        (
            "d = 16\ndelta = [1, 2, 4, 8]\nnoise = [0, 1, 2, 3]",
            "",
            "overlap² over δ and noise",
            "noise",
        ),
        ("d = 16\ndelta = [1, 2]", "--y overlap", "overlap against δ", "overlap"),
        ("d = [16, 32]\nrecord_every = 5", "", "against step", "d = 32"),
        ("d = 16\nlabel = '<b>$1$'", "", "against trial", "&lt;b&gt;$1$"),
    ]
    .into_iter()
    .enumerate()
    {
        sandbox.write("grid.toml", &format!("{common}{grid}"));
        sandbox.ok(&format!("sweep grid.toml --out {index}"));
        assert!(
            sandbox.ok(&format!("plot {index} {flags}")).contains(caption),
            "{caption}"
        );
        assert!(sandbox.read(&format!("{index}/plot.svg")).contains(text), "{text}");
    }
    sandbox.ok("plot 0 --format pdf");
    assert!(std::fs::read(sandbox.path("0/plot.pdf")).unwrap().starts_with(b"%PDF"));
    for (flags, cause) in [
        ("--x link", "numeric"),
        ("--y speed", "one of"),
        ("--threshold 3", "as in"),
        ("--format gif", "formats"),
        ("--x step", "record_every"),
    ] {
        sandbox.refuses(&format!("plot 0 {flags}"), cause);
    }
    sandbox.refuses("plot missing", "sweep.json");
}

/// At this link's step sizes trials run out of steps, converge, and diverge.
const MIXED: &str = "link = 'z'\nd = 4\neta = [0.001, 0.2, 0.4, 50]\ndelta = [20, 30, 40]\nsteps = 300\ntrials = 2\n";

#[test]
fn a_bound_or_a_divergence_is_never_drawn_as_a_value() {
    let sandbox = Sandbox::new();
    sandbox.write("grid.toml", MIXED);
    sandbox.ok("sweep grid.toml --out out");

    let caption = sandbox.ok("plot out --x eta --y steps --format svg");
    assert!(caption.contains("6 of 24 trials are censored") && caption.contains("6 of 24 trials diverged"));
    let curves = sandbox.read("out/plot.svg");
    assert!(curves.contains(">censored: at least<") && curves.contains(">diverged<"));

    sandbox.ok("plot out --x eta --y delta --format svg");
    let map = sandbox.read("out/plot.svg");
    assert_eq!(map.matches(">×<").count(), 3);
    assert!(map.contains("η (logarithmic)") && !map.contains("δ (logarithmic)"));

    sandbox.write("wide.toml", &MIXED.replace("[20,", "[10, 20,"));
    sandbox.ok("sweep wide.toml --out wide --shard 0/2");
    sandbox.ok("plot wide --y steps --format svg");
    let map = sandbox.read("wide/plot.svg");
    assert!(map.contains(">≥300<") || map.contains(">≥<"));
    assert!(map.contains(">–<") && map.contains("no result"));
}

#[test]
fn a_threshold_is_sought_the_way_that_its_curve_runs() {
    let sandbox = Sandbox::new();
    let common = "link = 'z'\nd = [4, 8, 16]\neta = 0.5\nsteps = 200\ntrials = 8\nblock = 1\n";
    for (grid, threshold, is_measured) in [
        ("noise = [0.1, 3, 30]", "overlap_sq=0.7", true),
        ("delta = [3, 8, 100]", "steps=50", true),
        // At the first δ the steps run out, so the level may lie anywhere before the second.
        ("delta = [1, 100]", "steps=50", false),
    ] {
        sandbox.write("grid.toml", &format!("{common}{grid}"));
        sandbox.ok("sweep grid.toml --out out");
        let caption = sandbox.ok(&format!("plot out --threshold {threshold} --format svg"));
        assert_eq!(caption.contains("too few points"), !is_measured, "{grid}: {caption}");
        assert_eq!(sandbox.read("out/plot.svg").contains("at most"), !is_measured, "{grid}");
        std::fs::remove_dir_all(sandbox.path("out")).unwrap();
    }
}

#[test]
fn a_flag_without_effect_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("grid.toml", "d = [4, 8]\ndelta = [2, 4]\nsteps = 2");
    sandbox.ok("sweep grid.toml --out out");
    for (flags, cause) in [
        ("--threshold overlap_sq=0.5 --y loss", "names the result"),
        ("--threshold overlap_sq=0.5 --group d", "along an axis"),
        ("--threshold d=4", "`threshold`"),
        ("--x delta --group delta", "along an axis"),
        ("--x delta --y d --group seed", "no curves"),
        ("--x trial --y d", "numeric setting"),
    ] {
        sandbox.refuses(&format!("plot out {flags}"), cause);
    }
}

#[test]
fn characters_that_the_font_lacks_are_named() {
    let sandbox = Sandbox::new();
    sandbox.write("grid.toml", "d = 4\nsteps = 2\nlabel = 'δ ошибка 学'");
    sandbox.ok("sweep grid.toml --out out");
    let notes = |format: &str| sandbox.run(&format!("plot out --format {format}")).stderr;
    assert!(notes("pdf").contains("lacks 学 (U+5B66), so"));
    assert_eq!(notes("svg"), "");
}

/// On a linear link at small steps, the error falls by a fixed factor in each unit of η·t, so the steps go as 1/η.
const SMALL_STEPS: &str =
    "link = 'z'\nd = [4, 8]\ndelta = 50\neta = [0.002, 0.004, 0.008, 0.016]\ntrials = 8\nblock = 1\n";

fn sandbox_with_small_steps() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("grid.toml", SMALL_STEPS);
    sandbox.ok("sweep grid.toml --out out");
    sandbox
}

/// The coefficient b of each curve, with its interval.
fn fitted(sandbox: &Sandbox, flags: &str) -> Vec<[f64; 3]> {
    let printed = sandbox.json(&format!("plot out {flags} --format svg"));
    let numbers = |fit: &serde_json::Value| ["low", "b", "high"].map(|key| fit[key].as_f64().unwrap());
    printed["fits"].as_array().unwrap().iter().map(numbers).collect()
}

#[test]
fn a_fit_finds_the_known_exponent_and_a_formula_removes_it() {
    let sandbox = sandbox_with_small_steps();
    for (flags, exponent) in [
        ("--x eta --y steps --fit power", -1.0),
        ("--x eta --y steps --fit power --panels d", -1.0),
        ("--x eta --y steps*eta --fit power", 0.0),
        ("--x 1/eta^2 --y steps --fit power", 0.5),
    ] {
        let fits = fitted(&sandbox, flags);
        assert_eq!(fits.len(), 2, "{flags}");
        for [low, b, high] in fits {
            assert!((b - exponent).abs() < 0.02, "{flags}: {b}");
            assert!(
                low < exponent && exponent < high && high - low < 0.6,
                "{flags}: {low} to {high}"
            );
        }
    }

    // The logarithm of steps ∝ 1/η has the slope −1 against ln η.
    for [_, b, _] in fitted(&sandbox, "--x eta --y ln(steps) --fit log") {
        assert!((b + 1.0).abs() < 0.02, "{b}");
    }
}

#[test]
fn a_picture_has_the_size_and_the_text_that_were_asked_for() {
    let sandbox = sandbox_with_small_steps();
    sandbox.ok("plot out --y steps --panels d --title <T> --xlabel across --ylabel up --size 6x2.5");

    let svg = sandbox.read("out/plot.svg");
    for text in [
        r#"width="6.0000in""#,
        ">&lt;T&gt;<",
        ">across<",
        ">up<",
        ">d = 4<",
        ">d = 8<",
    ] {
        assert!(svg.contains(text), "{text}");
    }

    // A PNG's header has its width and height from byte 16.
    let png = std::fs::read(sandbox.path("out/plot.png")).unwrap();
    assert_eq!(png[16..24], [1800_u32.to_be_bytes(), 750_u32.to_be_bytes()].concat());

    sandbox.ok("run --d 8 --steps 20 --out run --title mine --ylim 0,40 --yscale linear");
    let svg = sandbox.read("run/trajectory.svg");
    assert!(svg.contains(">mine<") && svg.contains(">40<"));
}

#[test]
fn a_look_that_cannot_be_drawn_is_refused() {
    let sandbox = sandbox_with_small_steps();
    for (flags, cause) in [
        ("--size 3", "3.4x2.6"),
        ("--size 100x100", "30 inches"),
        ("--font-size 1", "3 to 48"),
        ("--ylim 1,0", "lower limit first"),
        ("--ylim 0,1 --yscale log", "above 0"),
        ("--xscale cubic", "linear or log"),
        ("--panels delta", "only one value"),
        ("--fit cubic", "power"),
        ("--y steps/ln(q)", "`q`"),
    ] {
        sandbox.refuses(&format!("plot out {flags}"), cause);
    }
    assert!(!sandbox.path("out/plot.svg").exists());
}
