//! Computing and drawing the figures.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde_json::{Value, json};
use sindex_data::{FreeMemory, OutOfMemory};
use sindex_figures::{Reproduction, StoredSweep};
use sindex_io::Replace;
use sindex_lab::{CellPlan, Control, FORMAT, LabError, Shard};

use crate::commands::common::files::make_folder;
use crate::commands::common::scale::ScaleRequest;
use crate::commands::error::CommandError;
use crate::commands::outcome::Outcome;
use crate::commands::plan::{Plan, Status};
use crate::commands::slurm::cluster::Cluster;
use crate::commands::slurm::scripts::{Scripts, ShardedWork};
use crate::commands::slurm::submission::Submission;
use crate::commands::slurm::words::{absolute, scale_flag};
use crate::experiments::EXPERIMENTS;

/// Characters given to a panel's id in the summary.
const ID_WIDTH: usize = 22;

/// Makes figures with an HTML report, or plans or submits their sweeps: `sindex reproduce`.
#[derive(Debug, Default)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
pub struct ReproduceRequest {
    /// The [names](sindex_figures::figure_names) of the figures; none stands for the paper's
    #[cfg_attr(feature = "cli", arg(value_name = "FIGURE", help = format!("Any of {} [default: paper]", sindex_figures::figure_names().join(", "))))]
    pub figures: Vec<String>,

    /// The size of the experiments
    #[cfg_attr(feature = "cli", command(flatten))]
    pub scale: ScaleRequest,

    /// The folder for pictures, tables and index.html. Trials already there are reused
    #[cfg_attr(feature = "cli", arg(long, value_name = "DIR", default_value = "results"))]
    pub out: PathBuf,

    /// Replace any file in the way but an input
    #[cfg_attr(feature = "cli", arg(long))]
    pub force: bool,

    /// The commit that this program was built from, for each panel to record
    #[cfg_attr(feature = "cli", arg(skip))]
    pub commit: Option<String>,
}

impl ReproduceRequest {
    /// Computes what is missing, and draws the figures.
    pub fn execute(&self, control: &Control) -> Result<ReproduceOutcome, CommandError> {
        // An unknown name should leave no folder behind.
        let workload = self.workload()?;
        let (left, damage) = workload.cells_left()?;
        workload.check_memory(&left)?;
        make_folder(&self.out)?;

        Ok(ReproduceOutcome {
            panels: self.reproduction()?.make(&self.names(), control)?,
            report: self.out.join("index.html"),
            damage,
        })
    }

    /// Computes one shard of the figures' sweeps, and draws nothing.
    pub fn execute_shard(&self, shard: Shard, control: &Control) -> Result<Status, CommandError> {
        let workload = self.workload()?;
        let (_, damage) = workload.cells_left()?;
        workload.execute(shard, control)?;
        self.reproduction()?.execute_tasks(&self.names(), shard, control)?;

        // Damage that this shard has made up for is told too.
        let mut status = self.status()?;
        status.caveats = damage;
        Ok(status)
    }

    /// What the figures' sweeps still cost. Nothing is written.
    pub fn plan(&self) -> Result<Plan, CommandError> {
        Ok(self.workload()?.plan()?)
    }

    /// How much of the figures' sweeps is done. Nothing is written.
    pub fn status(&self) -> Result<Status, CommandError> {
        Ok(self.workload()?.status()?)
    }

    /// The jobs that [`ReproduceRequest::submit`] would submit. Nothing is written.
    pub fn scripts(&self, cluster: &Cluster) -> Result<Scripts, CommandError> {
        let missing_shards = self.workload()?.missing_shards(cluster.shard_count())?;

        let mut arguments = vec!["reproduce".into(), "--out".into(), absolute(&self.out)?];
        arguments.extend_from_slice(&self.figures);
        arguments.extend(scale_flag(self.scale.scale()?));
        arguments.extend(self.force.then(|| "--force".into()));

        let work = ShardedWork {
            arguments,
            // Without a shard, the same command finds its trials done and draws.
            merge_flags: "",
            missing_shards,
            folder: &self.out,
        };
        Ok(Scripts::new(cluster, work)?)
    }

    /// Submits what is missing to Slurm, with a last job that draws the figures.
    pub fn submit(&self, cluster: &Cluster) -> Result<Submission, CommandError> {
        self.reproduction()?.check_folder(&self.names())?;
        self.scripts(cluster)?.submit()
    }

    fn names(&self) -> Vec<&str> {
        self.figures.iter().map(String::as_str).collect()
    }

    fn reproduction(&self) -> Result<Reproduction<'_>, LabError> {
        Ok(Reproduction::new(EXPERIMENTS, &self.out)
            .with_scale(self.scale.scale()?)
            .replacing(Replace::forced_if(self.force))
            .with_commit(self.commit.as_deref()))
    }

    fn workload(&self) -> Result<Workload, CommandError> {
        Ok(Workload {
            parts: self.reproduction()?.sweeps(&self.names())?,
            tasks: self.reproduction()?.finished_tasks(&self.names())?,
        })
    }
}

/// All that some figures need computed.
///
/// Shard i of the workload is shard i + k of its sweep number k, so that the largest jobs of the sweeps fall apart.
struct Workload {
    parts: Vec<StoredSweep>,
    /// Whether each task, which is a batch of fits or of spectra, is finished. They are dealt to the shards in turn.
    tasks: Vec<bool>,
}

impl Workload {
    fn execute(&self, shard: Shard, control: &Control) -> Result<(), LabError> {
        for part in &self.parts {
            part.sweep.check_tables(&part.folder)?;
        }
        for (offset, part) in self.parts.iter().enumerate() {
            part.sweep.execute_shard(&part.folder, shard.rotated(offset), control)?;
        }
        Ok(())
    }

    /// Each sweep checks its own memory too, but the largest may come hours after the first.
    fn check_memory(&self, left: &[CellPlan]) -> Result<(), OutOfMemory> {
        let to_run = left.iter().filter(|cell| cell.remaining > 0);
        let Some(largest) = to_run.max_by(|a, b| a.memory.total_cmp(&b.memory)) else {
            return Ok(());
        };

        FreeMemory::now().check(largest.memory, || {
            let experiment = largest.label.as_deref().unwrap_or_default();
            let d = largest.settings.d;
            format!("that is for {experiment} at d = {d}; choose other figures or a smaller scale, such as ⟦quick⟧")
        })
    }

    fn missing_shards(&self, count: usize) -> Result<Vec<usize>, LabError> {
        let mut missing: BTreeSet<usize> = self.missing_tasks().map(|task| task % count).collect();
        for (offset, part) in self.parts.iter().enumerate() {
            let rotate_back = |shard: usize| (shard + count - offset % count) % count;
            let of_sweep = part.sweep.unfinished_shards(&part.folder, count)?;
            missing.extend(of_sweep.into_iter().map(rotate_back));
        }
        Ok(missing.into_iter().collect())
    }

    fn plan(&self) -> Result<Plan, LabError> {
        let (left, damage) = self.cells_left()?;
        let mut plan = Plan::new(left);
        plan.caveats = damage;
        match self.missing_tasks().count() {
            0 => {}
            tasks => plan
                .caveats
                .push(format!("{tasks} batches of fits or spectra are to be run too")),
        }
        Ok(plan)
    }

    fn status(&self) -> Result<Status, LabError> {
        let mut from_scratch = Vec::new();
        for part in &self.parts {
            from_scratch.extend(part.sweep.plan(None)?);
        }

        let (left, damage) = self.cells_left()?;
        let mut status = Status::new(&from_scratch, &left);
        status.caveats = damage;

        // A task counts as a cell of one trial.
        let missing = self.missing_tasks().count();
        status.trials += self.tasks.len();
        status.remaining += missing;
        status.unfinished_cells += missing;
        Ok(status)
    }

    /// What each cell still costs, labelled by its experiment; and notes on damaged records.
    fn cells_left(&self) -> Result<(Vec<CellPlan>, Vec<String>), LabError> {
        let mut cells = Vec::new();
        let mut damage = Vec::new();
        for part in &self.parts {
            let (plan, note) = part.sweep.plan_with_note(&part.folder)?;
            damage.extend(note);
            for mut cell in plan {
                cell.label = Some(part.experiment.into());
                cells.push(cell);
            }
        }
        Ok((cells, damage))
    }

    fn missing_tasks(&self) -> impl Iterator<Item = usize> {
        (0..self.tasks.len()).filter(|&task| !self.tasks[task])
    }
}

/// The figures that were made.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct ReproduceOutcome {
    /// The id and title of each panel.
    pub panels: Vec<(&'static str, String)>,
    /// The page that shows them.
    pub report: PathBuf,
    damage: Vec<String>,
}

impl Outcome for ReproduceOutcome {
    fn summary(&self) -> String {
        let mut text = String::new();
        for (id, title) in &self.panels {
            text += &format!("{id:ID_WIDTH$} {title}\n");
        }
        text + &format!("\nOpen {}", self.report.display())
    }

    fn to_json(&self) -> Value {
        let ids: Vec<&str> = self.panels.iter().map(|&(id, _)| id).collect();
        json!({ "format": FORMAT, "figures": ids, "report": self.report.display().to_string() })
    }

    fn notes(&self) -> Vec<String> {
        self.damage.clone()
    }
}
