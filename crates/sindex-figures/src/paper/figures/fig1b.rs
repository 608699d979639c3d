//! Figure 1(b): the final overlap against δ, with the truncated link, and from which δ its curves collapse.

use sindex_lab::stats::Estimate;
use sindex_report::Table;

use crate::error::FigureError;
use crate::paper::figure::Figure;
use crate::paper::panel::Panel;
use crate::paper::shared::sphere::{describe, overlap_plot, overlap_slope, quote_overlaps};
use crate::paper::shared::verdict::Reproduced;
use crate::paper::sources::context::Context;
use crate::reduce::group::distinct;
use crate::reduce::words::bracketed;

pub(crate) const FIGURE: Figure = Figure::new("fig1b", draw).reading(&[TRUNCATED, QUADRATIC]);

const TRUNCATED: &str = "fig1b";
const QUADRATIC: &str = "fig1a";
/// The curves collapse where they spread by less than this share of the quadratic link's spread.
const MOST_SPREAD: f64 = 0.5;
/// The paper's “mostly” is taken to be from the middle of its range of δ.
const LATEST_COLLAPSE: f64 = 6.0;

const RULE: &str = "The spread at a δ is the size of the slope of the mean overlap² in ln d, over the d that both links have. \
    The curves collapse there if it is clearly less than half the quadratic link's, and spread if it is clearly more. The \
    figure reproduces if they collapse at every δ from 6, the middle of the range, and does not if they spread at one.";
const PAPER: &str = "The curves of different d mostly collapse, except at small δ, which suggests a threshold that \
    does not grow with d.";

/// The slopes in ln d of both links' mean overlap², at one δ.
struct Spreads {
    delta: f64,
    truncated: Estimate,
    quadratic: Estimate,
}

impl Spreads {
    /// By how much the truncated link's spread is less than what counts as a collapse.
    fn margin(&self) -> Estimate {
        let half_width = |slope: Estimate| slope.high - slope.value;
        Estimate::around(
            MOST_SPREAD * self.quadratic.value.abs() - self.truncated.value.abs(),
            half_width(self.truncated).hypot(MOST_SPREAD * half_width(self.quadratic)),
        )
    }

    fn collapse(&self) -> Reproduced {
        Reproduced::if_positive([Some(self.margin())].into_iter())
    }
}

fn draw(context: &Context) -> Result<Panel, FigureError> {
    let (truncated, quadratic) = (context.results(TRUNCATED)?, context.results(QUADRATIC)?);
    let is_shared = |d: usize| {
        [&truncated, &quadratic]
            .iter()
            .all(|of| of.cells.iter().any(|cell| cell.settings.d == d))
    };
    let spreads_at = |delta: f64| {
        Some(Spreads {
            delta,
            truncated: overlap_slope(&truncated, delta, is_shared)?,
            quadratic: overlap_slope(&quadratic, delta, is_shared)?,
        })
    };
    let deltas = distinct(truncated.cells.iter().map(|cell| cell.settings.delta));
    let spreads: Vec<Spreads> = deltas.into_iter().filter_map(spreads_at).collect();

    Ok(Panel {
        title: "Figure 1(b): overlap against δ, truncated link".into(),
        plot: Some(overlap_plot("Truncated link min(z², 8)", &truncated)),
        settings: format!("{} {RULE}", describe(&truncated)),
        paper: PAPER.into(),
        measured: format!("{} {}", judge(&spreads), quote_overlaps(&truncated)),
        table: Some(table(&spreads)),
        ..Panel::default()
    })
}

fn table(spreads: &[Spreads]) -> Table {
    let mut table = Table::new(["δ", "slope, truncated", "slope, quadratic", "curves"]);
    for at in spreads {
        let curves = match at.collapse() {
            Reproduced::Yes => "collapse",
            Reproduced::Undecided => "undecided",
            Reproduced::No => "spread",
        };
        table.push([
            at.delta.to_string(),
            bracketed(at.truncated),
            bracketed(at.quadratic),
            curves.into(),
        ]);
    }
    table
}

/// `spreads` are in increasing δ.
fn judge(spreads: &[Spreads]) -> String {
    let late = spreads.iter().filter(|at| at.delta >= LATEST_COLLAPSE);
    let verdict = Reproduced::if_positive(late.map(|at| Some(at.margin())));

    let collapsed = spreads.iter().rev().take_while(|at| at.collapse() == Reproduced::Yes);
    let from = collapsed.last().map_or("are not seen to collapse".into(), |at| {
        format!("collapse from δ = {}", at.delta)
    });
    let last_spread = spreads.iter().rfind(|at| at.collapse() == Reproduced::No);
    let up_to = last_spread.map(|at| format!(", and still spread at δ = {}", at.delta));
    format!(
        "Figure 1(b), in which the truncated link needs about the same δ in every dimension, {verdict}: its curves {from}{}.",
        up_to.unwrap_or_default()
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn curves_that_spread_as_the_quadratic_links_do_not_reproduce() {
        let judged = |slopes: [f64; 3], error: f64| {
            let at = |(delta, slope)| Spreads {
                delta,
                truncated: Estimate::around(slope, error),
                quadratic: Estimate::around(-0.1, error),
            };
            judge(&Vec::from_iter([2.0, 6.0, 10.0].into_iter().zip(slopes).map(at)))
        };
        assert!(
            judged([-0.1, 0.0, 0.01], 0.01)
                .contains("reproduces: its curves collapse from δ = 6, and still spread at δ = 2")
        );
        assert!(judged([-0.1, -0.1, 0.0], 0.01).contains("does not reproduce"));
        assert!(judged([0.0, 0.0, 0.1], 0.01).contains("does not reproduce: its curves are not seen"));
        assert!(judged([0.0; 3], 0.1).contains("undecided"));
    }
}
