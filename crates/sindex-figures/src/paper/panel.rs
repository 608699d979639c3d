//! One finished panel, and its files.

use std::path::Path;

use sindex_io::{Outputs, Replace, write_csv};
use sindex_report::{Chart, Plot, Section, Table};

use crate::error::FigureError;
use crate::paper::report::{COMMAND, MEASURED, draft_section, section_name};
use crate::plots::files::PlotFiles;

/// What a figure shows and says.
#[derive(Clone, Default)]
pub(crate) struct Panel {
    pub(crate) title: String,
    pub(crate) plot: Option<Plot>,
    /// In place of a plot: those of other panels, whose numbers are saved with them.
    pub(crate) row: Option<Chart>,
    /// What was run, and how it is drawn.
    pub(crate) settings: String,
    /// What the paper says.
    pub(crate) paper: String,
    /// What was found. The first sentence stands for the panel in the report.
    pub(crate) measured: String,
    /// Shown in the report, and saved beside the plotted numbers.
    pub(crate) table: Option<Table>,
    /// The cells that were run, saved but not shown.
    pub(crate) cells: Option<Table>,
}

impl Panel {
    /// Every file that the panel `id` may have.
    pub(crate) fn outputs(id: &'static str, folder: &Path, replace: Replace) -> Outputs {
        let outputs = Outputs::new(folder, COMMAND)
            .with_files(["", "-cells", "-summary"].map(|suffix| format!("{id}{suffix}.csv")))
            .with_files([section_name(id)])
            .replacing(replace);
        PlotFiles::in_every_format(id).added_to(outputs)
    }

    /// Writes the plot in every format that this build has, all numbers as CSV, and the section of the report,
    /// into the panel's `outputs`.
    pub(crate) fn write(self, id: &'static str, origin: &str, mut outputs: Outputs) -> Result<(), FigureError> {
        if let Some(chart) = self.plot.clone().map(Chart::from).or(self.row.clone()) {
            PlotFiles::in_every_format(id).draft_chart(&chart, &mut outputs)?;
        }

        let mut draft_table = |suffix: &str, table: &Table| {
            outputs.draft(&format!("{id}{suffix}.csv"), |path| write_csv(path, table.lines()))
        };
        if let Some(plot) = &self.plot {
            draft_table("", &plot.table())?;
        }
        if let Some(cells) = &self.cells {
            draft_table("-cells", cells)?;
        }
        if let Some(table) = &self.table {
            // The plain name goes to the plotted numbers, if there are any.
            let suffix = if self.plot.is_some() { "-summary" } else { "" };
            draft_table(suffix, table)?;
        }

        draft_section(&mut outputs, self.into_section(id).with_note("Made by", origin))?;
        outputs.commit()?;
        Ok(())
    }

    /// The panel's part of the report, less its picture.
    fn into_section(self, id: &str) -> Section {
        let section = Section::new(id, self.title)
            .with_note("Settings", self.settings)
            .with_note("The paper says", self.paper)
            .with_note(MEASURED, self.measured);
        match self.table {
            Some(table) => section.with_table(table),
            None => section,
        }
    }
}
