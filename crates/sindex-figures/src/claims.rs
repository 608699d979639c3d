//! The table of the paper's claims.

use sindex_claims::{Checker, Verdict};
use sindex_lab::Scale;
use sindex_report::Table;

use crate::FigureError;
use crate::panel::Panel;
use crate::reproduction::Context;

pub(crate) fn table(context: &Context) -> Result<Panel, FigureError> {
    let checker = if context.scale() == Scale::Quick {
        Checker::new().with_quick(true)
    } else {
        Checker::new()
    };
    let reports = checker.check(&[], context.control)?;
    let mut table = Table::new(["claim", "kind", "verdict", "hypotheses", "statement", "measured"]);
    for report in &reports {
        let statement = report.correction.map_or(report.statement.into(), |correction| {
            format!("{}. ({correction}.)", report.statement)
        });
        table.push([
            report.id.into(),
            report.kind.to_string(),
            report.verdict.to_string(),
            report.hypotheses.to_string(),
            statement,
            report.measured.clone(),
        ]);
    }
    let count = |verdict: Verdict| reports.iter().filter(|report| report.verdict == verdict).count();
    Ok(Panel {
        title: "The paper’s claims, checked".into(),
        plot: None,
        settings: format!(
            "As `sindex check`: each claim with its own link, from d = {} and δ = {}.",
            reports[0].d, reports[0].delta
        ),
        paper: "A verdict is on the conclusion at these sizes. Hypotheses are “unknown” where they hide a constant."
            .into(),
        measured: format!(
            "{} hold, {} are inconclusive and {} are violated, {} of them under hypotheses that are met.",
            count(Verdict::Holds),
            count(Verdict::Inconclusive),
            count(Verdict::Violated),
            reports.iter().filter(|report| report.is_refutation()).count()
        ),
        table: Some(table),
        cells: None,
    })
}
