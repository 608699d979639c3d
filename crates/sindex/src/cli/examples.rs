//! What follows the flags in a command's help.

use sindex_lab::{THEORY_TABLES, TheoryTable};

pub(super) const CHECK: &str = "\
A verdict is on the conclusion; whether the hypotheses are met is stated apart. \
A violation counts against the paper, and gives the exit status 1, only if they are.

Examples:
  sindex check --quick
  sindex check --claim lem-d.7 --d 1024
  sindex check --claim prop-d.14 --link hard:16 --delta 20";

pub(super) const PREDICT: &str = "\
Examples:
  sindex predict fit new.csv
  sindex predict fit/fit.json new.csv --drop-missing --out predicted";

pub(super) const FIT: &str = "\
The exit status is 1 if the verdict is `failed`.

Examples:
  sindex fit harvest.csv --out fit
  sindex fit harvest.csv --link linear --robust
  sindex fit claims.xlsx --target claims --exposure years --categorical zone
  sindex fit intensities.csv --out fit
  sindex fit X.npy y.npy --link hard:auto --offset
  sindex fit train.csv --target counts --predict new.csv
  sindex fit frames.tif --masks masks.npy --family poisson --out picture
  sindex fit patterns.npy speckles.npy --complex --out matrix";

pub(super) const GROWTH: &str = "\
The gain is G(t) = m(t)/m(0) for an overlap m(0) near 0. A random start has escaped by the time that G is about √d.

Examples:
  sindex growth --delta 6
  sindex growth --delta 2:6:1 --steps 256 --out growth
  sindex growth --link smooth:8 --eta 0.02 --delta 4,8";

pub(super) const PLOT: &str = "\
Examples:
  sindex plot study
  sindex plot study --x delta --y success --group d --format pdf
  sindex plot study --x d --y steps --fit power
  sindex plot study --x 'delta/ln(d)' --size 3.4x2.6 --out collapse.pdf
  sindex plot study --threshold overlap_sq=0.25";

pub(super) const RUN: &str = "\
Examples:
  sindex run --d 512 --out run
  sindex run --loss correlation --delta 6 --trials 16 --stop settled
  sindex run --link smooth:8 --observe hessian --record-every log --out watched
  sindex run --d inf --delta 4 --loss correlation --init overlap:0.2 --steps 200
  sindex run --data problem.npz --eta 0.01 --init-radius 'd^-15'
  sindex run --link 'z1*z2' --student quadratic --width 4 --readout alternating";

pub(super) const SAMPLE: &str = "\
Examples:
  sindex sample --link hard:8 --d 64 --delta 10 --seed 1 --out problem.npz
  sindex sample --link quadratic --d 200 --delta 2 --noise 0.1 --out noisy.npz";

pub(super) const SPECTRUM: &str = "\
The training flags matter only for a matrix that depends on θ.

Examples:
  sindex spectrum --d 1024 --delta 4 --trials 4
  sindex spectrum --d 512 --all --out spectrum
  sindex spectrum --link smooth:8 --loss correlation --steps 60 --along 5
  sindex spectrum --d 128 --delta 2 --matrix hessian --lowest 4";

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

pub(super) fn theory() -> String {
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
        text += format!(" --{} {default}", name.replace('_', "-")).trim_end();
    }
    text + "\n"
}
