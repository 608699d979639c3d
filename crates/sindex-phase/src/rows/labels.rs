//! One list of labels, without what the detector shows in the dark.

use std::borrow::Cow;

use super::given::Dark;

pub(crate) struct Labels<'a> {
    /// Less the dark level.
    pub(crate) values: Cow<'a, [f64]>,
    /// The dark level of each row; empty if none is known.
    pub(crate) darks: Cow<'a, [f64]>,
}

impl<'a> Labels<'a> {
    /// `list` is the place of these labels among all that `dark` is for.
    pub(crate) fn new(recorded: &'a [f64], dark: Option<Dark<'a>>, list: usize) -> Self {
        let darks = match dark {
            None => {
                return Self {
                    values: recorded.into(),
                    darks: Cow::default(),
                };
            }
            Some(Dark::OfRows(levels)) => Cow::from(levels),
            Some(Dark::OfLists(levels)) => vec![levels[list]; recorded.len()].into(),
        };
        let values = recorded.iter().zip(darks.iter()).map(|(label, dark)| label - dark);
        Self {
            values: values.collect(),
            darks,
        }
    }
}
