//! The gain of a vanishing overlap, at d = ∞.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::{Map, Value, json};
use sindex_figures::{PlotFiles, font_warning, gain_plot};
use sindex_io::{Outputs, write_csv};
use sindex_lab::{CurveEnd, FORMAT, Gain, GainSeries, GainStudy, Precision};
use sindex_report::{Plot, Table};

use crate::commands::common::context::Context;
use crate::commands::common::fields::path;
use crate::commands::common::files::claim_folder;
use crate::commands::common::keywords::Keywords;
use crate::commands::common::keywords::group::OfGain;
use crate::commands::common::text::{exact, rounded};
use crate::commands::error::CommandError;
use crate::commands::outcome::Outcome;

const PLOT: PlotFiles = PlotFiles::new("growth");
const TABLE_FILE: &str = "growth.csv";
const JSON_FILE: &str = "growth.json";
const COLUMNS: [&str; 7] = ["delta", "step", "gain", "gain_se", "exponent", "exponent_se", "bias"];

/// Finds G(t) = m(t)/m(0) for descent from a vanishing overlap: `sindex growth`.
#[derive(Debug, Default, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default, deny_unknown_fields)]
#[allow(
    rustdoc::broken_intra_doc_links,
    reason = "the fields' comments are the program's help"
)]
pub struct GrowthRequest {
    /// Rows of each trial; more lower both error and bias [default: from 1e5 to 4e5, by steps and delta]
    #[cfg_attr(feature = "cli", arg(long, value_name = "N", allow_hyphen_values = true))]
    pub rows: Option<String>,

    /// Write growth.csv, growth.json and a plot here
    #[cfg_attr(feature = "cli", arg(long, value_name = "DIR"))]
    #[serde(deserialize_with = "path")]
    pub out: Option<PathBuf>,

    /// Replace any file in the way but an input
    #[cfg_attr(feature = "cli", arg(long))]
    pub force: bool,

    /// The settings, by name
    #[cfg_attr(feature = "cli", command(flatten))]
    pub settings: Keywords<OfGain>,
}

impl GrowthRequest {
    /// Runs every trial at every δ.
    pub fn execute(self, context: &Context) -> Result<GrowthOutcome, CommandError> {
        let mut study = GainStudy::new(&context.settings(&self.settings)?)?;
        if let Some(rows) = &self.rows {
            study = study.with_rows(rows)?;
        }
        // A study that is refused should leave no folder behind.
        study.check()?;
        let claim = |folder| claim_folder(outputs(folder), &[], self.force);
        let outputs = self.out.as_deref().map(claim).transpose()?;

        let mut outcome = GrowthOutcome {
            series: study.execute(context.control)?,
            settings: study.settings(),
            folder_notes: Vec::new(),
        };
        if let Some(outputs) = outputs {
            outcome.write(outputs)?;
        }
        Ok(outcome)
    }
}

fn outputs(folder: &Path) -> Outputs {
    PLOT.added_to(Outputs::new(folder, "growth").with_files([JSON_FILE, TABLE_FILE]))
}

/// The gain at each δ.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct GrowthOutcome {
    /// One series for each δ.
    pub series: Vec<GainSeries>,
    settings: Map<String, Value>,
    folder_notes: Vec<String>,
}

impl GrowthOutcome {
    /// G against the steps, on logarithmic axes.
    pub fn plot(&self) -> Plot {
        gain_plot(&format!("The gain at d = ∞, {}", self.problem()), &self.series)
    }

    fn problem(&self) -> String {
        let word = |key: &str| self.settings.get(key).and_then(Value::as_str).unwrap_or_default();
        let mut parts = vec![word("link").to_string()];
        if word("student") != word("link") {
            parts.push(format!("student {}", word("student")));
        }
        if let Some(eta) = self.settings.get("eta") {
            parts.push(format!("η = {}", rounded(eta.as_f64())));
        }
        parts.join(", ")
    }

    fn gains(&self) -> Vec<Gain> {
        self.series.iter().flat_map(GainSeries::table).collect()
    }

    /// The gains, with numbers as `spell` writes them.
    fn table(&self, spell: fn(Option<f64>) -> String) -> Table {
        let mut table = Table::new(COLUMNS);
        for row in self.gains() {
            let numbers = [
                Some(row.gain),
                row.gain_se,
                row.exponent,
                row.exponent_se,
                Some(row.bias),
            ];
            let place = [row.delta.to_string(), row.step.to_string()];
            table.push(place.into_iter().chain(numbers.map(spell)));
        }
        table
    }

    fn write(&mut self, mut outputs: Outputs) -> Result<(), CommandError> {
        let plot = self.plot();
        PLOT.draft(&plot, &mut outputs)?;

        outputs.draft(TABLE_FILE, |path| write_csv(path, self.table(exact).lines()))?;
        let json = format!("{:#}\n", self.to_json());
        outputs.draft_bytes(JSON_FILE, json.as_bytes())?;

        self.folder_notes = outputs.commit()?;
        self.folder_notes.extend(font_warning(&plot));
        Ok(())
    }
}

impl Outcome for GrowthOutcome {
    fn summary(&self) -> String {
        let legend = "The exponent is log₂ G(t)/G(t/2). The bias, of ln G from finitely many rows, has been removed.";
        format!(
            "The gain at d = ∞ for {}\n\n{}\n{legend}",
            self.problem(),
            self.table(rounded)
        )
    }

    fn to_json(&self) -> Value {
        let curve = |series: &GainSeries| {
            json!({
                "delta": series.delta,
                "rows": series.rows,
                "precision": series.precision.to_string(),
                "last_step": series.last_step(),
                "breakdown": series.end,
            })
        };
        let curves: Vec<Value> = self.series.iter().map(curve).collect();
        json!({ "format": FORMAT, "settings": self.settings, "gains": self.gains(), "curves": curves })
    }

    fn notes(&self) -> Vec<String> {
        let mut notes: Vec<String> = self.series.iter().filter_map(early_end).collect();
        if self.settings.get("trials").is_some_and(|trials| trials == 1) {
            notes.push("one trial gives no errors; set `trials` to 4 or more".into());
        }
        notes.extend_from_slice(&self.folder_notes);
        notes
    }

    fn is_failure(&self) -> bool {
        self.series.iter().all(|series| series.last_step() == 0)
    }
}

fn early_end(series: &GainSeries) -> Option<String> {
    let (end, delta, last) = (series.end?, series.delta, series.last_step());
    let mut note = format!("at δ = {delta} the estimate breaks down after step {last}, where the curve ends: {end}");
    if end == CurveEnd::Rounding && series.precision == Precision::F32 {
        note += "; the precision f64 goes further";
    }
    Some(note)
}
