//! A sweep is drawn whether or not this program knows its link.

use sindex_lab::{Control, Results, Scale, Shard, Sweep};
use sindex_report::Format;

use crate::plots::sweep::request::PlotRequest;

/// Power iteration, for which there is a theory to lay over the curves.
const SWEEP: &str = "link = ['hard:4', 'hard:8']\nstudent = 'quadratic'\nloss = 'correlation'\nd = 8\n\
    delta = [4, 8]\nsteps = 5\ntrials = 2";
const THEORY: &str = "theory of v₁(A*)";

/// The results of [`SWEEP`], read from a folder that calls the links' family `family`.
fn results_named(family: &str) -> Results {
    let folder = tempfile::tempdir().unwrap();
    let sweep = Sweep::parse(SWEEP, Scale::Standard).unwrap();
    sweep.execute(folder.path(), Shard::WHOLE, &Control::new()).unwrap();

    let manifest = folder.path().join("sweep.json");
    let text = std::fs::read_to_string(&manifest).unwrap();
    std::fs::write(&manifest, text.replace("hard:", &format!("{family}:"))).unwrap();
    Results::read(folder.path()).unwrap()
}

fn svg(results: &Results, x: &str, y: &str) -> String {
    let request = PlotRequest {
        x: Some(x.into()),
        y: Some(y.into()),
        ..PlotRequest::default()
    };
    String::from_utf8(request.draw(results).unwrap().render(Format::Svg).unwrap()).unwrap()
}

#[test]
fn an_unknown_link_loses_only_its_theory() {
    let known = results_named("hard");
    let unknown = results_named("bump");

    assert!(svg(&known, "delta", "overlap_sq").contains(THEORY));
    let without_theory = svg(&unknown, "delta", "overlap_sq");
    assert!(without_theory.contains("link = bump:4") && !without_theory.contains(THEORY));

    // The level in its name still places it on an axis, for curves and for a heat map.
    assert!(svg(&known, "link", "loss").contains(">truncation level M<"));
    assert!(svg(&unknown, "link", "loss").contains(">level M<"));
    assert!(svg(&unknown, "link", "delta").contains("bump:8"));
}
