//! `index.html`, which gathers every panel that a folder holds.

use std::io::Write;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use sindex_io::{IoError, write_atomically};
use sindex_lab::FORMAT;
use sindex_report::{Section, page};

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
pub(super) fn save_section(folder: &Path, section: Section) -> Result<(), IoError> {
    let path = section_path(folder, section.id());
    let saved = SavedSection {
        format: FORMAT,
        section,
    };
    write_atomically(&path, |out| Ok(serde_json::to_writer_pretty(out, &saved)?))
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

    let html = page(TITLE, INTRODUCTION, &sections);
    write_atomically(&folder.join("index.html"), |out| out.write_all(html.as_bytes()))
}

fn load_section(folder: &Path, id: &str) -> Option<Section> {
    let bytes = std::fs::read(section_path(folder, id)).ok()?;
    let saved: SavedSection = serde_json::from_slice(&bytes).ok()?;
    Some(saved.section)
}

fn section_path(folder: &Path, id: &str) -> PathBuf {
    folder.join(format!("sections/{id}.json"))
}
