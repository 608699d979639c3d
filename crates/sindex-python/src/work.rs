//! What every command gets from Python, besides its own arguments.

use std::sync::Arc;

use pyo3::prelude::*;
use sindex::Registry;
use sindex::commands::{CommandError, Context};

use crate::errors::raised;
use crate::own::link::{LinkSpec, PythonLink};
use crate::own::loss::{LossSpec, PythonLoss};
use crate::own::observable::{ObservableSpec, PythonObservable};
use crate::own::rule::{PythonRule, RuleSpec};
use crate::own::start::{PythonStart, StartSpec};
use crate::own::teacher::{TeacherSpec, labeller};
use crate::spelling::as_keyword;
use crate::waiting::{Caller, wait_for};

/// The attributes of `sindex._call.Work`.
#[derive(FromPyObject)]
pub(crate) struct Work<'py> {
    threads: Option<usize>,
    progress: Option<Bound<'py, PyAny>>,
    own: Own,
}

/// The attributes of `sindex._own.Registry`.
#[derive(FromPyObject)]
struct Own {
    links: Vec<LinkSpec>,
    teachers: Vec<TeacherSpec>,
    losses: Vec<LossSpec>,
    rules: Vec<RuleSpec>,
    starts: Vec<StartSpec>,
    observables: Vec<ObservableSpec>,
}

impl Work<'_> {
    /// Runs `command` on the threads that were asked for, and waits for it.
    pub(crate) fn execute<T: Send + 'static>(
        self,
        py: Python,
        command: impl FnOnce(Context, &Caller) -> Result<T, CommandError> + Send + 'static,
    ) -> PyResult<T> {
        wait_for(py, self.threads, self.progress.as_ref(), move |control, caller| {
            let registry = register(self.own, &caller);
            registry.check().map_err(raised)?;

            let context = Context::new(control).with_registry(&registry).with_spelling(as_keyword);
            command(context, &caller).map_err(raised)
        })
    }
}

fn register(own: Own, caller: &Caller) -> Registry {
    let mut registry = Registry::builtin();
    for spec in own.links {
        let name = spec.name.clone();
        let link = PythonLink::new(spec, caller);
        registry = registry.link(&name, move |_| link.clone());
    }
    for spec in own.losses {
        let name = spec.name.clone();
        let loss = PythonLoss::new(spec, caller);
        registry = registry.loss(&name, move |_| loss.clone());
    }
    for spec in own.teachers {
        let (name, indices) = (spec.name.clone(), spec.indices);
        registry = registry.teacher(&name, indices, labeller(spec, caller));
    }
    for spec in own.rules {
        let (name, spec, caller) = (spec.name.clone(), Arc::new(spec), caller.clone());
        registry = registry.rule(&name, move |eta| PythonRule::new(spec.clone(), eta, &caller));
    }
    for spec in own.starts {
        let name = spec.name.clone();
        let start = PythonStart::new(spec, caller);
        registry = registry.start(&name, move |_| start.clone());
    }
    for spec in own.observables {
        let name = spec.name.clone();
        let observable = PythonObservable::new(spec, caller);
        registry = registry.observable(&name, move |_| observable.clone());
    }
    registry
}
