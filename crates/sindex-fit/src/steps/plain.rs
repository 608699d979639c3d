//! A fit without a penalty, under a known link or a learned one.

use std::sync::Arc;

use sindex_links::Linear;

use crate::error::FitError;
use crate::observation::response::Response;
use crate::problem::trained::Trained;
use crate::progress::Progress;
use crate::samples::pooled::Pooled;
use crate::solve::solver::Solver;
use crate::steps::findings::Findings;
use crate::steps::known::KnownLink;
use crate::steps::request::Request;
use crate::steps::unknown::UnknownLink;

/// From this many columns a fit with fewer rows than that, which must fail, gets no solver.
const COSTLY_COLUMNS: usize = 500;

pub(super) struct Plain<'a> {
    pub(super) request: &'a Request,
    pub(super) progress: &'a Progress<'a>,
}

impl Plain<'_> {
    pub(super) fn examine(&self, rows: Pooled) -> Result<Findings, FitError> {
        let is_too_wide = self.request.solver == Solver::Auto && rows.n() < rows.x.d() && rows.x.d() >= COSTLY_COLUMNS;
        match (self.request.link.response(), is_too_wide) {
            (Some(response), false) => self.known(response).examine(rows),
            (Some(response), true) => self.known(response).give_up(rows),
            (None, false) => self.unknown().examine(rows),
            (None, true) => self.known(&Response::new(Arc::new(Linear))).give_up(rows),
        }
    }

    pub(super) fn train(&self, samples: Pooled) -> Result<Trained, FitError> {
        match self.request.link.response() {
            Some(response) => self.known(response).train(samples),
            None => self.unknown().train(samples),
        }
    }

    fn known<'a>(&'a self, response: &'a Response) -> KnownLink<'a> {
        let Self { request, progress } = *self;
        KnownLink {
            request,
            response,
            progress,
        }
    }

    fn unknown(&self) -> UnknownLink<'_> {
        let Self { request, progress } = *self;
        UnknownLink { request, progress }
    }
}
