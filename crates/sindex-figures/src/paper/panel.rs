//! One finished panel, and its files.

use std::path::Path;

use sindex_io::write_csv;
use sindex_report::{Format, Plot, Section, Table};

use crate::error::FigureError;
use crate::plots::files::write_in_format;

/// What a figure shows and says.
#[derive(Default)]
pub(crate) struct Panel {
    pub(crate) title: String,
    pub(crate) plot: Option<Plot>,
    /// What was run, and how it is drawn.
    pub(crate) settings: String,
    /// What the paper says.
    pub(crate) paper: String,
    /// What was found.
    pub(crate) measured: String,
    /// Shown in the report, and saved beside the plotted numbers.
    pub(crate) table: Option<Table>,
    /// The cells that were run, saved but not shown.
    pub(crate) cells: Option<Table>,
}

impl Panel {
    /// Writes the plot in every format that this build has, and all numbers as CSV.
    pub(crate) fn write(&self, id: &str, folder: &Path) -> Result<(), FigureError> {
        let write_table =
            |suffix: &str, table: &Table| write_csv(&folder.join(format!("{id}{suffix}.csv")), table.lines());

        if let Some(plot) = &self.plot {
            for &format in Format::available() {
                write_in_format(plot, &folder.join(id), format)?;
            }
            write_table("", &plot.table())?;
        }
        if let Some(cells) = &self.cells {
            write_table("-cells", cells)?;
        }
        if let Some(table) = &self.table {
            // The plain name goes to the plotted numbers, if there are any.
            let suffix = if self.plot.is_some() { "-summary" } else { "" };
            write_table(suffix, table)?;
        }
        Ok(())
    }

    /// The panel's part of the report, less its picture.
    pub(crate) fn into_section(self, id: &str) -> Section {
        let section = Section::new(id, self.title)
            .with_note("Settings", self.settings)
            .with_note("The paper says", self.paper)
            .with_note("Measured", self.measured);
        match self.table {
            Some(table) => section.with_table(table),
            None => section,
        }
    }
}
