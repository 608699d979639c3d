//! Checking the paper's statements by measurement.

use serde::Deserialize;
use serde_json::{Value, json};
use sindex_claims::{CLAIMS, Checker, Report, Verdict, tally};
use sindex_lab::FORMAT;
use sindex_report::Table;

use crate::commands::common::context::Context;
use crate::commands::common::lookup::find_link;
use crate::commands::error::CommandError;
use crate::commands::outcome::Outcome;

/// Checks claims of the paper: `sindex check`.
#[derive(Debug, Default, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default, deny_unknown_fields)]
#[allow(
    rustdoc::broken_intra_doc_links,
    reason = "the fields' comments are the program's help"
)]
pub struct CheckRequest {
    /// Check only these claims
    #[cfg_attr(feature = "cli", arg(long, value_name = "ID", value_delimiter = ','))]
    pub claim: Vec<String>,

    /// List the claims and check nothing
    #[cfg_attr(feature = "cli", arg(long))]
    pub list: bool,

    /// Fewer samples and shorter searches
    #[cfg_attr(feature = "cli", arg(long))]
    pub quick: bool,

    /// The link for every claim [default: each claim's own, with M = 8]
    #[cfg_attr(feature = "cli", arg(long, allow_hyphen_values = true))]
    pub link: Option<String>,

    /// Dimension [default: 64; with --quick, 32]
    #[cfg_attr(feature = "cli", arg(long))]
    pub d: Option<usize>,

    /// Samples per dimension [default: 10]
    #[cfg_attr(feature = "cli", arg(long, allow_negative_numbers = true))]
    pub delta: Option<f64>,

    /// Seed of every random draw
    #[cfg_attr(feature = "cli", arg(long, default_value_t = 0))]
    pub seed: u64,
}

impl CheckRequest {
    /// Measures each claim.
    pub fn execute(self, context: &Context) -> Result<CheckOutcome, CommandError> {
        if self.list {
            return Ok(CheckOutcome::Listed);
        }

        let mut checker = Checker::new().with_quick(self.quick).with_seed(self.seed);
        if let Some(d) = self.d {
            checker = checker.with_d(d);
        }
        if let Some(delta) = self.delta {
            checker = checker.with_delta(delta);
        }
        if let Some(spelling) = &self.link {
            checker = checker.with_link(find_link(context.registry(), spelling)?);
        }

        let ids: Vec<&str> = self.claim.iter().map(String::as_str).collect();
        Ok(CheckOutcome::Checked(checker.check(&ids, context.control)?))
    }
}

/// The claims, with what was found for each if they were checked.
#[derive(Debug, Clone)]
pub enum CheckOutcome {
    /// Those that were asked for.
    Checked(Vec<Report>),
    /// All [`CLAIMS`].
    Listed,
}

impl Outcome for CheckOutcome {
    fn summary(&self) -> String {
        match self {
            Self::Checked(reports) => reports.iter().map(paragraph).collect::<String>() + &tally(reports),
            Self::Listed => table_of_claims().to_string(),
        }
    }

    fn to_json(&self) -> Value {
        match self {
            Self::Checked(reports) => json!({ "format": FORMAT, "claims": reports, "tally": tally(reports) }),
            Self::Listed => json!({ "format": FORMAT, "claims": CLAIMS }),
        }
    }

    fn is_failure(&self) -> bool {
        matches!(self, Self::Checked(reports) if reports.iter().any(Report::is_refutation))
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

fn table_of_claims() -> Table {
    let mut table = Table::new(["claim", "kind", "statement"]);
    for claim in CLAIMS {
        table.push([claim.id, &claim.kind.to_string(), claim.statement]);
    }
    table
}
