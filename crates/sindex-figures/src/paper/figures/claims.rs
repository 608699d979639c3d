//! The table of the paper's claims.

use sindex_claims::{Checker, Meaning, Report, Verdict, tally};
use sindex_lab::Scale;
use sindex_report::Table;

use crate::error::FigureError;
use crate::paper::figure::Figure;
use crate::paper::panel::Panel;
use crate::paper::sources::context::Context;

pub(crate) const FIGURE: Figure = Figure::new("claims", draw);

const PAPER: &str = "A verdict is on the conclusion at these sizes. Hypotheses are “unknown” where they hide a \
    constant. A violation counts against the paper only if they are met.";

fn draw(context: &Context) -> Result<Panel, FigureError> {
    let checker = Checker::new().with_quick(context.scale() == Scale::Quick);
    // Naming no claim checks them all.
    let reports = checker.check(&[], context.control)?;

    Ok(Panel {
        title: "The paper’s claims, checked".into(),
        settings: reports.first().map(describe).unwrap_or_default(),
        paper: PAPER.into(),
        measured: format!("{} In all: {}", headline(&reports), tally(&reports).replace('\n', " ")),
        table: Some(table(&reports)),
        ..Panel::default()
    })
}

/// One sentence, which names each claim that does not hold.
fn headline(reports: &[Report]) -> String {
    let exception = |report: &Report| match (report.verdict, report.meaning) {
        (Verdict::Holds, _) => None,
        (_, Meaning::Refuted) => Some(format!("{} is refuted", report.id)),
        (Verdict::Violated, _) => Some(format!("{} fails where its hypotheses may not be met", report.id)),
        _ => Some(format!("{} is inconclusive", report.id)),
    };
    let exceptions: Vec<String> = reports.iter().filter_map(exception).collect();

    let (all, holding) = (reports.len(), reports.len() - exceptions.len());
    let count = format!("Of the paper’s {all} statements that can be measured, {holding} hold");
    format!("{}.", [vec![count], exceptions].concat().join("; "))
}

fn describe(report: &Report) -> String {
    let Report { d, delta, .. } = report;
    format!("As `sindex check`: each claim with its own link, from d = {d} and δ = {delta}.")
}

fn table(reports: &[Report]) -> Table {
    let mut table = Table::new([
        "claim",
        "kind",
        "verdict",
        "hypotheses",
        "statement",
        "measured",
        "meaning",
    ]);
    for report in reports {
        let statement = match report.correction {
            Some(correction) => format!("{}. ({correction}.)", report.statement),
            None => report.statement.into(),
        };
        table.push([
            report.id.into(),
            report.kind.to_string(),
            report.verdict.to_string(),
            report.hypotheses.to_string(),
            statement,
            report.measured.clone(),
            report.meaning.to_string(),
        ]);
    }
    table
}
