//! `sindex theory`.

use clap::Arg;
use sindex_lab::{Control, Registry, THEORY_TABLES, TheoryTable};

use crate::cli::output::{Failure, Output};
use crate::commands::TheoryCommand;

/// Characters given to a table's name in the help.
const NAME_WIDTH: usize = 17;

const AFTER_TABLES: &str = "\
A value may be a formula, a list (1,2,4) or a range (first:last:step).

Examples:
  sindex theory bbp --link hard:8 --delta 1:10:1
  sindex theory bbp --link quadratic --d 1024 --delta 4
  sindex theory phases --d 400
  sindex theory amp --complex
  sindex theory threshold --link 'z1*z2'";

/// Compute what the mathematics predicts
#[derive(clap::Args)]
#[command(after_help = after_help(), mut_args(allow_negative_values))]
pub(super) struct TheoryFlags {
    /// The table to compute
    table: String,

    /// The link, or for threshold and saad-solla a teacher in z1, z2, … [default: hard:8; for optimal-spectral and amp,
    /// quadratic; for saad-solla, a committee of two]
    #[arg(long)]
    link: Option<String>,

    /// The student's link, for population, descent and saad-solla [default: the teacher's, else erf(z/sqrt(2))]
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

    /// The student's neurons [default: as many as the teacher has indices]
    #[arg(long)]
    width: Option<String>,

    /// Their output weights: one number, or alternating [default: 1]
    #[arg(long)]
    readout: Option<String>,

    /// The readout's step, times d
    #[arg(long)]
    eta_readout: Option<String>,

    /// The cosine of each neuron with its direction, at the start
    #[arg(long)]
    overlap: Option<String>,

    /// Samples per dimension, along one pass
    #[arg(long)]
    time: Option<String>,

    /// For amp: X and θ* are complex
    #[arg(long)]
    complex: bool,
}

impl TheoryFlags {
    pub(super) fn execute(self, registry: &Registry, control: &Control) -> Result<Output, Failure> {
        let parameters = [
            ("link", self.link),
            ("student", self.student),
            ("noise", self.noise),
            ("z", self.z),
            ("delta", self.delta),
            ("eigenvalue", self.eigenvalue),
            ("norm", self.norm),
            ("angle", self.angle),
            ("d", self.d),
            ("eta", self.eta),
            ("steps", self.steps),
            ("init_radius", self.init_radius),
            ("width", self.width),
            ("readout", self.readout),
            ("eta_readout", self.eta_readout),
            ("overlap", self.overlap),
            ("time", self.time),
            ("complex", self.complex.then(|| true.to_string())),
        ];

        let mut command = TheoryCommand::new(&self.table)?.with_registry(registry);
        for (key, value) in parameters {
            if let Some(value) = value {
                command = command.with(key, value)?;
            }
        }
        Ok(Output::new(command.execute(control)?))
    }
}

fn allow_negative_values(argument: Arg) -> Arg {
    let takes_value = !argument.is_positional() && argument.get_action().takes_values();
    argument.allow_hyphen_values(takes_value)
}

fn after_help() -> String {
    let tables: String = THEORY_TABLES.iter().map(describe_table).collect();
    format!("Tables, with their parameters and defaults:\n{tables}\n{AFTER_TABLES}")
}

/// A line on what the table holds, and under it one with its flags.
fn describe_table(table: &TheoryTable) -> String {
    let mut text = format!("  {:NAME_WIDTH$} {}\n", table.name, table.help);
    if table.parameters.is_empty() {
        return text;
    }

    text += &format!("  {:NAME_WIDTH$}", "");
    for (name, default) in table.parameters {
        text += &format!(" --{} {default}", name.replace('_', "-"));
    }
    text + "\n"
}
