//! Checking the paper's statements by measurement.

use serde_json::{Value, json};
use sindex_claims::{CLAIMS, Checker, Report, Verdict, tally};
use sindex_lab::{Control, FORMAT, Registry};
use sindex_report::Table;

use crate::commands::common::lookup::find_link;
use crate::commands::error::CommandError;
use crate::commands::outcome::Outcome;

/// Checks claims of the paper: `sindex check`.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct CheckCommand {
    checker: Checker,
    claims: Vec<String>,
    link: Option<String>,
    registry: Registry,
}

impl CheckCommand {
    /// Every claim, at the size and seed of `checker`.
    pub fn new(checker: Checker) -> Self {
        Self {
            checker,
            claims: Vec::new(),
            link: None,
            registry: Registry::builtin(),
        }
    }

    /// Checks only the claims with these ids, or with none all.
    pub fn with_claims(mut self, ids: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.claims = ids.into_iter().map(Into::into).collect();
        self
    }

    /// Checks every claim with the link of this spelling, in place of its own.
    pub fn with_link(mut self, spelling: impl Into<String>) -> Self {
        self.link = Some(spelling.into());
        self
    }

    /// Looks the link up in `registry`.
    pub fn with_registry(mut self, registry: &Registry) -> Self {
        self.registry = registry.clone();
        self
    }

    /// Measures each claim.
    pub fn execute(self, control: &Control) -> Result<CheckOutcome, CommandError> {
        let mut checker = self.checker;
        if let Some(spelling) = &self.link {
            checker = checker.with_link(find_link(&self.registry, spelling)?);
        }

        let ids: Vec<&str> = self.claims.iter().map(String::as_str).collect();
        let reports = checker.check(&ids, control)?;
        Ok(CheckOutcome { reports })
    }
}

/// The claims that were checked.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct CheckOutcome {
    /// What was found for each.
    pub reports: Vec<Report>,
}

impl Outcome for CheckOutcome {
    fn summary(&self) -> String {
        let paragraphs: String = self.reports.iter().map(paragraph).collect();
        paragraphs + &tally(&self.reports)
    }

    fn to_json(&self) -> Value {
        json!({ "format": FORMAT, "claims": self.reports, "tally": tally(&self.reports) })
    }

    fn is_failure(&self) -> bool {
        self.reports.iter().any(Report::is_refutation)
    }
}

fn paragraph(report: &Report) -> String {
    let mut text = format!(
        "{}: {}; hypotheses {} ({}, {})\n",
        report.id, report.verdict, report.hypotheses, report.kind, report.link
    );
    if report.verdict == Verdict::Violated {
        text += &format!("  {}.\n", report.meaning);
    }
    text += &format!("  {}.\n", report.statement);
    if let Some(correction) = report.correction {
        text += &format!("  Corrected: {correction}.\n");
    }
    text += &format!("  Measured: {}.\n\n", report.measured);
    text
}

/// All [`CLAIMS`], unchecked: `sindex check --list`.
#[derive(Debug, Clone, Copy, Default)]
#[non_exhaustive]
pub struct ClaimList;

impl Outcome for ClaimList {
    fn summary(&self) -> String {
        let mut table = Table::new(["claim", "kind", "statement"]);
        for claim in CLAIMS {
            table.push([claim.id, &claim.kind.to_string(), claim.statement]);
        }
        table.to_string()
    }

    fn to_json(&self) -> Value {
        json!({ "format": FORMAT, "claims": CLAIMS })
    }
}
