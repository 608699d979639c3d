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
