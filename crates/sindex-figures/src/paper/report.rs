//! `index.html`, which gathers every panel that a folder holds.

use std::path::Path;

use serde::{Deserialize, Serialize};
use sindex_io::{IoError, Look, Outputs, write_atomically};
use sindex_lab::FORMAT;
use sindex_report::{Section, page};

/// The command whose files these are.
pub(super) const COMMAND: &str = "reproduce";
const REPORT: &str = "index.html";
const TITLE: &str = "Single-index learning, measured";
const INTRODUCTION: &str = "The experiments of “Full-Batch Gradient Descent Outperforms One-Pass SGD”, computed by \
    sindex. Labels are y = σ(⟨x, θ*⟩) with Gaussian x, and δ = n/d. Logarithms are natural. Bands, bars and brackets \
    are 95% intervals. Each panel’s numbers are in the CSV file of its name.";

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

pub(super) fn report_outputs(folder: &Path) -> Outputs {
    Outputs::new(folder, COMMAND).with_file(REPORT, Look::page(TITLE))
}

/// Writes the report of those of `ids` that have a saved section, in that order.
pub(super) fn write_report<'a>(folder: &Path, ids: impl Iterator<Item = &'a str>) -> Result<(), IoError> {
    let mut sections = Vec::new();
    for id in ids {
        if let Some(section) = load_section(folder, id) {
            let picture = std::fs::read(folder.join(format!("{id}.svg"))).ok();
            sections.push((section, picture));
        }
    }

    let mut outputs = report_outputs(folder);
    outputs.draft_bytes(REPORT, page(TITLE, INTRODUCTION, &sections).as_bytes())?;
    outputs.commit().map(drop)
}

pub(super) fn load_section(folder: &Path, id: &str) -> Option<Section> {
    let bytes = std::fs::read(folder.join(section_name(id))).ok()?;
    let saved: SavedSection = serde_json::from_slice(&bytes).ok()?;
    Some(saved.section)
}

pub(super) fn section_name(id: &str) -> String {
    format!("sections/{id}.json")
}
