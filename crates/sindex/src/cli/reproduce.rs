//! `sindex reproduce`.

use std::path::PathBuf;

use serde_json::json;
use sindex_figures::{Reproduction, StoredSweep, figure_names};
use sindex_lab::{CellPlan, FORMAT, LabError};

use super::Caller;
use super::flags::ScaleFlags;
use super::output::{Output, prepare_folder};
use super::plan;
use super::slurm::{WorkFlags, absolute};

/// The cells of some sweeps, labelled by their experiments; with `is_resumed`, less what is done.
fn plans(sweeps: &[StoredSweep], is_resumed: bool) -> Result<Vec<CellPlan>, LabError> {
    let mut all = Vec::new();
    for StoredSweep {
        experiment,
        sweep,
        folder,
        ..
    } in sweeps
    {
        for mut plan in sweep.plan(is_resumed.then_some(folder))? {
            plan.label = Some(experiment.to_string());
            all.push(plan);
        }
    }
    Ok(all)
}

/// Compute and draw figures, with an HTML report
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  sindex reproduce\n  sindex reproduce fig1b --quick\n  sindex reproduce all --out figures"
)]
pub(super) struct ReproduceCommand {
    #[arg(value_name = "FIGURE", help = format!("Any of {} [default: paper]", figure_names().join(", ")))]
    figures: Vec<String>,
    #[command(flatten)]
    scale: ScaleFlags,
    /// The folder for pictures, tables and index.html. Trials already there are reused
    #[arg(long, value_name = "DIR", default_value = "results")]
    out: PathBuf,
    #[command(flatten)]
    work: WorkFlags,
}

impl ReproduceCommand {
    pub(super) fn execute(self, Caller { control, .. }: Caller) -> anyhow::Result<Output> {
        let names: Vec<&str> = self.figures.iter().map(String::as_str).collect();
        let reproduction = Reproduction::new(crate::EXPERIMENTS, &self.out).with_scale(self.scale.scale());
        let (mut sweeps, searches) = (reproduction.sweeps(&names)?, reproduction.search_cells(&names)?);
        let note = (!searches.is_empty())
            .then(|| "this counts every cell of the searches; on one machine only about half are run".to_string());
        sweeps.extend(searches);
        if let Some(count) = self.work.slurm.map(|count| count as usize) {
            let mut shards = std::collections::BTreeSet::new();
            for (turn, StoredSweep { sweep, folder, .. }) in sweeps.iter().enumerate() {
                shards.extend(
                    sweep
                        .unfinished_shards(folder, count)?
                        .into_iter()
                        .map(|shard| (shard + count - turn % count) % count),
                );
            }
            let arguments = [
                vec!["reproduce".into(), "--out".into(), absolute(&self.out)?],
                self.figures.clone(),
                self.scale.words(),
            ]
            .concat();
            return self.work.submit(&arguments, &[], &Vec::from_iter(shards), &self.out);
        } else if let Some(shard) = self.work.shard {
            for (turn, StoredSweep { sweep, folder, .. }) in sweeps.iter().enumerate() {
                sweep.execute(folder, shard.rotated(turn), control)?;
            }
        }
        if self.work.dry_run || self.work.status || self.work.shard.is_some() {
            let left = plans(&sweeps, true)?;
            let mut output = if self.work.dry_run {
                plan::dry_run(&left)
            } else {
                plan::status(&plans(&sweeps, false)?, &left)
            };
            output.notes.extend(note);
            return Ok(output);
        }
        prepare_folder(&self.out)?;
        let panels = reproduction.make(&names, control)?;
        let report = self.out.join("index.html").display().to_string();
        let summary: String = panels.iter().map(|(id, title)| format!("{id:22} {title}\n")).collect();
        let ids: Vec<&str> = panels.iter().map(|&(id, _)| id).collect();
        Ok(Output::new(
            format!("{summary}\nOpen {report}"),
            json!({ "format": FORMAT, "figures": ids, "report": report }),
        ))
    }
}
