//! `sindex check`.

use serde_json::json;
use sindex_claims::{CLAIMS, Checker, Report, Verdict};
use sindex_lab::FORMAT;
use sindex_report::Table;

use super::Caller;
use super::output::Output;

/// Check the paper's statements by measurement
#[derive(clap::Args)]
#[command(
    after_help = "A verdict is on the conclusion; whether the hypotheses are met is stated apart. \
    The exit status is 1 only if a claim is violated although they are.\n\n\
    Examples:\n  sindex check --quick\n  sindex check --claim lem-d.7 --d 1024\n  sindex check --claim prop-d.14 --link hard:16 --delta 20"
)]
pub(super) struct CheckCommand {
    /// Check only these claims
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    claim: Vec<String>,
    /// List the claims and check nothing
    #[arg(long)]
    list: bool,
    /// Fewer samples and shorter searches
    #[arg(long)]
    quick: bool,
    /// The link for every claim [default: each claim's own, with M = 8]
    #[arg(long, allow_hyphen_values = true)]
    link: Option<String>,
    /// Dimension [default: 64; with --quick, 32]
    #[arg(long)]
    d: Option<usize>,
    /// Samples per dimension
    #[arg(long, default_value_t = 10.0, allow_negative_numbers = true)]
    delta: f64,
    /// Seed of every random draw
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

fn paragraph(report: &Report) -> String {
    let Report {
        id,
        kind,
        verdict,
        hypotheses,
        statement,
        measured,
        link,
        ..
    } = report;
    let correction = report
        .correction
        .map(|correction| format!("  Corrected: {correction}.\n"))
        .unwrap_or_default();
    format!(
        "{id}: {verdict}; hypotheses {hypotheses} ({kind}, {link})\n  {statement}.\n{correction}  Measured: {measured}.\n\n"
    )
}

impl CheckCommand {
    pub(super) fn execute(self, caller: Caller) -> anyhow::Result<Output> {
        if self.list {
            let mut table = Table::new(["claim", "kind", "statement"]);
            CLAIMS
                .iter()
                .for_each(|claim| table.push([claim.id, &claim.kind.to_string(), claim.statement]));
            return Ok(Output::new(
                table.to_string(),
                json!({ "format": FORMAT, "claims": CLAIMS }),
            ));
        }
        let mut checker = Checker::new()
            .with_quick(self.quick)
            .with_delta(self.delta)
            .with_seed(self.seed);
        checker = self.d.into_iter().fold(checker, Checker::with_d);
        checker = self
            .link
            .as_deref()
            .map(sindex_links::parse)
            .transpose()?
            .into_iter()
            .fold(checker, Checker::with_link);
        let ids: Vec<&str> = self.claim.iter().map(String::as_str).collect();
        let reports = checker.check(&ids, caller.control)?;
        let [holds, inconclusive, violated] = [Verdict::Holds, Verdict::Inconclusive, Verdict::Violated]
            .map(|verdict| reports.iter().filter(|report| report.verdict == verdict).count());
        let refuted = reports.iter().filter(|report| report.is_refutation()).count();
        let total = format!(
            "{holds} hold, {inconclusive} inconclusive, {violated} violated ({refuted} under hypotheses that are met)"
        );
        let mut output = Output::new(
            reports.iter().map(paragraph).chain([total]).collect(),
            json!({ "format": FORMAT, "claims": reports }),
        );
        output.failed = refuted > 0;
        Ok(output)
    }
}
