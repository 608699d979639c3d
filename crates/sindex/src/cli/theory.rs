//! `sindex theory`.

use serde_json::Value;
use sindex_lab::{THEORY_TABLES, TheoryQuery};
use sindex_report::{Table, significant};

use sindex_figures::theory_plot;

use super::Caller;
use super::output::Output;

fn tables_help() -> String {
    let line = |table: &sindex_lab::TheoryTable| {
        let flags: String = table
            .parameters
            .iter()
            .map(|(name, default)| format!(" --{} {default}", name.replace('_', "-")))
            .collect();
        format!(
            "  {:17} {}\n{}",
            table.name,
            table.help,
            if flags.is_empty() {
                flags
            } else {
                format!("{:19}{flags}\n", "")
            }
        )
    };
    format!(
        "Tables, with their parameters and defaults:\n{}\nA value may be a formula, a list (1,2,4) or a range (first:last:step).\n\n\
         Examples:\n  sindex theory bbp --link hard:8 --delta 1:10:1\n  sindex theory bbp --link quadratic --d 1024 --delta 4\n  \
         sindex theory phases --d 400",
        THEORY_TABLES.iter().map(line).collect::<String>()
    )
}

/// Compute what the mathematics predicts
#[derive(clap::Args)]
#[command(after_help = tables_help(), mut_args(|flag| if flag.is_positional() { flag } else { flag.allow_hyphen_values(true) }))]
pub(super) struct TheoryCommand {
    /// The table to compute
    table: String,
    /// The link [default: hard:8; for optimal-spectral and amp, quadratic]
    #[arg(long)]
    link: Option<String>,
    /// The student's link, for population and descent [default: the teacher's]
    #[arg(long)]
    student: Option<String>,
    /// The standard deviation of the label noise
    #[arg(long)]
    noise: Option<String>,
    /// The link's argument
    #[arg(long)]
    z: Option<String>,
    /// Samples per dimension
    #[arg(long)]
    delta: Option<String>,
    /// Where the density is wanted
    #[arg(long)]
    eigenvalue: Option<String>,
    /// ‖θ‖
    #[arg(long)]
    norm: Option<String>,
    /// The angle between θ and θ*, in radians
    #[arg(long)]
    angle: Option<String>,
    /// Dimension
    #[arg(long)]
    d: Option<String>,
    /// Step size
    #[arg(long)]
    eta: Option<String>,
    /// Steps of population descent
    #[arg(long)]
    steps: Option<String>,
    /// Norm of the start
    #[arg(long)]
    init_radius: Option<String>,
}

fn text(value: &Value) -> String {
    match value {
        Value::Null => "–".into(),
        Value::String(text) => text.clone(),
        other => other
            .as_f64()
            .map_or_else(|| other.to_string(), |number| significant(number, 8)),
    }
}

impl TheoryCommand {
    pub(super) fn execute(self, caller: Caller) -> anyhow::Result<Output> {
        let Self {
            table,
            link,
            student,
            noise,
            z,
            delta,
            eigenvalue,
            norm,
            angle,
            d,
            eta,
            steps,
            init_radius,
        } = self;
        let names = [
            "link",
            "student",
            "noise",
            "z",
            "delta",
            "eigenvalue",
            "norm",
            "angle",
            "d",
            "eta",
            "steps",
            "init_radius",
        ];
        let values = [
            link,
            student,
            noise,
            z,
            delta,
            eigenvalue,
            norm,
            angle,
            d,
            eta,
            steps,
            init_radius,
        ];
        let mut given = names
            .into_iter()
            .zip(values)
            .filter_map(|(name, value)| Some((name, value?)));
        let found = given
            .try_fold(TheoryQuery::new(&table)?, |query, (name, value)| {
                query.with(name, value)
            })?
            .execute(caller.control)?;
        let plot = caller.is_embedded.then(|| theory_plot(&table, &found)).flatten();
        let mut output = if let [row] = &found.rows[..] {
            Output::new(
                row.iter()
                    .map(|(name, value)| format!("{name:21}{}\n", text(value)))
                    .collect(),
                row.clone().into(),
            )
        } else {
            let mut table = Table::new(found.rows.iter().take(1).flat_map(|row| row.keys()));
            found.rows.iter().for_each(|row| table.push(row.values().map(text)));
            Output::new(table.to_string(), found.rows.into())
        };
        output.notes = found.notes;
        output.attach_plot(plot.as_ref())?;
        Ok(output)
    }
}
