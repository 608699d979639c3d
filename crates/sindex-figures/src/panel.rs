//! One finished panel, its files, and the report that gathers them.

use std::io::Write;
use std::path::Path;

use serde::{Deserialize, Serialize};
use sindex_io::{write_atomically, write_csv};
use sindex_lab::FORMAT;
use sindex_report::{Format, Plot, Section, Table};

use crate::FigureError;
use crate::catalogue::FIGURES;

pub(crate) struct Panel {
    pub(crate) title: String,
    pub(crate) plot: Option<Plot>,
    pub(crate) settings: String,
    pub(crate) paper: String,
    pub(crate) measured: String,
    /// Shown in the report, and saved beside the plotted numbers.
    pub(crate) table: Option<Table>,
    /// The cells that were run, saved but not shown.
    pub(crate) cells: Option<Table>,
}

/// A panel's text, kept so that a later command can rewrite the report without computing it again.
#[derive(Serialize, Deserialize)]
struct Saved {
    format: u32,
    section: Section,
}

impl Panel {
    pub(crate) fn write(self, id: &str, folder: &Path) -> Result<(), FigureError> {
        if let Some(plot) = &self.plot {
            for &format in Format::ALL {
                let bytes = plot.render(format)?;
                write_atomically(&folder.join(format!("{id}.{}", format.extension())), |out| {
                    out.write_all(&bytes)
                })?;
            }
            write_csv(&folder.join(format!("{id}.csv")), plot.table().lines())?;
        }
        if let Some(cells) = &self.cells {
            write_csv(&folder.join(format!("{id}-cells.csv")), cells.lines())?;
        }
        let mut section = Section::new(id, self.title)
            .with_note("Settings", self.settings)
            .with_note("The paper says", self.paper)
            .with_note("Measured", self.measured);
        if let Some(table) = self.table {
            let suffix = if self.plot.is_some() { "-summary" } else { "" };
            write_csv(&folder.join(format!("{id}{suffix}.csv")), table.lines())?;
            section = section.with_table(table);
        }
        let saved = Saved {
            format: FORMAT,
            section,
        };
        Ok(write_atomically(&folder.join(format!("sections/{id}.json")), |out| {
            Ok(serde_json::to_writer_pretty(out, &saved)?)
        })?)
    }
}

/// Writes `index.html` from every panel that the folder holds.
pub(crate) fn write_report(folder: &Path) -> Result<(), FigureError> {
    let load = |id: &str| {
        let saved: Saved =
            serde_json::from_slice(&std::fs::read(folder.join(format!("sections/{id}.json"))).ok()?).ok()?;
        Some((saved.section, std::fs::read(folder.join(format!("{id}.svg"))).ok()))
    };
    let sections: Vec<_> = FIGURES.iter().filter_map(|figure| load(figure.id)).collect();
    let introduction = "The experiments of “Full-Batch Gradient Descent Outperforms One-Pass SGD”, computed by sindex. \
        Labels are y = σ(⟨x, θ*⟩) with Gaussian x, and δ = n/d. Logarithms are natural. Bands, bars and brackets are \
        95% intervals. Each panel’s numbers are in the CSV file of its name.";
    let page = sindex_report::page("Single-index learning, measured", introduction, &sections);
    Ok(write_atomically(&folder.join("index.html"), |out| {
        out.write_all(page.as_bytes())
    })?)
}
