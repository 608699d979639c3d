//! `sindex plot`.

use std::path::PathBuf;

use anyhow::ensure;
use serde_json::json;
use sindex_figures::{FigureError, PlotRequest};
use sindex_lab::{FORMAT, Results};
use sindex_report::Format;

use super::Caller;
use super::output::{Output, write_file};

/// Draw the results of a sweep
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  sindex plot study\n  sindex plot study --x delta --y success --group d --format pdf\n  \
    sindex plot study --x d --y steps\n  sindex plot study --threshold overlap_sq=0.25"
)]
pub(super) struct PlotCommand {
    /// The sweep's folder
    folder: PathBuf,
    /// A setting, or step for recorded paths [default: chosen from the grid]
    #[arg(long)]
    x: Option<String>,
    /// overlap_sq, norm, error_sq, loss, steps or success; or a second setting, for a heat map
    #[arg(long)]
    y: Option<String>,
    /// Settings that get a curve for each value [default: all others that vary]
    #[arg(long, value_delimiter = ',')]
    group: Vec<String>,
    /// Plot the x at which a result reaches a level, against ln d, with its fit
    #[arg(long, value_name = "RESULT=LEVEL")]
    threshold: Option<String>,
    /// svg, png or pdf [default: that of --out, else svg and png]
    #[arg(long)]
    format: Option<String>,
    /// The picture's file [default: plot.svg and plot.png in the folder]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

impl PlotCommand {
    pub(super) fn execute(self, caller: Caller) -> anyhow::Result<Output> {
        let ending = self
            .out
            .as_ref()
            .and_then(|out| out.extension())
            .map(|ending| ending.to_string_lossy().to_lowercase());
        let named = self.format.map(|name| name.to_lowercase());
        ensure!(
            named.is_none() || ending.is_none() || named == ending,
            "--format and the ending of --out disagree; leave one out"
        );
        let formats = named
            .or(ending.clone())
            .map(|name| Format::from_extension(&name).map_err(anyhow::Error::msg))
            .transpose()?
            .map_or(vec![Format::Svg, Format::Png], |format| vec![format]);
        let (results, mut request) = (Results::read(&self.folder)?, PlotRequest::default());
        (request.x, request.y, request.group, request.threshold) = (self.x, self.y, self.group, self.threshold);
        let (picture, stem) = (request.draw(&results)?, self.out.unwrap_or(self.folder.join("plot")));
        let mut files = Vec::new();
        for format in formats.into_iter().filter(|_| !caller.is_embedded) {
            let path = if ending.is_some() {
                stem.clone()
            } else {
                stem.with_extension(format.extension())
            };
            write_file(&path, &picture.render(format).map_err(FigureError::from)?)?;
            files.push(path.display().to_string());
        }
        let summary = format!("{}\nWrote {}", picture.caption(), files.join(" and "));
        let mut output = Output::new(
            summary,
            json!({ "format": FORMAT, "caption": picture.caption(), "files": files }),
        );
        let (done, all) = results.progress();
        output
            .notes
            .extend((done < all).then(|| format!("only {done} of {all} trials are finished")));
        output.svg = caller
            .is_embedded
            .then(|| picture.render(Format::Svg))
            .transpose()
            .map_err(FigureError::from)?;
        Ok(output)
    }
}
