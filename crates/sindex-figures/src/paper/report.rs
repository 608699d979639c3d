//! `index.html`, which gathers every panel that a folder holds.

use std::path::Path;

use serde::{Deserialize, Serialize};
use sindex_io::{IoError, Outputs, Replace, write_atomically};
use sindex_lab::FORMAT;
use sindex_report::{Section, page};

/// The command whose files these are.
pub(super) const COMMAND: &str = "reproduce";
const REPORT: &str = "index.html";
const TITLE: &str = "Single-index learning, measured";
/// The heading of a section's findings.
pub(super) const MEASURED: &str = "Measured";
const HOW_TO_READ: &str = "These are the experiments of “Full-Batch Gradient Descent Outperforms One-Pass SGD” (Kovačević, Ji, \
    Wu, Soltanolkotabi and Mondelli, arXiv 2602.02431), computed by sindex. Labels are y = σ(⟨x, θ*⟩) with Gaussian x, and \
    δ = n/d. Logarithms are natural. Bands and bars on a curve of means are ± one standard error. Those on what a target needs, \
    and all brackets, are 95% intervals. Dashed lines are theory, and open triangles are bounds. Each panel’s numbers are in the CSV file of its name.";

/// The panels whose sentences open the report, each with what is said if the folder lacks it.
const FINDINGS: [(&str, Option<&str>); 12] = [
    (
        "threshold-samples",
        Some("The threshold in large dimensions has not been computed here; `sindex reproduce threshold` adds it."),
    ),
    ("escape-time", None),
    ("threshold-passes", None),
    ("threshold-level", None),
    (
        "fig1a",
        Some("The paper’s figures have not all been made here; `sindex reproduce paper` makes them."),
    ),
    ("fig1b", None),
    ("fig1c", None),
    ("fig2a", None),
    ("fig2b", None),
    ("fig2c", None),
    ("fig2d", None),
    (
        "claims",
        Some("The paper’s claims have not been checked here; `sindex reproduce claims` adds them."),
    ),
];

/// A panel's text, kept so that a later command can rewrite the report without computing it again.
#[derive(Serialize, Deserialize)]
struct SavedSection {
    format: u32,
    section: Section,
}

/// Keeps a section for this and later reports.
pub(super) fn draft_section(outputs: &mut Outputs, section: Section) -> Result<(), IoError> {
    let name = section_name(section.id());
    let saved = SavedSection {
        format: FORMAT,
        section,
    };
    outputs.draft(&name, |path| {
        write_atomically(path, |out| Ok(serde_json::to_writer_pretty(out, &saved)?))
    })
}

pub(super) fn report_outputs(folder: &Path, replace: Replace) -> Outputs {
    Outputs::new(folder, COMMAND).with_files([REPORT]).replacing(replace)
}

/// Writes the report of those of `ids` that have a saved section, in that order.
pub(super) fn write_report<'a>(
    folder: &Path,
    replace: Replace,
    ids: impl Iterator<Item = &'a str>,
) -> Result<(), IoError> {
    let mut sections = Vec::new();
    for id in ids {
        if let Some(section) = load_section(folder, id) {
            let picture = std::fs::read(folder.join(format!("{id}.svg"))).ok();
            let sentence = sentence_of(&section).to_string();
            sections.push((section.with_summary(sentence), picture));
        }
    }

    let finding = |(id, otherwise): (&str, Option<&'static str>)| {
        let found = sections.iter().find(|(section, _)| section.id() == id);
        found.map(|(section, _)| sentence_of(section)).or(otherwise)
    };
    let findings = FINDINGS
        .into_iter()
        .filter_map(finding)
        .collect::<Vec<&str>>()
        .join("\n");
    sections.push((
        Section::new("reading", "How to read this report").with_note("In short", HOW_TO_READ),
        None,
    ));

    let mut outputs = report_outputs(folder, replace);
    outputs.draft_bytes(REPORT, page(TITLE, &findings, &sections).as_bytes())?;
    outputs.commit().map(drop)
}

/// The first sentence of what a panel found.
fn sentence_of(section: &Section) -> &str {
    let measured = section.note(MEASURED).unwrap_or_default();
    measured.split_inclusive(". ").next().unwrap_or_default().trim_end()
}

fn load_section(folder: &Path, id: &str) -> Option<Section> {
    let bytes = std::fs::read(folder.join(section_name(id))).ok()?;
    let saved: SavedSection = serde_json::from_slice(&bytes).ok()?;
    Some(saved.section)
}

pub(super) fn section_name(id: &str) -> String {
    format!("sections/{id}.json")
}
