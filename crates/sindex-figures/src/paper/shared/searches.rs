//! The thresholds of some searches, against another setting.

use sindex_lab::Threshold;
use sindex_report::Plot;

use crate::paper::shared::dimensions::color_of;
use crate::reduce::group::group_by;
use crate::reduce::log_fits::SortedPoints;
use crate::reduce::needed::Needed;

/// Adds a curve for each d, with each search at `x`.
pub(crate) fn curve_for_each_d(plot: &mut Plot, searches: &[Threshold], x: impl Fn(&Threshold) -> f64) {
    for (d, searches) in group_by(searches, |search| search.point.settings.d) {
        let points = searches
            .into_iter()
            .filter_map(|search| Some((x(search), Needed::found_by(search)?)));
        SortedPoints::of(points).draw_joined(plot, &format!("d = {d}"), color_of(d));
    }
}
