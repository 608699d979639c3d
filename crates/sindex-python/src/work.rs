//! What every command gets from Python, besides its own arguments.

use pyo3::prelude::*;
use sindex::Registry;
use sindex::commands::{CommandError, Context};

use crate::errors::raised;
use crate::own::link::{LinkSpec, PythonLink};
use crate::own::loss::{LossSpec, PythonLoss};
use crate::spelling::as_keyword;
use crate::waiting::{Caller, wait_for};

/// The attributes of `sindex._call.Work`.
#[derive(FromPyObject)]
pub(crate) struct Work<'py> {
    threads: Option<usize>,
    progress: Option<Bound<'py, PyAny>>,
    links: Vec<LinkSpec>,
    losses: Vec<LossSpec>,
}

impl Work<'_> {
    /// Runs `command` on the threads that were asked for, and waits for it.
    pub(crate) fn execute<T: Send + 'static>(
        self,
        py: Python,
        command: impl FnOnce(Context, &Caller) -> Result<T, CommandError> + Send + 'static,
    ) -> PyResult<T> {
        wait_for(py, self.threads, self.progress.as_ref(), move |control, caller| {
            let registry = register(self.links, self.losses, &caller);
            registry.check().map_err(raised)?;

            let context = Context::new(control).with_registry(&registry).with_spelling(as_keyword);
            command(context, &caller).map_err(raised)
        })
    }
}

fn register(links: Vec<LinkSpec>, losses: Vec<LossSpec>, caller: &Caller) -> Registry {
    let mut registry = Registry::builtin();
    for spec in links {
        let name = spec.name.clone();
        let link = PythonLink::new(spec, caller);
        registry = registry.link(&name, move |_| link.clone());
    }
    for spec in losses {
        let name = spec.name.clone();
        let loss = PythonLoss::new(spec, caller);
        registry = registry.loss(&name, move |_| loss.clone());
    }
    registry
}
