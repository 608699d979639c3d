//! `--quick` and `--full`.

use sindex_lab::Scale;

#[derive(clap::Args)]
pub(crate) struct ScaleFlags {
    /// Smaller dimensions and fewer trials, for a first look
    #[arg(long, conflicts_with = "full")]
    quick: bool,

    /// Larger dimensions and more trials
    #[arg(long)]
    full: bool,
}

impl ScaleFlags {
    pub(crate) fn scale(&self) -> Scale {
        match (self.quick, self.full) {
            (true, _) => Scale::Quick,
            (_, true) => Scale::Full,
            _ => Scale::Standard,
        }
    }
}
