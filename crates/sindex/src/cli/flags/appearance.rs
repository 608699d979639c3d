//! The flags that set how a picture looks.

use sindex_report::Appearance;

use crate::commands::CommandError;

#[derive(clap::Args)]
#[command(next_help_heading = "Picture")]
pub(crate) struct AppearanceFlags {
    /// The title; an empty one leaves it out
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    title: Option<String>,

    /// The label of the horizontal axis
    #[arg(long, alias = "x-label", value_name = "TEXT", allow_hyphen_values = true)]
    xlabel: Option<String>,

    /// The label of the vertical axis
    #[arg(long, alias = "y-label", value_name = "TEXT", allow_hyphen_values = true)]
    ylabel: Option<String>,

    /// Width and height in inches, as 3.4x2.6 for a journal's column
    #[arg(long, value_name = "WxH")]
    size: Option<String>,

    /// The size of the text [default: 8 with --size, else 11]
    #[arg(long, value_name = "POINTS")]
    font_size: Option<String>,

    /// The ends of the horizontal axis; either may be left empty
    #[arg(long, value_name = "LOW,HIGH", allow_hyphen_values = true)]
    xlim: Option<String>,

    /// The ends of the vertical axis
    #[arg(long, value_name = "LOW,HIGH", allow_hyphen_values = true)]
    ylim: Option<String>,

    /// linear or log
    #[arg(long, value_name = "SCALE")]
    xscale: Option<String>,

    /// linear or log
    #[arg(long, value_name = "SCALE")]
    yscale: Option<String>,
}

impl AppearanceFlags {
    pub(crate) fn into_appearance(self) -> Result<Appearance, CommandError> {
        let flags = [
            ("title", self.title),
            ("xlabel", self.xlabel),
            ("ylabel", self.ylabel),
            ("size", self.size),
            ("font_size", self.font_size),
            ("xlim", self.xlim),
            ("ylim", self.ylim),
            ("xscale", self.xscale),
            ("yscale", self.yscale),
        ];
        let mut given = flags.into_iter().filter_map(|(key, value)| Some((key, value?)));
        Ok(given.try_fold(Appearance::new(), |appearance, (key, value)| {
            appearance.with(key, value)
        })?)
    }
}
