//! A sweep is drawn whether or not this program knows its link, loss and step rule.

use sindex_lab::{Control, Results, Scale, Shard, Sweep};
use sindex_report::Format;

use crate::plots::sweep::request::SweepView;
use crate::testing::edit_manifest;

/// Power iteration, for which there is a theory to lay over the curves.
const SWEEP: &str = "link = ['hard:4', 'hard:8']\nstudent = 'quadratic'\nloss = 'correlation'\nd = 8\n\
    delta = [4, 8]\nsteps = 5\ntrials = 2";
const THEORY: &str = "theory of v₁(A*)";

/// The results of [`SWEEP`], read from a folder whose list of cells has passed through `edit`.
fn edited_results(edit: impl Fn(&str) -> String) -> Results {
    let folder = tempfile::tempdir().unwrap();
    let sweep = Sweep::parse(SWEEP, Scale::Standard).unwrap();
    sweep.execute(folder.path(), Shard::WHOLE, &Control::new()).unwrap();

    edit_manifest(folder.path(), edit);
    Results::read(folder.path()).unwrap()
}

fn svg(results: &Results, x: &str, y: &str) -> String {
    let request = SweepView {
        x: Some(x.into()),
        y: Some(y.into()),
        ..SweepView::default()
    };
    rendered(&request, results)
}

fn rendered(request: &SweepView, results: &Results) -> String {
    let picture = request.draw(results).unwrap();
    String::from_utf8(picture.render(Format::Svg).unwrap()).unwrap()
}

#[test]
fn an_unknown_link_loses_only_its_theory() {
    let known = edited_results(str::to_string);
    let unknown = edited_results(|text| text.replace("hard:", "bump:"));

    assert!(svg(&known, "delta", "overlap_sq").contains(THEORY));
    let without_theory = svg(&unknown, "delta", "overlap_sq");
    assert!(without_theory.contains("link = bump:4") && !without_theory.contains(THEORY));

    // The level in its name still places it on an axis, for curves and for a heat map.
    assert!(svg(&known, "link", "loss").contains(">truncation level M<"));
    assert!(svg(&unknown, "link", "loss").contains(">level M<"));
    assert!(svg(&unknown, "link", "delta").contains("bump:8"));
}

#[test]
fn an_unknown_loss_or_rule_loses_only_its_theory() {
    let own_loss = edited_results(|text| text.replace("correlation", "log-cosh"));
    let own_rule = edited_results(|text| text.replace("descent", "clipped"));

    for (results, name) in [(own_loss, "loss = log-cosh"), (own_rule, "rule = clipped")] {
        let request = SweepView {
            x: Some("delta".into()),
            group: vec!["loss".into(), "rule".into()],
            ..SweepView::default()
        };
        let picture = rendered(&request, &results);
        assert!(picture.contains(name) && !picture.contains(THEORY), "{name}");
    }
}

#[test]
fn the_default_rule_has_its_name() {
    let request = SweepView {
        x: Some("delta".into()),
        group: vec!["rule".into()],
        ..SweepView::default()
    };
    assert!(rendered(&request, &edited_results(str::to_string)).contains("rule = descent"));
}
